use std::sync::LazyLock;

use echobench_core::{Error, Result};
use pulp::{Arch, WithSimd};

const CAP_VARIABLE: &str = "ECHOBENCH_SIMD";

/// Level names from narrow to wide.
const NAMES: [&str; 4] = ["scalar", "neon", "avx2", "avx512"];

/// A set of vector instructions that this CPU has.
#[derive(Clone, Copy, Debug)]
pub struct Level {
    pub name: &'static str,
    arch: Arch,
}

impl Level {
    /// Every level that this CPU runs, from narrow to wide.
    pub fn available() -> Vec<Self> {
        let levels = [
            Some(("scalar", Arch::Scalar)),
            #[cfg(target_arch = "aarch64")]
            pulp::aarch64::Neon::try_new().map(|simd| ("neon", Arch::Neon(simd))),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V3::try_new().map(|simd| ("avx2", Arch::V3(simd))),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V4::try_new().map(|simd| ("avx512", Arch::V4(simd))),
        ];
        levels.into_iter().flatten().map(|(name, arch)| Self { name, arch }).collect()
    }

    /// The widest level that `ECHOBENCH_SIMD` allows, or an error if it names no level.
    pub fn from_environment() -> Result<Self> {
        let cap = std::env::var(CAP_VARIABLE).unwrap_or_default().trim().to_lowercase();
        let allowed = match NAMES.iter().position(|name| *name == cap) {
            Some(last) => &NAMES[..=last],
            None if cap.is_empty() => &NAMES,
            None => return Err(Error::unknown("ECHOBENCH_SIMD level", &cap, &NAMES)),
        };
        let widest = Self::available().into_iter().rfind(|level| allowed.contains(&level.name));
        Ok(widest.expect("the scalar level is always allowed"))
    }

    /// The level in use. A cap that names no level is ignored here; programs report it at start-up.
    #[inline]
    pub fn current() -> Self {
        static CURRENT: LazyLock<Level> =
            LazyLock::new(|| Level::from_environment().unwrap_or(Level::available()[Level::available().len() - 1]));
        *CURRENT
    }

    #[inline(always)]
    pub fn dispatch<K: WithSimd>(self, kernel: K) -> K::Output {
        self.arch.dispatch(kernel)
    }
}
