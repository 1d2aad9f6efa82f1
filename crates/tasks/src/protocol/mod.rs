//! The two ways in which a series task tests a model.

mod driven;
mod free_running;

pub use driven::{Driven, Lengths};
pub use free_running::{Episodes, FreeRunning, generator_sequence};
