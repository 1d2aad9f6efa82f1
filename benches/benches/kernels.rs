//! Kernel matrices, their solvers, and the speech front end.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use echobench_core::{Reservoir, Seed, Series};
use echobench_models::kernels::{
    ClassifierTrainer, Depth, Kernel, LsSvm, Scheme, SeriesBank, Start, Stun, Units, Windows, cross, gram,
};
use echobench_tasks::audio::{Audio, cepstra};

const STEPS: usize = 512;

fn noise(channels: usize) -> Series {
    Seed::new(1).rng().normal_matrix(STEPS, channels) / (channels as f64).sqrt()
}

fn matrices(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("kernel-matrix");
    group.sample_size(10).throughput(Throughput::Elements((STEPS * STEPS) as u64));
    let kernels = [("rbf", Kernel::rbf_with_radius(0.9)), ("arcsine", Kernel::arcsine_with_radius(0.9))];
    for (name, kernel) in &kernels {
        for (channels, depth) in [(1, 50), (39, 10)] {
            let windows = Windows::of_series(&[noise(channels).view()], depth, 1).unwrap();
            group
                .bench_function(format!("{name}-{channels}x{depth}"), |b| b.iter(|| cross(kernel, &windows, &windows)));
        }
    }
    let (series, stun) = (noise(1), Kernel::Stun(Stun::new(Units::Sign, 16, Start::Independent).unwrap()));
    for (name, kernel, depth) in
        [("stun-diagonals", &stun, Depth::Frames(50)), ("arcsine-unlimited", &kernels[1].1, Depth::Unlimited)]
    {
        let mut bank = SeriesBank::new(kernel, &[series.view()], depth, 0..STEPS).unwrap();
        group.bench_function(name, |b| b.iter(|| bank.run(series.view())));
    }
    group.finish();
}

fn machines(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("kernel-machine");
    let (series, kernel) = (noise(4), Kernel::rbf_with_radius(0.9));
    let windows = Windows::of_series(&[series.view()], 10, 1).unwrap();
    let matrix = gram(&kernel, &windows).unwrap();
    let signs = |row: ndarray::ArrayView1<f64>| row.fold(0, |class, value| 2 * class + usize::from(*value > 0.0));
    let labels: Vec<usize> = series.rows().into_iter().map(signs).collect();
    let trainer = || ClassifierTrainer::new(&kernel, &windows, &labels, Scheme::OneAgainstOne, STEPS, Seed::new(2));
    group.sample_size(10);
    group.bench_function("ls-svm", |b| {
        b.iter(|| LsSvm::new(matrix.clone(), series.view()).unwrap().leave_one_out_ridge())
    });
    group.bench_function("one-against-one", |b| b.iter(|| trainer().unwrap().fit(0.01)));
    group.finish();
}

fn front_end(criterion: &mut Criterion) {
    let audio = Audio { samples: Seed::new(1).rng().normal_matrix(160_000, 1).into_iter().collect(), rate: 16_000 };
    criterion.bench_function("cepstra-10-seconds", |b| b.iter(|| cepstra(&audio)));
}

criterion_group!(benches, matrices, machines, front_end);
criterion_main!(benches);
