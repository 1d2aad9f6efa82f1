use std::str::FromStr;

use echobench_core::{Error, Rng, find_named};
use ndarray::Array2;

/// The distribution of single weights, before scaling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weights {
    /// Standard normal.
    Gaussian,
    /// Uniform from −1 to 1.
    Uniform,
    /// ±1.
    Sign,
}

impl Weights {
    pub const ALL: [Self; 3] = [Self::Gaussian, Self::Uniform, Self::Sign];

    pub fn name(self) -> &'static str {
        match self {
            Self::Gaussian => "gaussian",
            Self::Uniform => "uniform",
            Self::Sign => "sign",
        }
    }

    pub fn draw(self, rng: &mut Rng) -> f64 {
        match self {
            Self::Gaussian => rng.normal(),
            Self::Uniform => rng.uniform(-1.0, 1.0),
            Self::Sign => rng.sign(),
        }
    }

    pub fn matrix(self, rows: usize, columns: usize, rng: &mut Rng) -> Array2<f64> {
        Array2::from_shape_simple_fn((rows, columns), || self.draw(rng))
    }
}

impl FromStr for Weights {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        find_named("distribution", name, Self::ALL, |weights| weights.name().to_owned())
    }
}
