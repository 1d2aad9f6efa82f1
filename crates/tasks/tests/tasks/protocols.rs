use echobench_core::{Predictor, Profile, Result, Seed, SeriesView, SeriesViewMut, Split};
use echobench_tasks::{find, metrics};
use ndarray::array;

/// Output k is the input k steps ago, for the first `taps` outputs; the rest are zero.
struct Taps {
    history: Vec<f64>,
    taps: usize,
    outputs: usize,
}

impl Predictor for Taps {
    fn inputs(&self) -> usize {
        1
    }

    fn outputs(&self) -> usize {
        self.outputs
    }

    fn trained_parameters(&self) -> usize {
        0
    }

    fn reset(&mut self) -> Result<()> {
        self.history.clear();
        Ok(())
    }

    fn predict_into(&mut self, inputs: SeriesView, mut outputs: SeriesViewMut) -> Result<()> {
        for (input, mut output) in inputs.iter().zip(outputs.rows_mut()) {
            self.history.push(*input);
            output.iter_mut().zip(self.history.iter().rev().take(self.taps)).for_each(|(out, past)| *out = *past);
        }
        Ok(())
    }
}

fn score(task: &str, taps: usize, outputs: usize, split: Split) -> f64 {
    let problem = find(task).unwrap().draw(Profile::Quick, Seed::new(1)).unwrap();
    problem.score(&mut Taps { history: Vec::new(), taps, outputs }, split).unwrap()[0].1
}

#[test]
fn a_delay_line_has_the_capacity_of_its_taps() {
    assert!((score("memory", 20, 200, Split::Test) - 20.0).abs() < 1e-9);
}

#[test]
fn a_free_run_gets_no_help_from_the_series() {
    // Held for 84 steps, the last forced value is no better than a guess; told each value, it would score 0.15.
    assert!(score("mackey-glass", 1, 1, Split::Test) > 1.0);
    assert!((0.2..0.6).contains(&score("sunspots", 1, 1, Split::Test)));
}

#[test]
fn validation_and_test_differ() {
    for task in ["narma10", "mackey-glass", "santa-fe"] {
        assert_ne!(score(task, 1, 1, Split::Validation), score(task, 1, 1, Split::Test));
    }
}

#[test]
fn the_split_of_a_recording_moves_between_trials() {
    let start = |seed| find("santa-fe").unwrap().draw(Profile::Quick, Seed::new(seed)).unwrap().facts();
    assert_ne!(start(1), start(2));
}

#[test]
fn nrmse_divides_by_the_standard_deviation() {
    let scores = metrics::regression(array![[11.0], [15.0]].view(), array![[10.0], [14.0]].view());
    assert_eq!(scores, [("nrmse", 0.5), ("nmse", 0.25), ("mse", 1.0)]);
}
