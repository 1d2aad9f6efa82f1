//! Linear reservoirs in continuous time (Hermans 2012, section 3.3), and models made from them.

mod design;
mod simulation;
pub mod spectrum;
mod system;

use std::sync::Arc;

use echobench_core::Model;

pub use design::ContinuousDesign;
pub use simulation::{Integrator, Simulation};
pub use system::{Form, LinearSystem};

use crate::ReservoirModel;

pub(crate) fn models() -> Vec<Arc<dyn Model>> {
    ContinuousDesign::ALL.into_iter().map(|design| Arc::new(ReservoirModel(design)) as _).collect()
}
