//! Checks that a reservoir from outside neither looks ahead nor forgets its state between blocks.
//!
//! A noisy unit is judged against its own noise, so that it hides no other unit's fault.

use echobench_core::{BLOCK_STEPS, Error, Reservoir, Result, Rng, Seed, Series, SeriesView, ensure_bounded};
use echobench_numerics::regression::{InMemory, Ridge, fit_ridge};
use ndarray::{Array1, Array3, Axis, Zip, concatenate, s};

/// The steps that all probes share. Few, so that any look-ahead within a block crosses the edge.
const SHARED: usize = 16;
/// The length of the first of two short blocks.
const SPLIT: usize = 5;
/// Blocks of another length may round differently, in single precision too. The first is a share of
/// a unit's own size, and the second of the largest unit's.
const ROUNDING: (f64, f64) = (1e-4, 1e-6);
/// A noisy reservoir passes as soon as no mean differs by this many standard errors.
const SUSPICIOUS: f64 = 5.0;
/// It fails if one differs by this many after the last round, which chance does less than once in 1e9.
const CERTAIN: f64 = 10.0;
const MAX_ROUNDS: usize = 24;
/// The correlation of a state with a later input, in standard errors, that chance passes once in 1e11.
const CERTAIN_CORRELATION: f64 = 6.8;
const CORRELATED_STEPS: usize = 4;

const PEEKS: &str = "the reservoir peeks at future inputs: changing later ones moved earlier states";
const FORGETS: &str =
    "the reservoir does not keep its state between blocks: two short ones gave other states than one long one";

/// Three ways to feed the same first steps. A causal reservoir answers them alike.
struct Probes {
    long: Series,
    other_future: Series,
    /// The states of the shared steps under each of the three, by round, step and unit.
    states: [Array3<f64>; 3],
    rng: Rng,
}

impl Probes {
    fn new(reservoir: &dyn Reservoir) -> Self {
        let mut rng = Seed::new(0).rng();
        let mut long = rng.uniform_matrix(BLOCK_STEPS, reservoir.inputs(), 0.0, 0.5);
        let mut other_future = rng.uniform_matrix(BLOCK_STEPS, reservoir.inputs(), -0.5, 0.0);
        other_future.slice_mut(s![..SHARED, ..]).assign(&long.slice(s![..SHARED, ..]));
        // The further apart the futures are, the more noise it takes to hide a look at them.
        long.slice_mut(s![SHARED.., ..]).mapv_inplace(|input| input + 0.5);
        let states = std::array::from_fn(|_| Array3::zeros((0, SHARED, reservoir.units())));
        Self { long, other_future, states, rng }
    }

    /// After the first round the order is random, so that what a reset leaves behind is noise and not a difference.
    fn run_round(&mut self, reservoir: &mut dyn Reservoir) -> Result<()> {
        let mut order = [0, 1, 2];
        if !self.states[0].is_empty() {
            self.rng.shuffle(&mut order);
        }
        for probe in order {
            let states = match probe {
                0 => run(reservoir, &[self.long.view()]),
                1 => run(reservoir, &[self.other_future.view()]),
                _ => run(reservoir, &[self.long.slice(s![..SPLIT, ..]), self.long.slice(s![SPLIT..SHARED, ..])]),
            }?;
            let shared = states.slice(s![..SHARED, ..]);
            ensure_bounded(shared, "the states")?;
            self.states[probe].push(Axis(0), shared).expect("all blocks are equally wide");
        }
        Ok(())
    }

