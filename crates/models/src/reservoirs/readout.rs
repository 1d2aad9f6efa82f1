use echobench_core::{Domain, Parameter, Result, Settings, ensure, ensure_bounded};
use echobench_numerics::regression::{Blocks, LinearMap, Ridge, Rls, fit_ridge};

/// The most features that a readout may have; XᵀX then takes 3.2 GB.
const MAX_FEATURES: usize = 20_000;
const RLS_RIDGE: f64 = 1e-6;

pub(super) fn parameters() -> Vec<Parameter> {
    use Domain::{Choice, Count, Fraction, NonNegative};
    vec![
        Parameter::new("readout", Choice(vec!["ridge", "rls"]), "Batch ridge regression, or recursive least squares")
            .default("ridge"),
        Parameter::new("ridge", NonNegative, "Added to XᵀX; unset: chosen on held-out training steps (1e-6 for rls)"),
        Parameter::new(
            "folds",
            Count { min: 2, max: 20 },
            "Contiguous folds that choose `ridge`; unset: the last fifth",
        ),
        Parameter::new("forgetting", Fraction, "The factor by which rls discounts earlier steps").default(1.0),
    ]
}

/// Fits the readout that the settings ask for.
pub(super) fn fit(blocks: &mut dyn Blocks, settings: &Settings) -> Result<LinearMap> {
    let features = blocks.features();
    ensure!(features <= MAX_FEATURES, "a readout takes at most {MAX_FEATURES} features, not {features}; lower `units`");
    let ridge = settings.optional_number("ridge");
    if settings.text("readout")? == "rls" {
        let mut rls = Rls::new(features, blocks.outputs(), ridge.unwrap_or(RLS_RIDGE), settings.number("forgetting")?)?;
        blocks.replay(&mut |features, targets| {
            ensure_bounded(features, "the states")?;
            for (features, targets) in features.rows().into_iter().zip(targets.rows()) {
                rls.update(features, targets);
            }
            Ok(())
        })?;
        return Ok(rls.linear_map());
    }
    let ridge = match (ridge, settings.count("folds")) {
        (Some(ridge), _) => Ridge::Fixed(ridge),
        (None, Ok(folds)) => Ridge::CrossValidated(folds),
        (None, Err(_)) => Ridge::Validated,
    };
    Ok(fit_ridge(blocks, ridge)?.map)
}
