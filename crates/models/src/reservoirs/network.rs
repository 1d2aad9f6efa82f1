use echobench_core::{Parts, Reservoir, Result, Rng, Seed, SeriesView, SeriesViewMut, ensure};
use echobench_numerics::Activation;
use echobench_numerics::matvec::Operator;
use echobench_numerics::simd::{AlignedVec, Level, Simd, WithSimd};
use ndarray::{Array2, ArrayView1, ArrayView2, Axis};

/// A recurrent network with fixed weights (Hermans 2012, equations 2.1 and 2.4):
///
/// a(t) = (1 − γ) a(t−1) + γ f(W a(t−1) + V s(t) + b + noise)
#[derive(Clone, Debug)]
pub struct Network {
    recurrent: Operator,
    input_weights: Operator,
    bias: AlignedVec,
    activation: Activation,
    leak_rate: f64,
    noise: Option<Noise>,
    state: AlignedVec,
    next: AlignedVec,
    input: Vec<f64>,
    backwards: bool,
}

/// Uniform noise inside the activation, in training only (Jaeger 2001).
#[derive(Clone, Debug)]
struct Noise {
    size: f64,
    seed: Seed,
    /// Present while training.
    rng: Option<Rng>,
}

impl Network {
    /// A network without bias, leak or noise. `input_weights` has a row for each unit.
    pub fn new(recurrent: Operator, input_weights: ArrayView2<f64>, activation: Activation) -> Result<Self> {
        let (units, columns, rows) = (recurrent.rows(), recurrent.columns(), input_weights.nrows());
        ensure!(units == columns, "the recurrent weights are {units} × {columns}, not square");
        ensure!(rows == units, "the input weights have {rows} rows; expected one for each of the {units} units");
        let zeros = AlignedVec::zeros(units);
        Ok(Self {
            recurrent,
            input_weights: Operator::from_dense(input_weights),
            bias: zeros.clone(),
            activation,
            leak_rate: 1.0,
            noise: None,
            state: zeros.clone(),
            next: zeros,
            input: vec![0.0; input_weights.ncols()],
            backwards: false,
        })
    }

    pub fn with_bias(self, bias: ArrayView1<f64>) -> Result<Self> {
        Ok(Self { bias: self.per_unit(bias, "bias")?, ..self })
    }

    pub fn with_leak_rate(self, leak_rate: f64) -> Result<Self> {
        ensure!(leak_rate > 0.0 && leak_rate <= 1.0, "the leak rate is {leak_rate}; it must be in (0, 1]");
        Ok(Self { leak_rate, ..self })
    }

    /// Adds noise from U(±`size`) while training.
    pub fn with_state_noise(self, size: f64, seed: Seed) -> Self {
        Self { noise: (size > 0.0).then_some(Noise { size, seed, rng: None }), ..self }
    }

    /// W.
    pub fn recurrent_weights(&self) -> &Operator {
        &self.recurrent
    }

    /// V.
    pub fn input_weights(&self) -> Array2<f64> {
        self.input_weights.to_dense()
    }

    pub fn bias(&self) -> ArrayView1<'_, f64> {
        ArrayView1::from(&self.bias[..self.units()])
    }

    pub fn activation(&self) -> Activation {
        self.activation
    }

    /// γ.
    pub fn leak_rate(&self) -> f64 {
        self.leak_rate
    }

    pub fn state(&self) -> ArrayView1<'_, f64> {
        ArrayView1::from(&self.state[..self.units()])
    }

    pub fn set_state(&mut self, state: ArrayView1<f64>) -> Result<()> {
        self.state = self.per_unit(state, "state")?;
        Ok(())
    }

    fn per_unit(&self, values: ArrayView1<f64>, what: &str) -> Result<AlignedVec> {
        let (found, units) = (values.len(), self.units());
        ensure!(found == units, "the {what} has {found} values; expected one for each of the {units} units");
        Ok(AlignedVec::from_slice(&values.to_vec()))
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S) {
        self.next.copy_from_slice(&self.bias);
        self.input_weights.accumulate_with(simd, &self.input, &mut self.next, false);
        self.recurrent.accumulate_with(simd, &self.state, &mut self.next, self.backwards);
        self.backwards = !self.backwards;
        let units = self.recurrent.rows();
        if let Some(Noise { size, rng: Some(rng), .. }) = &mut self.noise {
            self.next[..units].iter_mut().for_each(|value| *value += rng.uniform(-*size, *size));
        }
        let used = &mut self.next[..units.next_multiple_of(S::F64_LANES)];
        self.activation.apply_vectors(simd, S::as_mut_simd_f64s(used).0);
        if self.leak_rate < 1.0 {
            let (taken, kept) = (self.leak_rate, 1.0 - self.leak_rate);
            for (next, state) in self.next.iter_mut().zip(self.state.iter()) {
                *next = kept * state + taken * *next;
            }
        }
        std::mem::swap(&mut self.state, &mut self.next);
    }
}

impl Reservoir for Network {
    fn inputs(&self) -> usize {
        self.input.len()
    }

    fn units(&self) -> usize {
        self.recurrent.rows()
    }

    fn reset(&mut self) -> Result<()> {
        self.state.fill(0.0);
        Ok(())
    }

    fn advance(&mut self, inputs: SeriesView, mut states: SeriesViewMut) -> Result<()> {
        Level::current().dispatch(Advance { network: self, inputs: inputs.view(), states: states.view_mut() });
        Ok(())
    }

    fn parts(&self) -> Parts {
        let bias = self.bias().to_owned().insert_axis(Axis(1));
        vec![("weights", self.recurrent.to_dense()), ("input_weights", self.input_weights()), ("bias", bias)]
    }

    fn set_training(&mut self, training: bool) {
        if let Some(noise) = &mut self.noise {
            noise.rng = training.then(|| noise.seed.rng());
        }
    }
}

struct Advance<'a> {
    network: &'a mut Network,
    inputs: SeriesView<'a>,
    states: SeriesViewMut<'a>,
}

impl WithSimd for Advance<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let network = self.network;
        for (input, mut state) in self.inputs.outer_iter().zip(self.states.outer_iter_mut()) {
            network.input.iter_mut().zip(input).for_each(|(slot, value)| *slot = *value);
            network.step(simd);
            match state.as_slice_mut() {
                Some(row) => row.copy_from_slice(&network.state[..row.len()]),
                None => state.assign(&network.state()),
            }
        }
    }
}
