//! The kinds of preprocessing, and the settings that choose among them.

use super::{NON_NEGATIVE_ATOMS, PatchShape};
use crate::settings::{Range, Setting, Settings, Spec, Value, choices};

choices! {
    /// The ways to preprocess a signal.
    Preprocess {
        /// Leave it as it is.
        None = "none",
        /// Subtract its mean.
        Center = "center",
        /// Centre it and scale it to unit length, as Mou and Barbu (2018) do.
        Unit = "unit",
        /// Centre it, divide by its own contrast, and scale the whole set to unit variance.
        Contrast = "contrast",
        /// `Contrast`, and then ZCA whitening.
        Whiten = "whiten",
        /// Subtract only what dwarfs the variation: a level that all columns share, or a steady column's own.
        Offsets = "offsets",
        /// Subtract each column's mean.
        CenterColumns = "center-columns",
        /// Subtract each column's mean, and divide by its standard deviation.
        Standardize = "standardize",
        /// Divide each column by its root mean square, which keeps the data non-negative.
        ScaleColumns = "scale-columns",
    }
}

impl Preprocess {
    /// The preprocessing that `settings` name, or else the one that suits patches of this shape.
    pub fn for_patches(shape: PatchShape, settings: &Settings) -> Self {
        settings.get(&PREPARE).unwrap_or(match shape.height {
            _ if settings.get(&NON_NEGATIVE_ATOMS) => Self::None,
            1 => Self::Center,
            _ => Self::Contrast,
        })
    }

    /// Whether it subtracts each signal's own mean.
    pub const fn centers_signals(self) -> bool {
        matches!(self, Self::Center | Self::Unit | Self::Contrast | Self::Whiten)
    }

    pub(super) const fn normalises_contrast(self) -> bool {
        matches!(self, Self::Contrast | Self::Whiten)
    }

    pub(super) const fn scales_columns(self) -> bool {
        matches!(self, Self::Standardize | Self::ScaleColumns)
    }
}

/// How signals are preprocessed.
pub static PREPARE: Setting<Option<Preprocess>> = Setting::new(Spec {
    key: "prepare",
    symbol: "",
    name: "preprocessing",
    meaning: "What is done to each signal before coding, and undone after. Auto is contrast for images and center for long signals. For a table it is standardize if the columns are in mixed units, offsets if they sit on a large offset, and otherwise none.",
    range: Range::Choice(Preprocess::NAMES),
    default: Value::Auto,
});

/// Whether each image's contrast is measured against its own range.
pub static OWN_RANGE: Setting<bool> = Setting::new(Spec {
    key: "own-range",
    symbol: "",
    name: "each image's own range",
    meaning: "Contrast and whiten take each image's own range as 0..1, so that a dim copy codes as a bright one does. Otherwise they take the range of the training data.",
    range: Range::Switch,
    default: Value::Switch(true),
});
