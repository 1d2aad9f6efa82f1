//! A user's own recordings of spoken digits.

use std::path::{Path, PathBuf};

use echobench_core::{Error, Result};
use rayon::prelude::*;

use super::{NAMES, Word, Words};
use crate::lyon::{Ear, reduce_channels};
use crate::{audio, files};

/// The input of Hermans (2012), section 5.3.3.
const CHANNELS: usize = 20;
const FRAMES_A_WORD: f64 = 35.0;
const MAX_SECONDS: f64 = 30.0;
const MAX_RECORDINGS: usize = 200_000;

/// How a corpus names its files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Naming {
    /// `7_jackson_32.wav`: digit, speaker and take.
    Fsdd,
    /// `07F1SET0.SPH`: word, speaker, session and token.
    Ti46,
}

/// The digit that a file's name gives, if it is audio and named in either way.
fn labelled(path: &Path) -> Option<(usize, Naming)> {
    let name = path.file_name()?.to_str()?.to_ascii_lowercase();
    let (stem, extensions) = name.split_once('.')?;
    ["wav", "sph", "nist"].contains(&extensions.rsplit('.').next()?).then_some(())?;
    match *stem.as_bytes() {
        [digit @ b'0'..=b'9', b'_', ..] => Some((usize::from(digit - b'0'), Naming::Fsdd)),
        [b'0', digit @ b'0'..=b'9', b'f' | b'm', b'0'..=b'9', b's', _, b't', _] => {
            Some((usize::from(digit - b'0'), Naming::Ti46))
        }
        _ => None,
    }
}

/// Audio files with their digits, found but not yet read.
#[derive(Clone, Debug)]
pub struct Recordings {
    files: Vec<(PathBuf, usize)>,
    is_ti46: bool,
}

impl Recordings {
    /// Searches a folder and those below it. Other files, such as TI46's other words, are left out.
    pub fn find(folder: &Path) -> Result<Self> {
        let refuse = |cause: String| Err(Error::file(folder, cause));
        let named = files::below(folder)?.into_iter().filter_map(|path| labelled(&path).map(|label| (path, label)));
        let (files, namings): (Vec<_>, Vec<_>) = named.map(|(path, (digit, naming))| ((path, digit), naming)).unzip();
        if files.is_empty() {
            return refuse("no recordings of digits; expected a folder of files named like 7_jackson_32.wav (FSDD) or 07F1SET0.SPH (TI46)".into());
        }
        if files.len() > MAX_RECORDINGS {
            return refuse(format!("{} recordings exceed the limit of {MAX_RECORDINGS}", files.len()));
        }
        for (digit, name) in NAMES.iter().enumerate() {
            let found = match files.iter().filter(|file| file.1 == digit).count() {
                0 => "no recordings",
                1 => "only one recording",
                _ => continue,
            };
            return refuse(format!("the digit {digit} ({name}) has {found}; each digit needs at least two"));
        }
        Ok(Self { files, is_ti46: namings.iter().all(|naming| *naming == Naming::Ti46) })
    }

    pub fn count(&self) -> usize {
        self.files.len()
    }

    /// Whether all are named as in the thesis's own corpus.
    pub fn is_ti46(&self) -> bool {
        self.is_ti46
    }

    /// Passes each through Lyon's ear model, reduced to 20 channels and 35 frames a word on average.
    pub fn read(&self) -> Result<Words> {
        // Each file is read twice, so that only the frames of all are ever in memory together.
        let (first, mut samples) = (&self.files[0].0, 0);
        let rate = audio::read(first)?.rate;
        for (path, _) in &self.files {
            let sound = audio::read(path)?;
            if sound.rate != rate {
                let (own, first) = (sound.rate, first.display());
                return Err(Error::file(
                    path,
                    format!("{own} samples a second, but {first} has {rate}; resample all to one rate"),
                ));
            }
            if sound.samples.is_empty() || sound.seconds() > MAX_SECONDS {
                let seconds = sound.seconds();
                return Err(Error::file(
                    path,
                    format!("{seconds:.1} s of sound; expected one word, of up to {MAX_SECONDS} s"),
                ));
            }
            samples += sound.samples.len();
        }
        let ear = Ear::new(rate).map_err(|cause| Error::file(first, cause))?;
        let decimation = (samples as f64 / self.files.len() as f64 / FRAMES_A_WORD).round() as usize;
        let hear = |(path, digit): &(PathBuf, usize)| {
            let cochleagram = ear.cochleagram(&audio::read(path)?.samples, decimation);
            Ok(Word { digit: *digit, frames: reduce_channels(cochleagram.view(), CHANNELS) })
        };
        self.files.par_iter().map(hear).collect::<Result<_>>().map(Words)
    }
}
