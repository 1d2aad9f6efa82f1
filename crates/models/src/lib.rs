//! Every model family, one model or topology to a file. Nothing here knows a task.

pub mod baselines;
pub mod continuous;
pub mod kernels;
pub mod reservoirs;
pub mod trained;

use std::sync::Arc;

use echobench_core::{Model, Result, find_named};

pub use reservoirs::ReservoirModel;

/// Every built-in model. This list feeds the command line, the leaderboard and the conformance
/// tests.
pub fn registry() -> Vec<Arc<dyn Model>> {
    let mut models = baselines::models();
    models.extend(reservoirs::models());
    models.extend(continuous::models());
    models.extend(kernels::models());
    models.extend(trained::models());
    models
}

pub fn find(id: &str) -> Result<Arc<dyn Model>> {
    find_named("model", id, registry(), |model| model.info().id)
}
