//! Works out a text table's separator, header and columns from its first lines.

use echobench_core::{Error, Result, ensure};

use super::cell::{Separator, is_annotated, is_value, number};

const COMMA: Separator = Separator::Byte(b',');
/// Where two read a file equally well, the earlier wins.
const SEPARATORS: [Separator; 5] =
    [Separator::Byte(b';'), Separator::Byte(b'\t'), COMMA, Separator::Byte(b'|'), Separator::Whitespace];

/// A line that is neither blank nor a comment.
pub(super) struct Line {
    pub(super) number: usize,
    pub(super) text: String,
    /// The last comment since the line before, without its marker.
    pub(super) comment: Option<String>,
}

pub(super) struct Layout {
    pub(super) separator: Separator,
    /// How many of the lines are title or header.
    pub(super) preamble: usize,
    /// The most cells that a row may have.
    pub(super) width: usize,
    /// The places of the table's columns: all but an index and empty margins.
    pub(super) columns: Vec<usize>,
    /// The places that are empty margins.
    pub(super) margins: Vec<usize>,
    /// One for each of `columns`.
    pub(super) names: Option<Vec<String>>,
}

type Row<'a> = Vec<&'a str>;

fn split(separator: Separator, text: &str) -> Row<'_> {
    let mut cells = Vec::new();
    separator.split(text, &mut cells);
    cells
}

fn is_number(cell: &str) -> bool {
    number(cell).is_some()
}

fn at<'a>(row: &Row<'a>, place: usize) -> &'a str {
    row.get(place).copied().unwrap_or_default()
}

impl Layout {
    pub(super) fn of(lines: &[Line]) -> Result<Self> {
        ensure!(!lines.is_empty(), "found no rows of numbers");
        let separator = separator(lines)?;
        let rows: Vec<_> = lines.iter().map(|line| split(separator, &line.text)).collect();
        let (preamble, mut width) = find_data(&rows)?;
        let (above, data) = rows.split_at(preamble);
        let commented = lines[preamble].comment.iter().flat_map(|text| [separator, COMMA].map(|by| split(by, text)));
        let header =
            header(above, data, width, separator).or_else(|| commented.into_iter().find(|row| row.len() == width));
        width = width.max(header.as_ref().map_or(0, Vec::len));

        let name = |place| header.as_ref().map_or("", |header| at(header, place));
        let (margins, mut columns): (Vec<_>, Vec<_>) =
            (0..width).partition(|place| name(*place).is_empty() && data.iter().all(|row| at(row, *place).is_empty()));
        let indices =
            columns.iter().take_while(|place| name(**place).is_empty() || name(**place).starts_with("Unnamed: "));
        let indices = indices.count();
        if indices < columns.len() {
            columns.drain(..indices);
        }
        let names = header.as_ref().map(|_| columns.iter().map(|place| name(*place).replace("\"\"", "\"")).collect());
        Ok(Self { separator, preamble, width, columns, margins, names })
    }
}

/// The separator under which the largest share of the cells are numbers.
fn separator(lines: &[Line]) -> Result<Separator> {
    // The later half is the least likely to be title.
    let share = |separator: &Separator| {
        let cells = lines[lines.len() / 2..].iter().flat_map(|line| split(*separator, &line.text));
        let numeric: Vec<_> = cells.filter(|cell| !cell.is_empty()).map(is_number).collect();
        numeric.iter().filter(|numeric| **numeric).count() as f64 / numeric.len().max(1) as f64
    };
    let shares = SEPARATORS.into_iter().rev().map(|separator| (share(&separator), separator));
    let best = shares.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(COMMA, |best| best.1);
    Ok(one_column_or_two(lines)?.unwrap_or(best))
}

/// Decides a file whose lines all look like `1,5`: one number with a decimal comma, or two.
fn one_column_or_two(lines: &[Line]) -> Result<Option<Separator>> {
    let start = lines.iter().position(|line| split(COMMA, &line.text).into_iter().any(is_number));
    let (above, data) = lines.split_at(start.unwrap_or(0));
    let pairs: Vec<_> = data.iter().filter_map(|line| line.text.trim().split_once(',')).collect();
    if pairs.is_empty() {
        return Ok(None);
    }
    if !data.iter().all(|line| is_number(line.text.trim())) {
        // One line that cannot be a single number, such as `1,-5`, settles it.
        let unbroken = |cell: &&str| !cell.contains([';', '\t', '|', ' ']);
        return Ok(data.iter().all(|line| split(COMMA, &line.text).iter().all(unbroken)).then_some(COMMA));
    }
    let only_decimal = |(whole, rest): &(&str, &str)| *whole == "-0" || (rest.len() > 1 && rest.starts_with('0'));
    let header = above.last().map(|line| &line.text).or(data[0].comment.as_ref()).map(|text| split(COMMA, text).len());
    if pairs.iter().any(only_decimal) || (header != Some(2) && pairs.len() < data.len()) {
        Ok(Some(SEPARATORS[0]))
    } else if header == Some(2) || pairs.iter().all(|(_, rest)| ["0", "1"].contains(rest)) {
        Ok(Some(COMMA))
    } else if header == Some(1) && above.last().is_some_and(|line| !line.text.trim().contains(' ')) {
        Ok(Some(SEPARATORS[0]))
    } else {
        Err(Error::Invalid(format!(
            "line {}: `{}` could be one number with a decimal comma or two whole numbers; add a header line with a \
             one-word name for each column, or use decimal points",
            data[0].number,
            data[0].text.trim()
        )))
    }
}

