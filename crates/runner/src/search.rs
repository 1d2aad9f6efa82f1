//! Where in the unit cube to try next, on a budget of a few dozen candidates.

use echobench_core::Rng;

/// The spread of a step from the best point, at the start of the search and at its end.
const STEP: (f64, f64) = (0.35, 0.1);

/// The starting point first, then a Latin hypercube on a quarter of the budget, then ever shorter
/// random steps from the best point along some of the axes. A step that helps is taken again.
pub(crate) struct Search {
    rng: Rng,
    dimensions: usize,
    budget: usize,
    proposed: usize,
    /// Taken from the back.
    planned: Vec<Vec<f64>>,
    best: Option<(Vec<f64>, f64)>,
}

impl Search {
    pub fn new(start: Vec<f64>, budget: usize, mut rng: Rng) -> Self {
        let dimensions = start.len();
        let mut planned = latin_hypercube(budget / 4, dimensions, &mut rng);
        planned.push(start);
        Self { rng, dimensions, budget, proposed: 0, planned, best: None }
    }

    pub fn propose(&mut self) -> Vec<f64> {
        self.proposed += 1;
        if let Some(position) = self.planned.pop() {
            return position;
        }
        let Some((best, _)) = &self.best else {
            return (0..self.dimensions).map(|_| self.rng.uniform(0.0, 1.0)).collect();
        };
        let spread = STEP.0 + (STEP.1 - STEP.0) * self.proposed as f64 / self.budget as f64;
        let mut position = best.clone();
        // A step out of the cube from its edge goes nowhere, and is drawn again.
        while position == *best {
            for coordinate in &mut position {
                if self.rng.sign() > 0.0 {
                    *coordinate = (*coordinate + spread * self.rng.normal()).clamp(0.0, 1.0);
                }
            }
        }
        position
    }

    /// Takes a proposal's loss, and says whether it is the least so far.
    pub fn improves(&mut self, position: Vec<f64>, loss: f64) -> bool {
        if self.best.as_ref().is_some_and(|best| best.1 <= loss) {
            return false;
        }
        if let Some((previous, _)) = self.best.as_ref().filter(|_| self.planned.is_empty()) {
            let further: Vec<_> =
                position.iter().zip(previous).map(|(new, old)| (2.0 * new - old).clamp(0.0, 1.0)).collect();
            self.planned.extend((further != position).then_some(further));
        }
        self.best = Some((position, loss));
        true
    }
}

/// Points with one in each of `count` equal slices of every axis.
fn latin_hypercube(count: usize, dimensions: usize, rng: &mut Rng) -> Vec<Vec<f64>> {
    let mut points = vec![Vec::new(); count];
    for _ in 0..dimensions {
        for (point, slice) in points.iter_mut().zip(rng.distinct(count, count)) {
            point.push((slice as f64 + rng.uniform(0.0, 1.0)) / count as f64);
        }
    }
    points
}
