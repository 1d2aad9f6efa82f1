//! From a line to its cells, and from a cell to its number.

/// How programs write a missing value, besides the `nan` and `inf` that parse as numbers.
const MISSING: [&str; 8] = ["na", "n/a", "#n/a", "<na>", "null", "none", "missing", "?"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Separator {
    Byte(u8),
    /// Any run of spaces and tabs.
    Whitespace,
}

impl Separator {
    /// Replaces `cells` with the line's, less padding, quotes and blank cells at the end.
    pub(super) fn split<'a>(self, line: &'a str, cells: &mut Vec<&'a str>) {
        cells.clear();
        match self {
            _ if line.contains('"') => {
                let mut quoted = false;
                let pieces = line.split(|next: char| {
                    quoted ^= next == '"';
                    !quoted && self.matches(next)
                });
                cells.extend(pieces.filter(|piece| self != Self::Whitespace || !piece.is_empty()).map(unquote));
            }
            Self::Byte(byte) => cells.extend(line.split(char::from(byte)).map(str::trim)),
            Self::Whitespace => cells.extend(line.split_ascii_whitespace().map(str::trim)),
        }
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    }

    fn matches(self, character: char) -> bool {
        match self {
            Self::Byte(byte) => character == char::from(byte),
            Self::Whitespace => character.is_ascii_whitespace(),
        }
    }
}

fn unquote(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(cell, str::trim)
}

/// A number as people also write it: with a decimal comma, a typeset minus or Fortran's exponent.
/// It may be NaN or infinite.
pub(super) fn number(cell: &str) -> Option<f64> {
    let plain = |character| match character {
        ',' => '.',
        '−' => '-',
        'd' | 'D' => 'e',
        other => other,
    };
    cell.parse().or_else(|_| cell.chars().map(plain).collect::<String>().parse()).ok()
}

pub(super) fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Spreadsheets write errors, such as `#N/A` and `#DIV/0!`, where a value belongs.
pub(super) fn is_error(cell: &str) -> bool {
    cell.starts_with('#') && (is_missing(cell) || (cell.len() > 2 && cell.ends_with(['!', '?'])))
}

/// Whether the cell stands where a number would, even a missing or mistyped one, and so is no name.
pub(super) fn is_value(cell: &str) -> bool {
    let mistyped = cell.contains(char::is_numeric) && !cell.contains(char::is_alphabetic);
    mistyped || is_missing(cell) || is_error(cell) || number(cell).is_some()
}

/// A decimal number with one word beside it, as in `0.5 V`.
pub(super) fn is_annotated(cell: &str) -> bool {
    let is_decimal = |word: &str| word.contains('.') && number(word).is_some();
    cell.split_once(' ').is_some_and(|(first, second)| is_decimal(first) || is_decimal(second))
}

/// Whether a comma in this number could also separate thousands, as in `1,234`.
pub(super) fn could_be_thousands(cell: &str) -> bool {
    cell.trim_start_matches(['-', '−', '+']).split_once(',').is_some_and(|(whole, rest)| {
        (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3 && rest.parse::<u16>().is_ok()
    })
}
