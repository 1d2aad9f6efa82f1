use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tempfile::{TempDir, tempdir};

use crate::common::{assert_fails, rows, succeed};

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("program_fixture");
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/program_fixture.rs");
    assert!(
        Command::new("rustc").arg("--edition=2024").arg(source).arg("-o").arg(&program).status().unwrap().success()
    );
    program
});

const COMPARE: &str = "compare design.toml --tasks memory --against linear --trials 2 --budget 1 --out out";

fn design(mode: &str) -> TempDir {
    let (folder, timeout) = (tempdir().unwrap(), if mode == "hang" { 0.5 } else { 60.0 });
    let command = format!("['{}', '{mode}']", PROGRAM.display());
    let text = format!("[model]\nkind = 'program'\ncommand = {command}\nunits = 5\ngain = 2.5\ntimeout = {timeout}");
    fs::write(folder.path().join("design.toml"), text).unwrap();
    folder
}

#[test]
fn a_programs_delay_line_equals_the_built_in_one_even_with_noise() {
    for mode in ["honest", "noisy"] {
        let folder = design(mode);
        succeed(folder.path(), COMPARE);
        let row = &rows(folder.path(), "out/comparison.csv")[0];
        assert_eq!(row["verdict"], "equivalent");
        assert!((row["model_mean"].parse::<f64>().unwrap() - 5.0).abs() < 0.1);
        succeed(
            folder.path(),
            "compare out/tuned/1-design/memory/design.toml --tasks mackey-glass --against linear --trials 1 --budget 1 --out again",
        );
    }
}

#[test]
fn a_misbehaving_program_fails_its_own_trials_only() {
    for (mode, message) in [
        ("crash", "7). Its standard error:\nbuilt with gain 2.5"),
        ("hang", "no whole reply within 0.5 s"),
        ("chatter", "wrote \"hello\" where the shape"),
        ("short", "shape (511, 5); expected (512, 5)"),
        ("nan", "returned NaN. Its standard error:\nbuilt with gain 2.5"),
        ("peek", "peeks at future inputs"),
        ("forget", "does not keep its state"),
    ] {
        let folder = design(mode);
        assert_fails(folder.path(), COMPARE, 1, message);
        for row in rows(folder.path(), "out/results.csv") {
            assert_eq!(row["status"], if row["model"] == "design" { "failed" } else { "ok" });
        }
        assert_eq!(rows(folder.path(), "out/comparison.csv")[0]["verdict"], "undecided");
    }
}

#[test]
fn a_program_that_blows_up_has_diverged() {
    let folder = design("explode");
    succeed(folder.path(), COMPARE);
    assert_eq!(rows(folder.path(), "out/comparison.csv")[0]["model_diverged"], "2");
}

#[test]
fn a_missing_program_is_named() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("design.toml"), "[model]\nkind = 'program'\ncommand = ['./absent']").unwrap();
    assert_fails(folder.path(), COMPARE, 1, "cannot start `./absent`");
}
