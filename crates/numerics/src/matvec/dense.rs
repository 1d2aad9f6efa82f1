use std::ops::Range;

use ndarray::{ArrayView2, s};

use super::Entry;
use crate::simd::{AlignedVec, Lanes, Level, Simd, WithSimd};

/// The sums of one panel stay in this many registers while its columns stream past.
const PANEL_VECTORS: usize = 8;

/// A dense matrix as panels of rows, each stored column by column.
#[derive(Clone, Debug)]
pub(super) struct Panels {
    columns: usize,
    /// Each panel's rows, in whole vectors of the current level.
    panels: Vec<Range<usize>>,
    pub(super) values: AlignedVec,
}

impl Panels {
    pub(super) fn new(matrix: ArrayView2<f64>) -> Self {
        let (rows, columns) = matrix.dim();
        let lanes = Level::current().dispatch(LaneCount);
        let vectors = rows.div_ceil(lanes);
        let count = vectors.div_ceil(PANEL_VECTORS);
        // Even heights: a short last panel would have too few sums to hide the latency of each.
        let boundary = |panel: usize| panel * vectors / count * lanes;
        let panels: Vec<_> = (0..count).map(|panel| boundary(panel)..boundary(panel + 1)).collect();
        let mut values = AlignedVec::zeros(vectors * lanes * columns);
        for panel in &panels {
            for ((row, column), value) in matrix.slice(s![panel.start..panel.end.min(rows), ..]).indexed_iter() {
                values[panel.start * columns + column * panel.len() + row] = *value;
            }
        }
        Self { columns, panels, values }
    }

    pub(super) fn for_each(&self, mut visit: impl FnMut(Entry)) {
        for panel in &self.panels {
            for (column, values) in self.values_of(panel).chunks_exact(panel.len()).enumerate() {
                panel.clone().zip(values).for_each(|(row, value)| visit((row, column, *value)));
            }
        }
    }

    #[inline(always)]
    fn values_of(&self, panel: &Range<usize>) -> &[f64] {
        &self.values[panel.start * self.columns..panel.end * self.columns]
    }

    #[inline(always)]
    pub(super) fn accumulate<S: Simd>(&self, simd: S, vector: &[f64], sum: &mut [f64], backwards: bool) {
        for index in 0..self.panels.len() {
            let panel = &self.panels[if backwards { self.panels.len() - 1 - index } else { index }];
            let weights = S::as_simd_f64s(self.values_of(panel)).0;
            let sums = S::as_mut_simd_f64s(&mut sum[panel.clone()]).0;
            macro_rules! by_height {
                ($($height:literal)+) => {
                    match sums.len() {
                        $($height => accumulate_panel::<S, $height>(simd, weights, vector, sums),)+
                        _ => unreachable!("panels are laid out for the current level"),
                    }
                };
            }
            by_height!(1 2 3 4 5 6 7 8);
        }
    }
}

#[inline(always)]
fn accumulate_panel<S: Simd, const HEIGHT: usize>(simd: S, weights: &[S::f64s], vector: &[f64], sums: &mut [S::f64s]) {
    let mut held = [sums[0]; HEIGHT];
    held.copy_from_slice(sums);
    for (column, factor) in weights.as_chunks::<HEIGHT>().0.iter().zip(vector) {
        let factor = Lanes::splat(simd, *factor);
        for (sum, weight) in held.iter_mut().zip(column) {
            *sum = Lanes::new(simd, *weight).mul_add(factor, Lanes::new(simd, *sum)).raw;
        }
    }
    sums.copy_from_slice(&held);
}

struct LaneCount;

impl WithSimd for LaneCount {
    type Output = usize;

    fn with_simd<S: Simd>(self, _: S) -> usize {
        S::F64_LANES
    }
}
