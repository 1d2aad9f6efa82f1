//! The fixed jobs on which speed is compared with other libraries. Each calls the code that the
//! studies call.

mod gram;
mod lrnn;
mod memory;
mod reservoir;

use std::time::Instant;

use echobench_core::{Result, find_named};

/// Does the timed work once. The number depends on all of it, so that none can be optimised away.
pub type Work = Box<dyn FnMut() -> Result<f64> + Send>;

#[derive(Clone, Copy)]
pub struct Workload {
    pub id: &'static str,
    pub summary: &'static str,
    /// Makes the inputs, which is not timed.
    pub prepare: fn() -> Result<Work>,
}

pub fn registry() -> Vec<Workload> {
    let mut workloads = Vec::new();
    workloads.extend(reservoir::WORKLOADS);
    workloads.push(memory::WORKLOAD);
    workloads.push(gram::WORKLOAD);
    workloads.extend(lrnn::WORKLOADS);
    workloads
}

pub fn find(id: &str) -> Result<Workload> {
    find_named("workload", id, registry(), |workload| workload.id.to_owned())
}

impl Workload {
    /// The shortest of `repeats` runs on one thread, in seconds.
    pub fn time(&self, repeats: usize) -> Result<f64> {
        let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread can be started");
        one_thread.install(|| {
            let mut work = (self.prepare)()?;
            (0..repeats).try_fold(f64::INFINITY, |shortest, _| {
                let start = Instant::now();
                std::hint::black_box(work()?);
                Ok(shortest.min(start.elapsed().as_secs_f64()))
            })
        })
    }
}
