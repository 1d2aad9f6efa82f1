//! RIFF (WAV) files, through `hound`.

use hound::{SampleFormat, WavReader};

use super::{Audio, CONVERT, truncated};

pub(super) fn decode(bytes: &[u8]) -> Result<Audio, String> {
    let mut reader = WavReader::new(bytes).map_err(|error| match error {
        hound::Error::IoError(_) => "truncated: it ends before its samples begin".to_owned(),
        other => unreadable(other),
    })?;
    let (format, promised) = (reader.spec(), reader.len() as usize);
    let full_scale = libm::exp2(f64::from(format.bits_per_sample) - 1.0);
    let decoded: Box<dyn Iterator<Item = hound::Result<f64>>> = match format.sample_format {
        SampleFormat::Float => Box::new(reader.samples::<f32>().map(|sample| sample.map(f64::from))),
        SampleFormat::Int => Box::new(reader.samples::<i32>().map(move |sample| Ok(f64::from(sample?) / full_scale))),
    };
    let mut samples = Vec::with_capacity(promised.min(bytes.len()));
    for sample in decoded {
        match sample {
            Ok(value) => samples.push(value),
            Err(hound::Error::IoError(_)) => return Err(truncated(samples.len(), promised)),
            Err(other) => return Err(unreadable(other)),
        }
    }
    Ok(Audio::mixed_down(samples, format.channels.into(), format.sample_rate))
}

/// A compressed format often fails `hound`'s header checks before its format tag is looked at.
fn unreadable(error: hound::Error) -> String {
    format!("a compressed or damaged WAV file ({error}); {CONVERT}")
}
