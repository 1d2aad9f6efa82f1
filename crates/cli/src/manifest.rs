use echobench_core::checksum;
use echobench_core::folder::{FORMAT_VERSION, Manifest};
use echobench_numerics::linalg;
use echobench_numerics::simd::Level;
use echobench_runner::Context;
use sysinfo::{CpuRefreshKind, RefreshKind, System};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What this run is, and what it ran on. Writing the folder adds the files' checksums.
pub fn describe(context: &Context) -> Manifest {
    let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let arguments = std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned());
    Manifest {
        format_version: FORMAT_VERSION,
        version: VERSION.into(),
        commit: env!("ECHOBENCH_COMMIT").into(),
        command: std::iter::once("echobench".to_owned()).chain(arguments).collect::<Vec<_>>().join(" "),
        seed: context.seed,
        profile: context.profile,
        compiler: env!("ECHOBENCH_COMPILER").into(),
        cpu: system.cpus().first().map_or("unknown", |cpu| cpu.brand()).trim().to_owned(),
        vector_level: Level::current().name.into(),
        linear_algebra: linalg::BACKEND.into(),
        data_sets: echobench_data::ALL.iter().map(|set| (set.id.to_owned(), checksum(set.bytes))).collect(),
        files: Default::default(),
    }
}
