//! The bundled fonts, and the fallback to the system's fonts for characters that they lack.

use std::sync::LazyLock;

use resvg::usvg::fontdb::{Database, Style, Weight};
use resvg::usvg::{Font, FontData, FontFamily, FontKey, FontResolver, FontdbResolver};

/// The font files that figures and the window use: regular, semibold, and an italic for formulas.
pub static FONTS: [&[u8]; 3] = [
    include_bytes!("../../assets/fonts/Inter-Regular.otf"),
    include_bytes!("../../assets/fonts/Inter-SemiBold.otf"),
    include_bytes!("../../assets/fonts/DejaVuSerif-Italic.ttf"),
];

pub const FAMILIES: &str = "Inter, Helvetica, Arial, sans-serif";
const LETTER_PREFIX: &str = "with-u";

static BUNDLED: LazyLock<FontdbResolver> = LazyLock::new(|| FontdbResolver::new(bundled));
/// The bundled fonts and then the system's. The bundled ones come first, so that a font key means the same
/// face here as in `BUNDLED`.
static ALL: LazyLock<FontdbResolver> = LazyLock::new(|| {
    FontdbResolver::new(|| {
        let mut fonts = bundled();
        let mut system = Database::new();
        system.load_system_fonts();
        // The first face that has a letter is taken, so those most like ours go first.
        let mut faces: Vec<_> = system.faces().cloned().collect();
        faces.sort_by_key(|face| {
            (
                face.weight != Weight::NORMAL,
                face.style != Style::Normal,
                !face.post_script_name.contains("Sans"),
            )
        });
        for face in faces {
            fonts.push_face_info(face);
        }
        fonts
    })
});

fn bundled() -> Database {
    let mut fonts = Database::new();
    FONTS.iter().for_each(|font| fonts.load_font_data(font.to_vec()));
    fonts
}

/// Splits `text` into runs of one script. A run in a script that the bundled fonts lack comes with its own
/// list of font families.
///
/// resvg picks a fallback font for a whole text at once, and gives up where a script joins its letters, as
/// Devanagari does. So such a run names its first letter as a made-up family. [`Fonts`] then finds a font
/// that has this letter, and a browser ignores the name.
pub fn runs(text: &str) -> Vec<(String, Option<String>)> {
    // Unicode gives these scripts blocks of 128 letters.
    let block = |letter: &char| {
        matches!(letter, '\u{530}'..'\u{1d00}' | '\u{2e80}'..).then(|| u32::from(*letter) / 128)
    };
    let letters: Vec<_> = text.chars().collect();
    let run = |run: &[char]| {
        let families = block(&run[0]).map(|_| format!("{LETTER_PREFIX}{:x}, {FAMILIES}", u32::from(run[0])));
        (run.iter().collect(), families)
    };
    letters.chunk_by(|one, next| block(one) == block(next)).map(run).collect()
}

/// The letter that [`runs`] encoded in the name of the font's first family, if it did.
fn letter_in(font: &Font) -> Option<char> {
    let FontFamily::Named(name) = font.families().first()? else { return None };
    char::from_u32(u32::from_str_radix(name.strip_prefix(LETTER_PREFIX)?, 16).ok()?)
}

/// Resolves fonts for resvg. Loading the system's fonts is slow, so it is done only when a text needs a
/// character that the bundled fonts lack.
pub struct Fonts;

impl FontResolver for Fonts {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        let usual = BUNDLED.select_font(font)?;
        let own = letter_in(font).and_then(|letter| self.select_fallback(letter, font, &[usual]));
        own.or(Some(usual))
    }

    fn select_fallback(&self, letter: char, font: &Font, used: &[FontKey]) -> Option<FontKey> {
        BUNDLED.select_fallback(letter, font, used).or_else(|| ALL.select_fallback(letter, font, used))
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        BUNDLED.load(key).or_else(|| ALL.load(key))
    }
}
