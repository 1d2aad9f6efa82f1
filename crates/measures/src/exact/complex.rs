//! Complex matrices as real ones of twice the size, which both back ends can decompose.

use echobench_numerics::linalg::Complex;
use ndarray::{Array2, ArrayView2};

/// Real parts above imaginary parts: how [`embed`]ded matrices take and give columns.
pub(super) fn stack(matrix: ArrayView2<Complex>) -> Array2<f64> {
    let (rows, columns) = matrix.dim();
    Array2::from_shape_fn((2 * rows, columns), |(row, column)| {
        let value = matrix[[row % rows, column]];
        if row < rows { value.re } else { value.im }
    })
}

pub(super) fn unstack(matrix: ArrayView2<f64>) -> Array2<Complex> {
    let rows = matrix.nrows() / 2;
    Array2::from_shape_fn((rows, matrix.ncols()), |(i, j)| Complex::new(matrix[[i, j]], matrix[[rows + i, j]]))
}

/// `[Re −Im; Im Re]`, which multiplies as the matrix does.
pub(super) fn embed(matrix: ArrayView2<Complex>) -> Array2<f64> {
    ndarray::concatenate![ndarray::Axis(1), stack(matrix), stack(matrix.mapv(|value| value * Complex::I).view())]
}
