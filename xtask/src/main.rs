//! `cargo xtask COMMAND` builds `echobench` in release mode and runs that command with it.

use std::env;
use std::ffi::OsString;
use std::process::{Command, ExitCode};

/// Selects LAPACK in place of faer. It must come first.
const LAPACK_FLAG: &str = "--lapack";

fn main() -> ExitCode {
    let mut arguments: Vec<OsString> = env::args_os().skip(1).collect();
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["run", "--release", "--package", "echobench"]);
    if arguments.first().is_some_and(|first| first == LAPACK_FLAG) {
        arguments.remove(0);
        cargo.args(["--features", "lapack"]);
    }
    match cargo.arg("--").args(arguments).status() {
        Ok(status) => ExitCode::from(status.code().map_or(1, |code| code as u8)),
        Err(cause) => {
            eprintln!("error: cannot run cargo: {cause}");
            ExitCode::FAILURE
        }
    }
}
