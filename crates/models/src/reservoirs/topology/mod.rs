//! Ways to draw the recurrent matrix W. A topology is a weight initialiser, not a model.

mod cycle;
mod feed_forward;
mod orthogonal;
mod random;

use echobench_core::{Result, Rng, ensure, find_named};
use echobench_numerics::matvec::Operator;
use echobench_numerics::spectral_radius;

use super::Weights;

/// The most recurrent weights that a reservoir may have: 10,000 dense units.
pub const MAX_WEIGHTS: usize = 100_000_000;

/// What a topology is asked for.
#[derive(Clone, Copy, Debug)]
pub struct Wiring {
    pub units: usize,
    /// The share of weights that are not zero; the connection fraction c of Hermans (2012).
    pub density: f64,
    pub weights: Weights,
    /// ρ.
    pub spectral_radius: f64,
}

#[derive(Clone, Copy)]
pub struct Topology {
    pub name: &'static str,
    pub draw: fn(&Wiring, &mut Rng) -> Result<Operator>,
}

pub const ALL: [Topology; 5] = [
    Topology { name: "random", draw: random::draw },
    Topology { name: "orthogonal", draw: orthogonal::draw },
    Topology { name: "cycle", draw: cycle::draw },
    Topology { name: "feed-forward", draw: feed_forward::with_chain },
    Topology { name: "triangular", draw: feed_forward::without_chain },
];

pub fn find(name: &str) -> Result<Topology> {
    find_named("topology", name, ALL, |topology| topology.name.to_owned())
}

/// Scales a matrix so that its spectral radius is `target`.
pub fn scale_to_radius(matrix: &mut Operator, target: f64) -> Result<()> {
    matrix.scale(radius_factor(target, || spectral_radius(matrix))?);
    Ok(())
}

/// The factor that takes a matrix from its own spectral radius to `target`.
pub fn radius_factor(target: f64, own: impl FnOnce() -> Result<f64>) -> Result<f64> {
    let factor = if target == 0.0 { 0.0 } else { target / own()? };
    ensure!(
        factor.is_finite(),
        "the matrix cannot be scaled to a spectral radius of {target}: its own is zero, as it is \
         whenever the connections form no loop"
    );
    Ok(factor)
}

/// The number of weights at this density, or a refusal past [`MAX_WEIGHTS`].
fn weight_count(units: usize, density: f64) -> Result<usize> {
    let count = (density * (units as f64).powi(2)).round() as usize;
    ensure!(
        count <= MAX_WEIGHTS,
        "{units} units at density {density} have {count} weights; the limit is {MAX_WEIGHTS}, so \
         lower `units` or `density`"
    );
    Ok(count)
}
