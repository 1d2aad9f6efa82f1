mod audio;
mod files;
mod mfcc;
mod phonemes;
