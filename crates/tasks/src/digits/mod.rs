//! Spoken digit recognition (Hermans 2012, section 5.3.3).

mod recordings;
mod words;

use echobench_core::{
    Drive, Metric, Predictor, Problem, Profile, Result, Scores, Seed, Sequence, Split, Task, TaskInfo, Training, ensure,
};

use crate::checked_steps;
pub use recordings::Recordings;
pub use words::{LEAK_RATE, Stream, Word, Words};

pub const DIGITS: usize = 10;
pub const NAMES: [&str; DIGITS] = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];

/// Words that the leaderboard's task trains, validates and tests on.
const SIZES: [usize; 3] = [400, 150, 300];
const WASHOUT: usize = 15;

/// The task `digits`: streams of the embedded words.
pub struct Digits;

impl Task for Digits {
    fn info(&self) -> TaskInfo {
        TaskInfo {
            id: "digits".into(),
            version: 1,
            summary: "Name each digit in a stream of spoken words".into(),
            source: "Hermans (2012), section 5.3.3".into(),
            metric: Metric::error("wer"),
            stand_in: true,
        }
    }

    /// All words once, in a random order.
    fn generate(&self, steps: Option<usize>, seed: Seed) -> Result<Sequence> {
        let words = Words::embedded();
        let [shuffled] = words.split([words.all().len()], &mut seed.rng());
        let whole = shuffled.stream().sequence;
        let steps = checked_steps(steps, whole.steps(), words.channels() + DIGITS)?;
        ensure!(steps <= whole.steps(), "the embedded words make {} steps", whole.steps());
        Ok(whole.slice(0..steps))
    }

    fn draw(&self, _: Profile, seed: Seed) -> Result<Box<dyn Problem>> {
        let [training, validation, test] = Words::embedded().split(SIZES, &mut seed.rng()).map(|words| words.stream());
        Ok(Box::new(Streams {
            training: Training::single(training.sequence, WASHOUT, Drive::External),
            validation,
            test,
        }))
    }
}

struct Streams {
    training: Training,
    validation: Stream,
    test: Stream,
}

impl Problem for Streams {
    fn training(&self) -> &Training {
        &self.training
    }

    fn score(&self, predictor: &mut dyn Predictor, split: Split) -> Result<Scores> {
        let held_out = if split == Split::Test { &self.test } else { &self.validation };
        Ok(vec![("wer", held_out.word_error_rate(predictor)?)])
    }
}
