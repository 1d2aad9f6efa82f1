use echobench_core::Seed;
use echobench_models::kernels::{ClassifierTrainer, Kernel, Scheme, Svm, Windows, gram};
use ndarray::{Array1, Array3, Axis};

use crate::assert_close;

const KERNEL: Kernel = Kernel::Rbf { sigma: 1.5 };

/// Windows whose first frame alone tells the class: it lies near one of `classes` points on a circle.
fn clusters(count: usize, classes: usize, spread: f64, seed: u64) -> (Windows, Vec<usize>) {
    let mut rng = Seed::new(seed).rng();
    let labels: Vec<usize> = (0..count).map(|_| rng.below(classes)).collect();
    let frames = Array3::from_shape_fn((count, 2, 2), |(window, step, channel)| {
        let angle = std::f64::consts::TAU * (labels[window] as f64 / classes as f64 + channel as f64 / 4.0);
        spread * rng.normal() + if step == 0 { angle.cos() } else { 0.0 }
    });
    (Windows::independent(frames.view()).unwrap(), labels)
}

/// The objective is convex, and is least exactly where λβ = y max(0, 1 − y f) and Σβ = 0.
#[test]
fn newton_meets_the_optimality_conditions() {
    for (seed, ridge) in [(1, 1.0), (2, 1e-2), (3, 1e-4)] {
        let (windows, classes) = clusters(300, 2, 0.6, seed);
        let labels: Vec<f64> = classes.iter().map(|class| 2.0 * *class as f64 - 1.0).collect();
        let matrix = gram(&KERNEL, &windows).unwrap();
        let block = |rows: &[usize], columns: &[usize]| Ok(matrix.select(Axis(0), rows).select(Axis(1), columns));
        let machine = Svm::fit(&block, &labels, ridge).unwrap();
        let mut weights = Array1::zeros(300);
        machine.support.iter().zip(&machine.weights).for_each(|(point, weight)| weights[*point] = *weight);
        let outputs = matrix.dot(&weights) + machine.bias;
        let slack: Vec<f64> = labels.iter().zip(&outputs).map(|(y, f)| y * (1.0 - y * f).max(0.0)).collect();
        assert_close(&(&weights * ridge), &slack, 1e-8);
        assert_close(&[weights.sum()], &[0.0], 1e-8);
        assert!(machine.support.len() < 200);

        let resumed = Svm::fit(&block, &labels, 10.0).unwrap().refit(&block, &labels, ridge).unwrap();
        assert_eq!(resumed.support, machine.support);
    }
}

#[test]
fn both_schemes_separate_clusters_with_and_without_a_shared_matrix() {
    let (test, expected) = clusters(600, 5, 0.1, 2);
    for (count, scheme) in
        [200, 9000].into_iter().flat_map(|count| [(count, Scheme::OneAgainstOne), (count, Scheme::OneAgainstAll)])
    {
        let (windows, labels) = clusters(count, 5, 0.1, 1);
        let labels: Vec<usize> = labels.iter().map(|label| 3 * label + 1).collect();
        let classifier =
            ClassifierTrainer::new(&KERNEL, &windows, &labels, scheme, 300, Seed::new(3)).unwrap().fit(0.01).unwrap();
        assert_eq!(classifier.classify(&test).unwrap(), expected.iter().map(|label| 3 * label + 1).collect::<Vec<_>>());
        assert!(classifier.mean_support < 60.0);
    }
}

#[test]
fn one_class_is_not_enough() {
    let (windows, labels) = clusters(10, 1, 0.1, 1);
    assert!(ClassifierTrainer::new(&KERNEL, &windows, &labels, Scheme::OneAgainstOne, 10, Seed::new(1)).is_err());
}
