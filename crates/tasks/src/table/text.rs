use std::io::{BufRead, BufReader, Read};

use echobench_core::{Error, Result, Series, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::cell::{self, Separator};
use super::layout::{Layout, Line};
use super::{selection, unreadable};
use crate::MAX_VALUES;

/// Enough for a series of two million steps that was saved as one row.
const MAX_LINE_BYTES: u64 = 64 << 20;
/// The layout is worked out from this many lines, or fewer where they are long.
const SAMPLE_LINES: usize = 1000;
const SAMPLE_BYTES: usize = 1 << 18;
const COMMENT_MARKERS: [&str; 3] = ["#", "%", "//"];
/// The most characters of a cell that a message quotes.
const QUOTED_LENGTH: usize = 40;

pub(super) fn read(bytes: impl Read, wanted: &[&str]) -> Result<(Option<Vec<String>>, Series)> {
    let text = DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(bytes);
    let mut lines = Lines { reader: BufReader::with_capacity(1 << 16, text), pending: Vec::new(), number: 0 };
    let (mut sample, mut size) = (Vec::new(), 0);
    while (sample.len() < SAMPLE_LINES && size < SAMPLE_BYTES) || sample.len() < 4 {
        let Some(line) = lines.next()? else { break };
        size += line.text.len();
        sample.push(line);
    }
    let layout = Layout::of(&sample)?;
    let picked = selection::resolve(wanted, layout.names.as_deref(), layout.columns.len())?;
    let mut rows = Rows { layout: &layout, picked: &picked, values: Vec::new(), marks: DecimalMarks::default() };
    sample[layout.preamble..].iter().try_for_each(|line| rows.add(line))?;
    while let Some(line) = lines.next()? {
        rows.add(&line)?;
    }
    rows.marks.check(layout.separator)?;
    let names = layout.names.as_ref().map(|names| picked.iter().map(|column| names[*column].clone()).collect());
    let shape = (rows.values.len() / picked.len(), picked.len());
    rows.values.shrink_to_fit();
    Ok((names, Series::from_shape_vec(shape, rows.values).expect("every row is complete")))
}

struct Lines<R> {
    reader: R,
    /// Lines that ended in a lone carriage return and were read along with an earlier one, last first.
    pending: Vec<String>,
    number: usize,
}

impl<R: BufRead> Lines<R> {
    fn next(&mut self) -> Result<Option<Line>> {
        let mut comment = None;
        while let Some(text) = self.next_raw()? {
            let start = text.trim_start();
            let is_error = start.split([',', ';', '\t', ' ']).next().is_some_and(cell::is_error);
            match COMMENT_MARKERS.iter().find_map(|marker| start.strip_prefix(marker)) {
                Some(rest) if !is_error => comment = Some(rest.trim().to_owned()),
                _ if start.chars().all(|c| c.is_whitespace() || ",;|\x1a".contains(c)) => {}
                _ => return Ok(Some(Line { number: self.number, text, comment })),
            }
        }
        Ok(None)
    }

    fn next_raw(&mut self) -> Result<Option<String>> {
        self.number += 1;
        if let Some(text) = self.pending.pop() {
            return Ok(Some(text));
        }
        let mut text = String::new();
        let length = (&mut self.reader).take(MAX_LINE_BYTES).read_line(&mut text).map_err(unreadable)?;
        ensure!(!text.contains('\0'), "line {} is not text; save the table as UTF-8 CSV or as NPY", self.number);
        ensure!((length as u64) < MAX_LINE_BYTES, "line {} is longer than {} MiB", self.number, MAX_LINE_BYTES >> 20);
        text.truncate(text.trim_end_matches(['\n', '\r']).len());
        if text.contains('\r') {
            self.pending = text.rsplit('\r').map(str::to_owned).collect();
            return Ok(self.pending.pop());
        }
        Ok((length > 0).then_some(text))
    }
}

struct Rows<'a> {
    layout: &'a Layout,
    picked: &'a [usize],
    values: Vec<f64>,
    marks: DecimalMarks,
}

impl Rows<'_> {
    fn add(&mut self, line: &Line) -> Result<()> {
        let Layout { separator, width, columns, margins, .. } = self.layout;
        let mut cells = Vec::with_capacity(*width);
        separator.split(&line.text, &mut cells);
        let (number, found) = (line.number, cells.len());
        // Without separators to count, a short row does not show which cell is missing.
        let fits = found == *width || (found < *width && *separator != Separator::Whitespace);
        ensure!(fits, "line {number} has {found} columns; the other rows have {width}");
        cells.resize(*width, "");
        if let Some(place) = margins.iter().find(|place| !cells[**place].is_empty()) {
            return Err(Error::Invalid(format!("line {number}, column {}: the rows above are blank here", place + 1)));
        }
        ensure!(self.values.len() + self.picked.len() <= MAX_VALUES, "a table has at most {MAX_VALUES} values");
        for column in self.picked {
            let cell = cells[columns[*column]];
            let value = cell::number(cell).filter(|value| value.is_finite());
            self.values.push(value.ok_or_else(|| self.fault(number, *column, cell))?);
            self.marks.note(number, cell);
        }
        Ok(())
    }

    fn fault(&self, line: usize, column: usize, cell: &str) -> Error {
        let shown = |text: &str| text.chars().filter(|c| !c.is_control()).take(QUOTED_LENGTH).collect::<String>();
        let name = self.layout.names.as_ref().map_or(String::new(), |names| format!(" (`{}`)", shown(&names[column])));
        let cause = match cell::number(cell) {
            _ if cell.is_empty() => "the cell is blank".to_owned(),
            None if !cell::is_missing(cell) => format!("`{}` is not a number", shown(cell)),
            _ => format!("`{}` is not a finite number", shown(cell)),
        };
        Error::Invalid(format!("line {line}, column {}{name}: {cause}", self.layout.columns[column] + 1))
    }
}

/// The first number with a point and the first with a comma, by line.
#[derive(Default)]
struct DecimalMarks {
    point: Option<(usize, String)>,
    comma: Option<(usize, String)>,
    /// Some comma cannot be separating thousands.
    comma_is_decimal: bool,
}

impl DecimalMarks {
    fn note(&mut self, line: usize, cell: &str) {
        if self.point.is_none() && cell.contains('.') {
            self.point = Some((line, cell.to_owned()));
        }
        if !self.comma_is_decimal && cell.contains(',') {
            self.comma.get_or_insert_with(|| (line, cell.to_owned()));
            self.comma_is_decimal = !cell::could_be_thousands(cell);
        }
    }

    fn check(&self, separator: Separator) -> Result<()> {
        let Some((line, cell)) = &self.comma else { return Ok(()) };
        if let Some((other_line, other)) = &self.point {
            return Err(Error::Invalid(format!(
                "line {line} has `{cell}` and line {other_line} has `{other}`; use one decimal mark and no \
                 thousands separators"
            )));
        }
        ensure!(
            self.comma_is_decimal || separator == Separator::Byte(b';'),
            "line {line}: the comma in `{cell}` could mark decimals or thousands; use decimal points and no \
             thousands separators"
        );
        Ok(())
    }
}
