//! A tuned design as a design file, with its weights beside it.

use echobench_core::{Domain, ModelInfo, Parts, ReservoirDesign, Settings, Value};
use echobench_models::reservoirs::Esn;
use ndarray_npy::WriteNpyExt;
use toml::Table;

use super::Design;
use super::file::FORMAT_VERSION;

/// The keys of a `matrices` design that name files, which are also the names of a network's parts.
const MATRIX_KEYS: [&str; 3] = ["weights", "input_weights", "bias"];
/// Settings that a network's exported weights already contain.
const IN_THE_WEIGHTS: [&str; 9] = [
    "units",
    "topology",
    "density",
    "distribution",
    "spectral_radius",
    "input_weights",
    "input_scaling",
    "feedback_scaling",
    "bias_scaling",
];

/// A count is written as a whole number, and any other number as a float, as a program received it.
fn to_toml(value: &Value, is_count: bool) -> toml::Value {
    match value {
        Value::Flag(flag) => (*flag).into(),
        Value::Number(number) if is_count => (*number as i64).into(),
        Value::Number(number) => (*number).into(),
        Value::Text(text) => text.as_str().into(),
    }
}

impl Design {
    /// Files by name: an NPY for each array and, unless the design is Rust code, `design.toml`.
    pub(crate) fn export(&self, settings: &Settings, parts: Parts, name: &str) -> Vec<(String, Vec<u8>)> {
        let mut files = Vec::new();
        for (name, array) in &parts {
            let mut bytes = Vec::new();
            array.write_npy(&mut bytes).expect("writing to memory cannot fail");
            files.push((format!("{name}.npy"), bytes));
        }
        let Some(mut model) = self.origin.clone() else {
            return files;
        };
        let ModelInfo { id: kind, parameters, .. } = self.contender.model.info();
        for (key, value) in settings.iter() {
            let is_count = parameters.iter().any(|own| own.name == key && matches!(own.domain, Domain::Count { .. }));
            model.entry(key).or_insert_with(|| to_toml(value, is_count));
        }
        if kind == "matrices" || Esn::presets().iter().any(|preset| preset.info().id == kind) {
            model.retain(|key, _| !IN_THE_WEIGHTS.contains(&key));
            model.insert("kind".into(), "matrices".into());
            model.extend(MATRIX_KEYS.map(|key| (key.to_owned(), format!("{key}.npy").into())));
        }
        let top = [("format_version", FORMAT_VERSION.into()), ("name", name.into()), ("model", model.into())];
        let document = Table::from_iter(top.map(|(key, value): (&str, toml::Value)| (key.to_owned(), value)));
        files.push(("design.toml".into(), document.to_string().into_bytes()));
        files
    }
}
