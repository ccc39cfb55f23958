//! The bundled typefaces, and the system's for the letters that they lack.

use std::sync::LazyLock;

use resvg::usvg::fontdb::Database;
use resvg::usvg::{Font, FontData, FontKey, FontResolver, FontdbResolver};

/// The typefaces of figures and of the window: regular, strong, and for formulas.
pub static FONTS: [&[u8]; 3] = [
    include_bytes!("../../../assets/fonts/Inter-Regular.otf"),
    include_bytes!("../../../assets/fonts/Inter-SemiBold.otf"),
    include_bytes!("../../../assets/fonts/DejaVuSerif-Italic.ttf"),
];

static BUNDLED: LazyLock<FontdbResolver> = LazyLock::new(|| FontdbResolver::new(bundled));
/// The bundled faces come first here too, so that a key means the same face to both.
static ALL: LazyLock<FontdbResolver> = LazyLock::new(|| {
    FontdbResolver::new(|| {
        let mut fonts = bundled();
        fonts.load_system_fonts();
        fonts
    })
});

fn bundled() -> Database {
    let mut fonts = Database::new();
    FONTS.iter().for_each(|font| fonts.load_font_data(font.to_vec()));
    fonts
}

/// Looks through the system's fonts, which is slow, only when a user's text calls for it.
pub struct Fonts;

impl FontResolver for Fonts {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        BUNDLED.select_font(font)
    }

    fn select_fallback(&self, letter: char, font: &Font, used: &[FontKey]) -> Option<FontKey> {
        BUNDLED.select_fallback(letter, font, used).or_else(|| ALL.select_fallback(letter, font, used))
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        BUNDLED.load(key).or_else(|| ALL.load(key))
    }
}
