use echobench_core::{Result, Seed};
use echobench_models::kernels::{Kernel, Windows, cross};
use ndarray::Array3;

use super::{Work, Workload};

pub(super) const WORKLOAD: Workload =
    Workload { id: "gram", summary: "Arcsine kernel, 500 × 5,000 independent windows of depth 50", prepare };

fn prepare() -> Result<Work> {
    let mut rng = Seed::new(1).rng();
    let [rows, columns] = [500, 5000].map(|count| Array3::from_shape_simple_fn((count, 50, 1), || rng.normal()));
    Ok(Box::new(move || {
        let (rows, columns) = (Windows::independent(rows.view())?, Windows::independent(columns.view())?);
        Ok(cross(&Kernel::arcsine_with_radius(0.9), &rows, &columns)?.sum())
    }))
}
