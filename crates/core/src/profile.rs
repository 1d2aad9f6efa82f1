use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, find_named};

/// How large a run is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    /// A first look, and CI.
    #[default]
    Quick,
    /// The published report.
    Standard,
    /// The papers' own sizes and trial counts.
    Paper,
}

impl Profile {
    pub const ALL: [Self; 3] = [Self::Quick, Self::Standard, Self::Paper];

    pub fn pick<T>(self, quick: T, standard: T, paper: T) -> T {
        match self {
            Self::Quick => quick,
            Self::Standard => standard,
            Self::Paper => paper,
        }
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.pick("quick", "standard", "paper"))
    }
}

impl FromStr for Profile {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        find_named("profile", name, Self::ALL, Self::to_string)
    }
}
