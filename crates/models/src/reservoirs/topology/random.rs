use echobench_core::{Result, Rng};
use echobench_numerics::matvec::Operator;

use super::{Wiring, scale_to_radius, weight_count};

/// Independent weights at places chosen uniformly (Hermans 2012, section 2.1.2.1).
pub(super) fn draw(wiring: &Wiring, rng: &mut Rng) -> Result<Operator> {
    let Wiring { units, weights, .. } = *wiring;
    let count = weight_count(units, wiring.density)?;
    let mut matrix = if count == units * units {
        Operator::from_dense(weights.matrix(units, units, rng).view())
    } else {
        let places = rng.distinct(count, units * units);
        let entries: Vec<_> = places.iter().map(|place| (place / units, place % units, weights.draw(rng))).collect();
        Operator::from_entries(units, units, &entries)?
    };
    scale_to_radius(&mut matrix, wiring.spectral_radius)?;
    Ok(matrix)
}
