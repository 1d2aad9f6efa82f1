//! A reproducible benchmark suite for reservoir computing.
//!
//! To compare a reservoir written in Rust with the baselines, implement [`Reservoir`], wrap it with
//! [`Design::from_fn`], and hand it to [`compare::main`].
//!
//! ```
//! use echobench::ndarray::array;
//! use echobench::{Design, Reservoir, Result, SeriesView, SeriesViewMut};
//!
//! /// One leaky integrator for each input.
//! struct Leaky {
//!     rate: f64,
//!     state: Vec<f64>,
//! }
//!
//! impl Reservoir for Leaky {
//!     fn inputs(&self) -> usize {
//!         self.state.len()
//!     }
//!
//!     fn units(&self) -> usize {
//!         self.state.len()
//!     }
//!
//!     fn reset(&mut self) -> Result<()> {
//!         self.state.fill(0.0);
//!         Ok(())
//!     }
//!
//!     fn advance(&mut self, inputs: SeriesView, mut states: SeriesViewMut) -> Result<()> {
//!         for ((step, unit), input) in inputs.indexed_iter() {
//!             self.state[unit] += self.rate * (input - self.state[unit]);
//!             states[[step, unit]] = self.state[unit];
//!         }
//!         Ok(())
//!     }
//! }
//!
//! let mut leaky = Leaky { rate: 0.5, state: vec![0.0] };
//! assert_eq!(leaky.run(array![[1.0], [1.0]].view())?, array![[0.5], [0.75]]);
//!
//! // `fn main` would return `echobench::compare::main(design)`.
//! let design = Design::from_fn("leaky", 1, |settings, _, _| Ok(Leaky { rate: settings.number("leak_rate")?, state: vec![0.0] }));
//! assert_eq!(design.units(), Some(1));
//! # Ok::<(), echobench::Error>(())
//! ```
//!
//! The tasks and models are crates of their own:
//!
//! ```
//! use echobench::{Profile, Seed, Settings, Split};
//!
//! let problem = echobench_tasks::find("narma10")?.draw(Profile::Quick, Seed::new(1))?;
//! let settings = Settings::new().with("units", 200);
//! let mut esn = echobench_models::find("esn")?.fit(problem.training(), &settings, Seed::new(2))?;
//! let (metric, error) = problem.score(esn.as_mut(), Split::Test)?[0];
//! assert!(metric == "nrmse" && error < 0.5);
//! # Ok::<(), echobench::Error>(())
//! ```

pub mod compare;
#[doc(hidden)]
pub mod drift;
#[doc(hidden)]
pub mod manifest;
#[doc(hidden)]
pub mod reading;
#[doc(hidden)]
pub mod run;
#[doc(hidden)]
pub mod terminal;

use std::io::ErrorKind;
use std::process::ExitCode;

pub use echobench_compare::Design;
pub use echobench_core::*;
use echobench_numerics::simd::Level;

/// Runs a command, prints its error if it has one, and gives the status: 0 done, 1 error, 2 usage,
/// 3 drift.
#[doc(hidden)]
pub fn exit_status(command: impl FnOnce() -> anyhow::Result<()>) -> ExitCode {
    let Err(error) = Level::from_environment().map_err(Into::into).and_then(|_| command()) else {
        return ExitCode::SUCCESS;
    };
    // A reader such as `head` has seen enough.
    if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    if error.is::<drift::Drifted>() {
        return ExitCode::from(3);
    }
    eprintln!("error: {error:#}");
    let usage = matches!(error.downcast_ref(), Some(Error::UnknownName { .. }));
    ExitCode::from(if usage { 2 } else { 1 })
}
