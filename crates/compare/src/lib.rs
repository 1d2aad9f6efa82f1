//! Sets a user's design against the baselines, on the leaderboard's own machinery, and scores
//! recorded states.

mod causality;
mod comparison;
mod design;
mod program;
pub mod score;

pub use comparison::{Comparison, DEFAULT_BASELINES, DEFAULT_TASKS, Outcome, Protocol, Row, Verdict};
pub use design::Design;
