//! Čerňanský and Makula's feed-forward reservoir (section IV). The result is nilpotent, so the
//! random matrix is scaled first and made triangular afterwards.

use echobench_core::{Result, Rng};
use echobench_numerics::matvec::Operator;

use super::{Wiring, random};

/// The part below the diagonal, with each unit linked to the one before by a weight of ρ.
pub(super) fn with_chain(wiring: &Wiring, rng: &mut Rng) -> Result<Operator> {
    let mut entries = random::draw(wiring, rng)?.entries();
    entries.retain(|&(row, column, _)| row > column + 1);
    entries.extend((1..wiring.units).map(|unit| (unit, unit - 1, wiring.spectral_radius)));
    Operator::from_entries(wiring.units, wiring.units, &entries)
}

/// The part below the diagonal alone.
pub(super) fn without_chain(wiring: &Wiring, rng: &mut Rng) -> Result<Operator> {
    let mut entries = random::draw(wiring, rng)?.entries();
    entries.retain(|&(row, column, _)| row > column);
    Operator::from_entries(wiring.units, wiring.units, &entries)
}
