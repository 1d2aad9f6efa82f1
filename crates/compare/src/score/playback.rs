use std::sync::Arc;

use echobench_core::{ModelInfo, Ports, Reservoir, ReservoirDesign, Result, Seed, SeriesView, SeriesViewMut, Settings};

use super::{Recording, System};
use crate::design::user_info;

/// A recording as a reservoir whose one input is the row number.
#[derive(Clone)]
pub(super) struct Playback(pub Arc<Recording>);

impl ReservoirDesign for Playback {
    fn info(&self) -> ModelInfo {
        user_info(System::Recording.name(), "Recorded states", Vec::new())
    }

    fn build(&self, _: &Settings, _: Ports, _: Seed) -> Result<Box<dyn Reservoir>> {
        Ok(Box::new(self.clone()))
    }
}

impl Reservoir for Playback {
    fn inputs(&self) -> usize {
        1
    }

    fn units(&self) -> usize {
        self.0.states.ncols()
    }

    fn reset(&mut self) -> Result<()> {
        Ok(())
    }

    fn advance(&mut self, rows: SeriesView, mut states: SeriesViewMut) -> Result<()> {
        rows.iter().zip(states.rows_mut()).for_each(|(row, mut state)| state.assign(&self.0.states.row(*row as usize)));
        Ok(())
    }
}
