//! Recurrent kernels, the inner products between states of infinitely large reservoirs, and the
//! machines that learn with them (Hermans 2012, chapter 4 and appendix A.3).
//!
//! As in the thesis, inputs arrive already scaled, and a bias is one more constant channel.

mod classifier;
mod depth;
mod finite;
mod kernel;
mod lssvm;
mod matrix;
mod model;
mod nystrom;
mod pair;
mod panel;
mod series;
mod stability;
mod svm;
mod threshold;
mod windows;

use std::sync::Arc;

use echobench_core::Model;

pub use classifier::{Classifier, ClassifierTrainer, Scheme};
pub use depth::{Depth, converged_depth};
pub use finite::FiniteNetwork;
pub use kernel::Kernel;
pub use lssvm::{LsSvm, RIDGES};
pub use matrix::{WindowBank, cross, gram};
pub use model::KernelMachine;
pub use nystrom::fit_nystrom;
pub use series::SeriesBank;
pub use svm::{KernelBlock, Svm};
pub use threshold::{Start, Stun, Units};
pub use windows::Windows;

pub(crate) fn models() -> Vec<Arc<dyn Model>> {
    KernelMachine::PRESETS.into_iter().map(|machine| Arc::new(machine) as _).collect()
}
