//! Floors: what a task yields without a reservoir.

mod persistence;
mod window;

use std::sync::Arc;

use echobench_core::Model;

use crate::ReservoirModel;
pub use persistence::Persistence;
pub use window::{DelayLine, LinearWindow};

pub(crate) fn models() -> Vec<Arc<dyn Model>> {
    vec![Arc::new(Persistence), Arc::new(ReservoirModel(LinearWindow))]
}
