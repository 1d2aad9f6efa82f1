//! A reproducible benchmark suite for reservoir computing.
//!
//! To compare a reservoir written in Rust with the baselines, implement [`Reservoir`], wrap it with
//! [`Design::from_fn`], and hand it to [`compare::main`].

pub mod compare;
#[doc(hidden)]
pub mod manifest;
#[doc(hidden)]
pub mod run;
#[doc(hidden)]
pub mod terminal;

use std::io::ErrorKind;
use std::process::ExitCode;

pub use echobench_compare::Design;
pub use echobench_core::*;
use echobench_numerics::simd::Level;

/// Runs a command, prints its error if it has one, and gives the status: 0 done, 1 error, 2 usage.
#[doc(hidden)]
pub fn exit_status(command: impl FnOnce() -> anyhow::Result<()>) -> ExitCode {
    let Err(error) = Level::from_environment().map_err(Into::into).and_then(|_| command()) else {
        return ExitCode::SUCCESS;
    };
    // A reader such as `head` has seen enough.
    if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {error:#}");
    let usage = matches!(error.downcast_ref(), Some(Error::UnknownName { .. }));
    ExitCode::from(if usage { 2 } else { 1 })
}
