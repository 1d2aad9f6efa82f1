use echobench_core::figure::{Axis, Colour, Figure, Layer, Mark, Panel};
use echobench_core::folder::Table;
use echobench_core::{Profile, Result, Seed, logspace};
use echobench_measures::exact::{ContinuousMemory, PublishedMemory, capacity_of_spectrum};
use echobench_models::continuous::{Form, LinearSystem, spectrum};
use echobench_numerics::linalg::{self, Complex};
use echobench_runner::{Band, Case, Claim, Context, Findings, Record, Results, Study, StudyInfo, Trial};

use super::{ALPHA, RADIUS, TASK, best_between, by_noise, capacity_panel, directions, noise_metric, record_function};
use crate::memory::{cell, ramp, record_spectrum, recorded_spectrum, spectrum_panel};

const UNITS: usize = 100;
/// The size at which the best timescale is sought again.
const FEW_UNITS: usize = 20;
/// The τ_R at which the thesis tests its limit.
const LONG_TIMESCALE: f64 = 1e5;
const ROUNDING: &str = "The published value is rounding error: C_z is singular in double precision, and a pseudo-inverse \
                        drops most of its directions.";

#[derive(Clone, Copy)]
struct Design {
    name: &'static str,
    figure: &'static str,
    /// The thesis's best τ_R, and the band around it.
    timescale: (f64, Band),
    /// The thesis's M at [`LONG_TIMESCALE`].
    limit: f64,
    draw: fn(usize, f64, Seed) -> Result<Drawn>,
}

/// A system and its eigenvalues.
type Drawn = (LinearSystem, Vec<Complex>);

const DESIGNS: [Design; 2] = [
    Design {
        name: "shifted",
        figure: "3.9",
        timescale: (2.0, Band::between(1.8, 2.6)),
        limit: 48.0,
        draw: |units, timescale, seed| {
            let system = LinearSystem::shifted(units, RADIUS, timescale, seed)?;
            let eigenvalues = linalg::eigenvalues(system.weights.view())?.to_vec();
            Ok((system, eigenvalues))
        },
    },
    Design {
        name: "transformed",
        figure: "3.10",
        timescale: (6.0, Band::between(4.5, 6.5)),
        limit: 154.0,
        draw: |units, timescale, seed| {
            let eigenvalues = spectrum::transformed(units, 1.0, timescale, &mut seed.child("spectrum").rng())?;
            Ok((LinearSystem::with_spectrum(&eigenvalues, Form::Gaussian, seed)?, eigenvalues))
        },
    },
];

fn sizes(profile: Profile) -> Vec<usize> {
    (1..=10).map(|tens| 10 * tens).filter(|units| profile != Profile::Quick || units % 20 == 0).collect()
}

/// For the claims, and for the maps and curves over τ_R.
fn trials(profile: Profile) -> (usize, usize) {
    profile.pick((20, 2), (50, 8), (50, 50))
}

impl Design {
    fn map_case(self) -> String {
        format!("{}-map", self.name)
    }

    /// The eigenvalues of one network at any τ_R.
    fn family(self, units: usize, trial: &Trial) -> Result<impl Fn(f64) -> Vec<Complex>> {
        let eigenvalues = (self.draw)(units, 1.0, trial.model_seed)?.1;
        Ok(move |timescale: f64| eigenvalues.iter().map(|value| value / timescale).collect())
    }

    fn measure(self, profile: Profile, trial: &Trial, record: &mut Record) -> Result<()> {
        for units in [FEW_UNITS, UNITS] {
            let at = self.family(units, trial)?;
            let best = best_between(0.5, 50.0, |timescale| capacity_and_quality(&at(timescale)).map(|(m, q)| m * q))?;
            record.curve("best_timescale", [(units as f64, best)]);
            if units == UNITS {
                record.value("limit", capacity_of_spectrum(&at(LONG_TIMESCALE), ALPHA)?);
                record.value("printed_limit", PublishedMemory::noiseless(&at(LONG_TIMESCALE), ALPHA)?.capacity());
                let capacities = logspace(0.01, LONG_TIMESCALE, 50)
                    .into_iter()
                    .map(|timescale| capacity_of_spectrum(&at(timescale), ALPHA));
                let capacities = capacities.collect::<Result<Vec<_>>>()?;
                record.value(
                    "least_rise",
                    capacities.array_windows().fold(f64::INFINITY, |least, [a, b]| least.min(b - a)),
                );
                if self.name == DESIGNS[0].name {
                    let quality = |timescale| capacity_and_quality(&at(timescale)).map(|(_, quality)| quality);
                    record.value("quality_timescale", best_between(1e-4, 10.0, quality)?);
                }
            }
        }
        for units in sizes(profile) {
            let (system, eigenvalues) = (self.draw)(units, self.timescale.0, trial.model_seed)?;
            for (noise, memory) in by_noise(ContinuousMemory::of_spectrum(&eigenvalues, ALPHA)?, &directions(&system)?)?
            {
                record.curve(&noise_metric("capacity", noise), [(units as f64, memory.capacity())]);
            }
            record.curve(
                "printed_capacity",
                [(units as f64, PublishedMemory::noiseless(&eigenvalues, ALPHA)?.capacity())],
            );
            if trial.index == 0 && units == UNITS {
                record_spectrum(&eigenvalues, record);
            }
        }
        Ok(())
    }

