//! Exact and sampled memory, and reading the recordings that they are measured on.

use std::fmt::Write;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use echobench_core::{Ports, Reservoir, Seed, Settings, linspace};
use echobench_measures::exact::{ContinuousMemory, discrete_memory};
use echobench_measures::sampled::{recorded_capacity, recorded_memory};
use echobench_models::continuous::LinearSystem;
use echobench_models::reservoirs::Esn;
use echobench_tasks::table::read_table;
use ndarray::Array2;

/// From dense matrices to M, Mq(M) in continuous time, and 200 lags.
fn exact(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("exact-memory");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for units in [100, 1000] {
        let LinearSystem { weights, input_weights } = LinearSystem::shifted(units, 0.9, 1.0, Seed::new(1)).unwrap();
        let (unshifted, steps) = (&weights + &Array2::<f64>::eye(units), Vec::from_iter(0..200));
        let lags = linspace(0.0, 4.0 * units as f64, 200);
        for (name, noise) in [("noiseless", 0.0), ("noisy", 1e-3)] {
            group.bench_function(BenchmarkId::new(format!("continuous-{name}"), units), |bencher| {
                bencher.iter(|| {
                    let memory = ContinuousMemory::new(weights.view(), input_weights.view(), 1.0, noise).unwrap();
                    (memory.quality(memory.capacity()).unwrap(), memory.function(&lags).unwrap())
                });
            });
            group.bench_function(BenchmarkId::new(format!("discrete-{name}"), units), |bencher| {
                bencher.iter(|| discrete_memory(unshifted.view(), input_weights.view(), noise, &steps).unwrap());
            });
        }
    }
}

/// 20,000 recorded steps of 100 units.
fn recorded(criterion: &mut Criterion) {
    let input = Seed::new(1).rng().uniform_matrix(20_000, 1, -1.0, 1.0);
    let mut network = Esn::RANDOM.network(&Settings::new(), Ports::external(1), Seed::new(2)).unwrap();
    let states = network.run(input.view()).unwrap();
    let mut group = criterion.benchmark_group("recording");
    group.sample_size(10).throughput(Throughput::Elements(input.len() as u64));
    group.bench_function("memory-300-lags", |bencher| {
        bencher.iter(|| recorded_memory(states.view(), input.view(), 300, 0).unwrap());
    });
    group.bench_function("capacity-530-targets", |bencher| {
        bencher.iter(|| recorded_capacity(states.view(), input.column(0), &[100, 20, 10], 0).unwrap());
    });

    let (mut text, file) = (String::new(), tempfile::NamedTempFile::new().unwrap());
    for ((_, unit), state) in states.indexed_iter() {
        write!(text, "{state}{}", if unit + 1 == states.ncols() { '\n' } else { ',' }).unwrap();
    }
    std::fs::write(&file, text).unwrap();
    group.bench_function("read-csv", |bencher| bencher.iter(|| read_table(&file).unwrap()));
}

criterion_group!(benches, exact, recorded);
criterion_main!(benches);
