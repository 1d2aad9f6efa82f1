//! Finds the columns that give a signal's time, and reads them.

use echobench_core::{Result, ensure};
use jiff::civil::Date;

use super::steps::{DAY, IGNORE_TIME, Steps, Times};
use crate::table::grid::Grid;
use crate::table::header::Pick;
use crate::table::source::Source;
use crate::table::stamp::{self, Clock, DATE_FORMATS};
use crate::table::text::number;
use crate::table::{TimeColumns, invalid, quoted};

const TIME_NAMES: [&str; 8] = ["time", "timestamp", "date", "datetime", "epoch", "elapsed", "zeit", "datum"];
/// What oscilloscopes, LabVIEW and physicists call time. A capital T is a temperature.
const EXACT_TIME_NAMES: [&str; 4] = ["t", "x-axis", "X_Value", "ds"];
const DATE_PARTS: [&[&str]; 3] = [&["year", "yr", "jahr"], &["month", "mon", "mo", "monat"], &["day", "doy", "tag"]];
const CLOCK_PARTS: [(&[&str], f64); 3] = [(&["hour", "hr", "stunde"], 3600.0), (&["minute"], 60.0), (&["second"], 1.0)];

pub(super) enum TimeAxis {
    /// A date in one column or in parts, a time of day, or both.
    Calendar {
        date: Vec<usize>,
        /// Columns that add to the date, each with its seconds per unit; None for a time such as `10:30`.
        clock: Vec<(usize, Option<f64>)>,
    },
    /// Numbers in any unit. Unless the column is named as time, its values must prove it a clock.
    Numbers { column: usize, is_named: bool },
}

/// The columns that could give the time.
struct Candidates<'a> {
    source: &'a Source<'a>,
    columns: Vec<usize>,
}

impl Candidates<'_> {
    fn mostly(&self, column: usize, test: impl Fn(&str) -> bool) -> bool {
        let sample = self.source.sample(column);
        // Most columns fail on their first cells, and a table may have thousands.
        sample.iter().take(3).any(|cell| test(cell))
            && 2 * sample.iter().filter(|cell| test(cell)).count() > sample.len()
    }

    fn find(&self, test: impl Fn(usize) -> bool) -> Option<usize> {
        self.columns.iter().copied().find(|column| test(*column))
    }

    fn named(&self, names: &[&str]) -> Option<usize> {
        self.find(|column| {
            self.source.header().names_of(column).any(|name| names.contains(&name.to_lowercase().as_str()))
        })
    }

    fn is_named_time(&self, column: usize) -> bool {
        self.source.header().names_of(column).any(|name| {
            let first_word = name.split(|character: char| !character.is_alphabetic()).next().unwrap_or_default();
            let without_unit = name.split(['[', '(', '/']).next().unwrap_or_default().trim();
            TIME_NAMES.contains(&first_word.to_lowercase().as_str()) || EXACT_TIME_NAMES.contains(&without_unit)
        })
    }

    /// The index, or else the first column.
    fn leftmost(&self) -> usize {
        let header = self.source.header();
        if header.has_index { header.width } else { 0 }
    }

    fn date(&self) -> Option<usize> {
        let is_date = |cell: &str| number(cell).is_none() && !stamp::split(cell).0.is_empty() && stamp::is_stamp(cell);
        let is_compact = |cell: &str| {
            [6, 8].contains(&cell.len())
                && ["18", "19", "20"].contains(&cell.get(..2).unwrap_or_default())
                && stamp::is_date(cell)
        };
        // A count such as 200001 starts like a month, but does not stay one.
        let has_compact_dates = |column| {
            self.is_named_time(column)
                && self.mostly(column, is_compact)
                && self.source.sample(column).iter().all(|cell| is_compact(cell))
        };
        self.find(|column| self.mostly(column, is_date)).or_else(|| self.find(has_compact_dates))
    }

    fn clock(&self) -> Option<usize> {
        self.find(|column| self.mostly(column, |cell| stamp::parse_clock(cell).is_some()))
    }

    fn calendar(&self) -> Option<TimeAxis> {
        let date = match self.date() {
            Some(column) => vec![column],
            None => {
                let [year, month, day] = DATE_PARTS.map(|names| self.named(names));
                month.or(day).and([Some(year?), month, day].into_iter().flatten().collect::<Vec<_>>().into())?
            }
        };
        let has_own_clock = self.source.sample(date[0]).iter().any(|cell| cell.contains(':'));
        let parts = CLOCK_PARTS.iter().filter_map(|(names, seconds)| Some((self.named(names)?, Some(*seconds))));
        let clock = match self.clock() {
            _ if has_own_clock => Vec::new(),
            Some(column) => vec![(column, None)],
            None => parts.collect(),
        };
        Some(TimeAxis::Calendar { date, clock })
    }

    /// Whether a column holds numbers that nearly always move in one direction.
    fn is_monotonic(&self, column: usize) -> bool {
        let values: Vec<_> = self.source.sample(column).iter().filter_map(|cell| number(cell)).collect();
        let rises = values.windows(2).filter(|pair| pair[0] < pair[1]).count();
        let falls = values.windows(2).filter(|pair| pair[0] > pair[1]).count();
        rises.max(falls) > 10 * rises.min(falls)
    }
}

