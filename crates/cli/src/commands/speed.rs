use std::num::NonZeroUsize;

use anyhow::Result;
use echobench_studies::workloads;
use serde_json::json;

use crate::terminal::{print, print_json};

#[derive(clap::Args)]
pub struct Arguments {
    /// The workloads to time [default: all]
    #[arg(value_name = "WORKLOAD")]
    workloads: Vec<String>,
    /// Runs of each, of which the shortest counts
    #[arg(long, default_value = "5")]
    repeats: NonZeroUsize,
    /// Print one line of JSON for each
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let named: Vec<_> = arguments.workloads.iter().map(|id| workloads::find(id)).collect::<Result<_, _>>()?;
    for workload in if named.is_empty() { workloads::registry() } else { named } {
        let seconds = workload.time(arguments.repeats.get())?;
        if arguments.json {
            print_json(&json!({ "workload": workload.id, "seconds": seconds }))?;
        } else {
            print(format_args!("{:<13}{seconds:8.4} s  {}", workload.id, workload.summary))?;
        }
    }
    Ok(())
}
