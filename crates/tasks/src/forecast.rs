use echobench_core::{Drive, Metric, Problem, Profile, Result, Seed, Sequence, Series, Task, TaskInfo, ensure};
use ndarray::{Axis, s};

use crate::protocol::{Driven, Lengths};

/// Fewer steps than this leave the held-out parts too short to score.
const MIN_STEPS: usize = 100;
const MAX_WASHOUT: usize = 200;

/// Forecasts every channel of a recorded series a fixed number of steps ahead.
///
/// A trial uses four fifths of the series, at an offset drawn from its seed, and standardises them
/// by their training part. One fixed split would make every trial share its luck.
pub struct Forecast {
    info: TaskInfo,
    series: Sequence,
}

impl Forecast {
    pub fn new(id: &str, summary: &str, source: &str, values: &Series, horizon: usize) -> Result<Self> {
        let (steps, needed) = (values.nrows(), MIN_STEPS.saturating_add(horizon));
        ensure!(horizon > 0, "the horizon must be at least 1 step");
        ensure!(steps >= needed, "the series has {steps} steps; a horizon of {horizon} needs {needed}");
        let series = Sequence {
            inputs: values.slice(s![..steps - horizon, ..]).to_owned(),
            targets: values.slice(s![horizon.., ..]).to_owned(),
        };
        let (id, summary, source) = (id.to_owned(), summary.to_owned(), source.to_owned());
        let info = TaskInfo { id, version: 1, summary, source, metric: Metric::error("nrmse"), stand_in: false };
        Ok(Self { info, series })
    }

    fn lengths(&self) -> Lengths {
        let used = self.series.steps() * 4 / 5;
        let (washout, validation, test) = ((used / 20).min(MAX_WASHOUT), used * 3 / 20, used / 4);
        Lengths { washout, training: used - washout - validation - test, validation, test }
    }
}

impl Task for Forecast {
    fn info(&self) -> TaskInfo {
        self.info.clone()
    }

    fn generate(&self, steps: Option<usize>, _: Seed) -> Result<Sequence> {
        let recorded = self.series.steps();
        let steps = steps.unwrap_or(recorded);
        ensure!((1..=recorded).contains(&steps), "`{}` is a recording of {recorded} steps, not {steps}", self.info.id);
        Ok(self.series.slice(0..steps))
    }

    fn draw(&self, _: Profile, seed: Seed) -> Result<Box<dyn Problem>> {
        let lengths = self.lengths();
        let offset = seed.rng().below(self.series.steps() - lengths.total() + 1);
        let Sequence { inputs, targets } = self.series.slice(offset..offset + lengths.total());
        let trained = inputs.slice(s![..lengths.washout + lengths.training, ..]);
        let (mean, spread) = (trained.sum_axis(Axis(0)) / trained.nrows() as f64, trained.std_axis(Axis(0), 0.0));
        ensure!(spread.iter().all(|spread| *spread > 0.0), "a channel of `{}` is constant", self.info.id);
        let series = Sequence { inputs: (inputs - &mean) / &spread, targets: (targets - &mean) / &spread };
        let mut problem = Driven::new(&series, lengths, Drive::Forecast);
        problem.facts.push(("offset", offset as f64));
        Ok(Box::new(problem))
    }
}
