//! The benchmarks are in `benches/`, and the peers that they are compared with in `peers/`.
