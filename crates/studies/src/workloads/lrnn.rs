use echobench_core::{Result, Seed};
use echobench_models::trained::{Initialisation, Lrnn, Recipe, Track, Trainer, language};
use echobench_tasks::text::Corpus;
use echobench_tasks::text::alphabet::SYMBOLS;

use super::{Work, Workload};

pub(super) const WORKLOADS: [Workload; 2] = [
    Workload {
        id: "lrnn-online",
        summary: "One BPTT update, float32, 4 layers of 256, 96 symbols, 250 steps of which 200 are scored, batch 1",
        prepare: || update(1),
    },
    Workload { id: "lrnn-batch", summary: "The same at batch 32", prepare: || update(32) },
];

/// Sampling, both passes and the step of plain SGD. The readout does not start at zero, so that the
/// backward pass carries real errors from the first update on.
fn update(batch: usize) -> Result<Work> {
    let initialisation = Initialisation { readout_gain: 0.5, ..Initialisation::THESIS };
    let network = Lrnn::<f32>::random(language::architecture(SYMBOLS, 4, 256), initialisation, Seed::new(1))?;
    let tracks = vec![Track::next_symbol(Corpus::embedded().training())];
    let mut trainer = Trainer::new(network, tracks, Recipe { batch, ..Recipe::thesis(usize::MAX) }, Seed::new(2))?;
    Ok(Box::new(move || trainer.update()))
}
