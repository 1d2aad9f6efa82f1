use echobench_core::{
    Domain, ModelInfo, Parameter, Ports, Reservoir, ReservoirDesign, Result, Seed, SeriesView, SeriesViewMut, Settings,
    ensure,
};
use ndarray::ArrayView1;

use crate::reservoirs::MAX_UNITS;

/// A linear model on a window of inputs: a delay line under the usual readout.
pub struct LinearWindow;

impl ReservoirDesign for LinearWindow {
    fn info(&self) -> ModelInfo {
        let size = Domain::Count { min: 1, max: MAX_UNITS };
        ModelInfo {
            id: "linear".into(),
            family: "linear",
            summary: "Ridge regression on a window of the latest inputs".into(),
            source: "baseline".into(),
            parameters: vec![
                Parameter::new("units", size, "Values in the window, rounded up to whole steps").default(100.0),
            ],
        }
    }

    fn build(&self, settings: &Settings, ports: Ports, _: Seed) -> Result<Box<dyn Reservoir>> {
        ensure!(ports.total() > 0, "a window needs at least one input column");
        Ok(Box::new(DelayLine::new(ports.total(), settings.count("units")?.div_ceil(ports.total()))))
    }
}

/// A reservoir whose state is its latest inputs, newest first.
#[derive(Clone, Debug)]
pub struct DelayLine {
    inputs: usize,
    window: Vec<f64>,
}

impl DelayLine {
    /// Holds at least one step.
    pub fn new(inputs: usize, steps: usize) -> Self {
        Self { inputs, window: vec![0.0; inputs * steps.max(1)] }
    }
}

impl Reservoir for DelayLine {
    fn inputs(&self) -> usize {
        self.inputs
    }

    fn units(&self) -> usize {
        self.window.len()
    }

    fn reset(&mut self) -> Result<()> {
        self.window.fill(0.0);
        Ok(())
    }

    fn advance(&mut self, inputs: SeriesView, mut states: SeriesViewMut) -> Result<()> {
        let kept = self.window.len() - self.inputs;
        for (input, mut state) in inputs.rows().into_iter().zip(states.rows_mut()) {
            self.window.copy_within(..kept, self.inputs);
            self.window.iter_mut().zip(input).for_each(|(slot, value)| *slot = *value);
            state.assign(&ArrayView1::from(&self.window));
        }
        Ok(())
    }
}
