//! A tuned design as a design file, with its weights beside it.

use echobench_core::{Parts, ReservoirDesign, Settings, Value};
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

fn to_toml(value: &Value) -> toml::Value {
    match value {
        Value::Flag(flag) => (*flag).into(),
        Value::Number(number) if number.fract() == 0.0 && (2.0..1e9).contains(number) => (*number as i64).into(),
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
        model.extend(settings.iter().map(|(key, value)| (key.to_owned(), to_toml(value))));
        let kind = self.contender.model.info().id;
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
