//! Echo state networks, and the adapter that gives any reservoir a readout.

mod adapter;
mod esn;
mod layered;
mod network;
mod output_feedback;
mod readout;
pub mod topology;
mod weights;

use std::sync::Arc;

use echobench_core::Model;

pub use adapter::ReservoirModel;
pub(crate) use adapter::add_teacher_noise;
pub use esn::Esn;
pub use layered::Layered;
pub use network::Network;
pub use weights::Weights;

/// The most state variables that a reservoir may have.
pub const MAX_UNITS: usize = 50_000;

pub(crate) fn models() -> Vec<Arc<dyn Model>> {
    Esn::presets().into_iter().map(|design| Arc::new(ReservoirModel(design)) as _).collect()
}
