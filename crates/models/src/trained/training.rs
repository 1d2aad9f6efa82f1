use echobench_core::{Error, Result, Seed, ensure};
use echobench_numerics::real::Real;

use super::optimiser::Descent;
use super::sampling::Sampler;
use super::{Bptt, Lrnn, Optimiser, Sampling, Schedule, Scope, Track};

/// The most states that one batch may hold; in float32 they take 2 GB with their errors.
const MAX_BATCH_STATES: f64 = 2e8;

/// A check marks a bifurcation (Hermans 2012, section 5.2.6.2) if its loss is this many times the
/// best so far, and has also given up this share of the progress from the first check to the best.
const BIFURCATION_RATIO: f64 = 1.25;
const BIFURCATION_SHARE: f64 = 0.1;

/// How a network is trained.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub optimiser: Optimiser,
    pub schedule: Schedule,
    pub updates: usize,
    /// Windows in each update.
    pub batch: usize,
    pub sampling: Sampling,
    /// Steps after a reset that are not scored.
    pub washout: usize,
    pub scope: Scope,
}

impl Recipe {
    /// Sections 5.4.6.2 and 5.4.7, which name no number of updates.
    pub const fn thesis(updates: usize) -> Self {
        Self {
            optimiser: Optimiser::Sgd,
            schedule: Schedule::Thesis(2e-4),
            updates,
            batch: 1,
            sampling: Sampling::Full { steps: 250 },
            washout: 50,
            scope: Scope::All,
        }
    }

    /// Truncated BPTT with Adam, a rate that falls linearly, and the gradient clipped at 1.
    pub const fn adam(rate: f64, updates: usize, batch: usize, steps: usize) -> Self {
        Self {
            optimiser: Optimiser::Adam { clip: 1.0 },
            schedule: Schedule::Linear(rate),
            updates,
            batch,
            sampling: Sampling::Truncated { steps },
            washout: 0,
            scope: Scope::All,
        }
    }

    /// The most steps that a window has.
    pub fn steps(&self) -> usize {
        let (Sampling::Full { steps } | Sampling::Truncated { steps }) = self.sampling;
        steps
    }
}

/// What training leaves. Places in training are counted in updates made.
#[derive(Clone, Debug)]
pub struct Trained<T> {
    /// The network at the check with the lowest loss.
    pub best: Lrnn<T>,
    pub best_at: usize,
    /// The checks at which the loss had jumped up.
    pub bifurcations: Vec<usize>,
    /// Where a loss or a gradient that was not finite ended training.
    pub non_finite_at: Option<usize>,
}

impl<T> Trained<T> {
    /// [`Error::Diverged`] if training ended early.
    pub fn ensure_finite(&self) -> Result<()> {
        self.non_finite_at.map_or(Ok(()), |update| {
            let kept = self.best_at;
            Err(Error::Diverged(format!("the loss was not finite after {update} updates; the best was after {kept}")))
        })
    }
}

/// A network in training.
pub struct Trainer<'a, T> {
    network: Lrnn<T>,
    recipe: Recipe,
    sampler: Sampler<'a>,
    bptt: Bptt<T>,
    descent: Descent<T>,
    done: usize,
}

impl<'a, T: Real> Trainer<'a, T> {
    pub fn new(network: Lrnn<T>, tracks: Vec<Track<'a>>, recipe: Recipe, seed: Seed) -> Result<Self> {
        let architecture = network.architecture();
        tracks.iter().try_for_each(|track| track.check(architecture))?;
        let steps = tracks.iter().map(Track::steps).max().unwrap_or(0).min(recipe.steps());
        let per_stream = steps * architecture.layers * architecture.units + architecture.parameters() / 16;
        ensure!(
            recipe.batch as f64 * per_stream as f64 <= MAX_BATCH_STATES,
            "a batch of {} windows of {steps} steps would take more than 2 GB; make either smaller",
            recipe.batch
        );
        let sampler = Sampler::new(tracks, recipe.washout, recipe.sampling, recipe.batch, seed)?;
        Ok(Self { network, recipe, sampler, bptt: Bptt::default(), descent: Descent::new(recipe.optimiser), done: 0 })
    }

    pub fn network(&self) -> &Lrnn<T> {
        &self.network
    }

    /// One update on the next batch. Returns that batch's summed loss before it, or
    /// [`Error::Diverged`], with the weights unchanged, if the loss or its gradient is not finite.
    pub fn update(&mut self) -> Result<f64> {
        let Recipe { schedule, updates, batch, scope, .. } = self.recipe;
        let (tally, gradient) = self.bptt.gradient(&self.network, &self.sampler.next_batch(), scope)?;
        let (range, rate) = (scope.range(self.network.architecture()), schedule.rate(self.done, updates));
        let weights = &mut self.network.weights_mut()[range];
        // A batch that lies wholly in the washout teaches nothing.
        if tally.frames > 0
            && !(tally.loss.is_finite() && self.descent.step(weights, gradient, rate, batch, tally.frames))
        {
            return Err(Error::Diverged("the loss or its gradient is not finite".into()));
        }
        self.done += 1;
        Ok(tally.loss)
    }

    /// Makes the recipe's updates. `check` gets the network and the updates made, at the start and
    /// `checks` times after it, and returns a held-out loss.
    pub fn run(self, checks: usize, check: impl FnMut(&Lrnn<T>, usize) -> Result<f64>) -> Result<Trained<T>> {
        self.resume(f64::NEG_INFINITY, checks, check)
    }

    /// [`Self::run`] after some calls of [`Self::update`]. Bifurcations are judged by the progress
    /// from the loss before those.
    pub fn resume(
        mut self,
        untrained_loss: f64,
        checks: usize,
        mut check: impl FnMut(&Lrnn<T>, usize) -> Result<f64>,
    ) -> Result<Trained<T>> {
        let (mut lowest, mut jumped) = (check(&self.network, self.done)?, false);
        let first = untrained_loss.max(lowest);
        let mut trained =
            Trained { best: self.network.clone(), best_at: self.done, bifurcations: Vec::new(), non_finite_at: None };
        let interval = self.recipe.updates.div_ceil(checks.max(1));
        while self.done < self.recipe.updates {
            let count = interval.min(self.recipe.updates - self.done);
            let loss = match (0..count).try_for_each(|_| self.update().map(drop)) {
                Err(Error::Diverged(_)) => f64::NAN,
                updated => updated.and_then(|()| check(&self.network, self.done))?,
            };
            if !loss.is_finite() {
                trained.non_finite_at = Some(self.done);
                break;
            }
            let high = loss > BIFURCATION_RATIO * lowest && loss - lowest > BIFURCATION_SHARE * (first - lowest);
            if high && !jumped {
                trained.bifurcations.push(self.done);
            }
            jumped = high;
            if loss < lowest {
                (lowest, trained.best_at) = (loss, self.done);
                trained.best.clone_from(&self.network);
            }
        }
        Ok(trained)
    }
}
