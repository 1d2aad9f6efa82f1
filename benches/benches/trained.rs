//! The loops in which gradient training spends its time.

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use echobench_core::Seed;
use echobench_models::trained::{Initialisation, Lrnn, OneStep, Rates, Recipe, Track, Trainer, Variant, language};
use echobench_tasks::digits::{DIGITS, LEAK_RATE, Words};
use echobench_tasks::lyon::Ear;
use echobench_tasks::text::Corpus;
use echobench_tasks::text::alphabet::SYMBOLS;

/// Layers, units, batch and steps.
const SIZES: [(usize, usize, usize, usize); 4] = [(1, 38, 32, 30), (4, 138, 8, 32), (1, 360, 8, 32), (4, 256, 1, 250)];

fn bptt(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("bptt-update");
    for (layers, units, batch, steps) in SIZES {
        let architecture = language::architecture(SYMBOLS, layers, units);
        let network = Lrnn::<f32>::random(architecture, Initialisation::THESIS, Seed::new(1)).unwrap();
        let tracks = vec![Track::next_symbol(Corpus::embedded().training())];
        let mut trainer =
            Trainer::new(network, tracks, Recipe::adam(1e-3, usize::MAX, batch, steps), Seed::new(2)).unwrap();
        group.throughput(Throughput::Elements((batch * steps) as u64));
        group.bench_function(BenchmarkId::new(format!("{layers}x{units}"), format!("{batch}x{steps}")), |bencher| {
            bencher.iter(|| trainer.update().unwrap());
        });
    }
}

fn one_step(criterion: &mut Criterion) {
    let mut rng = Seed::new(1).rng();
    let [words] = Words::embedded().split([100], &mut rng);
    let sequence = words.stream().sequence;
    let mut group = criterion.benchmark_group("one-step");
    group.throughput(Throughput::Elements(sequence.steps() as u64));
    for variant in Variant::ALL {
        let mut network = OneStep::new(words.channels(), 50, DIGITS, LEAK_RATE, variant, Seed::new(1)).unwrap();
        group.bench_function(variant.name(), |bencher| {
            bencher.iter(|| network.learn(&sequence, 0, Rates { readout: 5e-4, hidden: 0.01 }).unwrap());
        });
    }
}

fn ear(criterion: &mut Criterion) {
    let second = (Seed::new(1).rng().normal_matrix(8000, 1) * 0.1).into_raw_vec_and_offset().0;
    let ear = Ear::new(8000).unwrap();
    criterion.bench_function("lyon/one-second-at-8-khz", |bencher| bencher.iter(|| ear.cochleagram(&second, 100)));
}

criterion_group!(benches, bptt, one_step, ear);
criterion_main!(benches);
