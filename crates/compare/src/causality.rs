//! Checks that a reservoir from outside neither looks ahead nor forgets its state between blocks.

use echobench_core::{BLOCK_STEPS, Reservoir, Result, Seed, Series, SeriesView, ensure, ensure_bounded};
use ndarray::s;

/// The steps that both probes share. Few, so that any look-ahead within a block crosses the edge.
const SHARED: usize = 16;
/// A gap counts once it is this many times that between two runs on the same input.
const NOISE_FACTOR: f64 = 10.0;
/// Blocks of another length may round differently, in single precision too.
const ROUNDING: f64 = 1e-4;

fn largest_gap(a: &Series, b: &Series) -> f64 {
    (a - b).fold(0.0, |largest, gap| gap.abs().max(largest))
}

/// Leaves the reservoir reset.
pub(crate) fn check(reservoir: &mut dyn Reservoir) -> Result<()> {
    let mut rng = Seed::new(0).rng();
    let probe = rng.uniform_matrix(BLOCK_STEPS, reservoir.inputs(), 0.0, 0.5);
    let mut altered = rng.uniform_matrix(BLOCK_STEPS, reservoir.inputs(), -0.5, 0.5);
    altered.slice_mut(s![..SHARED, ..]).assign(&probe.slice(s![..SHARED, ..]));

    let mut first_states = |blocks: &[SeriesView]| -> Result<Series> {
        reservoir.reset()?;
        let mut states = Series::zeros((0, reservoir.units()));
        for block in blocks {
            let block = reservoir.run(block.view())?;
            let wanted = block.nrows().min(SHARED - states.nrows());
            states.append(ndarray::Axis(0), block.slice(s![..wanted, ..])).expect("blocks are equally wide");
        }
        ensure_bounded(states.view(), "the states")?;
        Ok(states)
    };
    let expected = first_states(&[probe.view()])?;
    let peek = largest_gap(&expected, &first_states(&[altered.view()])?);
    let split = largest_gap(&expected, &first_states(&[probe.slice(s![..5, ..]), probe.slice(s![5..SHARED, ..])])?);
    let rounding = ROUNDING * expected.fold(0.0, |largest, state| state.abs().max(largest));
    if peek > 0.0 || split > rounding {
        let noise = NOISE_FACTOR * largest_gap(&expected, &first_states(&[probe.view()])?);
        ensure!(peek <= noise, "the reservoir peeks at future inputs: changing later ones moved earlier states");
        ensure!(
            split <= noise + rounding,
            "the reservoir does not keep its state between blocks: two short ones gave other states than one long one"
        );
    }
    reservoir.reset()
}
