//! The loops in which reservoir experiments spend their time.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use echobench_core::{Ports, ReservoirDesign, Seed, Series, Settings};
use echobench_models::reservoirs::Esn;
use echobench_numerics::regression::{InMemory, Ridge, Rls, fit_ridge};
use echobench_numerics::{Activation, spectral_radius};

/// Units and density.
const SIZES: [(usize, f64); 5] = [(10, 1.0), (100, 1.0), (501, 1.0), (100, 0.1), (1000, 0.01)];

fn activations(criterion: &mut Criterion) {
    let arguments = Seed::new(1).rng().normal_matrix(1, 1024).into_raw_vec_and_offset().0;
    let mut values = arguments.clone();
    let mut group = criterion.benchmark_group("activation");
    group.throughput(Throughput::Elements(1024));
    for activation in [Activation::Tanh, Activation::Erf, Activation::Logistic] {
        group.bench_function(activation.name(), |bencher| {
            bencher.iter(|| {
                values.copy_from_slice(&arguments);
                activation.apply(black_box(&mut values));
            });
        });
    }
}

fn reservoirs(criterion: &mut Criterion) {
    let inputs = Seed::new(1).rng().normal_matrix(256, 1);
    let mut group = criterion.benchmark_group("reservoir");
    for (units, density) in SIZES {
        let (size, settings) =
            (format!("{units}x{density}"), Settings::new().with("units", units).with("density", density));
        let mut reservoir = Esn::RANDOM.draw(&settings, Ports::external(1), Seed::new(1)).unwrap();
        let mut states = Series::zeros((inputs.nrows(), units));
        group.bench_function(BenchmarkId::new("256-steps", &size), |bencher| {
            bencher.iter(|| reservoir.advance(inputs.view(), states.view_mut()).unwrap());
        });
        let network = Esn::RANDOM.network(&settings, Ports::external(1), Seed::new(1)).unwrap();
        group.bench_function(BenchmarkId::new("spectral-radius", &size), |bencher| {
            bencher.iter(|| spectral_radius(network.recurrent_weights()).unwrap());
        });
    }
}

fn readouts(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("readout");
    group.sample_size(10);
    for width in [100, 500] {
        let mut rng = Seed::new(1).rng();
        let (features, targets) = (rng.normal_matrix(4000, width), rng.normal_matrix(4000, 1));
        for (name, ridge) in
            [("cholesky", Ridge::Fixed(1.0)), ("qr", Ridge::Fixed(0.0)), ("validated", Ridge::Validated)]
        {
            group.bench_function(BenchmarkId::new(name, width), |bencher| {
                bencher
                    .iter(|| fit_ridge(&mut InMemory::new(features.view(), targets.view()).unwrap(), ridge).unwrap());
            });
        }
        let mut rls = Rls::new(width, 1, 1.0, 1.0).unwrap();
        let mut steps = (0..features.nrows()).cycle();
        group.bench_function(BenchmarkId::new("rls-step", width), |bencher| {
            bencher.iter(|| steps.next().map(|step| rls.update(features.row(step), targets.row(step))[0]));
        });
    }
}

criterion_group!(benches, activations, reservoirs, readouts);
criterion_main!(benches);
