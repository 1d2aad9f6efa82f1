use echobench_core::{
    Drive, Metric, Problem, Profile, Result, Scores, Seed, Sequence, Series, SeriesView, Task, TaskInfo,
};

use crate::protocol::{Driven, Lengths};
use crate::{checked_steps, column, metrics};

const LAGS: usize = 200;
const LENGTHS: Lengths = Lengths { washout: LAGS, training: 3000, validation: 1000, test: 2000 };
const METRIC: Metric = Metric { name: "memory_capacity", higher_is_better: true };

/// Recall of Gaussian white noise: target τ is the input τ steps ago, for τ from 0 to 199.
pub struct Memory;

impl Task for Memory {
    fn info(&self) -> TaskInfo {
        TaskInfo {
            id: "memory".into(),
            version: 1,
            summary: format!("Recall white noise at lags 0 to {}", LAGS - 1),
            source: "Hermans (2012), equations 3.1 and 3.4".into(),
            metric: METRIC,
            stand_in: false,
        }
    }

    fn generate(&self, steps: Option<usize>, seed: Seed) -> Result<Sequence> {
        let steps = checked_steps(steps, LENGTHS.total(), LAGS + 1)?;
        let mut rng = seed.rng();
        let noise: Vec<f64> = (0..LAGS + steps).map(|_| rng.normal()).collect();
        let targets = Series::from_shape_fn((steps, LAGS), |(step, lag)| noise[LAGS + step - lag]);
        Ok(Sequence { inputs: column(noise[LAGS..].iter().copied()), targets })
    }

    fn draw(&self, _: Profile, seed: Seed) -> Result<Box<dyn Problem>> {
        let mut problem = Driven::new(&self.generate(None, seed)?, LENGTHS, Drive::External);
        problem.scoring = capacity;
        Ok(Box::new(problem))
    }
}

/// Squared correlations summed over the lags, less the 1/(T − 1) that chance gives each.
fn capacity(outputs: SeriesView, targets: SeriesView) -> Scores {
    let chance = 1.0 / (targets.nrows() - 1) as f64;
    let recall = metrics::squared_correlations(outputs, targets);
    vec![(METRIC.name, recall.iter().filter(|r| **r > 0.0).map(|r| (r - chance) / (1.0 - chance)).sum())]
}
