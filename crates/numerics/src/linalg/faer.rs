//! Decompositions by faer, which is built without threads.

use faer::linalg::solvers::Solve;
use faer::{MatRef, Side};
use ndarray::{Array1, Array2, ArrayView2, ShapeBuilder};

use super::view::to_faer;
use super::{Complex, Eigen, Svd};

pub const NAME: &str = "faer";

fn to_array<T: Copy>(matrix: MatRef<T>) -> Array2<T> {
    Array2::from_shape_fn(matrix.shape().f(), |(row, column)| matrix[(row, column)])
}

pub fn eigenvalues(matrix: ArrayView2<f64>) -> Option<Array1<Complex>> {
    to_faer(matrix).eigenvalues().ok().map(Array1::from)
}

pub fn eigen(matrix: ArrayView2<f64>) -> Option<Eigen<Complex>> {
    let eigen = to_faer(matrix).eigen().ok()?;
    Some(Eigen { values: eigen.S().column_vector().iter().copied().collect(), vectors: to_array(eigen.U()) })
}

pub fn symmetric_eigen(matrix: ArrayView2<f64>) -> Option<Eigen<f64>> {
    let eigen = to_faer(matrix).self_adjoint_eigen(Side::Lower).ok()?;
    Some(Eigen { values: eigen.S().column_vector().iter().copied().collect(), vectors: to_array(eigen.U()) })
}

pub fn svd(matrix: ArrayView2<f64>) -> Option<Svd> {
    let svd = to_faer(matrix).thin_svd().ok()?;
    Some(Svd { u: to_array(svd.U()), s: svd.S().column_vector().iter().copied().collect(), v: to_array(svd.V()) })
}

pub fn cholesky(matrix: ArrayView2<f64>) -> Option<Array2<f64>> {
    Some(to_array(to_faer(matrix).llt(Side::Lower).ok()?.L()))
}

pub fn qr(matrix: ArrayView2<f64>) -> Option<(Array2<f64>, Array2<f64>)> {
    let qr = to_faer(matrix).qr();
    Some((to_array(qr.compute_thin_Q().as_ref()), to_array(qr.thin_R())))
}

pub fn triangular_factor(matrix: ArrayView2<f64>) -> Option<Array2<f64>> {
    Some(to_array(to_faer(matrix).qr().thin_R()))
}

pub fn solve(matrix: ArrayView2<f64>, right: ArrayView2<f64>) -> Option<Array2<f64>> {
    Some(to_array(to_faer(matrix).partial_piv_lu().solve(to_faer(right)).as_ref()))
}
