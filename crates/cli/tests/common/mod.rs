//! Runs the binary as a user would.

use std::fs;
use std::path::Path;
use std::process::Command;

pub struct Finished {
    pub status: Option<i32>,
    pub output: String,
    pub errors: String,
}

pub fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_echobench"));
    command.current_dir(folder).args(arguments.split_whitespace());
    command
}

pub fn finish(command: &mut Command) -> Finished {
    let finished = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Finished { status: finished.status.code(), output: text(finished.stdout), errors: text(finished.stderr) }
}

/// Standard output of a command that must succeed, with nothing on standard error.
#[track_caller]
pub fn succeed(folder: &Path, arguments: &str) -> String {
    let finished = finish(&mut command(folder, arguments));
    assert_eq!((finished.status, finished.errors.as_str()), (Some(0), ""), "{arguments}");
    finished.output
}

#[track_caller]
pub fn assert_fails(folder: &Path, arguments: &str, status: i32, message: &str) {
    let finished = finish(&mut command(folder, arguments));
    assert_eq!(finished.status, Some(status), "{arguments}: {}", finished.errors);
    assert!(finished.errors.contains(message), "{arguments}: {}", finished.errors);
}

#[track_caller]
pub fn read(folder: &Path, name: &str) -> String {
    fs::read_to_string(folder.join(name)).unwrap()
}

/// A CSV file's rows, by column name.
#[track_caller]
pub fn rows(folder: &Path, name: &str) -> Vec<std::collections::HashMap<String, String>> {
    csv::Reader::from_path(folder.join(name)).unwrap().deserialize().map(Result::unwrap).collect()
}
