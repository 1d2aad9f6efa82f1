use echobench_core::{Domain, ModelInfo, Parameter, Ports, Reservoir, ReservoirDesign, Result, Seed, Settings};
use echobench_numerics::Activation;
use echobench_numerics::matvec::Operator;
use ndarray::{ArrayView1, ArrayView2, s};

use super::topology::{self, Wiring};
use super::{MAX_UNITS, Network, Weights};

const THESIS: &str = "Hermans (2012), section 2.1";

/// An echo state network: a [`Network`] with random weights. Presets differ only in defaults.
#[derive(Clone, Copy, Debug)]
pub struct Esn {
    id: &'static str,
    summary: &'static str,
    source: &'static str,
    topology: &'static str,
    density: f64,
}

impl Esn {
    /// The plain `esn`: dense Gaussian weights.
    pub const RANDOM: Self = Self {
        id: "esn",
        summary: "Echo state network with dense random weights",
        source: THESIS,
        topology: "random",
        density: 1.0,
    };

    pub fn presets() -> [Self; 5] {
        let preset = |id, topology, density, summary, source| Self { id, summary, source, topology, density };
        [
            Self::RANDOM,
            preset("esn-sparse", "random", 0.1, "Echo state network with 10% of its weights", THESIS),
            preset(
                "esn-orthogonal",
                "orthogonal",
                1.0,
                "Echo state network with a Haar-orthogonal matrix",
                "Hermans (2012), section 3.1.3",
            ),
            preset("esn-cycle", "cycle", 1.0, "Echo state network whose units form one ring", "baseline"),
            preset(
                "esn-feed-forward",
                "feed-forward",
                0.1,
                "Echo state network without loops, with a chain through all units",
                "Čerňanský and Makula (2005), section IV",
            ),
        ]
    }

    /// Checks the settings, fills in the defaults, and draws one network.
    pub fn network(&self, settings: &Settings, ports: Ports, seed: Seed) -> Result<Network> {
        draw_network(&settings.resolve(&self.info().parameters)?, ports, seed)
    }

    /// The parameters of everything but the recurrent weights, for [`Esn::around`].
    pub fn unit_parameters() -> Vec<Parameter> {
        use Domain::{Choice, Fraction, NonNegative};
        let activations = Choice(Activation::ALL.map(Activation::name).to_vec());
        vec![
            Parameter::new("activation", activations, "The units' transfer function").default("tanh"),
            Parameter::new("leak_rate", Fraction, "γ: the share of a unit's state that each step replaces")
                .default(1.0)
                .search(0.2, 1.0),
            Parameter::new("input_weights", distributions(), "Distribution of input, feedback and bias weights")
                .default("gaussian"),
            Parameter::new("input_scaling", NonNegative, "ζ: the factor on the input weights")
                .default(0.3)
                .log_search(0.001, 3.0),
            Parameter::new("feedback_scaling", NonNegative, "The factor on feedback weights; unset: `input_scaling`"),
            Parameter::new("bias_scaling", NonNegative, "The factor on the bias weights")
                .default(0.2)
                .log_search(0.001, 1.5),
            Parameter::new("state_noise", NonNegative, "Half-width of uniform noise inside the units, in training")
                .default(0.0),
        ]
    }

    /// Completes given recurrent weights to a network, from resolved [`Esn::unit_parameters`].
    pub fn around(recurrent: Operator, settings: &Settings, ports: Ports, seed: Seed) -> Result<Network> {
        let units = recurrent.rows();
        let weights: Weights = settings.text("input_weights")?.parse()?;
        let input_scaling = settings.number("input_scaling")?;
        let feedback_scaling = settings.optional_number("feedback_scaling").unwrap_or(input_scaling);
        let mut input_weights = weights.matrix(ports.total(), units, &mut seed.child("input").rng()).reversed_axes();
        input_weights.slice_mut(s![.., ..ports.external]).map_inplace(|weight| *weight *= input_scaling);
        input_weights.slice_mut(s![.., ports.external..]).map_inplace(|weight| *weight *= feedback_scaling);
        let bias = weights.matrix(1, units, &mut seed.child("bias").rng());
        Self::assemble(recurrent, input_weights.view(), bias.row(0), settings, seed)
    }

    /// A network of given weights. The settings supply `activation`, `leak_rate`, `state_noise` and
    /// the `bias_scaling` that multiplies `bias`.
    pub fn assemble(
        recurrent: Operator,
        input_weights: ArrayView2<f64>,
        bias: ArrayView1<f64>,
        settings: &Settings,
        seed: Seed,
    ) -> Result<Network> {
        Network::new(recurrent, input_weights, settings.text("activation")?.parse()?)?
            .with_state_noise(settings.number("state_noise")?, seed.child("state-noise"))
            .with_bias((&bias * settings.number("bias_scaling")?).view())?
            .with_leak_rate(settings.number("leak_rate")?)
    }
}

fn distributions() -> Domain {
    Domain::Choice(Weights::ALL.map(Weights::name).to_vec())
}

fn draw_network(settings: &Settings, ports: Ports, seed: Seed) -> Result<Network> {
    let wiring = Wiring {
        units: settings.count("units")?,
        density: settings.number("density")?,
        weights: settings.text("distribution")?.parse()?,
        spectral_radius: settings.number("spectral_radius")?,
    };
    let recurrent = (topology::find(settings.text("topology")?)?.draw)(&wiring, &mut seed.child("recurrent").rng())?;
    Esn::around(recurrent, settings, ports, seed)
}

impl ReservoirDesign for Esn {
    fn info(&self) -> ModelInfo {
        use Domain::{Choice, Count, Fraction, NonNegative};
        let topologies = Choice(topology::ALL.map(|topology| topology.name).to_vec());
        let mut parameters = vec![
            Parameter::new("units", Count { min: 1, max: MAX_UNITS }, "N: the number of units").default(100.0),
            Parameter::new("topology", topologies, "How the recurrent weights are laid out").default(self.topology),
            Parameter::new("density", Fraction, "Share of recurrent weights drawn; orthogonal and cycle ignore it")
                .default(self.density),
            Parameter::new("distribution", distributions(), "Distribution of the recurrent weights")
                .default("gaussian"),
            Parameter::new("spectral_radius", NonNegative, "ρ: the largest modulus of W's eigenvalues")
                .default(0.9)
                .search(0.4, 1.3),
        ];
        parameters.extend(Self::unit_parameters());
        ModelInfo {
            id: self.id.into(),
            family: "reservoir",
            summary: self.summary.into(),
            source: self.source.into(),
            parameters,
        }
    }

    fn build(&self, settings: &Settings, ports: Ports, seed: Seed) -> Result<Box<dyn Reservoir>> {
        Ok(Box::new(draw_network(settings, ports, seed)?))
    }
}
