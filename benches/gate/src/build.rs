//! Builds a revision's probe, away from the working tree.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, io};

use anyhow::{Context, Result, ensure};
use echobench_core::checksum;

use crate::probe::Probe;

const PROBE_SOURCE: &str = "benches/src/bin/probe.rs";
/// Otherwise a change in one function shifts the loops of others across cache lines, and their times with them.
const ALIGN_FUNCTIONS: &str = "-C llvm-args=-align-all-functions=6";

fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output().with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// A repository, and the folder in which its revisions are built.
pub struct Workshop {
    root: PathBuf,
    pub folder: PathBuf,
    /// Every revision is built in the same place, so that unchanged code gives unchanged machine code.
    _lock: File,
}

impl Workshop {
    /// That of the repository around the current folder. It waits for any other gate there.
    pub fn open() -> Result<Self> {
        let root = PathBuf::from(output(Command::new("git").args(["rev-parse", "--show-toplevel"]))?);
        let target = env::var_os("CARGO_TARGET_DIR").map_or(Ok(root.join("target")), std::path::absolute)?;
        let folder = target.join("regress");
        fs::create_dir_all(folder.join("tree"))?;
        let lock = File::create(folder.join("lock"))?;
        // Some cluster file systems have no locks, and the gate must work there too.
        let _ = lock.lock();
        Ok(Self { root, folder, _lock: lock })
    }

    /// With an index of its own, so that the user's stays as it is.
    fn git(&self, index: &str) -> Command {
        let mut git = Command::new("git");
        git.current_dir(&self.root).env("GIT_INDEX_FILE", self.folder.join(index));
        git
    }

    /// The git tree of a revision, or else of the working tree with its uncommitted changes.
    pub fn tree(&self, revision: Option<&str>) -> Result<String> {
        let git = || self.git("working.index");
        let Some(revision) = revision else {
            output(git().args(["read-tree", "HEAD"]))?;
            output(git().args(["add", "--all"]))?;
            return output(git().arg("write-tree"));
        };
        let tree = output(git().args(["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{tree}}")]));
        tree.with_context(|| format!("`{revision}` is no revision here; a shallow clone must fetch it first"))
    }

    /// None for a tree that has no benchmarks for the gate.
    pub fn probe(&self, tree: &str) -> Result<Option<Probe>> {
        let flags = format!("{} {ALIGN_FUNCTIONS}", env::var("RUSTFLAGS").unwrap_or_default());
        let compiler = output(Command::new("rustc").arg("--version"))?;
        let key = checksum(format!("{tree} {compiler} {flags}").as_bytes());
        let kept = self.folder.join(format!("probe-{key:.16}{}", env::consts::EXE_SUFFIX));
        if !kept.exists() {
            // Only the files that differ are written, so cargo rebuilds only their crates.
            let sources = self.folder.join("tree");
            output(self.git("tree.index").arg("--work-tree").arg(&sources).args(["read-tree", "--reset", "-u", tree]))?;
            if !sources.join(PROBE_SOURCE).exists() {
                return Ok(None);
            }
            fs::rename(self.compile(&sources, &flags)?, &kept)?;
        }
        Ok(Some(Probe(kept)))
    }

    fn compile(&self, sources: &Path, flags: &str) -> Result<PathBuf> {
        let target = self.folder.join("target");
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.args(["build", "--release", "--package", "echobench-benches", "--bin", "probe", "--target-dir"]);
        cargo.arg(&target).current_dir(sources).env("RUSTFLAGS", flags).env("CARGO_INCREMENTAL", "0");
        ensure!(cargo.stdout(io::stderr()).status().context("cannot run cargo")?.success(), "it does not build");
        let copy = target.join("probe.new");
        fs::copy(target.join(format!("release/probe{}", env::consts::EXE_SUFFIX)), &copy)?;
        Ok(copy)
    }
}
