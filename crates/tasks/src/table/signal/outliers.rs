//! Finds values that stand for a missing reading, and glitches. One of them can decide a score.

use echobench_core::Result;
use ndarray::ArrayView1;

use super::quantile;
use crate::table::grid::Grid;
use crate::table::invalid;

/// With fewer rows, a column has no range to speak of.
const MIN_ROWS: usize = 20;
/// The distinct values at each end of a column that may be outliers.
const MAX_OUTLIERS: usize = 10;
const SAMPLE_ROWS: usize = 1000;
/// An outlier lies at least this many times the range of the other values away from them.
const MIN_DISTANCE: f64 = 3.0;
/// No spike lies further than this many ranges from the other values, and no level further than this.
const MAX_SPIKE: f64 = 30.0;
const MAX_LEVEL: f64 = 1e4;
/// A value that fills more of a column than this is one of its levels, such as "off".
const MAX_SHARE: f64 = 0.25;
/// The share of the rows in which a device may still be settling from its initial state.
const SETTLING_SHARE: f64 = 0.05;

/// The largest distinct values that were offered, in descending order.
#[derive(Clone, Default)]
struct Largest(Vec<f64>);

impl Largest {
    fn offer(&mut self, value: f64) {
        if self.0.get(MAX_OUTLIERS).is_some_and(|least| value <= *least) || value.is_nan() {
            return;
        }
        let place = self.0.partition_point(|larger| *larger > value);
        if self.0.get(place) != Some(&value) {
            self.0.insert(place, value);
            self.0.truncate(MAX_OUTLIERS + 1);
        }
    }
}

pub(super) fn ensure_none(grid: &Grid) -> Result<()> {
    let (rows, channels) = grid.values.dim();
    if rows < MIN_ROWS {
        return Ok(());
    }
    // The smallest values are kept as the largest of the negated ones.
    let mut extremes = vec![[Largest::default(), Largest::default()]; channels];
    for row in grid.values.rows() {
        for ([top, bottom], value) in extremes.iter_mut().zip(row) {
            top.offer(*value);
            bottom.offer(-value);
        }
    }
    for (pick, [top, bottom]) in extremes.iter().enumerate() {
        let column = grid.values.column(pick);
        let low = || find_outlier(column, -1.0, &bottom.0, &top.0);
        if let Some(row) = low().or_else(|| find_outlier(column, 1.0, &top.0, &bottom.0)) {
            let value = shortest(column[row]);
            return Err(invalid(format!(
                "{}: {value} lies far from all other values, as a glitch or a code for a missing reading does; give \
                 --missing {value} to leave it out, or --keep-outliers if it is a reading",
                grid.cell_place(row, pick)
            )));
        }
    }
    Ok(())
}

/// The first row with an outlier at the top of `sign` times the column. `near` holds the largest of
/// those values, and `far` the largest of their negatives.
fn find_outlier(column: ArrayView1<f64>, sign: f64, near: &[f64], far: &[f64]) -> Option<usize> {
    let sample = column.iter().step_by(column.len().div_ceil(SAMPLE_ROWS)).map(|value| sign * value);
    let sample: Vec<_> = sample.filter(|value| !value.is_nan()).collect();
    // The other end may have an outlier too, which must not hide this one.
    let other_end = -far.get(usize::from(far.len() > MAX_OUTLIERS))?;
    near.windows(2).enumerate().find_map(|(rank, pair)| {
        let outlier = pair[0];
        let distance = outlier - pair[1];
        let range = pair[1] - other_end;
        let is_code = rank == 0 && range > 0.0 && is_code(sign * outlier);
        let has_other_sign = sign < 0.0 && pair[1] <= 0.0 && outlier > 0.0 && near.len() > 2;
        if is_code && (distance > range / 2.0 || has_other_sign) {
            return column.iter().position(|value| sign * value == outlier);
        }
        if range <= 0.0 || distance <= MIN_DISTANCE * range {
            return None;
        }
        // Spiky data, such as rainfall, has a range far beyond its quartiles, and may jump as much further.
        let mut others: Vec<_> = sample.iter().copied().filter(|value| *value < outlier).collect();
        let spread = (!others.is_empty()).then(|| quantile(&mut others, 0.75) - quantile(&mut others, 0.25))?;
        let rows: Vec<_> = (0..column.len()).filter(|row| sign * column[*row] >= outlier).collect();
        let share = rows.len() as f64 / column.len() as f64;
        let is_settling = rows.last() == Some(&(rows.len() - 1)) && share <= SETTLING_SHARE;
        let jump = distance / range;
        let is_beyond_spikes =
            jump > range / spread || has_other_sign || (jump > MAX_SPIKE && near.len() > MAX_OUTLIERS);
        (is_beyond_spikes && (share <= MAX_SHARE || jump > MAX_LEVEL) && !is_settling).then(|| rows[0])
    })
}

/// A value as its writer had it, even if it has been through single precision.
fn shortest(value: f64) -> String {
    let single = value as f32;
    match (f64::from(single) == value, (1e-4..1e15).contains(&value.abs()) || value == 0.0) {
        (true, true) => format!("{single}"),
        (true, false) => format!("{single:e}"),
        (false, true) => format!("{value}"),
        (false, false) => format!("{value:e}"),
    }
}

/// Whether a value is written with nines only, such as −99.99, or ends the range of 16 bits.
fn is_code(value: f64) -> bool {
    let size = value.abs();
    let digits = format!("{:e}", size as f32);
    let only_nines = digits.split('e').next().is_some_and(|digits| digits.bytes().all(|byte| b"9.".contains(&byte)));
    (only_nines && digits.starts_with("9.9") && !(-9.0..90.0).contains(&value))
        || [32_767.0, 32_768.0, 65_535.0].contains(&size)
}
