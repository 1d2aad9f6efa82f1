use std::fs;
use std::path::{Component, Path, PathBuf};

use echobench_core::folder::{self, ClaimRow, Manifest, ResultRow, Section, Status, TimingRow, inert};
use echobench_core::{Error, Result, checksum};
use serde::Serialize;

use crate::{Job, Outcome, Plan, Results};

/// A finished run, as the rows of its result files.
#[derive(Default)]
pub struct Run {
    pub results: Vec<ResultRow>,
    pub claims: Vec<ClaimRow>,
    pub timings: Vec<TimingRow>,
    pub sections: Vec<Section>,
    /// Further files, by their path in the folder.
    pub files: Vec<(String, Vec<u8>)>,
}

impl Run {
    /// `outcomes` belong to [`Plan::jobs`], in order.
    pub fn conclude(plan: &Plan, outcomes: &[Outcome]) -> Self {
        let mut run = Self::default();
        plan.jobs().iter().zip(outcomes).for_each(|(job, outcome)| run.add_trial(job, outcome));
        let mut remaining = outcomes;
        for (study, cases) in &plan.studies {
            let own = remaining.split_off(..cases.iter().map(|case| case.trials).sum());
            let results = Results::new(cases, own.expect("every trial has an outcome"));
            let (info, findings) = (study.info(), study.conclude(&plan.context, &results));
            run.claims.extend(findings.claims.iter().map(|claim| claim.row(info.id, info.source)));
            run.sections.push(Section {
                study: info.id.into(),
                title: info.title.into(),
                source: info.source.into(),
                question: info.question.into(),
                method: findings.method,
                figures: findings.figures,
                tables: findings.tables,
            });
        }
        run
    }

    /// A row for each trial that failed.
    pub fn failures(&self) -> impl Iterator<Item = &ResultRow> {
        self.results.iter().filter(|row| row.status == Status::Failed)
    }

    fn add_trial(&mut self, job: &Job, outcome: &Outcome) {
        let Outcome { record, total_seconds, .. } = outcome;
        let row = ResultRow {
            study: job.study.to_owned(),
            case: inert(&job.case.name),
            task: inert(&job.case.task),
            model: inert(&job.case.model),
            trial: job.trial.index,
            metric: String::new(),
            x: None,
            y: None,
            value: None,
            status: Status::Ok,
            reason: String::new(),
            data: job.case.data,
        };
        self.results.extend(record.measurements.iter().map(|found| ResultRow {
            metric: inert(&found.metric),
            x: found.x,
            y: found.y,
            value: Some(found.value),
            ..row.clone()
        }));
        if outcome.status != Status::Ok {
            self.results.push(ResultRow { status: outcome.status, reason: inert(&outcome.reason), ..row.clone() });
        }
        let ResultRow { study, case, task, model, trial, .. } = row;
        let files = record.files.iter().map(|(name, bytes)| (format!("artifacts/{study}/{name}"), bytes.clone()));
        self.files.extend(files);
        let (fit_seconds, predict_seconds, total_seconds) =
            (record.fit_seconds, record.predict_seconds, *total_seconds);
        self.timings.push(TimingRow { study, case, task, model, trial, fit_seconds, predict_seconds, total_seconds });
    }
}

/// A place where a report may be written: a new or empty folder, or one that holds a report.
pub struct Folder {
    path: PathBuf,
    /// What the report that is being replaced wrote.
    stale: Vec<String>,
}

impl Folder {
    /// Call this before the run, so that a folder that will not do costs no work.
    pub fn claim(path: &Path) -> Result<Self> {
        fs::create_dir_all(path).map_err(|cause| Error::file(path, cause))?;
        let mut stale = Vec::new();
        if fs::read_dir(path).map_err(|cause| Error::file(path, cause))?.next().is_some() {
            let manifest = Manifest::read(path).map_err(|cause| {
                Error::file(path, format!("not empty and not a report that can be replaced ({cause}); choose another"))
            })?;
            stale.extend(manifest.files.into_keys().chain(folder::COMPARISON_EXPORTS.map(String::from)));
            for section in Section::read_all(path).unwrap_or_default() {
                stale.extend(section.figures.iter().map(|figure| section.figure_path(figure)));
            }
        }
        Ok(Self { path: path.to_owned(), stale })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes the result files, and the manifest with their checksums.
    pub fn write(&self, run: &Run, mut manifest: Manifest) -> Result<()> {
        let tables = [
            (folder::RESULTS.to_owned(), to_csv(&run.results)),
            (folder::CLAIMS.to_owned(), to_csv(&run.claims)),
            (folder::TIMINGS.to_owned(), to_csv(&run.timings)),
            (folder::SECTIONS.to_owned(), serde_json::to_vec(&run.sections).expect("sections are plain data")),
        ];
        let files = || tables.iter().chain(&run.files);
        manifest.files = files().map(|(name, bytes)| (name.clone(), checksum(bytes))).collect();
        for stale in self.stale.iter().filter(|name| !manifest.files.contains_key(*name)) {
            // Tidying is best effort: the user may have deleted the file already.
            let _ = self.inside(stale).map(fs::remove_file);
        }
        // The manifest goes first, so that an interrupted write still leaves a folder that is ours.
        let manifest = serde_json::to_vec_pretty(&manifest).expect("a manifest is plain data");
        self.write_file(folder::MANIFEST, &manifest)?;
        files().try_for_each(|(name, bytes)| self.write_file(name, bytes))
    }

    fn inside(&self, name: &str) -> Result<PathBuf> {
        if Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
            Ok(self.path.join(name))
        } else {
            Err(Error::file(name, "lies outside the report folder"))
        }
    }

    fn write_file(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.inside(name)?;
        let parent = path.parent().unwrap_or(&self.path);
        fs::create_dir_all(parent).and_then(|()| fs::write(&path, bytes)).map_err(|cause| Error::file(&path, cause))
    }
}

/// A header line, and a line for each row.
pub fn to_csv<T: Serialize + Default>(rows: &[T]) -> Vec<u8> {
    if rows.is_empty() {
        // The writer takes the header from the first row.
        let with_blank_row = to_csv(&[T::default()]);
        return with_blank_row.split_inclusive(|byte| *byte == b'\n').next().unwrap_or_default().to_vec();
    }
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.iter().try_for_each(|row| writer.serialize(row)).expect("rows are flat, and go to memory");
    writer.into_inner().expect("writing to memory cannot fail")
}
