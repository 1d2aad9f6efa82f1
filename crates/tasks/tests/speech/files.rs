//! Small audio files, as bytes.

use std::io::Cursor;

use hound::{SampleFormat, WavSpec, WavWriter};

pub fn riff_of<S: hound::Sample + Copy>(samples: &[S], channels: u16, bits: u16, format: SampleFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let spec = WavSpec { channels, sample_rate: 16_000, bits_per_sample: bits, sample_format: format };
    let mut writer = WavWriter::new(&mut bytes, spec).unwrap();
    samples.iter().for_each(|&sample| writer.write_sample(sample).unwrap());
    writer.finalize().unwrap();
    bytes.into_inner()
}

pub fn riff(samples: &[i16]) -> Vec<u8> {
    riff_of(samples, 1, 16, SampleFormat::Int)
}

pub fn sphere_with(samples: &[i16], fields: &str, to_bytes: fn(i16) -> [u8; 2]) -> Vec<u8> {
    let header = format!(
        "NIST_1A\n   1024\nchannel_count -i 1\nsample_count -i {}\nsample_rate -i 16000\nsample_n_bytes -i 2\n\
         {fields}\nend_head\n",
        samples.len()
    );
    format!("{header:1024}").bytes().chain(samples.iter().copied().flat_map(to_bytes)).collect()
}

pub fn sphere(samples: &[i16]) -> Vec<u8> {
    sphere_with(samples, "sample_byte_format -s2 01", i16::to_le_bytes)
}
