//! The Nyström approximation: a kernel machine whose weights lie on a few landmark windows, but which is
//! fitted on every step. Its time grows linearly with the series, and its memory not at all.

use echobench_core::{BLOCK_STEPS, Reservoir, Result, Training, ensure, ensure_bounded};
use echobench_numerics::linalg::{Eigen, matmul, symmetric_eigen};
use echobench_numerics::regression::{BlockSink, Blocks, LinearMap, Ridge, fit_ridge};
use ndarray::{Array2, ArrayView2, Axis, s};

/// Eigenvalues below this share of the largest are rounding noise.
const RESOLUTION: f64 = 1e-15;

/// Fits a map from the states of `bank`, the kernel values against the landmarks, to the targets. `gram`
/// is the landmarks' own kernel matrix. With every step as a landmark this is the LS-SVM of the same λ.
pub fn fit_nystrom(
    bank: &mut dyn Reservoir,
    gram: ArrayView2<f64>,
    training: &Training,
    ridge: Ridge,
) -> Result<LinearMap> {
    ensure!(gram.nrows() == bank.units(), "a kernel matrix of {} rows for {} landmarks", gram.nrows(), bank.units());
    ensure_bounded(gram, "the kernel")?;
    let Eigen { values, vectors } = symmetric_eigen(gram)?;
    let floor = (RESOLUTION * values[values.len() - 1]).max(f64::MIN_POSITIVE);
    let first = values.iter().position(|value| *value > floor).unwrap_or(values.len() - 1);
    let whitening = &vectors.slice(s![.., first..]) / &values.slice(s![first..]).mapv(|value| value.max(floor).sqrt());
    let map = fit_ridge(&mut Features { bank, whitening: &whitening, training }, ridge)?.map;
    Ok(LinearMap { weights: matmul(whitening.view(), map.weights.view()), ..map })
}

/// Passes on the states and targets of every training step after the washout, a block at a time.
pub(super) fn harvest(bank: &mut dyn Reservoir, training: &Training, sink: &mut BlockSink) -> Result<()> {
    for sequence in &training.sequences {
        bank.reset()?;
        let targets = sequence.targets.axis_chunks_iter(Axis(0), BLOCK_STEPS);
        for (block, (inputs, targets)) in
            sequence.inputs.axis_chunks_iter(Axis(0), BLOCK_STEPS).zip(targets).enumerate()
        {
            let kept = s![training.washout.saturating_sub(block * BLOCK_STEPS).min(inputs.nrows()).., ..];
            sink(bank.run(inputs)?.slice(kept), targets.slice(kept))?;
        }
    }
    Ok(())
}

/// Features whose inner products approximate the kernel.
struct Features<'a> {
    bank: &'a mut dyn Reservoir,
    whitening: &'a Array2<f64>,
    training: &'a Training,
}

impl Blocks for Features<'_> {
    fn rows(&self) -> usize {
        self.training.fitted_steps()
    }

    fn features(&self) -> usize {
        self.whitening.ncols()
    }

    fn outputs(&self) -> usize {
        self.training.outputs()
    }

    fn replay(&mut self, sink: &mut BlockSink) -> Result<()> {
        let whitening = self.whitening.view();
        harvest(self.bank, self.training, &mut |values, targets| sink(matmul(values, whitening).view(), targets))
    }
}
