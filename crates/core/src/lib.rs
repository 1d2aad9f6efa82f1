//! What every other echobench crate shares: series, seeds, parameters, errors, the traits that
//! models and tasks implement, and the description of a report.

mod error;
pub mod feedback;
pub mod figure;
pub mod folder;
mod model;
mod parameter;
mod profile;
mod random;
mod reservoir;
mod series;
mod settings;
mod task;

pub use error::{Error, Result, find_named};
pub use model::{Drive, Model, ModelInfo, Objective, Predictor, Training};
pub use ndarray;
pub use parameter::{Domain, Parameter, SearchRange, Value};
pub use profile::Profile;
pub use random::{Rng, Seed};
pub use reservoir::{BLOCK_STEPS, Ports, Reservoir, ReservoirDesign, advance_in_turn};
pub use series::{
    Parts, Sequence, Series, SeriesView, SeriesViewMut, bridge_missing, checksum, ensure_bounded, largest, linspace,
    logspace, runs_where,
};
pub use settings::Settings;
pub use task::{Metric, Problem, Scores, Split, Task, TaskInfo};
