use std::fmt;

use echobench_core::Result;
use echobench_numerics::linalg;
use echobench_numerics::regression::{Factor, Scatter};
use ndarray::{Array1, Array2, ArrayView2, Axis, ShapeBuilder, s};

/// Cholesky is trusted while a bound on the condition number of the scaled XᵀX stays below this.
const CONDITION_LIMIT: f64 = 1e12;

/// How the states were factorised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Solver {
    Cholesky,
    /// Taken where XᵀX would lose the states' weak directions.
    Qr,
}

impl fmt::Display for Solver {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(if *self == Self::Cholesky { "Cholesky" } else { "QR" })
    }
}

/// A triangular R with RᵀR = XᵀX for the rows X so far, whose first column is constant.
///
/// It starts on XᵀX. The first block that makes XᵀX ill-conditioned is folded into the last sound
/// Cholesky factor by QR, as is every later one, so no row is needed twice.
pub(super) struct Span {
    upper: Array2<f64>,
    gram: Option<Array2<f64>>,
    empty: bool,
}

/// Under QR, targets are multiplied with Q and not with X: R⁻ᵀXᵀy would magnify rounding errors by
/// the condition number.
pub(super) struct NewBasis {
    /// Takes the products so far into the new basis.
    pub(super) change: Array2<f64>,
    /// The rows of Q that stand for the block.
    pub(super) rows: Array2<f64>,
}

impl Span {
    pub(super) fn new(width: usize) -> Self {
        Self { upper: Array2::zeros((width, width)), gram: Some(Array2::zeros((width, width).f())), empty: true }
    }

    pub(super) fn solver(&self) -> Solver {
        if self.gram.is_some() { Solver::Cholesky } else { Solver::Qr }
    }

    pub(super) fn add(&mut self, rows: ArrayView2<f64>) -> Result<Option<NewBasis>> {
        let empty = std::mem::take(&mut self.empty);
        if let Some(gram) = &mut self.gram {
            linalg::add_gram(gram.view_mut(), rows);
            if let Some(lower) = linalg::cholesky(gram.view())?.filter(|lower| is_sound(lower.t())) {
                self.upper = lower.reversed_axes();
                return Ok(None);
            }
        }
        let width = rows.ncols();
        let mut stacked = Array2::zeros((width + rows.nrows(), width).f());
        stacked.slice_mut(s![..width, ..]).assign(&self.upper);
        stacked.slice_mut(s![width.., ..]).assign(&rows);
        let (q, upper) = linalg::qr(stacked.view())?;
        let mut earlier = q.slice(s![..width, ..]).to_owned();
        if self.gram.take().is_some() && !empty {
            linalg::solve_upper(self.upper.view(), earlier.view_mut());
        }
        self.upper = upper;
        Ok(Some(NewBasis { change: earlier.reversed_axes(), rows: q.slice_move(s![width.., ..]) }))
    }

    /// The map from a target's products to its coordinates in an orthonormal basis: first along the
    /// constant, then along each direction that stands above rounding, whatever the columns' units.
    pub(super) fn whitening(&self) -> Result<Array2<f64>> {
        let mut whitening = Array2::eye(self.upper.nrows());
        if self.gram.is_some() {
            linalg::solve_lower(self.upper.t(), whitening.view_mut());
            return Ok(whitening);
        }
        let svd = linalg::svd((&self.upper * &unit_scales(self.upper.view())).slice(s![1.., 1..]))?;
        let floor = svd.s[0].max(1.0) * Factor::RESOLUTION.sqrt();
        let rank = svd.s.iter().filter(|value| **value > floor).count();
        whitening.slice_mut(s![1.., 1..]).assign(&svd.u.t());
        Ok(whitening.slice_move(s![..=rank, ..]))
    }
}

/// The factors that give each column the length 1, and leave a column of zeros alone.
pub(super) fn unit_scales(upper: ArrayView2<f64>) -> Array1<f64> {
    upper.pow2().sum_axis(Axis(0)).mapv(|square| if square > 0.0 { square.sqrt().recip() } else { 0.0 })
}

fn is_sound(upper: ArrayView2<f64>) -> bool {
    let mut inverse = Array2::eye(upper.nrows());
    linalg::solve_upper((&upper * &unit_scales(upper)).view(), inverse.view_mut());
    upper.nrows() as f64 * inverse.pow2().sum() < CONDITION_LIMIT
}
