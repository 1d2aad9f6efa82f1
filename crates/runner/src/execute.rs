use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use echobench_core::folder::Status;
use echobench_core::{Error, Result};

use crate::{Job, Outcome, Record};

/// Runs the jobs on this many threads, and returns their outcomes in the jobs' order. A trial that
/// fails stops no other. `finished` is called as each ends.
pub fn execute(jobs: &[Job], threads: usize, finished: &(dyn Fn(&Job) + Sync)) -> Result<Vec<Outcome>> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = pool.map_err(|cause| Error::Invalid(format!("cannot start {threads} threads: {cause}")))?;
    // Longest first, so that no thread is left alone with a long trial at the end.
    let mut order: Vec<usize> = (0..jobs.len()).collect();
    order.sort_by(|a, b| jobs[*b].case.cost.seconds.total_cmp(&jobs[*a].case.cost.seconds));
    let outcomes: Vec<_> = jobs.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    // A thread that runs out of trials stays in the pool, and helps those that split their work.
    pool.broadcast(|_| {
        while let Some(&index) = order.get(next.fetch_add(1, Ordering::Relaxed)) {
            outcomes[index].get_or_init(|| run(&jobs[index]));
            finished(&jobs[index]);
        }
    });
    Ok(outcomes.into_iter().filter_map(OnceLock::into_inner).collect())
}

fn run(job: &Job) -> Outcome {
    let start = Instant::now();
    let mut record = Record::default();
    let (status, reason) = match catch_unwind(AssertUnwindSafe(|| (job.case.measure)(&job.trial, &mut record))) {
        Ok(Ok(())) => (Status::Ok, String::new()),
        Ok(Err(Error::Diverged(reason))) => (Status::Diverged, reason),
        Ok(Err(Error::Inapplicable(reason))) => (Status::Skipped, reason),
        Ok(Err(error)) => (Status::Failed, error.to_string()),
        Err(panic) => {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            (Status::Failed, format!("panicked: {}", message.unwrap_or("no message")))
        }
    };
    Outcome { status, reason, record, total_seconds: start.elapsed().as_secs_f64() }
}
