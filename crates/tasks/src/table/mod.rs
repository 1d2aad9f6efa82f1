//! Users' tables of numbers: CSV, TSV, whitespace-separated text or NPY, with time down the rows.
//! `docs/input-files.md` gives the rules.

mod cell;
mod layout;
mod npy;
mod selection;
mod text;

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use echobench_core::{Error, Result, Series, ensure};
use ndarray::{Axis, s};

/// Fewer rows may all rise by chance.
const CLOCK_ROWS: usize = 20;

/// Finite numbers in at least one row and one column.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// One for each column, where the file has a header.
    pub names: Option<Vec<String>>,
    pub values: Series,
    path: PathBuf,
}

/// Every column of a file but an index column. The content decides the format, not the name.
pub fn read_table(path: impl AsRef<Path>) -> Result<Table> {
    read_columns(path, &[] as &[&str])
}

/// Only the columns that [`Table::select`] would pick, so that the others may hold dates or gaps.
pub fn read_columns(path: impl AsRef<Path>, columns: &[impl AsRef<str>]) -> Result<Table> {
    let path = path.as_ref();
    let columns: Vec<_> = columns.iter().map(AsRef::as_ref).collect();
    let (names, values) = read(path, &columns).map_err(|cause| Error::file(path, cause))?;
    Ok(Table { names, values, path: path.to_owned() })
}

/// [`read_columns`] for signals over time. Where no column is named, one that always rises is refused,
/// since a clock would pass for a channel; `option` is how the user names columns.
pub fn read_channels(path: &Path, columns: &[String], option: &str) -> Result<Table> {
    let table = read_columns(path, columns)?;
    let (rows, width) = table.values.dim();
    let rises = |column: &usize| table.values.column(*column).windows(2).into_iter().all(|pair| pair[0] < pair[1]);
    match (0..width).filter(|_| columns.is_empty() && width > 1 && rows >= CLOCK_ROWS).find(rises) {
        None => Ok(table),
        Some(column) => {
            let cause =
                format!("column {} rises at every row, as a clock does; name the channels with {option}", column + 1);
            Err(Error::file(path, cause))
        }
    }
}

fn read(path: &Path, columns: &[&str]) -> Result<(Option<Vec<String>>, Series)> {
    let mut reader = BufReader::new(File::open(path).map_err(unreadable)?);
    let start = reader.fill_buf().map_err(unreadable)?;
    ensure!(
        !start.starts_with(b"PK\x03\x04"),
        "this is a zip archive, such as a workbook or an NPZ file; save the table as CSV or NPY"
    );
    if start.starts_with(npy::MAGIC) { Ok((None, npy::read(reader, columns)?)) } else { text::read(reader, columns) }
}

fn unreadable(cause: impl ToString) -> Error {
    Error::Invalid(cause.to_string())
}

impl Table {
    /// The columns with these names, numbers from 1, or ranges of numbers such as `2-10`, in the
    /// order given; all of them if none is given.
    pub fn select(&self, columns: &[impl AsRef<str>]) -> Result<Self> {
        let columns: Vec<_> = columns.iter().map(AsRef::as_ref).collect();
        let picked = selection::resolve(&columns, self.names.as_deref(), self.values.ncols())
            .map_err(|cause| Error::file(&self.path, cause))?;
        Ok(Self {
            names: self.names.as_ref().map(|names| picked.iter().map(|column| names[*column].clone()).collect()),
            values: Series::from_shape_fn((self.values.nrows(), picked.len()), |(row, k)| {
                self.values[[row, picked[k]]]
            }),
            path: self.path.clone(),
        })
    }

    /// A series of any length. One that was saved as a single row becomes a column.
    pub fn into_series(self) -> Series {
        if self.values.nrows() == 1 { self.values.reversed_axes() } else { self.values }
    }

    /// The one reading that has this many rows. `reason` says why, as in "one for each unit".
    pub fn into_rows(mut self, rows: usize, reason: &str) -> Result<Series> {
        self.drop_numbered_header(rows);
        if self.values.nrows() != rows && self.values.ncols() == rows {
            self.drop_numbered_header(1);
        }
        match self.values.dim() {
            (found, _) if found == rows => Ok(self.values),
            (1, columns) if columns == rows => Ok(self.values.reversed_axes()),
            (found, columns) => {
                let hint = if columns == rows { "; save it transposed" } else { "" };
                let cause = format!("the table is {found} × {columns}; expected {rows} rows, {reason}{hint}");
                Err(Error::file(self.path, cause))
            }
        }
    }

    pub fn into_square(mut self) -> Result<Series> {
        self.drop_numbered_header(self.values.ncols());
        let (rows, columns) = self.values.dim();
        if rows != columns {
            return Err(Error::file(self.path, format!("the matrix is {rows} × {columns}, not square")));
        }
        Ok(self.values)
    }

    /// pandas names columns 0, 1, …, which can look like data until the expected length tells.
    fn drop_numbered_header(&mut self, rows: usize) {
        let numbered = self.values.row(0).indexed_iter().all(|(column, value)| *value == column as f64);
        if numbered && self.names.is_none() && rows > 0 && self.values.len_of(Axis(0)) == rows + 1 {
            self.values.slice_collapse(s![1.., ..]);
        }
    }
}