    /// The largest difference of a mean state from that under the long block, in standard errors: for the
    /// other future, and for the two short blocks. With few rounds, noise is `pooled` over the steps.
    fn differences(&self, pooled: bool) -> [f64; 2] {
        let rounds = self.states[0].len_of(Axis(0)) as f64;
        let moments = self.states.each_ref().map(|states| {
            // Measured from the first round, equal states have a mean that is exact and no variance.
            let first = states.index_axis(Axis(0), 0);
            let deviations = states - &first;
            let variance = if rounds > 1.0 { deviations.var_axis(Axis(0), 1.0) } else { Series::zeros(first.dim()) };
            (deviations.sum_axis(Axis(0)) / rounds + first, variance)
        });
        let (expected, expected_variance) = &moments[0];
        let sizes = expected.fold_axis(Axis(0), 0.0, |largest: &f64, state| state.abs().max(*largest));
        let rounding = ROUNDING.0 * &sizes + ROUNDING.1 * sizes.fold(0.0, |largest, size| size.max(largest));
        [(&moments[1], Array1::zeros(sizes.len())), (&moments[2], rounding)].map(|((mean, variance), allowed)| {
            let mut variance = (variance + expected_variance) / rounds;
            if pooled {
                let of_unit = variance.sum_axis(Axis(0)) / SHARED as f64;
                variance.assign(&of_unit);
            }
            let excess = (mean - expected).abs() - allowed;
            // Without noise or excess this is NaN, which `max` passes over.
            Zip::from(&excess)
                .and(&variance)
                .fold(0.0, |largest, excess, variance| (excess / variance.sqrt()).max(largest))
        })
    }
}

/// The states after a reset.
fn run(reservoir: &mut dyn Reservoir, blocks: &[SeriesView]) -> Result<Series> {
    reservoir.reset()?;
    let states = blocks.iter().map(|block| reservoir.run(block.view())).collect::<Result<Vec<_>>>()?;
    let states: Vec<_> = states.iter().map(|block| block.view()).collect();
    Ok(concatenate(Axis(0), &states).expect("all blocks are equally wide"))
}

/// Whether a state, or a readout of all states, correlates with one of the next inputs. A whole block
/// shows a look ahead that is far weaker than the noise, or that noise shared between units hides.
fn foretells(reservoir: &mut dyn Reservoir, rng: &mut Rng) -> Result<bool> {
    let steps = BLOCK_STEPS - CORRELATED_STEPS;
    let mut states_and_future = || -> Result<_> {
        let inputs = Series::from_shape_simple_fn((BLOCK_STEPS, reservoir.inputs()), || rng.sign());
        let future: Vec<_> = (1..=CORRELATED_STEPS).map(|ahead| inputs.slice(s![ahead..ahead + steps, ..])).collect();
        let states = run(reservoir, &[inputs.view()])?.slice_move(s![..steps, ..]);
        ensure_bounded(states.view(), "the states")?;
        Ok((states, concatenate(Axis(1), &future).expect("all parts are as long")))
    };
    let (mut states, future) = states_and_future()?;
    if states.ncols() < steps {
        // The readout is fitted on another block, so that it cannot fit this one by chance.
        let (other_states, other_future) = states_and_future()?;
        let readout = fit_ridge(&mut InMemory::new(other_states.view(), other_future.view())?, Ridge::Validated)?.map;
        states = concatenate![Axis(1), states, readout.apply(states.view())];
    }
    let states = &states - &(states.sum_axis(Axis(0)) / steps as f64);
    let correlations = future.t().dot(&states) / states.pow2().sum_axis(Axis(0)).sqrt();
    Ok(correlations.iter().any(|correlation| correlation.abs() > CERTAIN_CORRELATION))
}

/// Leaves the reservoir reset.
pub(crate) fn check(reservoir: &mut dyn Reservoir) -> Result<()> {
    let mut probes = Probes::new(reservoir);
    let mut rounds = 0;
    while rounds == 0 || probes.differences(true).iter().any(|difference| *difference > SUSPICIOUS) {
        if rounds == MAX_ROUNDS {
            let mut faults = probes.differences(false).into_iter().zip([PEEKS, FORGETS]);
            match faults.find(|(difference, _)| *difference > CERTAIN) {
                Some((_, fault)) => return Err(Error::Invalid(fault.into())),
                None => break,
            }
        }
        probes.run_round(reservoir)?;
        rounds += 1;
    }
    let is_noisy = rounds > 1;
    if is_noisy && foretells(reservoir, &mut probes.rng)? {
        return Err(Error::Invalid(PEEKS.into()));
    }
    reservoir.reset()
}
