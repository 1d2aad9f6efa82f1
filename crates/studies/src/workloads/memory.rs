use echobench_core::{Ports, ReservoirDesign, Seed, Settings};
use echobench_measures::sampled::{WhiteNoise, simulated_memory};
use echobench_models::reservoirs::Esn;

use super::Workload;

pub(super) const WORKLOAD: Workload = Workload {
    id: "memory",
    summary: "Memory function of 100 dense units, 100,000 steps, 300 lags",
    prepare: || {
        let mut reservoir = Esn::RANDOM.draw(&Settings::new(), Ports::external(1), Seed::new(1))?;
        let noise = WhiteNoise::new(100_000, Seed::new(2));
        Ok(Box::new(move || Ok(simulated_memory(reservoir.as_mut(), &noise, 300)?.capacity())))
    },
};
