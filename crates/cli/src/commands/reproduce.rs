use std::path::PathBuf;

use anyhow::{Context as _, Result};
use echobench_core::folder::{ClaimRow, Data, Verdict, interval, readable};
use echobench_core::{Profile, find_named};
use echobench_runner::{Context, Cost, Folder, Plan, Run};

use crate::manifest::VERSION;
use crate::run::{self, RunOptions};
use crate::terminal::{print, print_table};

#[derive(clap::Args)]
pub struct Arguments {
    /// The studies to run [default: all]
    #[arg(value_name = "STUDY")]
    studies: Vec<String>,
    /// quick, standard or paper
    #[arg(long, default_value_t)]
    profile: Profile,
    #[command(flatten)]
    options: RunOptions,
    /// The report folder [default: reports/local/<version>-<profile>]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Use your own corpus in place of an embedded stand-in
    #[arg(long, value_name = "NAME=PATH", value_parser = corpus)]
    data: Vec<(String, PathBuf)>,
}

fn corpus(argument: &str) -> Result<(String, PathBuf)> {
    let (name, path) = argument.split_once('=').context("expected NAME=PATH")?;
    find_named("corpus", name, echobench_studies::CORPORA, |name| name.to_string())?;
    anyhow::ensure!(std::fs::exists(path)?, "{path} does not exist");
    Ok((name.to_owned(), path.into()))
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { studies: names, profile, options, out, data } = arguments;
    names.iter().try_for_each(|name| echobench_studies::find(name).map(drop))?;
    let mut studies = echobench_studies::registry();
    studies.retain(|study| names.is_empty() || names.iter().any(|name| name == study.info().id));
    let plan = Plan::new(studies, Context { profile, seed: options.seed, data: data.into_iter().collect() })?;
    let threads = options.threads();
    if options.dry_run {
        return run::print_estimates(&plan, threads);
    }
    if profile == Profile::Paper {
        let [time, memory] = run::describe(Cost::of(&plan.jobs(), threads));
        eprintln!("The paper profile needs about {time} and {memory} on {threads} threads.");
    }

    let folder = Folder::claim(&out.unwrap_or_else(|| format!("reports/local/{VERSION}-{profile}").into()))?;
    let run = Run::conclude(&plan, &run::run_trials(&plan, threads)?);
    run::save(&plan, &run, &folder)?;
    print_verdicts(&run.claims)?;
    run::print_report_path(folder.path())?;
    run::ensure_no_failure(&run)
}

fn print_verdicts(claims: &[ClaimRow]) -> Result<()> {
    if claims.is_empty() {
        return Ok(());
    }
    let row = |claim: &ClaimRow| {
        let data = if claim.data == Data::StandIn { " (stand-in data)" } else { "" };
        let verdict = format!("{}{data}", claim.verdict);
        vec![
            claim.claim.clone(),
            claim.published.clone(),
            readable(claim.measured),
            interval(claim.low, claim.high),
            verdict,
        ]
    };
    print_table(&["claim", "published", "measured", "95% interval", "verdict"], claims.iter().map(row))?;
    let count = |verdict: &Verdict| format!("{} {verdict}", claims.iter().filter(|c| c.verdict == *verdict).count());
    Ok(print(format_args!("\n{}", Verdict::ALL.iter().map(count).collect::<Vec<_>>().join(", ")))?)
}
