//! Users' text for pdflatex, with no package and in any font encoding.

/// The names of α to ω. Omicron has none, and is among the symbols.
#[rustfmt::skip]
const GREEK: [&str; 25] = [
    "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mu", "nu", "xi",
    "", "pi", "rho", "varsigma", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega",
];
/// Α to Ω as Latin letters, with a dot where LaTeX has a name for the capital.
const GREEK_CAPITALS: &[u8; 25] = b"AB..EZH.IK.MN.O.P?.T..X..";
#[rustfmt::skip]
const SYMBOLS: [(char, &str); 24] = [
    ('∞', r"\infty"), ('−', "-"), ('±', r"\pm"), ('×', r"\times"), ('·', r"\cdot"), ('≤', r"\le"), ('≥', r"\ge"),
    ('≈', r"\approx"), ('≠', r"\ne"), ('→', r"\to"), ('←', r"\gets"), ('√', r"\surd"), ('°', r"^\circ"), ('µ', r"\mu"),
    ('ϕ', r"\phi"), ('ϵ', r"\epsilon"), ('ℓ', r"\ell"), ('∆', r"\Delta"), ('\u{2126}', r"\Omega"), ('¹', "^1"),
    ('²', "^2"), ('³', "^3"), ('′', "'"), ('ο', "o"),
];
/// The accented Latin letters that LaTeX's default encoding lacks.
const LATIN_WITHOUT_GLYPH: &str = "ÐÞðþ÷ĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ";

/// Keeps text from becoming a command, from leaving its table cell, and from stopping pdflatex. A
/// character that LaTeX cannot set without a package is written as its code point.
pub(crate) fn escape(text: &str) -> String {
    text.chars().map(escape_character).collect()
}

fn escape_character(character: char) -> String {
    let greek = |first: char| character as usize - first as usize;
    match character {
        '\\' => r"\textbackslash{}".to_owned(),
        '~' => r"\textasciitilde{}".to_owned(),
        '^' => r"\textasciicircum{}".to_owned(),
        '<' => r"\textless{}".to_owned(),
        '>' => r"\textgreater{}".to_owned(),
        '|' => r"\textbar{}".to_owned(),
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!(r"\{character}"),
        // After a row's end, these would be read as its options.
        '[' | '*' => format!("{{{character}}}"),
        _ if character.is_control() || character.is_whitespace() => " ".to_owned(),
        _ if let Some((_, symbol)) = SYMBOLS.iter().find(|symbol| symbol.0 == character) => format!("${symbol}$"),
        'α'..='ω' => format!(r"$\{}$", GREEK[greek('α')]),
        'Α'..='Ω' => match GREEK_CAPITALS[greek('Α')] {
            b'.' => {
                let (initial, rest) = GREEK[greek('Α')].split_at(1);
                format!(r"$\{}{rest}$", initial.to_uppercase())
            }
            letter => char::from(letter).to_string(),
        },
        ' '..='~' | 'À'..='ſ' | '–' | '—' | '‘' | '’' | '“' | '”' | '…' if !LATIN_WITHOUT_GLYPH.contains(character) => {
            character.to_string()
        }
        _ => format!("{{[}}U+{:04X}]", u32::from(character)),
    }
}
