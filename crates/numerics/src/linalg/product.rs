//! Products and triangular solves. Mismatched shapes are a caller's bug, and panic.

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::{matmul::matmul as faer_matmul, triangular_solve};
use faer::{Accum, Par};
use ndarray::{Array2, ArrayView2, ArrayViewMut2};

use super::view::{to_faer, to_faer_mut};

pub fn matmul(left: ArrayView2<f64>, right: ArrayView2<f64>) -> Array2<f64> {
    let mut product = Array2::zeros((left.nrows(), right.ncols()));
    set_product(product.view_mut(), left, right);
    product
}

/// `product = left · right`.
pub fn set_product(product: ArrayViewMut2<f64>, left: ArrayView2<f64>, right: ArrayView2<f64>) {
    faer_matmul(to_faer_mut(product), Accum::Replace, to_faer(left), to_faer(right), 1.0, Par::Seq);
}

/// `sum += factor · left · right`.
pub fn add_product(sum: ArrayViewMut2<f64>, factor: f64, left: ArrayView2<f64>, right: ArrayView2<f64>) {
    faer_matmul(to_faer_mut(sum), Accum::Add, to_faer(left), to_faer(right), factor, Par::Seq);
}

/// Adds `rowsᵀ · rows` to the lower triangle of `gram`.
pub fn add_gram(gram: ArrayViewMut2<f64>, rows: ArrayView2<f64>) {
    let rows = to_faer(rows);
    triangular::matmul(
        to_faer_mut(gram),
        BlockStructure::TriangularLower,
        Accum::Add,
        rows.transpose(),
        BlockStructure::Rectangular,
        rows,
        BlockStructure::Rectangular,
        1.0,
        Par::Seq,
    );
}

/// Copies the lower triangle over the upper.
pub fn mirror_lower(mut matrix: ArrayViewMut2<f64>) {
    for row in 0..matrix.nrows() {
        for column in 0..row {
            matrix[[column, row]] = matrix[[row, column]];
        }
    }
}

/// Overwrites `right` with X such that `lower · X = right`.
pub fn solve_lower(lower: ArrayView2<f64>, right: ArrayViewMut2<f64>) {
    triangular_solve::solve_lower_triangular_in_place(to_faer(lower), to_faer_mut(right), Par::Seq);
}

/// Overwrites `right` with X such that `upper · X = right`.
pub fn solve_upper(upper: ArrayView2<f64>, right: ArrayViewMut2<f64>) {
    triangular_solve::solve_upper_triangular_in_place(to_faer(upper), to_faer_mut(right), Par::Seq);
}
