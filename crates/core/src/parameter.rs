use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, Result, ensure};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    Flag(bool),
    Number(f64),
    Text(String),
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(formatter),
            Self::Number(number) if *number != 0.0 && !(1e-3..1e12).contains(&number.abs()) => {
                write!(formatter, "{number:e}")
            }
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => text.fmt(formatter),
        }
    }
}

/// The values that a parameter may take.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Domain {
    /// Any finite number.
    Real,
    NonNegative,
    Positive,
    /// Above 0 and at most 1.
    Fraction,
    Count {
        min: usize,
        max: usize,
    },
    Choice(Vec<&'static str>),
    Flag,
    Text,
}

impl Domain {
    pub fn contains(&self, value: &Value) -> bool {
        match (self, value) {
            (_, Value::Number(number)) if !number.is_finite() => false,
            (Self::Real, Value::Number(_)) | (Self::Flag, Value::Flag(_)) | (Self::Text, Value::Text(_)) => true,
            (Self::NonNegative, Value::Number(number)) => *number >= 0.0,
            (Self::Positive, Value::Number(number)) => *number > 0.0,
            (Self::Fraction, Value::Number(number)) => *number > 0.0 && *number <= 1.0,
            (Self::Count { min, max }, Value::Number(number)) => {
                number.fract() == 0.0 && (*min as f64..=*max as f64).contains(number)
            }
            (Self::Choice(names), Value::Text(name)) => names.contains(&name.as_str()),
            _ => false,
        }
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Real => write!(formatter, "a number"),
            Self::NonNegative => write!(formatter, "a number of at least 0"),
            Self::Positive => write!(formatter, "a number above 0"),
            Self::Fraction => write!(formatter, "a number above 0 and at most 1"),
            Self::Count { min, max } => write!(formatter, "a whole number from {min} to {max}"),
            Self::Choice(names) => write!(formatter, "one of {}", names.join(", ")),
            Self::Flag => write!(formatter, "true or false"),
            Self::Text => write!(formatter, "text in quotes"),
        }
    }
}

/// Where tuning looks for a parameter's value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SearchRange {
    pub min: f64,
    pub max: f64,
    #[serde(default)]
    pub log: bool,
}

impl SearchRange {
    /// The value at a position from 0 (`min`) to 1 (`max`).
    pub fn at(&self, position: f64) -> f64 {
        let value = if self.log {
            self.min * libm::pow(self.max / self.min, position)
        } else {
            self.min + (self.max - self.min) * position
        };
        value.max(self.min).min(self.max)
    }

    /// The inverse of [`Self::at`].
    pub fn position(&self, value: f64) -> f64 {
        if self.log {
            libm::log(value / self.min) / libm::log(self.max / self.min)
        } else {
            (value - self.min) / (self.max - self.min)
        }
    }
}

impl fmt::Display for SearchRange {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scale = if self.log { ", log" } else { "" };
        write!(formatter, "{} to {}{scale}", Value::from(self.min), Value::from(self.max))
    }
}

/// One named setting of a model.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Parameter {
    pub name: String,
    pub meaning: String,
    pub domain: Domain,
    /// Without a default the parameter may stay unset; `meaning` says what happens then.
    pub default: Option<Value>,
    pub search: Option<SearchRange>,
    /// It acts on fed-back outputs only, so it is not searched without them.
    pub needs_feedback: bool,
}

impl Parameter {
    pub fn new(name: &str, domain: Domain, meaning: &str) -> Self {
        Self {
            name: name.to_owned(),
            meaning: meaning.to_owned(),
            domain,
            default: None,
            search: None,
            needs_feedback: false,
        }
    }

    pub fn default(self, value: impl Into<Value>) -> Self {
        Self { default: Some(value.into()), ..self }
    }

    pub fn search(self, min: f64, max: f64) -> Self {
        Self { search: Some(SearchRange { min, max, log: false }), ..self }
    }

    pub fn log_search(self, min: f64, max: f64) -> Self {
        Self { search: Some(SearchRange { min, max, log: true }), ..self }
    }

    pub fn needs_feedback(self) -> Self {
        Self { needs_feedback: true, ..self }
    }

    pub fn check(&self, value: &Value) -> Result<()> {
        let legal = self.domain.contains(value);
        if let (false, Domain::Choice(names), Value::Text(name)) = (legal, &self.domain, value) {
            let cause = Error::unknown("value", name, names);
            return Err(Error::Invalid(format!("`{}`: {cause}", self.name)));
        }
        let quote = if matches!(value, Value::Text(_)) { "\"" } else { "" };
        ensure!(legal, "`{}` is {quote}{value}{quote}; set it to {}", self.name, self.domain);
        Ok(())
    }
}
