use std::collections::BTreeSet;
use std::sync::Arc;

use echobench_core::{Result, Seed, ensure};

use crate::{Case, Context, Cost, Study, Trial};

/// Every trial of a run, in the order of the result files.
pub struct Plan {
    pub context: Context,
    pub studies: Vec<(Arc<dyn Study>, Vec<Case>)>,
}

/// One trial of one case.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub study: &'static str,
    pub case: &'a Case,
    pub trial: Trial,
}

impl Plan {
    pub fn new(studies: Vec<Arc<dyn Study>>, context: Context) -> Result<Self> {
        let mut planned = Vec::new();
        for study in studies {
            let cases = study.cases(&context)?;
            let mut names = BTreeSet::new();
            for case in &cases {
                ensure!(names.insert(&case.name), "`{}` has two cases named `{}`", study.info().id, case.name);
            }
            planned.push((study, cases));
        }
        Ok(Self { context, studies: planned })
    }

    pub fn jobs(&self) -> Vec<Job<'_>> {
        let root = Seed::new(self.context.seed);
        let mut jobs = Vec::new();
        for (study, cases) in &self.studies {
            let study = study.info().id;
            for case in cases {
                let data = root.child("data").child(study).child(&case.task);
                let model = root.child("model").child(study).child(&case.model);
                let trial = |index| Trial { index, data_seed: data.child(index), model_seed: model.child(index) };
                jobs.extend((0..case.trials).map(|index| Job { study, case, trial: trial(index) }));
            }
        }
        jobs
    }
}

impl Cost {
    /// The wall time and peak memory of these jobs on this many threads.
    pub fn of(jobs: &[Job], threads: usize) -> Self {
        let seconds = || jobs.iter().map(|job| job.case.cost.seconds);
        let mut sizes: Vec<f64> = jobs.iter().map(|job| job.case.cost.mebibytes).collect();
        sizes.sort_by(|a, b| b.total_cmp(a));
        Self {
            seconds: seconds().fold(seconds().sum::<f64>() / threads as f64, f64::max),
            mebibytes: sizes.iter().take(threads).sum(),
        }
    }
}