    fn shown_timescales(self) -> [f64; 3] {
        [0.1, self.timescale.0, 100.0]
    }

    fn measure_map(self, profile: Profile, trial: &Trial, record: &mut Record) -> Result<()> {
        for units in sizes(profile) {
            let at = self.family(units, trial)?;
            for timescale in logspace(0.01, 1000.0, 16) {
                let (capacity, quality) = capacity_and_quality(&at(timescale))?;
                for (metric, value) in [("capacity", capacity), ("quality", quality), ("product", capacity * quality)] {
                    record.grid(metric, [(timescale, units as f64, value)]);
                }
            }
            for timescale in self.shown_timescales().into_iter().filter(|_| units == UNITS) {
                let memory = ContinuousMemory::of_spectrum(&at(timescale), ALPHA)?;
                record_function(&memory, &logspace(0.1, 1e4, 61), &format!("memory_function_{timescale}"), record)?;
            }
        }
        Ok(())
    }

    fn claims(self, results: &Results) -> [Claim; 6] {
        let name = self.name;
        let claim = |id: &str, statement: &str, measured| {
            Claim::new(format!("{id}-{name}"), format!("In {name} networks, {statement}"), measured)
        };
        let sample = |metric| results.sample(name, metric);
        let at = |metric: &str, units: usize| results.sample_at(name, metric, units as f64);
        let noiseless = noise_metric("capacity", 0.0);
        let per_unit = at(&noiseless, UNITS)
            .paired(&at(&noiseless, FEW_UNITS), |many, few| many / few * FEW_UNITS as f64 / UNITS as f64);
        let limit_band = Band::around(self.limit, 0.2 * self.limit);
        [
            claim("timescale", "M·Mq is largest at this τ_R (N = 100)", at("best_timescale", UNITS).mean())
                .published(self.timescale.0)
                .within(self.timescale.1),
            claim(
                "timescale-few-units",
                "the best τ_R hardly depends on N: at N = 20",
                at("best_timescale", FEW_UNITS).mean(),
            )
            .published(self.timescale.0)
            .within(self.timescale.1),
            claim("limit", "M at τ_R = 1e5 and N = 100", sample("limit").mean())
                .published(self.limit)
                .within(limit_band)
                .cause(format!("The true value is all but 2N/α = 200. {ROUNDING}")),
            claim("printed-limit", "equation 3.13 in double precision gives that M", sample("printed_limit").mean())
                .published(self.limit)
                .within(limit_band)
                .cause("The value is rounding error, and depends on the pseudo-inverse's threshold."),
            claim(
                "rises",
                "M rises with τ_R: its least rise over 50 values from 0.01 to 1e5",
                sample("least_rise").mean(),
            )
            .within(Band::above(0.0)),
            claim("sublinear", "noiseless M grows slower than N: M/N at N = 100 over M/N at N = 20", per_unit.mean())
                .within(Band::below(0.9))
                .cause(format!("The true M is proportional to N, up to a constant below 1/(2α). {ROUNDING}")),
        ]
    }

    fn figure(self, results: &Results) -> Figure {
        let (case, name) = (self.map_case(), self.name);
        let maps = [("capacity", "M"), ("quality", "Mq(M)"), ("product", "M·Mq(M)")].map(|(metric, label)| {
            Panel::new(label, Axis::log("timescale τ_R"), Axis::linear("units N"))
                .layer(Layer::heat_map(Axis::linear(""), results.mean_grid(&case, metric)))
        });
        let curves = self.shown_timescales().map(|timescale| {
            let curve = results.mean_curve(&case, &format!("memory_function_{timescale}"));
            Layer::of(Mark::Line, format!("τ_R = {timescale}"), curve.iter().map(|point| (point.x, point.y)))
        });
        let curves =
            Panel::new("N = 100", Axis::log("lag τ"), Axis::linear("m(τ)").range(-0.02, 1.02)).layers(ramp(curves));
        let printed = Layer::of(Mark::Dashed, "3.13 as printed", results.mean_curve(name, "printed_capacity"))
            .colour(Colour::Grey);
        let caption = format!(
            "Counterpart of Figure {}: {name} networks, by the stable method. The last panel is at τ_R = {}; its dashed \
             line is the noiseless M that the thesis's formula gives in double precision.",
            self.figure, self.timescale.0
        );
        Figure::new(name, caption, [&maps[..], &[curves, capacity_panel(results, name).layer(printed)]].concat())
            .columns(3)
    }
}

