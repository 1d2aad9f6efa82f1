use echobench_core::Result;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Zip, s};

use super::LinearMap;
use crate::linalg;

/// A summary of rows `[x y]` from which least squares can be solved, in memory that does not grow
/// with their number.
pub trait Scatter: Clone {
    /// Squared singular values below this share of the largest are rounding noise.
    const RESOLUTION: f64;

    fn new(features: usize, outputs: usize) -> Self;

    /// Adds rows that hold the features and then the outputs.
    fn add_rows(&mut self, rows: ArrayView2<f64>) -> Result<()>;

    fn merge(&mut self, other: &Self) -> Result<()>;

    /// Completes any deferred work. The methods below need it.
    fn settle(&mut self) -> Result<()>;

    /// The weights for one ridge value, or `None` where this summary cannot give them accurately.
    fn solve(&self, ridge: f64) -> Result<Option<Array2<f64>>>;

    fn spectrum(&self) -> Result<Spectrum>;

    /// ‖y − x · weights‖², summed over the outputs.
    fn squared_error(&self, weights: ArrayView2<f64>) -> f64;
}

/// XᵀX = V diag(powers) Vᵀ together with VᵀXᵀY: one factorisation that serves every ridge value.
pub struct Spectrum {
    pub powers: Array1<f64>,
    pub directions: Array2<f64>,
    pub projected: Array2<f64>,
}

impl Spectrum {
    pub fn largest_power(&self) -> f64 {
        self.powers.fold(0.0, |largest, power| power.max(largest))
    }

    /// Directions whose power plus ridge is at most `floor` get no weight, which makes the fit the
    /// one of least norm.
    pub fn weights(&self, ridge: f64, floor: f64) -> Array2<f64> {
        let gains = self.powers.mapv(|power| if power + ridge > floor { 1.0 / (power + ridge) } else { 0.0 });
        linalg::matmul(self.directions.view(), (&self.projected * &gains.insert_axis(Axis(1))).view())
    }
}

/// A [`Scatter`] of rows about their mean.
///
/// Each block is centred on its own mean, and one extra row accounts for the distance between the
/// means (Chan, Golub and LeVeque's update), so a large offset costs no digits.
#[derive(Clone)]
pub struct Centred<S> {
    pub scatter: S,
    count: usize,
    features: usize,
    /// Of the features and then the outputs.
    mean: Array1<f64>,
    block: Array2<f64>,
}

impl<S: Scatter> Centred<S> {
    pub fn new(features: usize, outputs: usize) -> Self {
        let (mean, block) = (Array1::zeros(features + outputs), Array2::zeros((0, features + outputs)));
        Self { scatter: S::new(features, outputs), count: 0, features, mean, block }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn feature_mean(&self) -> ArrayView1<'_, f64> {
        self.mean.slice(s![..self.features])
    }

    pub fn output_mean(&self) -> ArrayView1<'_, f64> {
        self.mean.slice(s![self.features..])
    }

    pub fn add(&mut self, features: ArrayView2<f64>, outputs: ArrayView2<f64>) -> Result<()> {
        let rows = features.nrows();
        if rows == 0 {
            return Ok(());
        }
        if self.block.nrows() <= rows {
            self.block = Array2::zeros((rows + 1, self.mean.len()));
        }
        let mut block_mean = Array1::zeros(self.mean.len());
        for (part, columns) in [(features.view(), s![..self.features]), (outputs.view(), s![self.features..])] {
            let mut mean = block_mean.slice_mut(columns);
            // Averaging distances from the first row leaves a constant column exactly zero.
            for row in part.rows() {
                Zip::from(&mut mean).and(row).and(part.row(0)).for_each(|sum, x, first| *sum += x - first);
            }
            Zip::from(&mut mean).and(part.row(0)).for_each(|sum, first| *sum = first + *sum / rows as f64);
            for (mut centred, row) in self.block.rows_mut().into_iter().zip(part.rows()) {
                Zip::from(centred.slice_mut(columns)).and(row).and(&mean).for_each(|out, x, mean| *out = x - mean);
            }
        }
        let between = self.absorb_mean(rows, block_mean.view());
        self.block.row_mut(rows).assign(&between);
        self.scatter.add_rows(self.block.slice(s![..=rows, ..]))
    }

    pub fn merge(&mut self, other: &Self) -> Result<()> {
        let between = self.absorb_mean(other.count, other.mean.view());
        self.scatter.merge(&other.scatter)?;
        self.scatter.add_rows(between.insert_axis(Axis(0)).view())?;
        self.scatter.settle()
    }

    /// Completes the summary and frees the working block.
    pub fn settle(&mut self) -> Result<()> {
        self.block = Array2::zeros((0, self.mean.len()));
        self.scatter.settle()
    }

    /// Moves the mean, and returns the row whose square is the scatter between the two groups.
    fn absorb_mean(&mut self, count: usize, mean: ArrayView1<f64>) -> Array1<f64> {
        let distance = &mean - &self.mean;
        let share = count as f64 / (self.count + count).max(1) as f64;
        self.mean.scaled_add(share, &distance);
        let weight = (self.count as f64 * share).sqrt();
        self.count += count;
        distance * weight
    }

    /// Completes weights with the intercept that fits the means.
    pub fn linear_map(&self, weights: Array2<f64>) -> LinearMap {
        let intercept = &self.output_mean() - &weights.t().dot(&self.feature_mean());
        // Column by column, so that each output is one contiguous dot product.
        LinearMap { intercept, weights: weights.t().as_standard_layout().into_owned().reversed_axes() }
    }

    /// The squared error of a map that was fitted elsewhere, summed over these rows.
    pub fn squared_error(&self, map: &LinearMap) -> f64 {
        let offset = map.weights.t().dot(&self.feature_mean()) + &map.intercept - self.output_mean();
        self.scatter.squared_error(map.weights.view()) + self.count as f64 * offset.dot(&offset)
    }
}
