//! Matrices laid out for one job: multiplying a vector, again and again.

mod dense;
mod sparse;

use echobench_core::{Result, ensure};
use ndarray::{Array2, ArrayView2};

use crate::simd::{Level, Simd, WithSimd};
use dense::Panels;
use sparse::Slices;

/// Sparse storage indexes columns with 16 bits.
pub const MAX_COLUMNS: usize = 1 << 16;

/// A stored entry costs about this many dense ones in a product.
const SPARSE_ENTRY_COST: usize = 3;

/// `(row, column, value)`.
pub type Entry = (usize, usize, f64);

#[derive(Clone, Debug)]
enum Layout {
    Dense(Panels),
    Sparse(Slices),
}

/// A matrix in whichever of two layouts multiplies faster.
#[derive(Clone, Debug)]
pub struct Operator {
    rows: usize,
    columns: usize,
    layout: Layout,
}

impl Operator {
    pub fn from_dense(matrix: ArrayView2<f64>) -> Self {
        let (rows, columns) = matrix.dim();
        let stored = matrix.iter().filter(|value| **value != 0.0).count();
        let layout = if prefers_sparse(stored, rows, columns) {
            let entries = matrix.indexed_iter().filter(|(_, value)| **value != 0.0);
            Layout::Sparse(Slices::new(rows, entries.map(|((row, column), value)| (row, column, *value))))
        } else {
            Layout::Dense(Panels::new(matrix))
        };
        Self { rows, columns, layout }
    }

    /// Entries at the same place add up.
    pub fn from_entries(rows: usize, columns: usize, entries: &[Entry]) -> Result<Self> {
        ensure!(columns <= MAX_COLUMNS, "a sparse matrix has at most {MAX_COLUMNS} columns, not {columns}");
        ensure!(
            entries.iter().all(|&(row, column, _)| row < rows && column < columns),
            "an entry lies outside the {rows} × {columns} matrix"
        );
        let layout = if prefers_sparse(entries.len(), rows, columns) {
            Layout::Sparse(Slices::new(rows, entries.iter().copied()))
        } else {
            Layout::Dense(Panels::new(densify(rows, columns, entries).view()))
        };
        Ok(Self { rows, columns, layout })
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The entries that are not zero.
    pub fn entries(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        self.for_each_entry(|entry| entries.push(entry));
        entries
    }

    pub fn to_dense(&self) -> Array2<f64> {
        let mut dense = Array2::zeros((self.rows, self.columns));
        self.for_each_entry(|(row, column, value)| dense[[row, column]] += value);
        dense
    }

    /// Visits the entries that are not zero.
    pub fn for_each_entry(&self, mut visit: impl FnMut(Entry)) {
        let unless_zero = |entry: Entry| {
            if entry.2 != 0.0 {
                visit(entry);
            }
        };
        match &self.layout {
            Layout::Dense(panels) => panels.for_each(unless_zero),
            Layout::Sparse(slices) => slices.for_each(unless_zero),
        }
    }

    pub fn scale(&mut self, factor: f64) {
        let values = match &mut self.layout {
            Layout::Dense(panels) => &mut panels.values,
            Layout::Sparse(slices) => &mut slices.values,
        };
        values.iter_mut().for_each(|value| *value *= factor);
    }

    /// `sum += self · vector`, inside a kernel. `sum` is padded as an
    /// [`AlignedVec`](crate::simd::AlignedVec) is.
    ///
    /// `backwards` visits the rows last to first and changes no bit. Alternating it leaves part of
    /// the matrix in the fastest cache from one product to the next.
    #[inline(always)]
    pub fn accumulate_with<S: Simd>(&self, simd: S, vector: &[f64], sum: &mut [f64], backwards: bool) {
        let vector = &vector[..self.columns];
        match &self.layout {
            Layout::Dense(panels) => panels.accumulate(simd, vector, sum, backwards),
            // SAFETY: both constructors store only columns below `self.columns`, the vector's length.
            Layout::Sparse(slices) => unsafe { slices.accumulate(simd, vector, sum) },
        }
    }

    /// `sum += self · vector`, with `sum` padded as an [`AlignedVec`](crate::simd::AlignedVec) is.
    pub fn accumulate(&self, vector: &[f64], sum: &mut [f64]) {
        Level::current().dispatch(Product { operator: self, vector, sum });
    }
}

fn prefers_sparse(stored: usize, rows: usize, columns: usize) -> bool {
    // Each sparse row also costs about two entries to put back in its place.
    (1..=MAX_COLUMNS).contains(&columns) && (stored + 2 * rows) * SPARSE_ENTRY_COST < rows * columns
}

fn densify(rows: usize, columns: usize, entries: &[Entry]) -> Array2<f64> {
    let mut dense = Array2::zeros((rows, columns));
    for &(row, column, value) in entries {
        dense[[row, column]] += value;
    }
    dense
}

struct Product<'a> {
    operator: &'a Operator,
    vector: &'a [f64],
    sum: &'a mut [f64],
}

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        self.operator.accumulate_with(simd, self.vector, self.sum, false);
    }
}
