//! The search that every model gets: the same number of candidates, scored on validation data only.

use std::collections::BTreeMap;
use std::sync::Arc;

use echobench_core::{
    Domain, Error, Metric, Model, Predictor, Problem, Profile, Result, Rng, SearchRange, Seed, Settings, Split, Task,
    Value, ensure,
};

use crate::{Case, Record};

/// How far refining candidates stray from the best so far, as a share of each range.
const REFINEMENT_STEP: f64 = 0.15;

/// A model under a name, with what is fixed about it and what is searched.
#[derive(Clone)]
pub struct Contender {
    pub name: String,
    pub model: Arc<dyn Model>,
    pub fixed: Settings,
    /// Ranges that replace or add to the model's own.
    pub ranges: BTreeMap<String, SearchRange>,
}

/// One searched parameter.
#[derive(Clone, Debug)]
pub struct Dimension {
    pub name: String,
    pub range: SearchRange,
    whole: bool,
    /// Where the default lies in the range.
    start: f64,
}

/// The winner of a search.
pub struct Tuned {
    pub settings: Settings,
    pub predictor: Box<dyn Predictor>,
    /// Each candidate's validation score, in order; NaN where it diverged.
    pub scores: Vec<f64>,
}

impl Contender {
    pub fn new(model: Arc<dyn Model>) -> Self {
        Self { name: model.info().id, model, fixed: Settings::new(), ranges: BTreeMap::new() }
    }

    /// The parameters that have a range and are not fixed.
    pub fn dimensions(&self) -> Vec<Dimension> {
        let open = self.model.info().parameters.into_iter().filter(|p| self.fixed.get(&p.name).is_none());
        open.filter_map(|parameter| {
            let range = self.ranges.get(&parameter.name).copied().or(parameter.search)?;
            let start = match parameter.default {
                Some(Value::Number(default)) if range.min < range.max => range.position(default).clamp(0.0, 1.0),
                _ => 0.5,
            };
            let whole = matches!(parameter.domain, Domain::Count { .. });
            Some(Dimension { name: parameter.name, range, whole, start })
        })
        .collect()
    }

    /// Tries `budget` candidates: the defaults, then a Latin hypercube up to half the budget, then
    /// random steps around the best so far. All share one draw of the random weights.
    pub fn tune(
        &self,
        problem: &dyn Problem,
        metric: Metric,
        budget: usize,
        seed: Seed,
        record: &mut Record,
    ) -> Result<Tuned> {
        ensure!(budget > 0, "the tuning budget must be at least 1");
        let dimensions = self.dimensions();
        let budget = if dimensions.is_empty() { 1 } else { budget };
        let mut rng = seed.child("search").rng();
        let mut planned = latin_hypercube(budget / 2, dimensions.len(), &mut rng);
        planned.push(dimensions.iter().map(|dimension| dimension.start).collect());

        let (mut best, mut scores, mut cause) = (None::<Best>, Vec::new(), String::new());
        for _ in 0..budget {
            let position = planned.pop().unwrap_or_else(|| match &best {
                Some(best) => {
                    best.position.iter().map(|x| (x + REFINEMENT_STEP * rng.normal()).clamp(0.0, 1.0)).collect()
                }
                None => dimensions.iter().map(|_| rng.uniform(0.0, 1.0)).collect(),
            });
            let settings = self.settings_at(&dimensions, &position);
            let attempt = record.fitting(|| {
                let mut predictor = self.model.fit(problem.training(), &settings, seed.child("weights"))?;
                match problem.score(predictor.as_mut(), Split::Validation)?[0].1 {
                    score if score.is_finite() => Ok((predictor, score)),
                    _ => Err(Error::Diverged("the validation score is not finite".into())),
                }
            });
            match attempt {
                Ok((predictor, score)) => {
                    scores.push(score);
                    if best.as_ref().is_none_or(|best| metric.loss(score) < best.loss) {
                        best = Some(Best { loss: metric.loss(score), position, settings, predictor });
                    }
                }
                Err(Error::Diverged(reason) | Error::Numerical(reason)) => {
                    scores.push(f64::NAN);
                    cause = reason;
                }
                Err(error) => return Err(error),
            }
        }
        let best = best.ok_or_else(|| Error::Diverged(format!("{cause}, for every candidate")))?;
        Ok(Tuned { settings: best.settings, predictor: best.predictor, scores })
    }

    fn settings_at(&self, dimensions: &[Dimension], position: &[f64]) -> Settings {
        dimensions.iter().zip(position).fold(self.fixed.clone(), |settings, (dimension, position)| {
            let value = dimension.range.at(*position);
            settings.with(&dimension.name, if dimension.whole { value.round() } else { value })
        })
    }

    /// The case `task/name`: each trial draws the task, tunes afresh, and tests the winner once.
    pub fn case(&self, task: &Arc<dyn Task>, profile: Profile, trials: usize, budget: usize) -> Case {
        let (contender, task, info) = (self.clone(), task.clone(), task.info());
        Case::new(case_name(&info.id, &self.name), &info.id, &self.name, trials, move |trial, record| {
            let problem = task.draw(profile, trial.data_seed)?;
            record.scores(&problem.facts());
            let mut tuned = contender.tune(problem.as_ref(), info.metric, budget, trial.model_seed, record)?;
            record.curve(VALIDATION, (1..).map(f64::from).zip(tuned.scores));
            record.value(TRAINED_PARAMETERS, tuned.predictor.trained_parameters() as f64);
            for Dimension { name, .. } in contender.dimensions() {
                record.value(&tuned_metric(&name), tuned.settings.number(&name)?);
            }
            let scores = record.predicting(|| problem.score(tuned.predictor.as_mut(), Split::Test))?;
            record.scores(&scores);
            Ok(())
        })
        .stand_in(info.stand_in)
    }
}

/// The metric that holds each candidate's validation score.
pub const VALIDATION: &str = "validation";
pub const TRAINED_PARAMETERS: &str = "trained_parameters";

/// The metric that holds the value which tuning chose for a parameter.
pub fn tuned_metric(parameter: &str) -> String {
    format!("tuned_{parameter}")
}

pub fn case_name(task: &str, contender: &str) -> String {
    format!("{task}/{contender}")
}

struct Best {
    loss: f64,
    position: Vec<f64>,
    settings: Settings,
    predictor: Box<dyn Predictor>,
}

/// Points of the unit cube with one in each of `count` equal slices of every axis.
fn latin_hypercube(count: usize, dimensions: usize, rng: &mut Rng) -> Vec<Vec<f64>> {
    let mut points = vec![Vec::new(); count];
    for _ in 0..dimensions {
        for (point, slice) in points.iter_mut().zip(rng.distinct(count, count)) {
            point.push((slice as f64 + rng.uniform(0.0, 1.0)) / count as f64);
        }
    }
    points
}
