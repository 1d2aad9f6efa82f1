//! The data sets embedded in echobench, so that an installed binary needs no files.

pub struct DataSet {
    pub id: &'static str,
    /// Who made it, where it came from, and its licence.
    pub notice: &'static str,
    pub bytes: &'static [u8],
}

macro_rules! embed {
    ($folder:literal, $file:literal) => {
        DataSet {
            id: $folder,
            notice: include_str!(concat!("../", $folder, "/NOTICE.txt")),
            bytes: include_bytes!(concat!("../", $folder, "/", $file)),
        }
    };
}

pub static PHONEMES: DataSet = embed!("phonemes", "festvox-ru.npz");
pub static FSDD_MFCC: DataSet = embed!("fsdd-mfcc", "digits.npz");
pub static SANTA_FE: DataSet = embed!("santa-fe", "laser.txt");
pub static SUNSPOTS: DataSet = embed!("sunspots", "monthly.txt");
pub static WIKIPEDIA: DataSet = embed!("wikipedia", "enwiki-plain.txt");

pub static ALL: &[&DataSet] = &[&FSDD_MFCC, &PHONEMES, &SANTA_FE, &SUNSPOTS, &WIKIPEDIA];
