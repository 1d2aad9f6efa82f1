//! Figures described as data. Studies build them; only the report crate draws.

use serde::{Deserialize, Deserializer, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Figure {
    /// Unique within its study; the file is `figures/<study>-<id>.svg`.
    pub id: String,
    pub caption: String,
    /// Panels are laid out in rows of this many.
    pub columns: usize,
    pub panels: Vec<Panel>,
}

impl Figure {
    pub fn new(id: impl Into<String>, caption: impl Into<String>, panels: Vec<Panel>) -> Self {
        let columns = if panels.len().is_multiple_of(3) { 3 } else { panels.len().min(2) };
        Self { id: id.into(), caption: caption.into(), columns, panels }
    }

    pub fn columns(self, columns: usize) -> Self {
        Self { columns, ..self }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Panel {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    /// One unit is as long on both axes, as a spectrum needs.
    pub equal_aspect: bool,
    pub layers: Vec<Layer>,
}

impl Panel {
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { title: title.into(), x, y, equal_aspect: false, layers: Vec::new() }
    }

    pub fn layer(self, layer: Layer) -> Self {
        self.layers([layer])
    }

    pub fn layers(mut self, layers: impl IntoIterator<Item = Layer>) -> Self {
        self.layers.extend(layers);
        self
    }

    pub fn equal_aspect(self) -> Self {
        Self { equal_aspect: true, ..self }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Axis {
    pub label: String,
    pub scale: Scale,
    /// Fitted to the data unless given.
    pub range: Option<(f64, f64)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scale {
    Linear,
    Log,
    /// Names at the coordinates 0, 1, 2 …: left to right, or top to bottom.
    Categories(Vec<String>),
}

impl Axis {
    pub fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), scale: Scale::Linear, range: None }
    }

    pub fn log(label: impl Into<String>) -> Self {
        Self { scale: Scale::Log, ..Self::linear(label) }
    }

    pub fn categories(label: impl Into<String>, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { scale: Scale::Categories(names.into_iter().map(Into::into).collect()), ..Self::linear(label) }
    }

    pub fn range(self, low: f64, high: f64) -> Self {
        Self { range: (low.is_finite() && high.is_finite()).then_some((low, high)), ..self }
    }
}

/// A point that is not finite, or not positive on a log axis, is left out and breaks its line.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    #[serde(deserialize_with = "null_as_nan")]
    pub x: f64,
    #[serde(deserialize_with = "null_as_nan")]
    pub y: f64,
    /// A 95% interval of `y`, or of `x` where the y axis holds categories.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interval: Option<(f64, f64)>,
}

impl Point {
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y, interval: None }
    }

    /// Adds an interval, if it is finite.
    pub fn within(self, low: f64, high: f64) -> Self {
        Self { interval: (low.is_finite() && high.is_finite()).then_some((low, high)), ..self }
    }
}

impl From<(f64, f64)> for Point {
    fn from((x, y): (f64, f64)) -> Self {
        Self::new(x, y)
    }
}

/// JSON has no NaN or infinity, and writes both as null.
fn null_as_nan<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or(f64::NAN))
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Colour {
    /// The next colour of the categorical palette.
    Auto,
    /// This colour of the categorical palette.
    Palette(usize),
    /// A position from 0 to 1 on a sequential scale, for ordered families of curves.
    Ramp(f64),
    Grey,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mark {
    /// Intervals are drawn as a band.
    Line(Vec<Point>),
    Dashed(Vec<Point>),
    /// A hairline, for panels with many curves.
    Thin(Vec<Point>),
    /// A line with a marker on each point, for sweeps; intervals are drawn as a band.
    Joined(Vec<Point>),
    /// Markers, with intervals as error bars.
    Markers(Vec<Point>),
    /// Small dots, for clouds such as eigenvalues.
    Dots(Vec<Point>),
    /// Values from a paper, in a marker that nothing else uses.
    Published(Vec<Point>),
    /// A dashed rule across the panel at this y.
    Horizontal(#[serde(deserialize_with = "null_as_nan")] f64),
    /// A dashed rule across the panel at this x.
    Vertical(#[serde(deserialize_with = "null_as_nan")] f64),
    /// Cells centred on a full grid of `(x, y, value)`; `colour` describes the colour bar.
    HeatMap {
        cells: Vec<(f64, f64, Option<f64>)>,
        colour: Axis,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Layer {
    /// The legend's entry; an empty one is left out of it.
    pub label: String,
    pub colour: Colour,
    pub mark: Mark,
}

impl Layer {
    pub fn new(label: impl Into<String>, mark: Mark) -> Self {
        Self { label: label.into(), colour: Colour::Auto, mark }
    }

    /// A layer of points, as in `Layer::of(Mark::Line, "ρ = 0.9", points)`.
    pub fn of(
        mark: fn(Vec<Point>) -> Mark,
        label: impl Into<String>,
        points: impl IntoIterator<Item = impl Into<Point>>,
    ) -> Self {
        Self::new(label, mark(points.into_iter().map(Into::into).collect()))
    }

    pub fn heat_map(colour: Axis, cells: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        let placed = cells.into_iter().filter(|(x, y, _)| x.is_finite() && y.is_finite());
        let cells = placed.map(|(x, y, value)| (x, y, value.is_finite().then_some(value)));
        Self::new("", Mark::HeatMap { cells: cells.collect(), colour })
    }

    pub fn colour(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }
}
