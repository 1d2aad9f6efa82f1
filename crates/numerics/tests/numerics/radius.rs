use echobench_core::Seed;
use echobench_numerics::matvec::Operator;
use echobench_numerics::{linalg, spectral_radius};
use ndarray::Array2;

fn radius(matrix: &Array2<f64>) -> f64 {
    spectral_radius(&Operator::from_dense(matrix.view())).unwrap()
}

#[test]
fn iteration_agrees_with_the_full_decomposition_on_many_seeds() {
    for (size, density, seeds) in [(20, 1.0, 20), (50, 1.0, 100), (100, 0.1, 150), (100, 0.03, 100), (400, 0.0125, 12)]
    {
        for seed in 0..seeds {
            let mut rng = Seed::new(seed).child(size).rng();
            let matrix = rng.normal_matrix(size, size).mapv(|x| if rng.uniform(0.0, 1.0) < density { x } else { 0.0 });
            let values = linalg::eigenvalues(matrix.view()).unwrap();
            let expected = values.iter().map(|value| value.norm()).fold(0.0, f64::max);
            assert!((radius(&matrix) / expected - 1.0).abs() < 1e-9, "{size} units, seed {seed}");
        }
    }
}

#[test]
fn known_spectra_come_out_right() {
    let orthogonal = linalg::random_orthogonal(60, &mut Seed::new(1).rng()).unwrap();
    assert!((radius(&(orthogonal * 0.7)) - 0.7).abs() < 1e-10);
    assert!((radius(&(Array2::eye(60) * 1e-30)) / 1e-30 - 1.0).abs() < 1e-10);
    for size in [1, 10, 300] {
        let chain = Array2::from_shape_fn((size, size), |(row, column)| f64::from(row == column + 1));
        assert_eq!(radius(&chain), 0.0, "a chain of {size}");
        assert_eq!(radius(&(chain - Array2::<f64>::eye(size) * 0.1)), 0.1, "a chain of {size} with self-weights");
    }
}
