//! Measures estimated from states, whether simulated or recorded. A meter takes blocks of any
//! length in one pass, in memory that does not grow with their number.

mod correlation;
mod memory;
mod span;
mod stream;
mod white_noise;

pub use memory::{MemoryFunction, MemoryMeter, recorded_memory, simulated_memory};
pub use span::Solver;
pub use white_noise::{WhiteNoise, input_scaling};