/// The first row of data, and the usual number of cells in a row.
fn find_data(rows: &[Row]) -> Result<(usize, usize)> {
    let numeric: Vec<_> = rows.iter().filter(|row| row.iter().copied().any(is_number)).collect();
    let typical = &numeric[numeric.len().saturating_sub(1) / 2..];
    let mut widths: Vec<_> = typical.iter().map(|row| row.len()).collect();
    widths.sort_unstable();
    let usual = widths.chunk_by(|a, b| a == b).max_by_key(|run| run.len());
    let width = usual.ok_or_else(|| Error::Invalid("found no rows of numbers".into()))?[0];
    let mostly_numbers =
        |place: &usize| 2 * typical.iter().filter(|row| is_number(at(row, *place))).count() >= typical.len();
    let places: Vec<_> = (0..width).filter(mostly_numbers).collect();
    let is_sound =
        |row: &Row| row.iter().copied().all(is_number) || places.iter().all(|place| is_number(at(row, *place)));
    let mut first = rows.iter().position(|row| !row.is_empty() && is_sound(row)).unwrap_or(rows.len() - 1);
    // A faulty row at the top is data to be reported, never a title to be dropped.
    let is_faulty = |row: &Row| {
        let values = places.iter().filter(|place| is_value(at(row, **place))).count();
        let all_values = row.iter().all(|cell| cell.is_empty() || is_value(cell)) && (values > 0 || width == 1);
        // With one column there is no other cell to tell `about 0.5` from a name.
        let annotated = width == 1 && row.len() == 1 && is_annotated(row[0]);
        annotated
            || (all_values && (row.len() > 1 || width == 1))
            || (row.len() == width && 2 * values >= places.len().max(1))
    };
    while first > 0 && is_faulty(&rows[first - 1]) && !may_be_numbered_header(rows, first - 1) {
        first -= 1;
    }
    // pandas writes `0,1,2` above unnamed columns, and a point in every float.
    let (top, below) = (&rows[first], &rows[first + 1..]);
    let floats_below = !below.is_empty() && below.iter().flatten().all(|cell| cell.contains(['.', ',', 'e']));
    let titled = !is_number(at(top, 0)) && below.iter().all(|row| !at(row, 0).is_empty());
    let pandas_header =
        may_be_numbered_header(rows, first) && top.contains(&"0") && (titled || (top.len() > 2 && floats_below));
    Ok((first + usize::from(pandas_header && !below.is_empty()), width))
}

/// A numbered row is data if it has a header above it, or if its label is like the one below it, as
/// in `2024-01-01,0` or `Monday,0`.
fn may_be_numbered_header(rows: &[Row], index: usize) -> bool {
    let row = &rows[index];
    let names = |above: &Row| above.len() == row.len() && above.iter().skip(1).all(|cell| !is_value(cell));
    let has_digit = |cell: &str| cell.contains(|character: char| character.is_ascii_digit());
    let label = Some(at(row, 0)).filter(|cell| !cell.is_empty() && !is_number(cell) && !cell.starts_with("Unnamed: "));
    let like_below = |label| rows.get(index + 1).is_some_and(|below| has_digit(label) == has_digit(at(below, 0)));
    is_numbered(row) && !label.is_some_and(like_below) && !(row.len() > 1 && rows[..index].last().is_some_and(names))
}

/// Whether a row is names or blanks followed by the numbers 0, 1, 2 … or 1, 2, 3 ….
fn is_numbered(row: &Row) -> bool {
    let numbers: Vec<_> = row.iter().skip_while(|cell| !is_value(cell)).collect();
    let counts_from = |first: usize| numbers.iter().zip(first..).all(|(cell, count)| **cell == count.to_string());
    (!numbers.is_empty() && counts_from(0)) || (numbers.len() > 1 && !row[0].is_empty() && counts_from(1))
}

/// The names among the rows above the data, with a blank one for an index column.
fn header<'a>(above: &[Row<'a>], data: &[Row], width: usize, separator: Separator) -> Option<Row<'a>> {
    let last = above.last()?;
    // R leaves out the cell above its row numbers.
    let counts_from = |first: usize| data.iter().zip(first..).all(|(row, count)| at(row, 0) == count.to_string());
    let is_title = last.len() == 1 && last[0].contains(' ');
    if last.len() + 1 == width && !is_title && data.len() > 1 && (counts_from(0) || counts_from(1)) {
        return Some([""].into_iter().chain(last.iter().copied()).collect());
    }
    let fits = |row: &&Row| {
        if separator == Separator::Whitespace || width == 1 { row.len() == width } else { row.len() >= width }
    };
    // Units may follow the names; with one column or spaces, the earlier row is more likely a title.
    let candidates = if separator == Separator::Whitespace || width == 1 { 1 } else { 2 };
    let full = |row: &&Row| row.iter().all(|cell| !is_value(cell));
    let mut run = above.iter().rev().take(candidates).take_while(fits);
    let nearest = run.next()?;
    Some(run.find(full).unwrap_or(nearest).clone())
}
