use echobench_core::Seed;
use echobench_numerics::linalg::{self, Complex};
use ndarray::{Array2, array};
use proptest::prelude::*;

use crate::{assert_close, seeded};

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn rectangular_factors_multiply_back(rows in 1..40usize, columns in 1..40usize, seed: u64) {
        let matrix = Seed::new(seed).rng().normal_matrix(rows, columns);
        let svd = linalg::svd(matrix.view()).unwrap();
        assert_close(&(&svd.u * &svd.s).dot(&svd.v.t()), &matrix, 1e-12);
        let (q, r) = linalg::qr(matrix.view()).unwrap();
        prop_assert!(q.t().is_standard_layout());
        assert_close(&linalg::matmul(q.view(), r.view()), &matrix, 1e-12);
        assert_close(&linalg::triangular_factor(matrix.view()).unwrap(), &r, 1e-12);
    }

    #[test]
    fn square_factors_multiply_back(size in 1..40usize, seed: u64) {
        let matrix = Seed::new(seed).rng().normal_matrix(size, size);
        let eigen = linalg::eigen(matrix.view()).unwrap();
        let residual = matrix.mapv(Complex::from).dot(&eigen.vectors) - &eigen.vectors * &eigen.values;
        prop_assert!(residual.iter().all(|value| value.norm() < 1e-10));

        let positive = matrix.dot(&matrix.t()) + Array2::<f64>::eye(size);
        let mut lower_only = Array2::eye(size);
        linalg::add_gram(lower_only.view_mut(), matrix.t());
        let lower = linalg::cholesky(lower_only.view()).unwrap().unwrap();
        assert_close(&lower.dot(&lower.t()), &positive, 1e-11);
        let eigen = linalg::symmetric_eigen(lower_only.view()).unwrap();
        assert_close(&(&eigen.vectors * &eigen.values).dot(&eigen.vectors.t()), &positive, 1e-11);
        assert_close(&matrix.dot(&linalg::solve(matrix.view(), positive.view()).unwrap()), &positive, 1e-8);
    }
}

#[test]
fn orthogonal_matrices_follow_the_haar_measure() {
    let mut rng = Seed::new(1).rng();
    let draws: Vec<_> = (0..2000).map(|_| linalg::random_orthogonal(6, &mut rng).unwrap()).collect();
    assert_close(&draws[0].dot(&draws[0].t()), &Array2::eye(6), 1e-14);
    // Under the Haar measure the trace has mean 0 and variance 1.
    let traces: ndarray::Array1<f64> = draws.iter().map(|draw| draw.diag().sum()).collect();
    assert!(traces.mean().unwrap().abs() < 0.1 && (traces.var(0.0) - 1.0).abs() < 0.15);
}

#[test]
fn unusable_matrices_are_errors() {
    assert!(linalg::eigenvalues(array![[1.0, f64::NAN], [0.0, 1.0]].view()).is_err());
    assert!(linalg::eigenvalues(array![[1.0, 2.0]].view()).is_err());
    let singular = array![[1.0, 2.0], [2.0, 4.0]];
    assert!(linalg::solve(singular.view(), Array2::eye(2).view()).is_err());
    assert!(linalg::cholesky((-singular).view()).unwrap().is_none());
}
