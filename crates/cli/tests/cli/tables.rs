//! Files as labs and forecasters save them. All the data in `tests/faults` is synthetic.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::tempdir;

use crate::common::{Finished, command, finish, rows};
use crate::score::assert_near;

fn faults() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/faults")
}

fn run(folder: &Path, arguments: &str, out: &Path) -> Finished {
    finish(command(&faults().join(folder), arguments).arg("--out").arg(out))
}

fn compare(series: &str) -> String {
    format!("compare ../esn.toml --against linear --trials 3 --budget 4 --series {series}")
}

/// The design's NRMSE, and what was printed.
#[track_caller]
fn forecast(folder: impl AsRef<Path>, series: &str) -> (f64, String) {
    let out = tempdir().unwrap();
    let finished = run(folder.as_ref(), &compare(series), out.path());
    assert_eq!((finished.status, finished.errors.as_str()), (Some(0), ""), "{series}");
    (rows(out.path(), "comparison.csv")[0]["model_mean"].parse().unwrap(), finished.output)
}

/// The NRMSE on a plain file of the values that `cells` makes from each line of another.
fn forecast_of_clean(file: &str, header_lines: usize, mut cells: impl FnMut(&str) -> String) -> f64 {
    let folder = tempdir().unwrap();
    let own = folder.path().join("own");
    fs::create_dir(&own).unwrap();
    fs::copy(faults().join("esn.toml"), folder.path().join("esn.toml")).unwrap();
    let text = fs::read_to_string(faults().join(file)).unwrap();
    // Seeds follow from the file's name.
    let name = file.rsplit('/').next().unwrap();
    fs::write(own.join(name), text.lines().skip(header_lines).map(|line| cells(line) + "\n").collect::<String>())
        .unwrap();
    forecast(own, name).0
}

fn field(separator: char, place: usize) -> impl Fn(&str) -> String {
    move |line| line.split(separator).nth(place).unwrap().replace(',', ".")
}

#[track_caller]
fn score(folder: impl AsRef<Path>, arguments: &str) -> Value {
    let out = tempdir().unwrap();
    let finished = run(folder.as_ref(), &format!("score --degree 2 --json {arguments}"), out.path());
    assert_eq!(finished.status, Some(0), "{}", finished.errors);
    serde_json::from_str(&finished.output).unwrap()
}

/// The command ends with status 1 before any work.
#[track_caller]
fn assert_stops(folder: &str, arguments: &str, expected: &[&str]) {
    let out = tempdir().unwrap();
    let finished = run(folder.as_ref(), arguments, out.path());
    assert_eq!(finished.status, Some(1), "{arguments}");
    assert!(expected.iter().all(|part| finished.errors.contains(part)), "{}", finished.errors);
    assert_eq!(fs::read_dir(out.path()).unwrap().count(), 0);
}

#[test]
fn the_header_settles_the_separator() {
    let german = forecast_of_clean("separator-misread/de.csv", 1, field(';', 2));
    for columns in ["--columns Wert", "--columns 3", ""] {
        assert_eq!(forecast("separator-misread", &format!("de.csv {columns}")).0, german);
    }
    assert_stops("separator-misread", &compare("de.csv --columns 2"), &["de.csv", "line 2, column 2 (`Zeit`)"]);
    let american = forecast_of_clean("separator-misread/us.csv", 1, field(',', 1));
    for columns in ["--columns cases", "--columns 2", "--separator , --header-line 1"] {
        assert_eq!(forecast("separator-misread", &format!("us.csv {columns}")).0, american);
    }
}

#[test]
fn a_number_that_is_both_a_name_and_a_position_must_be_told_apart() {
    let files = "--input drive.csv --states scope.csv";
    assert_stops("scope-numbered-channels", &format!("score {files} --state-columns 1,2"), &["scope.csv", "name:1"]);
    for columns in ["", "--state-columns name:1,name:2", "--state-columns #2-3"] {
        assert_near(&score("scope-numbered-channels", &format!("{files} {columns}"))["memory_capacity"], 2.0, 1e-6);
    }
}

#[test]
fn a_series_that_is_newest_first_is_forecast_forwards() {
    let (newest, said) = forecast("newest-first", "newest.csv --columns value");
    assert!(said.starts_with("Read newest.csv: 400 rows of `value`; time from `date`, reversed"), "{said}");
    let as_saved = fs::read_to_string(faults().join("newest-first/oldest.csv")).unwrap();
    let mut oldest_first = as_saved.lines().skip(1).map(field(',', 1));
    let forwards = forecast_of_clean("newest-first/newest.csv", 1, |_| oldest_first.next().unwrap());
    assert_eq!(newest, forwards);
}

#[test]
fn a_run_is_completed_although_nobody_reads_what_it_prints() {
    let out = tempdir().unwrap();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut run = command(&faults().join("date-column-no-hint"), &compare("daily.csv"));
    assert!(run.arg("--out").arg(out.path()).stdout(writer).status().unwrap().success());
    assert_eq!(rows(out.path(), "comparison.csv").len(), 1);
}

#[test]
fn missing_readings_stop_a_run_until_they_are_named() {
    assert_stops("missing-value-code", &compare("coded.csv"), &["coded.csv: line 92", "--missing -99.99"]);
    let clean = forecast("missing-value-code", "clean.csv").0;
    assert!((forecast("missing-value-code", "coded.csv --missing -99.99").0 / clean - 1.0).abs() < 0.2);
    assert_stops("null-rows", &compare("prices.csv --columns close"), &["prices.csv: line 7", "`null`", "--missing"]);
    assert!((forecast("null-rows", "prices.csv --columns close --missing null").0 / clean - 1.0).abs() < 0.5);
    assert_stops("clock-and-gaps", &compare("gaps.csv"), &["gaps.csv: line 6", "--missing"]);
    assert!(forecast("clock-and-gaps", "gaps.csv --missing NaN").1.contains("100 steps absent"));
}