impl TimeAxis {
    pub fn find(source: &Source, picks: &[Pick], given: &TimeColumns) -> Result<Option<Self>> {
        let header = source.header();
        let columns = match given {
            TimeColumns::Ignore => return Ok(None),
            TimeColumns::Named(entries) => header.pick(entries)?.iter().map(|pick| pick.column).collect(),
            // An array has no names, and only its first column can be a clock.
            TimeColumns::Detect if matches!(source, Source::Array { .. }) => vec![0],
            TimeColumns::Detect => {
                header.has_index.then_some(header.width).into_iter().chain(0..header.width).collect()
            }
        };
        let mut candidates = Candidates { source, columns };
        let is_given = matches!(given, TimeColumns::Named(_));
        if !is_given {
            // A single row is a series that was saved lying down, and a single column has no room for time.
            if source.sample(0).len() == 1 || header.width + usize::from(header.has_index) == 1 {
                return Ok(None);
            }
            let explicit: Vec<_> = picks.iter().filter(|pick| pick.explicit).map(|pick| pick.column).collect();
            candidates.columns.retain(|column| !explicit.contains(column));
        }
        if let Some(calendar) = candidates.calendar() {
            return Ok(Some(calendar));
        }
        let year = candidates.named(DATE_PARTS[0]);
        let is_named = |column| is_given || Some(column) == year || candidates.is_named_time(column);
        if let Some(column) = candidates.find(|column| is_named(column) && candidates.is_monotonic(column)) {
            return Ok(Some(Self::Numbers { column, is_named: true }));
        }
        if let Some(column) = candidates.clock() {
            return Ok(Some(Self::Calendar { date: Vec::new(), clock: vec![(column, None)] }));
        }
        // Without the order of the rows, a series might be forecast backwards.
        let is_text =
            |column| candidates.mostly(column, |cell| number(cell).is_none() && cell.contains(char::is_numeric));
        if let Some(column) = candidates.find(|column| is_given || (is_named(column) && is_text(column))) {
            return Err(invalid(format!(
                "{}: {} is no date or time in a known form; write it as in 2024-01-31 10:30, or {IGNORE_TIME}",
                header.label(column),
                quoted(&source.sample(column).into_iter().next().unwrap_or_default())
            )));
        }
        let column = candidates.leftmost();
        let is_free = picks.iter().all(|pick| pick.column != column);
        Ok((is_free && candidates.is_monotonic(column)).then_some(Self::Numbers { column, is_named: false }))
    }

    pub fn columns(&self) -> Vec<usize> {
        match self {
            Self::Calendar { date, clock } => date.iter().copied().chain(clock.iter().map(|part| part.0)).collect(),
            Self::Numbers { column, .. } => vec![*column],
        }
    }

    /// The order and the gaps of a grid that was read with [`Self::columns`]. None if the column turns
    /// out to be no clock.
    pub fn steps(&self, grid: &Grid) -> Result<Option<Steps>> {
        let reader = Reader { grid, columns: self.columns() };
        match self {
            Self::Numbers { column, is_named: false } => {
                let Some(times) = reader.numbers(0).ok().map(Times::in_unknown_unit).filter(Times::is_regular) else {
                    return Ok(None);
                };
                ensure!(
                    !times.descends(),
                    "{} counts down, so the rows may be newest first; name it with --time-column to reverse them, or \
                     {IGNORE_TIME}",
                    grid.header.label(*column)
                );
                times.steps(&|row| reader.describe(row)).map(Some)
            }
            Self::Numbers { .. } => {
                Times::in_unknown_unit(reader.numbers(0)?).steps(&|row| reader.describe(row)).map(Some)
            }
            Self::Calendar { date, clock } => reader.calendar_steps(date.len(), clock).map(Some),
        }
    }
}

/// Reads the time columns of a grid. A `part` is a place in `columns`.
struct Reader<'a> {
    grid: &'a Grid,
    columns: Vec<usize>,
}

