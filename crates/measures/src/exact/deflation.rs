//! Removes the modes that no input reaches one eigenvalue at a time, where their number is known.
//!
//! By the test of Popov, Belevitch and Hautus, y is such a mode just if yᵀ[W − λI, V] = 0. Unlike
//! Arnoldi's iteration, a singular value decomposition finds that y without magnifying rounding errors.

use echobench_core::Result;
use echobench_numerics::linalg::{self, Complex};
use ndarray::{Array2, ArrayView2, Axis, concatenate, s};

use super::complex::{embed, unstack};
use super::{norm, structure};

/// A singular value below this share of the largest is zero.
const NULL_TOLERANCE: f64 = 1e-13;
/// Trying every eigenvalue takes a time that grows as the fourth power of the units.
const MAX_SEARCHED_UNITS: usize = 300;

/// W and V in an orthonormal basis of the reachable states, or None unless exactly `size` of them remain.
/// `common` is the value that repeats on the diagonal.
pub(super) fn reachable_part(
    weights: ArrayView2<f64>,
    input_weights: ArrayView2<f64>,
    common: f64,
    size: usize,
) -> Result<Option<(Array2<f64>, Array2<f64>)>> {
    let mut candidates = vec![Complex::from(common)];
    if weights.nrows() <= MAX_SEARCHED_UNITS {
        // A repeated eigenvalue that is real may have been blurred into a conjugate pair.
        let eigenvalues = structure::eigenvalues(weights)?.into_iter().filter(|value| value.im >= 0.0);
        candidates.extend(eigenvalues.map(|value| if value.im < 1e-12 { value.re.into() } else { value }));
    }
    let mut weights = weights.to_owned();
    let mut input_weights = input_weights.to_owned();
    for eigenvalue in candidates {
        // Removing a mode may expose the next one of its Jordan chain.
        while weights.nrows() > size
            && let Some(basis) = complement_of_unreached(weights.view(), input_weights.view(), eigenvalue)?
        {
            weights = linalg::matmul(basis.t(), linalg::matmul(weights.view(), basis.view()).view());
            input_weights = linalg::matmul(basis.t(), input_weights.view());
        }
    }
    Ok((weights.nrows() == size).then_some((weights, input_weights)))
}

/// An orthonormal basis of the states without the unreached modes of this eigenvalue, if it has any.
fn complement_of_unreached(
    weights: ArrayView2<f64>,
    input_weights: ArrayView2<f64>,
    eigenvalue: Complex,
) -> Result<Option<Array2<f64>>> {
    let units = weights.nrows();
    let scaled_inputs = &input_weights * (norm(weights) / norm(input_weights));
    let mut pencil = concatenate![Axis(1), weights, scaled_inputs].mapv(Complex::from);
    pencil.diag_mut().map_inplace(|entry| *entry -= eigenvalue);
    let is_real = eigenvalue.im == 0.0;
    let pencil = if is_real { pencil.mapv(|entry| entry.re) } else { embed(pencil.view()) };
    let svd = linalg::svd(pencil.t())?;
    let rank = svd.s.iter().filter(|value| **value > NULL_TOLERANCE * svd.s[0]).count();
    let unreached = pencil.nrows() - rank;
    if unreached == 0 || unreached >= units {
        return Ok(None);
    }
    if is_real {
        return Ok(Some(svd.v.slice_move(s![.., ..rank])));
    }
    // The real parts of the complex modes span them together with their conjugates.
    let modes = unstack(svd.v.slice(s![.., rank..])).mapv(|entry| entry.re);
    let projector = linalg::svd(linalg::matmul(modes.view(), modes.t()).view())?;
    Ok(Some(projector.v.slice_move(s![.., unreached..])))
}
