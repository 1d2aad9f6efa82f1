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

/// A WAV file with this `fmt` chunk, these chunks after it, and these samples.
fn assembled(format: &[&[u8]], between: &[u8], data: &[u8]) -> Vec<u8> {
    let chunk = |id: &[u8], body: &[u8]| [id, &(body.len() as u32).to_le_bytes(), body].concat();
    chunk(b"RIFF", &[b"WAVE", &chunk(b"fmt ", &format.concat())[..], between, &chunk(b"data", data)].concat())
}

/// The fields that every `fmt` chunk begins with, for one channel.
fn format(tag: u16, bytes: u16) -> Vec<u8> {
    let rates = [16_000, 16_000 * u32::from(bytes)].map(u32::to_le_bytes).concat();
    [[tag, 1].map(u16::to_le_bytes).concat(), rates, [bytes, 8 * bytes].map(u16::to_le_bytes).concat()].concat()
}

#[test]
fn left_aligned_bits_doubles_and_odd_chunks_give_the_same_sound() {
    const PCM: &[u8] = b"\x01\0\0\0\0\0\x10\0\x80\0\0\xaa\0\x38\x9b\x71";
    let left_aligned = SAMPLES.map(|sample| (i32::from(sample) << 16).to_le_bytes()).concat();
    let doubles = SAMPLES.map(|sample| (f64::from(sample) / 32768.0).to_le_bytes()).concat();
    for bytes in [
        assembled(&[&format(0xfffe, 4), &[22, 0, 24, 0, 4, 0, 0, 0], PCM], b"", &left_aligned),
        assembled(&[&format(3, 8), &[0, 0]], b"fact\x04\0\0\0\x05\0\0\0", &doubles),
        assembled(&[&format(1, 2)], b"LIST\x0f\0\0\0INFOISFT\x03\0\0\0ab\0\0", &SAMPLES.map(i16::to_le_bytes).concat()),
        assembled(&[&format(1, 2)], b"note\x03\0\0\0abc\0", &SAMPLES.map(i16::to_le_bytes).concat()),
    ] {
        assert_eq!(read(&bytes).unwrap(), read(&riff(&SAMPLES)).unwrap());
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
