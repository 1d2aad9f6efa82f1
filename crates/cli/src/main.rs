//! The `echobench` command.

mod commands;
mod manifest;
mod run;
mod terminal;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use echobench_core::Error;
use echobench_numerics::simd::Level;

/// A reproducible benchmark suite for reservoir computing.
#[derive(Parser)]
#[command(name = "echobench", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run studies, and write a report that sets each published claim beside our measurement
    Reproduce(commands::reproduce::Arguments),
    /// Show the studies, tasks or models, with their sources and parameters
    List(commands::list::Arguments),
    /// Write a task's data as CSV or NPZ
    Generate(commands::generate::Arguments),
    /// Redraw a report from its result files
    Report(commands::report::Arguments),
    /// Time the standard workloads on one thread
    Speed(commands::speed::Arguments),
    /// Remake the embedded speech from the festvox-ru voice
    EmbedPhonemes(commands::embed_phonemes::Arguments),
}

fn run(command: Command) -> anyhow::Result<()> {
    Level::from_environment()?;
    match command {
        Command::Reproduce(arguments) => commands::reproduce::run(arguments),
        Command::List(arguments) => commands::list::run(arguments),
        Command::Generate(arguments) => commands::generate::run(arguments),
        Command::Report(arguments) => commands::report::run(arguments),
        Command::Speed(arguments) => commands::speed::run(arguments),
        Command::EmbedPhonemes(arguments) => commands::embed_phonemes::run(arguments),
    }
}

fn main() -> ExitCode {
    let Err(error) = run(Cli::parse().command) else {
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
