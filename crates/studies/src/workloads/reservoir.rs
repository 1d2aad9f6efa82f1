use echobench_core::{Drive, Model, Ports, ReservoirDesign, Result, Seed, Series, Settings, Training};
use echobench_models::ReservoirModel;
use echobench_models::reservoirs::Esn;
use echobench_tasks::{Narma, metrics};

use super::{Work, Workload};

pub(super) const WORKLOADS: [Workload; 4] = [
    Workload {
        id: "drive-dense",
        summary: "100 dense tanh units, one input, 100,000 steps",
        prepare: || drive(100, 1.0, 100_000),
    },
    Workload {
        id: "drive-sparse",
        summary: "1,000 units at 1% density, 20,000 steps",
        prepare: || drive(1000, 0.01, 20_000),
    },
    Workload {
        id: "trial-small",
        summary: "20 trials: draw 100 units at 10%, scale the radius, fit ridge on 5,000 steps, predict 5,000",
        prepare: || trials(20, 100, 0.1, 5000),
    },
    Workload {
        id: "trial-large",
        summary: "One trial: 2,000 units at 1%, fit on 10,000 steps, predict 5,000",
        prepare: || trials(1, 2000, 0.01, 10_000),
    },
];

fn settings(units: usize, density: f64) -> Settings {
    Settings::new().with("units", units).with("density", density)
}

/// Every state is kept, as the peers keep them.
fn drive(units: usize, density: f64, steps: usize) -> Result<Work> {
    let mut reservoir = Esn::RANDOM.draw(&settings(units, density), Ports::external(1), Seed::new(1))?;
    let inputs = Seed::new(2).rng().normal_matrix(steps, 1);
    let mut states = Series::zeros((steps, units));
    Ok(Box::new(move || {
        reservoir.reset()?;
        reservoir.advance(inputs.view(), states.view_mut())?;
        Ok(states.row(steps - 1).sum())
    }))
}

fn trials(count: u64, units: usize, density: f64, fitted: usize) -> Result<Work> {
    let (series, _) = Narma::Bounded.series(fitted + 5000, Seed::new(2))?;
    let training = Training::single(series.slice(0..fitted), 100, Drive::External);
    let test = series.slice(fitted..series.steps());
    let settings = settings(units, density).with("ridge", 1e-6);
    Ok(Box::new(move || {
        let error = |trial| {
            let mut predictor = ReservoirModel(Esn::RANDOM).fit(&training, &settings, Seed::new(trial))?;
            Ok(metrics::mse(predictor.predict(test.inputs.view())?.view(), test.targets.view()))
        };
        (0..count).map(error).sum()
    }))
}