/// M and Mq(M).
fn capacity_and_quality(eigenvalues: &[Complex]) -> Result<(f64, f64)> {
    let capacity = capacity_of_spectrum(eigenvalues, ALPHA)?;
    Ok((capacity, ContinuousMemory::of_spectrum(eigenvalues, ALPHA)?.quality(capacity)?))
}

pub(in crate::memory) struct Designs;

impl Study for Designs {
    fn info(&self) -> StudyInfo {
        StudyInfo {
            id: "continuous-designs",
            title: "Shifted and transformed matrices",
            source: "Hermans (2012), sections 3.3.6 to 3.3.9.2, Figures 3.8 to 3.10",
            question: "Which timescale suits each design, and how near does its capacity come to 2N/α?",
        }
    }

    fn cases(&self, context: &Context) -> Result<Vec<Case>> {
        let (profile, trials) = (context.profile, trials(context.profile));
        let cases = DESIGNS.into_iter().flat_map(|design| {
            [
                Case::new(design.name, TASK, design.name, trials.0, move |t, r| design.measure(profile, t, r))
                    .cost(profile.pick(0.15, 0.2, 0.2), 10.0),
                Case::new(design.map_case(), TASK, design.name, trials.1, move |t, r| {
                    design.measure_map(profile, t, r)
                })
                .cost(profile.pick(0.1, 0.15, 0.15), 10.0),
            ]
        });
        Ok(cases.collect())
    }

    fn conclude(&self, context: &Context, results: &Results) -> Findings {
        let noisy = DESIGNS.map(|design| results.sample_at(design.name, &noise_metric("capacity", 1e-3), UNITS as f64));
        let limits = DESIGNS.map(|design| results.sample(design.name, "limit"));
        let mut claims: Vec<_> = DESIGNS.iter().flat_map(|design| design.claims(results)).collect();
        claims.extend([
            Claim::new(
                "quality-shifted",
                "In shifted networks, Mq(M) is largest at this τ_R",
                results.sample(DESIGNS[0].name, "quality_timescale").mean(),
            )
            .published("0.01 to 0.1")
            .within(Band::between(0.01, 0.1))
            .cause("The thesis's map was computed through a singular C_z."),
            Claim::new(
                "noise-ratio",
                "Transformed networks beat shifted ones at ε = 0.001: the ratio of M",
                noisy[1].paired(&noisy[0], |a, b| a / b).mean(),
            )
            .within(Band::above(2.5)),
            Claim::new(
                "asymptote",
                "M tends to 2N/α from below (equation 3.19): the lower design's M at τ_R = 1e5",
                limits[0].paired(&limits[1], f64::min).mean(),
            )
            .published(200.0)
            .within(Band::between(199.9, 200.0)),
        ]);
        let mut spectra =
            Vec::from(DESIGNS.map(|design| spectrum_panel(design.name, recorded_spectrum(results, design.name))));
        let resonator = spectrum::resonator(UNITS, 100.0, 30.0).into_iter().map(|value| (value.re, value.im).into());
        let mut resonator = spectrum_panel("resonator", resonator.collect());
        resonator.x = resonator.x.range(-0.1, 0.0);
        spectra.push(resonator);
        let mut figures =
            vec![Figure::new("spectra", "Counterpart of Figure 3.8: 100 eigenvalues at τ_R = 2, 6 and 30.", spectra)];
        figures.extend(DESIGNS.map(|design| design.figure(results)));
        let rows = DESIGNS.iter().zip(&limits).map(|(design, limit)| {
            let printed = cell(results.sample(design.name, "printed_limit").mean());
            vec![design.name.into(), design.limit.to_string(), printed, format!("{:.4}", limit.mean().value)]
        });
        let trials = trials(context.profile);
        Findings {
            method: format!(
                "All values are exact, for an input whose autocovariance is exp(−|t|). Shifted matrices are \
                 (W′ − I)/τ_R with ρ = 0.9. Transformed ones have the eigenvalues 2 Log z/τ_R of spaced points z in the \
                 unit disc, after a Gaussian similarity transform. Claims rest on {} networks (the thesis: 50) and the \
                 maps on {}. The best τ_R comes from a golden-section search on each network.\n\n“Slower than N” is \
                 read as M/N falling by a tenth from 20 to 100 units. By the closed form, M at τ_R = 1e5 lies about \
                 1.5 N/τ_R below 200; the band for the asymptote allows 0.1.",
                trials.0, trials.1
            ),
            claims,
            figures,
            tables: vec![Table::new(
                "Capacity of 100 units at τ_R = 1e5",
                ["Design", "Published", "Equation 3.13 in double precision", "Stable method"],
                rows,
            )],
        }
    }
}
