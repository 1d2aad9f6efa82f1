pub mod compare;
pub mod embed_phonemes;
pub mod generate;
pub mod list;
pub mod memory;
pub mod report;
pub mod reproduce;
pub mod speed;
