//! Typed builders, generated from the settings' declarations.

use super::{Setting, Settings, Typed};
use crate::Result;

/// What a builder has been told. It keeps the first value that is out of range as an error for later, so that
/// calls can be chained.
#[derive(Debug, Clone)]
pub(crate) struct Choices(pub Result<Settings>);

impl Choices {
    pub fn with<T: Typed>(self, setting: &'static Setting<T>, value: T::Chosen) -> Self {
        Self(self.0.and_then(|settings| settings.with(setting, value)))
    }
}

impl Default for Choices {
    fn default() -> Self {
        Self(Ok(Settings::default()))
    }
}

/// Gives a builder with a `choices` field one method for each `name: type = SETTING`. The compiler checks the type
/// against the setting's declaration, which also supplies the range and the default.
macro_rules! setters {
    ($($name:ident: $type:ty = $setting:ident),* $(,)?) => {$(
        #[doc = concat!("Chooses [`", stringify!($setting), "`].")]
        #[must_use]
        pub fn $name(mut self, $name: $type) -> Self {
            self.choices = self.choices.with(&$setting, $name);
            self
        }
    )*};
}
pub(crate) use setters;
