use echobench_core::{Result, Rng};
use echobench_numerics::matvec::Operator;

use super::Wiring;

/// One ring, every link of weight ρ.
pub(super) fn draw(wiring: &Wiring, _: &mut Rng) -> Result<Operator> {
    let units = wiring.units;
    let links: Vec<_> = (0..units).map(|unit| ((unit + 1) % units, unit, wiring.spectral_radius)).collect();
    Operator::from_entries(units, units, &links)
}
