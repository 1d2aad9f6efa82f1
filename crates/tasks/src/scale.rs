//! Keeps users' values within the range where their squares can be summed.

use ndarray::{ArrayViewMut, Dimension};

/// Values of these sizes, which take in every physical unit, are left as they are.
const MODERATE: std::ops::Range<f64> = 1e-40..1e40;

/// Brings values that are very large or very small to about 1. The factor is a power of two, which
/// rounds nothing, and no score depends on it.
pub fn moderate<D: Dimension>(mut values: ArrayViewMut<f64, D>) {
    let largest = values.fold(0.0, |largest, value| value.abs().max(largest));
    if largest > 0.0 && !MODERATE.contains(&largest) {
        let exponent = libm::ilogb(largest);
        values.mapv_inplace(|value| libm::scalbn(value, -exponent));
    }
}
