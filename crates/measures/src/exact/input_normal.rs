//! Changes of basis to (A, B) with AAᵀ + BBᵀ = I. White input then gives uncorrelated states of unit
//! variance, so m_i(τ) is the squared length of column i of A^τ B.

use echobench_core::{Error, Result};
use echobench_numerics::linalg::{self, Complex};
use ndarray::{Array2, Axis, concatenate, s};

use super::complex::{embed, stack};
use super::controllable::{Reachable, inner, length};
use super::largest_entry;

/// [`by_iteration`] gives up after about this many operations.
const ITERATION_WORK: f64 = 1e11;
const MAX_ITERATIONS: f64 = 1e6;

/// A cascade of lossless sections, one for each mode. Each passes on a white signal that is
/// uncorrelated with its own state, and the later modes are rewritten in terms of that signal.
/// The complex result is returned as a real system of twice the size.
pub(super) fn from_modes(eigenvalues: &[Complex], mut couplings: Array2<Complex>) -> (Array2<f64>, Array2<f64>) {
    let (modes, inputs) = couplings.dim();
    // Both hold weights on the previous states and then on the present inputs.
    let mut system = Array2::zeros((modes, modes + inputs));
    let mut signal = Array2::<Complex>::zeros((inputs, modes + inputs));
    signal.slice_mut(s![.., modes..]).diag_mut().fill(Complex::ONE);
    for (mode, pole) in eigenvalues.iter().enumerate() {
        let direction = &couplings.row(mode) / length(couplings.row(mode));
        let gain = (1.0 - pole.norm_sqr()).sqrt();
        let taken = direction.dot(&signal);
        system.row_mut(mode).assign(&(&taken * gain));
        system[[mode, mode]] = *pole;
        let mut change = taken * -(pole.conj() + 1.0);
        change[mode] += gain;
        for (mut channel, weight) in signal.rows_mut().into_iter().zip(&direction) {
            channel.scaled_add(weight.conj(), &change);
        }
        for (mut later, other) in couplings.rows_mut().into_iter().zip(eigenvalues).skip(mode + 1) {
            let along = inner(later.view(), direction.view());
            later.scaled_add(-along, &direction);
            later.scaled_add(along * (other - pole) / (1.0 - pole.conj() * other), &direction);
            later /= Complex::from(length(later.view()));
        }
    }
    (embed(system.slice(s![.., ..modes])), stack(system.slice(s![.., modes..])))
}

/// For a matrix without a sound basis of eigenvectors. Each round factorises [A B] = L Q and changes
/// basis by L, which takes no inverse; it converges as the powers of W die out.
pub(super) fn by_iteration(reachable: Reachable) -> Result<(Array2<f64>, Array2<f64>)> {
    let Reachable { weights: mut a, input_weights: mut b } = reachable;
    let size = a.nrows();
    let rounds = (ITERATION_WORK / (6 * size * size * (size + b.ncols())) as f64).min(MAX_ITERATIONS);
    for _ in 0..rounds as usize {
        let (q, r) = linalg::qr(concatenate![Axis(0), a.t(), b.t()].view())?;
        a = linalg::matmul(q.slice(s![..size, ..]).t(), r.t());
        b = q.slice(s![size.., ..]).t().to_owned();
        if largest_entry((r.abs() - Array2::<f64>::eye(size)).view()) < 1e-14 {
            return Ok((a, b));
        }
    }
    Err(Error::Numerical(
        "with several inputs and nearly dependent eigenvectors, the noiseless memory did not converge; \
         a little noise, such as 1e-12, takes a faster method"
            .into(),
    ))
}
