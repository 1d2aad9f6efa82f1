//! Finds clocks and counters among the channels. They are easy to forecast, and so hide a real error.

use echobench_core::Result;
use ndarray::ArrayView1;

use crate::table::grid::Grid;
use crate::table::invalid;

/// Fewer rows may all rise by chance.
const MIN_ROWS: usize = 20;
/// The share of a clock's changes that may go against it, as a time stamp that is out of order does.
const EXCEPTIONS: f64 = 0.01;
/// A counter of quarters starts again at every fourth change.
const COUNTER_RESTARTS: f64 = 0.26;

pub(super) fn ensure_none(grid: &Grid, columns_option: &str) -> Result<()> {
    if grid.values.ncols() < 2 || grid.values.nrows() < MIN_ROWS {
        return Ok(());
    }
    for (pick, column) in grid.picks.iter().zip(grid.values.columns()) {
        if let Some(behaviour) = clock_behaviour(column) {
            let name = grid.header.names_of(pick.column).next().map(|_| grid.header.short_label(pick.column));
            return Err(invalid(format!(
                "column {} {behaviour}{}; name the channels with {columns_option}, or this column with --time-column",
                pick.column + 1,
                name.map_or_else(String::new, |name| format!(", and is called {name}"))
            )));
        }
    }
    Ok(())
}

fn clock_behaviour(column: ArrayView1<f64>) -> Option<&'static str> {
    let mut rises = 0.0;
    let mut falls = 0.0;
    let mut unit_rises = 0.0;
    let mut unit_falls = 0.0;
    for (row, pair) in column.windows(2).into_iter().enumerate() {
        let change = pair[1] - pair[0];
        rises += f64::from(change > 0.0);
        falls += f64::from(change < 0.0);
        unit_rises += f64::from(change == 1.0);
        unit_falls += f64::from(change == -1.0);
        // An ordinary channel shows early, and a recording may have millions of rows.
        if row == 1000 && f64::min(rises, falls) > 300.0 {
            return None;
        }
    }
    let changes = rises + falls;
    let rows = column.len() as f64;
    // A counter steps by one and jumps back. A count of events steps by one in both directions.
    let counts = |steps: f64, reverse_steps: f64| steps >= (1.0 - COUNTER_RESTARTS) * changes && reverse_steps == 0.0;
    if changes < 2.0 {
        None
    } else if rises == rows - 1.0 {
        Some("rises at every row, as a clock does")
    } else if f64::min(rises, falls) <= EXCEPTIONS * changes {
        Some("moves in one direction only, as a clock does")
    } else if changes >= 6.0 && (counts(unit_rises, unit_falls) || counts(unit_falls, unit_rises)) {
        Some("counts and starts again, as a month or an hour does")
    } else {
        None
    }
}
