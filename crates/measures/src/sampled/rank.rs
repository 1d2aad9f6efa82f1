//! Kernel and generalisation rank (Legenstein and Maass 2007): how many directions the states take
//! for different inputs, and how many they still take once the recent inputs agree.

use echobench_core::{BLOCK_STEPS, Reservoir, Result, Seed, Series, SeriesView, ensure, ensure_bounded};
use echobench_numerics::linalg;
use ndarray::{Axis, s};

use super::stream::check_size;

/// The share of the largest singular value that a direction needs, unless a caller chooses another.
pub const RANK_TOLERANCE: f64 = 0.01;

/// The number of singular values above `tolerance` times the largest. The rows are states, which
/// are not centred: identical ones have the rank 1.
pub fn effective_rank(states: SeriesView, tolerance: f64) -> Result<usize> {
    ensure!(tolerance > 0.0 && tolerance < 1.0, "the rank's tolerance is {tolerance}; it must lie between 0 and 1");
    check_size(states.ncols(), 1)?;
    ensure_bounded(states, "the states")?;
    let mut upper = Series::zeros((0, states.ncols()));
    for block in states.axis_chunks_iter(Axis(0), 4 * BLOCK_STEPS.max(states.ncols())) {
        upper = linalg::triangular_factor(ndarray::concatenate![Axis(0), upper, block].view())?;
    }
    let values = linalg::svd(upper.view())?.s;
    Ok(values.iter().filter(|value| **value > tolerance * values[0]).count())
}

/// Streams of U(±1) input, each run from the reset state.
#[derive(Clone, Copy, Debug)]
pub struct RankProtocol {
    pub streams: usize,
    pub steps: usize,
    /// The last steps, which all streams share for the generalisation rank.
    pub shared_steps: usize,
    pub tolerance: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ranks {
    /// Higher separates more inputs.
    pub kernel: usize,
    /// Lower forgets the distant past better.
    pub generalisation: usize,
}

impl RankProtocol {
    /// Twice as many streams as units, of 50 steps of which 5 are shared.
    pub fn for_units(units: usize) -> Self {
        Self { streams: 2 * units, steps: 50, shared_steps: 5, tolerance: RANK_TOLERANCE }
    }

    pub fn measure(&self, reservoir: &mut dyn Reservoir, seed: Seed) -> Result<Ranks> {
        let Self { streams, steps, shared_steps, tolerance } = *self;
        ensure!(streams > 0 && shared_steps < steps, "ranks need a stream, with more steps than are shared");
        check_size(reservoir.units(), streams)?;
        let mut rank = |shared_steps: usize| {
            let mut rng = seed.rng();
            let ending = rng.uniform_matrix(shared_steps, reservoir.inputs(), -1.0, 1.0);
            let mut last_states = Series::zeros((streams, reservoir.units()));
            for mut last in last_states.rows_mut() {
                let mut inputs = rng.uniform_matrix(steps, reservoir.inputs(), -1.0, 1.0);
                inputs.slice_mut(s![steps - shared_steps.., ..]).assign(&ending);
                reservoir.reset()?;
                last.assign(&reservoir.run(inputs.view())?.row(steps - 1));
            }
            effective_rank(last_states.view(), tolerance)
        };
        Ok(Ranks { kernel: rank(0)?, generalisation: rank(shared_steps)? })
    }
}
