//! The sample data that is built into the program. assets/CREDITS.md gives its authors and licences.

use crate::data::Planted;

/// A bundled photograph, recording or table.
#[derive(Clone, Copy)]
pub struct Sample {
    /// Its name in menus, and after `sample:` on the command line.
    pub name: &'static str,
    /// Its author and its licence.
    pub credit: &'static str,
    /// The known atoms that it is generated from, if it is synthetic. Such a sample has no stored bytes.
    pub planted: Option<Planted>,
    pub(super) file: &'static str,
    pub(super) bytes: &'static [u8],
}

impl Sample {
    /// The photographs, the ECG, the digits and the planted data.
    pub fn all() -> impl Iterator<Item = Self> {
        SAMPLES.into_iter().chain([ECG, DIGITS]).chain(PLANTED)
    }

    /// The sample with this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|sample| sample.name.eq_ignore_ascii_case(name))
    }
}

impl PartialEq for Sample {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl std::fmt::Debug for Sample {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.name)
    }
}

macro_rules! sample {
    ($name:literal, $file:literal, $credit:expr) => {
        Sample {
            name: $name,
            credit: $credit,
            planted: None,
            file: $file,
            bytes: include_bytes!(concat!("../../assets/", $file)),
        }
    };
}

/// Every bundled photograph. The first five show natural scenes, and are the default training data.
pub static SAMPLES: [Sample; 9] = [
    sample!("camera", "images/camera.png", "Lav Varshney, CC0"),
    sample!("astronaut", "images/astronaut.png", "NASA, public domain"),
    sample!("coffee", "images/coffee.png", "Rachel Michetti, CC0"),
    sample!("chelsea", "images/chelsea.png", "Stefan van der Walt, CC0"),
    sample!("rocket", "images/rocket.jpg", "SpaceX, public domain"),
    sample!("brick", "images/brick.png", "CC0Textures, CC0"),
    sample!("grass", "images/grass.png", "linolafett, CC0"),
    sample!("gravel", "images/gravel.png", "CC0Textures, CC0"),
    sample!("text", "images/text.png", "Wikipedia, public domain"),
];

/// Five minutes of one ECG lead, at 360 Hz.
pub static ECG: Sample = sample!("ecg", "ecg/mitbih-208.npy", "MIT-BIH Arrhythmia Database, ODC-By 1.0");

/// 4,000 handwritten digits of 28×28.
pub static DIGITS: Sample =
    sample!("digits", "digits/train-images-idx3-ubyte.gz", "MNIST, LeCun and Cortes, CC BY-SA 3.0");

/// The image file and the label file of the 4,000 training digits, and then those of 1,000 test digits.
pub(super) static LABELLED_DIGITS: [[Sample; 2]; 2] = [
    [DIGITS, sample!("digits", "digits/train-labels-idx1-ubyte.gz", DIGITS.credit)],
    [
        sample!("digits", "digits/test-images-idx3-ubyte.gz", DIGITS.credit),
        sample!("digits", "digits/test-labels-idx1-ubyte.gz", DIGITS.credit),
    ],
];

const fn planted(name: &'static str, file: &'static str, planted: Planted) -> Sample {
    Sample { name, credit: "made from known atoms", planted: Some(planted), file, bytes: &[] }
}

/// Synthetic tables that are generated from known atoms, so that a learned dictionary can be compared with
/// the truth.
pub static PLANTED: [Sample; 3] = [
    planted("planted", "planted.npy", Planted::Ripples),
    planted("bars", "bars.npy", Planted::Bars),
    planted("cloud", "cloud.npy", Planted::Cloud),
];
