//! The 96 symbols of Hermans (2012), section 5.4.4: printable ASCII, and one for all else.

pub const SYMBOLS: usize = 96;
/// Stands for line breaks too.
pub const UNKNOWN: u8 = 95;

pub fn symbol(character: char) -> u8 {
    if (' '..='~').contains(&character) { character as u8 - b' ' } else { UNKNOWN }
}

pub fn encode(text: &str) -> Vec<u8> {
    text.chars().map(symbol).collect()
}

/// The unknown symbol is shown as U+FFFD.
pub fn character(symbol: u8) -> char {
    if symbol < UNKNOWN { char::from(symbol + b' ') } else { char::REPLACEMENT_CHARACTER }
}

pub fn decode(symbols: &[u8]) -> String {
    symbols.iter().copied().map(character).collect()
}
