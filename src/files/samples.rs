//! The photographs that are built in. assets/CREDITS.md has their credits.

/// A bundled photograph.
#[derive(Clone, Copy)]
pub struct Sample {
    /// Its name in menus.
    pub name: &'static str,
    /// Who made it, and its terms.
    pub credit: &'static str,
    pub(super) bytes: &'static [u8],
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
    ($name:literal, $extension:literal, $credit:literal) => {
        Sample {
            name: $name,
            credit: $credit,
            bytes: include_bytes!(concat!("../../assets/pictures/", $name, ".", $extension)),
        }
    };
}

/// Every bundled photograph. The first five are scenes, and are what a run learns from by default.
pub static SAMPLES: [Sample; 9] = [
    sample!("camera", "png", "Lav Varshney, CC0"),
    sample!("astronaut", "png", "NASA, public domain"),
    sample!("coffee", "png", "Rachel Michetti, CC0"),
    sample!("chelsea", "png", "Stefan van der Walt, CC0"),
    sample!("rocket", "jpg", "SpaceX, public domain"),
    sample!("brick", "png", "CC0Textures, CC0"),
    sample!("grass", "png", "linolafett, CC0"),
    sample!("gravel", "png", "CC0Textures, CC0"),
    sample!("text", "png", "Wikipedia, public domain"),
];
