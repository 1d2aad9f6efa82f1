use echobench_core::{
    Drive, Objective, Predictor, Problem, Result, Scores, Sequence, Series, SeriesView, Split, Training,
};
use ndarray::{Axis, s};

use crate::metrics;

/// Steps of each part of a series, in the order in which they follow each other.
#[derive(Clone, Copy, Debug)]
pub struct Lengths {
    pub washout: usize,
    pub training: usize,
    pub validation: usize,
    pub test: usize,
}

impl Lengths {
    pub const fn total(self) -> usize {
        self.washout + self.training + self.validation + self.test
    }
}

/// The model is given every input, and each output after the washout is scored. A step whose targets
/// are NaN is neither fitted nor scored.
pub struct Driven {
    training: Training,
    validation: Vec<Sequence>,
    test: Vec<Sequence>,
    /// Scores outputs against targets.
    pub scoring: fn(SeriesView, SeriesView) -> Scores,
    pub facts: Scores,
}

impl Driven {
    /// Cuts a series of `lengths.total()` steps. A held-out part washes out on the steps before it.
    pub fn new(series: &Sequence, lengths: Lengths, drive: Drive) -> Self {
        Self::with_restarts(series, &[], lengths, drive)
    }

    /// At each of the ascending steps `restarts`, the state is reset and washes out again.
    pub fn with_restarts(series: &Sequence, restarts: &[usize], lengths: Lengths, drive: Drive) -> Self {
        let Lengths { washout, training, validation, .. } = lengths;
        let part = |first: usize, end: usize| {
            let inside = restarts.iter().copied().filter(|restart| first < *restart && *restart < end);
            let ends: Vec<_> = [first].into_iter().chain(inside).chain([end]).collect();
            let pieces = ends.windows(2).filter(|ends| ends[1] - ends[0] > washout);
            pieces.map(|ends| series.slice(ends[0]..ends[1])).collect()
        };
        Self {
            training: Training {
                sequences: part(0, washout + training),
                washout,
                drive,
                objective: Objective::Regression,
            },
            validation: part(training, washout + training + validation),
            test: part(training + validation, lengths.total()),
            scoring: metrics::regression,
            facts: Scores::new(),
        }
    }
}

impl Problem for Driven {
    fn training(&self) -> &Training {
        &self.training
    }

    fn score(&self, predictor: &mut dyn Predictor, split: Split) -> Result<Scores> {
        let washout = self.training.washout;
        let pieces = if split == Split::Test { &self.test } else { &self.validation };
        let mut outputs = Series::zeros((0, self.training.outputs()));
        let mut targets = outputs.clone();
        for piece in pieces {
            predictor.reset()?;
            let predicted = predictor.predict(piece.inputs.view())?;
            let runs = piece.runs_with_targets(washout);
            if pieces.len() == 1 && runs.len() == 1 {
                // Without missing targets, nothing needs to be copied.
                let scored = s![runs[0].clone(), ..];
                return Ok((self.scoring)(predicted.slice(scored), piece.targets.slice(scored)));
            }
            for run in runs {
                outputs.append(Axis(0), predicted.slice(s![run.clone(), ..])).expect("all pieces are as wide");
                targets.append(Axis(0), piece.targets.slice(s![run, ..])).expect("all pieces are as wide");
            }
        }
        Ok((self.scoring)(outputs.view(), targets.view()))
    }

    fn facts(&self) -> Scores {
        self.facts.clone()
    }
}
