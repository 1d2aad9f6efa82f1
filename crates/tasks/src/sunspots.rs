use crate::{Forecast, column};

pub(crate) fn task() -> Forecast {
    let text = String::from_utf8_lossy(echobench_data::SUNSPOTS.bytes);
    // A line of numbers alone is a year and its months; the rest are headings and notes.
    let years = text.lines().filter_map(|line| line.split_whitespace().map(|cell| cell.parse().ok()).collect());
    let months = column(years.flat_map(|year: Vec<f64>| year.into_iter().skip(1)));
    let summary = "Forecast the monthly sunspot number one month ahead";
    Forecast::new("sunspots", summary, "NOAA National Geophysical Data Center", &months, 1)
        .expect("the embedded series is long enough")
}