impl Reader<'_> {
    fn cell(&self, row: usize, part: usize) -> &str {
        self.grid.times[part].cell(row)
    }

    /// A row's place and time, for a message.
    fn describe(&self, row: usize) -> String {
        let cells: Vec<_> = (0..self.columns.len()).map(|part| self.cell(row, part)).collect();
        format!("{} ({})", self.grid.place(row), quoted(&cells.join(" ")))
    }

    /// Every row through `parse`. The error names the first row that fails.
    fn each<T>(&self, mut parse: impl FnMut(usize) -> Option<T>) -> Result<Vec<T>> {
        let parsed = (0..self.grid.values.nrows()).map(|row| parse(row).ok_or(row));
        parsed.collect::<Result<_, usize>>().map_err(|row| self.unreadable(row))
    }

    fn unreadable(&self, row: usize) -> echobench_core::Error {
        invalid(format!(
            "{}: this is no time like the others in {}; mend the row, or {IGNORE_TIME}",
            self.describe(row),
            self.grid.list(&self.columns)
        ))
    }

    fn numbers(&self, part: usize) -> Result<Vec<f64>> {
        self.each(|row| number(self.cell(row, part)).filter(|time| time.is_finite()))
    }

    /// Days and months can be told apart only by the whole column, so every form that reads all rows
    /// is tried, and the one with the fewest gaps counts.
    fn calendar_steps(&self, date_parts: usize, clock_parts: &[(usize, Option<f64>)]) -> Result<Steps> {
        let describe = |row| self.describe(row);
        let clocks = self.each(|row| self.clock(row, date_parts, clock_parts))?;
        if date_parts == 0 {
            return Times::of_day(&clocks).steps(&describe);
        }
        let mut readings = Vec::new();
        let mut furthest = 0;
        for format in DATE_FORMATS {
            match self.dates(date_parts, format) {
                Ok(dates) => readings.push(calendar_times(&dates, &clocks).steps(&describe)),
                Err(row) => furthest = furthest.max(row),
            }
        }
        let absent = |steps: &Steps| steps.gaps.iter().map(|gap| gap.rows).fold(0, usize::saturating_add);
        let best = readings.into_iter().min_by_key(|reading| reading.as_ref().map_or(usize::MAX, absent));
        best.unwrap_or_else(|| Err(self.unreadable(furthest)))
    }

    /// Each row's date, or the first row that is not in this format.
    fn dates(&self, parts: usize, format: &str) -> Result<Vec<Date>, usize> {
        let text = |row, part| stamp::split(self.cell(row, part)).0;
        let mut dates: Vec<Date> = Vec::new();
        for row in 0..self.grid.values.nrows() {
            let date = match dates.last() {
                Some(date) if (0..parts).all(|part| text(row, part) == text(row - 1, part)) => *date,
                _ => {
                    // pandas writes a year as `1980.0` once it has been among floats.
                    let words: Vec<_> = (0..parts).map(|part| text(row, part).trim_end_matches(".0")).collect();
                    stamp::parse_date(&stamp::normalise_date(&words.join(" ")), format).ok_or(row)?
                }
            };
            dates.push(date);
        }
        Ok(dates)
    }

    fn clock(&self, row: usize, date_parts: usize, parts: &[(usize, Option<f64>)]) -> Option<Clock> {
        let own = if date_parts == 1 { stamp::split(self.cell(row, 0)).1 } else { "" };
        // Spreadsheets leave out the time at midnight.
        let mut clock = if own.is_empty() { Clock::default() } else { stamp::parse_clock(own)? };
        for (part, (_, unit)) in (date_parts..).zip(parts) {
            match unit {
                Some(unit) => clock.seconds += unit * number(self.cell(row, part)).filter(|count| count.is_finite())?,
                None => clock = stamp::parse_clock(self.cell(row, part))?,
            }
        }
        Some(clock)
    }
}

/// Seconds from the Monday of the first row's week.
fn calendar_times(dates: &[Date], clocks: &[Clock]) -> Times {
    let first = dates[0];
    let monday = f64::from(first.weekday().to_monday_zero_offset()) * DAY;
    // With one row per date, a time of day is just another reading, such as that of sunrise.
    let clocks_count = dates.windows(2).any(|pair| pair[0] == pair[1]);
    let time = |(date, clock): (&Date, &Clock)| {
        let of_day = if clocks_count { clock.seconds - clock.offset.unwrap_or(0.0) } else { 0.0 };
        monday + date.duration_since(first).as_secs_f64() + of_day
    };
    let is_local = clocks.iter().all(|clock| clock.offset.is_none());
    Times::on_calendar(dates.iter().zip(clocks).map(time).collect(), is_local)
}
