use echobench_core::Result;
use echobench_tasks::audio::{self, Audio};
use hound::SampleFormat;

use crate::files::{riff, riff_of, sphere, sphere_with};

const SAMPLES: [i16; 5] = [0, 16384, -32768, 256, -8192];

fn read(bytes: &[u8]) -> Result<Audio> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("SA1.WAV");
    std::fs::write(&path, bytes).unwrap();
    audio::read(path)
}

fn refusal(bytes: &[u8]) -> String {
    let message = read(bytes).unwrap_err().to_string();
    assert!(message.contains("SA1.WAV"), "{message}");
    message
}

#[test]
fn every_uncompressed_form_gives_the_same_sound() {
    let expected = Audio { samples: vec![0.0, 0.5, -1.0, 0.0078125, -0.25], rate: 16_000 };
    let forms = [
        riff(&SAMPLES),
        riff_of(&SAMPLES.map(|sample| (sample >> 8) as i8), 1, 8, SampleFormat::Int),
        riff_of(&SAMPLES.map(|sample| i32::from(sample) << 8), 1, 24, SampleFormat::Int),
        riff_of(&SAMPLES.map(|sample| f32::from(sample) / 32768.0), 1, 32, SampleFormat::Float),
        riff_of(SAMPLES.map(|sample| [sample; 2]).as_flattened(), 2, 16, SampleFormat::Int),
        sphere(&SAMPLES),
        sphere_with(&SAMPLES, "sample_byte_format -s2 10\nsample_coding -s3 pcm", i16::to_be_bytes),
    ];
    for bytes in forms {
        assert_eq!(read(&bytes).unwrap(), expected);
    }
}

#[test]
fn a_file_cut_anywhere_is_called_truncated() {
    for bytes in [riff(&SAMPLES), sphere(&SAMPLES)] {
        for length in 0..bytes.len() {
            let message = refusal(&bytes[..length]);
            assert!(message.contains("truncated"), "at {length}: {message}");
        }
    }
}

#[test]
fn compressed_audio_is_called_compressed() {
    let mut mu_law = riff(&SAMPLES);
    mu_law[20] = 7;
    let shorten = sphere_with(&SAMPLES, "sample_coding -s26 pcm,embedded-shorten-v2.00", i16::to_le_bytes);
    let shortpack = sphere_with(&SAMPLES, "sample_byte_format -s12 shortpack-v0", i16::to_le_bytes);
    for bytes in [mu_law, shorten, shortpack, b"fLaC\0\0\0\x22".to_vec()] {
        assert!(refusal(&bytes).contains("compressed"));
    }
}

#[test]
fn silence_of_no_length_and_samples_that_are_not_numbers_are_refused() {
    assert!(refusal(&riff(&[])).contains("no sound"));
    assert!(refusal(&riff_of(&[0.5, f32::NAN], 1, 32, SampleFormat::Float)).contains("sample 1"));
}

#[test]
fn no_damaged_header_byte_causes_a_panic() {
    for bytes in [riff(&SAMPLES), sphere(&SAMPLES)] {
        for (index, value) in (0..bytes.len().min(140)).flat_map(|index| [0, b'0', 255].map(|value| (index, value))) {
            let mut damaged = bytes.clone();
            damaged[index] = value;
            if let Ok(audio) = read(&damaged) {
                assert!(audio.seconds() > 0.0);
            }
        }
    }
}
