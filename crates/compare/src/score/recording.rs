//! Reads a lab recording, and lines its states up with its input.

use std::path::Path;

use echobench_core::{Error, Result, Series, ensure, ensure_bounded};
use echobench_tasks::table::{Table, read_channels, read_columns};
use ndarray::{Array1, Axis, s};

/// Some columns of a file; all of them if none is named.
#[derive(Clone, Copy)]
pub struct Columns<'a> {
    pub path: &'a Path,
    pub names: &'a [String],
}

/// How the rows of the states relate to those of the input.
#[derive(Clone, Copy, Debug)]
pub struct Alignment {
    /// The row of the states, from 0, that answers the first input; negative if it was not recorded.
    pub offset: isize,
    /// Rows of states for each input. They count as separate state variables (virtual nodes).
    pub samples_per_symbol: usize,
}

/// Row t of the states and of the target follows input t.
pub struct Recording {
    pub input: Array1<f64>,
    pub states: Series,
    pub target: Option<Series>,
    pub(super) alignment: Alignment,
}

impl Columns<'_> {
    /// Of a file's several columns, only the one called `usual`, if there is one and none is named.
    fn read(self, usual: &str, option: &str) -> Result<Table> {
        let by_name = self.names.is_empty().then(|| read_columns(self.path, &[usual]).ok()).flatten();
        by_name.map_or_else(|| read_channels(self.path, self.names, option), Ok)
    }
}

impl Recording {
    pub fn read(input: Columns, states: Columns, target: Option<Columns>, alignment: Alignment) -> Result<Self> {
        let per_symbol = alignment.samples_per_symbol;
        ensure!(per_symbol > 0, "there must be at least one sample for each symbol");
        ensure!(
            input.path != states.path || !states.names.is_empty(),
            "the input and the states come from one file; name the states with --state-columns"
        );
        let inputs = input.read("input", "--input-column")?.into_series();
        let (rows, columns) = inputs.dim();
        if columns != 1 {
            return Err(Error::file(
                input.path,
                format!("is {rows} × {columns}; expected one column, so name it with --input-column"),
            ));
        }
        let targets = target
            .map(|target| target.read("target", "--target-columns")?.into_rows(rows, "one for each row of the input"))
            .transpose()?;

        let table = read_channels(states.path, states.names, "--state-columns")?;
        let (found, slack) = (table.values.nrows(), alignment.offset.unsigned_abs());
        // An input that was recorded with the states holds each symbol for all of its samples.
        let held = per_symbol > 1 && found.abs_diff(rows) <= slack;
        let expected = if held { rows } else { rows.saturating_mul(per_symbol) };
        let reason = match found / rows {
            ratio @ 2.. if per_symbol == 1 && found % rows == 0 => format!("or --samples-per-symbol {ratio}"),
            _ if per_symbol == 1 => "one for each row of the input".to_owned(),
            _ => format!("{per_symbol} for each row of the input"),
        };
        let values = table.into_rows(if found.abs_diff(expected) <= slack { found } else { expected }, &reason)?;
        let symbols = |series: Series| match held {
            true => series.slice(s![(per_symbol / 2).min(rows)..;per_symbol.min(rows) as isize, ..]).to_owned(),
            false => series,
        };
        Self::align(symbols(inputs).remove_axis(Axis(1)), values, targets.map(symbols), alignment)
    }

    /// Keeps the inputs whose samples were all recorded.
    pub fn align(input: Array1<f64>, states: Series, target: Option<Series>, alignment: Alignment) -> Result<Self> {
        let Alignment { offset, samples_per_symbol: per_symbol } = alignment;
        let first = if offset < 0 { offset.unsigned_abs().div_ceil(per_symbol) } else { 0 };
        let first_row = first.saturating_mul(per_symbol).saturating_add_signed(offset);
        let steps = (states.nrows().saturating_sub(first_row) / per_symbol).min(input.len().saturating_sub(first));
        ensure!(steps > 0, "with an offset of {offset} and {per_symbol} samples a symbol, no input has its states");
        for (values, what) in [(states.view(), "states"), (input.view().insert_axis(Axis(1)), "input")] {
            ensure!(ensure_bounded(values, "").is_ok(), "a value of the {what} is not a number below 1e100");
        }
        let width = per_symbol * states.ncols();
        let mut states = states.slice_move(s![first_row..first_row + steps * per_symbol, ..]);
        if per_symbol > 1 {
            states = states.into_shape_clone((steps, width)).expect("the rows are a multiple of the samples");
        }
        let target = target.map(|target| target.slice_move(s![first..first + steps, ..]));
        Ok(Self { input: input.slice_move(s![first..first + steps]), states, target, alignment })
    }
}
