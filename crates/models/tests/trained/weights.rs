use echobench_core::{Predictor, Seed};
use echobench_models::trained::{Lrnn, Output, Running, language};
use echobench_numerics::real::Real;

use crate::network;

fn check_round_trip<T: Real>(original: Lrnn<T>) {
    let loaded = Lrnn::<T>::from_safetensors(&original.to_safetensors()).unwrap();
    assert_eq!(loaded.to_safetensors(), original.to_safetensors());
    let inputs = Seed::new(1).rng().normal_matrix(50, 3);
    let [loaded, original] = [loaded, original].map(|network| Running::new(network).predict(inputs.view()).unwrap());
    assert_eq!(loaded, original);
}

#[test]
fn weights_load_back_to_the_same_predictions() {
    check_round_trip(network::<f32>(11, 5, 0.1 + 0.2, Output::Softmax));
    check_round_trip(network::<f64>(1, 9, 1.0, Output::Linear));
    let double = network::<f64>(2, 5, 0.5, Output::Linear).to_safetensors();
    assert_eq!(Lrnn::<f32>::from_safetensors(&double).unwrap(), network(2, 5, 0.5, Output::Linear));
}

#[test]
fn no_damage_gives_another_network() {
    let original = network::<f32>(2, 3, 0.25, Output::Softmax);
    let bytes = original.to_safetensors();
    for place in 0..bytes.len() {
        assert!(Lrnn::<f32>::from_safetensors(&bytes[..place]).is_err(), "cut at {place}");
        for bit in [0, 3, 7] {
            let mut damaged = bytes.clone();
            damaged[place] ^= 1 << bit;
            assert!(
                Lrnn::<f32>::from_safetensors(&damaged).ok().is_none_or(|loaded| loaded == original),
                "byte {place}"
            );
        }
    }
}

#[test]
fn a_weight_that_is_not_finite_is_named() {
    let mut broken = network::<f32>(1, 3, 1.0, Output::Linear);
    broken.weights_mut()[0] = f32::NAN;
    let error = Lrnn::<f32>::from_safetensors(&broken.to_safetensors()).unwrap_err().to_string();
    assert!(error.contains("`layers.0.input` holds a value that is not a finite number"), "{error}");
}

/// Section 5.4.6 gives these widths for "5,400,000" parameters, and 5.4.7 "about 325,000" in the readout.
#[test]
fn the_thesis_widths_have_these_parameters() {
    let count = |layers, units| language::architecture(96, layers, units).parameters();
    assert_eq!([count(1, 2236), count(4, 845), count(10, 513)], [5_431_340, 5_407_251, 5_547_165]);
    assert_eq!(language::architecture(96, 4, 1).sized_for(5_407_000).units, 845);
}
