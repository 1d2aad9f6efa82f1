//! From a plan to a report folder, for every command that runs trials.

use std::num::NonZeroU16;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};
use echobench_runner::{Cost, Folder, Job, Outcome, Plan, Run, execute};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use crate::{manifest, terminal};

#[derive(clap::Args)]
pub struct RunOptions {
    /// The seed from which all data and weights follow
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// Trials to run at once [default: all cores]
    #[arg(long, short)]
    jobs: Option<NonZeroU16>,
    /// Show the trials and their estimated time and memory, and run nothing
    #[arg(long)]
    pub dry_run: bool,
}

impl RunOptions {
    pub fn threads(&self) -> usize {
        self.jobs.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), |jobs| jobs.get().into())
    }
}

/// Time and memory in words.
pub fn describe(cost: Cost) -> [String; 2] {
    [HumanDuration(Duration::from_secs_f64(cost.seconds.max(1.0))).to_string(), format!("{:.0} MiB", cost.mebibytes)]
}

pub fn print_estimates(plan: &Plan, threads: usize) -> Result<()> {
    let jobs = plan.jobs();
    let row = |name: &str, jobs: &[_]| {
        [name.to_owned(), jobs.len().to_string()].into_iter().chain(describe(Cost::of(jobs, threads))).collect()
    };
    let studies = jobs.chunk_by(|a, b| a.study == b.study).map(|jobs| row(jobs[0].study, jobs));
    Ok(terminal::print_table(&["study", "trials", "time", "memory"], studies.chain([row("all", &jobs)]))?)
}

/// Runs every trial, with a progress bar if standard error is a terminal.
pub fn run_trials(plan: &Plan, threads: usize) -> Result<Vec<Outcome>> {
    let jobs = plan.jobs();
    // The bar counts expected milliseconds, so that its time remaining holds for unequal trials.
    let weight = |job: &Job| (job.case.cost.seconds * 1e3).ceil() as u64;
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%  {elapsed} gone, {eta} left  {msg:24}")?;
    let bar = ProgressBar::new(jobs.iter().map(weight).sum()).with_style(style);
    bar.enable_steady_tick(Duration::from_millis(250));
    let outcomes = execute(&jobs, threads, &|job| {
        bar.set_message(job.study);
        bar.inc(weight(job));
    });
    bar.finish_and_clear();
    Ok(outcomes?)
}

/// Writes the result files and draws the report from them.
pub fn save(plan: &Plan, run: &Run, folder: &Folder) -> Result<()> {
    folder.write(run, manifest::describe(&plan.context))?;
    #[cfg(feature = "report")]
    echobench_report::render(folder.path())?;
    Ok(())
}

pub fn print_report_path(folder: &Path) -> Result<()> {
    Ok(terminal::print(match cfg!(feature = "report") {
        true => format!("Report: {}", folder.join("index.html").display()),
        false => format!("Results: {0} (draw them with `echobench report {0}`)", folder.display()),
    })?)
}

/// An error that quotes the first failed trial, if there is one.
pub fn ensure_no_failure(run: &Run) -> Result<()> {
    let Some(first) = run.failures().next() else {
        return Ok(());
    };
    let (count, total) = (run.failures().count(), run.timings.len());
    bail!(
        "{count} of {total} trials failed; the first is {} {}, trial {}: {}",
        first.study,
        first.case,
        first.trial,
        first.reason
    )
}