#[test]
fn dates_and_clocks_are_not_forecast() {
    let noise = forecast("calendar-columns", "monthly.txt").0;
    assert!(noise > 0.95 && noise == forecast_of_clean("calendar-columns/monthly.txt", 1, field(' ', 2)));
    assert_eq!(forecast("clock-and-gaps", "clock.csv").0, forecast("clock-and-gaps", "clock.csv --columns x").0);
    let daily = forecast_of_clean("date-column-no-hint/daily.csv", 1, field(',', 1));
    assert_eq!(forecast("date-column-no-hint", "daily.csv").0, daily);
}

#[test]
fn each_column_of_a_target_has_its_own_score() {
    let scores = score("target-columns-pooled", "--input drive.csv --states states.csv --target target.csv");
    assert_near(&scores["target_nrmse_by_column"][0], 0.0, 1e-4);
    assert_near(&scores["target_nrmse_by_column"][1], 1.0, 0.05);
    assert_near(&scores["target_nrmse"], 0.5, 0.03);
}

#[test]
fn a_damaged_recording_stops_and_scores_as_the_clean_one_without_its_glitch() {
    let folder = "damaged-recordings";
    let clean = "--input input.npy --states clean.npy";
    assert_stops(folder, &format!("score {clean} --samples-per-symbol 4"), &["input.npy", "not held for 4 rows"]);
    let glitch = "--input input.npy --states one-glitch.npy";
    assert_stops(folder, &format!("score {glitch}"), &["one-glitch.npy: row 1701, column 4: -999", "--missing -999"]);
    let clean = score(folder, clean);
    let mended = score(folder, &format!("{glitch} --missing -999"));
    assert_near(&clean["memory_capacity"], 6.42, 0.05);
    for key in ["memory_capacity", "narma_nrmse", "kernel_rank"] {
        assert_near(&mended[key], clean[key].as_f64().unwrap(), 0.02);
    }
}

#[test]
fn degenerate_series_are_rescaled_or_refused() {
    let rescaled = |line: &str| (line.parse::<f64>().unwrap() / 1e300).to_string();
    let expected = forecast_of_clean("degenerate-series/huge.csv", 0, rescaled);
    assert!((forecast("degenerate-series", "huge.csv").0 / expected - 1.0).abs() < 1e-4);
    assert_stops("degenerate-series", &compare("flatend.csv"), &["flatend.csv", "constant from step 551 to step 1000"]);
    assert_stops("degenerate-series", &compare("constcol.csv"), &["constcol.csv", "column 2 is constant"]);
}

#[test]
fn files_of_lab_instruments_are_read() {
    let files = "--input run.txt --input-column 1_V --states run.txt --state-columns";
    assert_near(&score("interleaved-nan-columns", &format!("{files} *_V"))["memory_capacity"], 3.0, 1e-6);
    assert_near(&score("interleaved-nan-columns", &format!("{files} 3-8"))["memory_capacity"], 3.0, 1e-6);
    let said =
        finish(&mut command(&faults().join("interleaved-nan-columns"), &format!("score {files} 3-8 --dry-run"))).output;
    assert!(said.contains("left out as empty: `2_I`, `3_I`, `4_I`"), "{said}");
    let labview = "--input run.lvm --input-column drive --states run.lvm --state-columns node";
    assert_near(&score("labview-no-time-column", labview)["memory_capacity"], 1.0, 1e-6);
    let fifth = forecast_of_clean("scope-empty-third-column/trace.csv", 0, field(',', 4));
    assert_eq!(forecast("scope-empty-third-column", "trace.csv --columns 5").0, fifth);
    let (error, said) = forecast("matlab-file", "series.mat");
    assert!(error < 0.2 && said.contains("400 rows of 1 column"), "{said}");
}

#[test]
fn a_sparse_graph_has_the_memory_of_its_reachable_modes() {
    let arguments = "memory --weights w.csv --input-weights v.csv --lags 0,20,40,45 --json";
    let finished = finish(&mut command(&faults().join("sparse-graph-memory"), arguments));
    let memory: Value = serde_json::from_str(&finished.output).unwrap_or_else(|_| panic!("{}", finished.errors));
    assert_eq!(memory["capacity"], 42.0);
    // These come from the minimal polynomial of W on V, found with 400 digits.
    for (lag, expected) in [1.0, 1.0, 0.39318520869242746, 0.14656979631216976].into_iter().enumerate() {
        assert_near(&memory["memory_function"][lag], expected, 1e-9);
    }
}

#[test]
#[ignore = "needs ECHOBENCH_CORPORA"]
fn real_tables_are_read() {
    let corpora = PathBuf::from(std::env::var_os("ECHOBENCH_CORPORA").expect("ECHOBENCH_CORPORA is set"));
    let out = tempdir().unwrap();
    let mut compare = command(&faults(), "compare esn.toml --against linear --trials 2 --budget 2 --series");
    let said = finish(compare.arg(corpora.join("ett/ETTh1.csv")).arg("--out").arg(out.path())).output;
    assert!(
        said.contains("17420 rows of `HUFL`, `HULL`, `MUFL`, `MULL`, `LUFL`, `LULL`, `OT`; time from `date`."),
        "{said}"
    );
    let nanowire = "--input memory-run.txt --input-column 8_V[V] --states memory-run.txt --state-columns *_V";
    let scores = score(corpora.join("nanowire"), nanowire);
    assert_eq!([&scores["steps"], &scores["units"]], [3000, 16]);
    assert_near(&scores["memory_function"][0], 1.0, 1e-6);
}
