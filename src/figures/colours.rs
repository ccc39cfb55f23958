//! The colours of figures. Curves use Okabe and Ito's palette, which is safe for colour blindness.

use std::sync::LazyLock;

use crate::coding::Method;
use crate::files::to_byte;

/// A colour that has one shade for light backgrounds and one for dark.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the colour that it names")]
pub enum Ink {
    Blue,
    Orange,
    Green,
    Purple,
    Vermilion,
    Yellow,
    Grey,
    /// The colour of text, which is near black on a light background and near white on a dark one.
    Text,
    /// A faint grey for grid lines and other context.
    Faint,
    /// The colour of a coding method, which is the same in every figure.
    Of(Method),
}

impl Ink {
    /// The colour for the curve with this `index`, from a cycle of six.
    pub fn nth(index: usize) -> Self {
        [Self::Blue, Self::Orange, Self::Green, Self::Purple, Self::Vermilion, Self::Yellow][index % 6]
    }

    /// The red, green and blue of the shade for a dark or a light background.
    pub const fn rgb(self, is_on_dark: bool) -> [u8; 3] {
        let shades: [u32; 2] = match self {
            Self::Blue | Self::Of(Method::Fsa) => [0x0072b2, 0x56b4e9],
            Self::Orange | Self::Of(Method::Lars) => [0xc78500, 0xe69f00],
            Self::Green | Self::Of(Method::Omp) => [0x008a64, 0x2fbf8f],
            Self::Purple | Self::Of(Method::Fase) => [0xb85c92, 0xcc79a7],
            Self::Vermilion | Self::Of(Method::Lasso) => [0xc24f00, 0xf07a30],
            Self::Yellow | Self::Of(Method::Beam) => [0x958a00, 0xf0e442],
            Self::Grey | Self::Of(Method::Irls) => [0x5f6a7d, 0x949cab],
            // There are more methods than safe colours, so close relatives get shades of one.
            Self::Of(Method::Ormp) => [0x0d5444, 0x8bd4be],
            Self::Of(Method::Smo) => [0x693d5b, 0xd9b1ca],
            Self::Of(Method::FeatureSign) => [0x6e3612, 0xebb18e],
            Self::Text => [0x1a1d23, 0xe6e8ec],
            Self::Faint => [0xb4bbc8, 0x555d6b],
        };
        let [_, red, green, blue] = shades[is_on_dark as usize].to_be_bytes();
        [red, green, blue]
    }
}

/// The colour in the Inferno colour map for a `share` from 0, which is dark, to 1, which is bright.
pub fn heat_colour(share: f32) -> [u8; 3] {
    static TABLE: LazyLock<[[u8; 3]; 256]> = LazyLock::new(|| {
        std::array::from_fn(|index| colorous::INFERNO.eval_rational(index, 256).into_array())
    });
    TABLE[usize::from(to_byte(share, [0.0, 1.0]))]
}
