//! Chapter 3 of Hermans (2012), with section 5.4.2 and appendices A.1 and A.2.

mod function;

use std::sync::Arc;

use echobench_core::figure::{Axis, Colour, Layer, Mark, Panel, Point};
use echobench_core::folder::readable;
use echobench_core::{Ports, Result, Settings, linspace};
use echobench_measures::sampled::{MemoryFunction, Solver};
use echobench_models::reservoirs::{Esn, Network};
use echobench_runner::{Estimate, Record, Results, Study, Trial};

pub(crate) fn studies() -> Vec<Arc<dyn Study>> {
    vec![Arc::new(function::MemoryFunctionStudy)]
}

/// The two kinds of recurrent matrix that the chapter compares.
const TOPOLOGIES: [&str; 2] = ["random", "orthogonal"];

/// The chapter's ESN: dense tanh units with Gaussian input weights, and neither bias nor leak.
fn esn(units: usize, radius: f64, input_scaling: f64) -> Settings {
    let settings = Settings::new().with("units", units).with("spectral_radius", radius);
    settings.with("input_scaling", input_scaling).with("bias_scaling", 0.0)
}

fn network(settings: &Settings, inputs: usize, trial: &Trial) -> Result<Network> {
    Esn::RANDOM.network(settings, Ports::external(inputs), trial.model_seed)
}

/// The model's name in the results.
fn model(topology: &str) -> &'static str {
    if topology == "orthogonal" { "esn-orthogonal" } else { "esn" }
}

/// Records M, and which solver gave it.
fn record_capacity(memory: &MemoryFunction, record: &mut Record) {
    record.value("memory_capacity", memory.capacity());
    record.value("used_qr", f64::from(memory.solver == Solver::Qr));
}

/// The solvers that a case's trials used.
fn solvers(results: &Results, case: &str) -> String {
    let used = results.sample(case, "used_qr");
    let names = [(0.0, Solver::Cholesky), (1.0, Solver::Qr)].into_iter();
    let names = names.filter(|(flag, _)| used.present().any(|found| found == *flag));
    names.map(|(_, solver)| solver.to_string()).collect::<Vec<_>>().join(", ")
}

/// Every `stride`th lag of a curve.
fn thinned(curve: impl IntoIterator<Item = f64>, stride: usize) -> impl Iterator<Item = (f64, f64)> {
    (0..).map(f64::from).zip(curve).step_by(stride)
}

/// A value and its interval, for a table.
fn cell(estimate: Estimate) -> String {
    let [value, low, high] = [estimate.value, estimate.low, estimate.high].map(readable);
    if low == high { value } else { format!("{value} ({low} to {high})") }
}

fn memory_panel(title: impl Into<String>) -> Panel {
    Panel::new(title, Axis::linear("lag τ"), Axis::linear("m(τ)").range(-0.02, 1.02))
}

/// Colours an ordered family of curves.
fn ramp(layers: impl IntoIterator<Item = Layer>) -> Vec<Layer> {
    let layers: Vec<_> = layers.into_iter().collect();
    let positions = linspace(0.0, 1.0, layers.len());
    layers.into_iter().zip(positions).map(|(layer, position)| layer.colour(Colour::Ramp(position))).collect()
}

fn spectrum_panel(title: impl Into<String>, eigenvalues: Vec<Point>) -> Panel {
    Panel::new(title, Axis::linear("Re λ"), Axis::linear("Im λ")).layer(Layer::of(Mark::Dots, "", eigenvalues))
}

/// Records eigenvalues as a grid whose value is their modulus, for [`recorded_spectrum`].
fn record_spectrum(eigenvalues: &[echobench_numerics::linalg::Complex], record: &mut Record) {
    record.grid("eigenvalue_modulus", eigenvalues.iter().map(|value| (value.re, value.im, value.norm())));
}

fn recorded_spectrum(results: &Results, case: &str) -> Vec<Point> {
    results.cells(case, "eigenvalue_modulus").iter().map(|(re, im, _)| Point::new(*re, *im)).collect()
}
