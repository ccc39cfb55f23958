//! The value of a setting, and the Rust types it is read as.

use std::fmt;

/// The value of any setting.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Value {
    /// Worked out from the data or the method.
    Auto,
    /// On or off.
    #[serde(untagged)]
    Switch(bool),
    /// A whole number.
    #[serde(untagged)]
    Count(usize),
    /// A real number.
    #[serde(untagged)]
    Number(f32),
    /// One of a list of names.
    #[serde(untagged)]
    Choice(&'static str),
}

impl Value {
    /// A number cut to so many significant digits.
    pub fn rounded(number: f32, digits: usize) -> Self {
        Self::Number(format!("{number:.*e}", digits - 1).parse().unwrap_or(number))
    }

    /// The count or number, if it is one.
    pub fn as_f64(self) -> Option<f64> {
        match self {
            Self::Count(count) => Some(count as f64),
            Self::Number(number) => Some(number.into()),
            _ => None,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Auto => out.write_str("auto"),
            Self::Switch(on) => write!(out, "{on}"),
            Self::Count(count) => write!(out, "{count}"),
            Self::Number(number) if number == 0.0 || (1e-4..1e7).contains(&number.abs()) => {
                write!(out, "{number}")
            }
            Self::Number(number) => write!(out, "{number:e}"),
            Self::Choice(name) => out.write_str(name),
        }
    }
}

/// A type that a setting can be read as.
pub trait Typed {
    /// The type of an explicitly chosen value. It is `Self` without the `Option` that stands for `auto`.
    type Chosen;
    /// Reads a value that has passed [`Spec::check`](super::Spec::check), and panics on any other.
    fn from_value(value: Value) -> Self;
    /// The reverse of [`from_value`](Self::from_value).
    fn to_value(chosen: Self::Chosen) -> Value;
}

macro_rules! typed {
    ($($type:ty = $variant:ident),*) => {$(
        impl Typed for $type {
            type Chosen = Self;

            fn from_value(value: Value) -> Self {
                match value {
                    Value::$variant(inner) => inner,
                    other => panic!("{other} is no {}", stringify!($variant)),
                }
            }

            fn to_value(chosen: Self) -> Value {
                Value::$variant(chosen)
            }
        }
    )*};
}
typed!(bool = Switch, usize = Count, f32 = Number);

impl<T: Typed> Typed for Option<T> {
    type Chosen = T::Chosen;

    fn from_value(value: Value) -> Self {
        (value != Value::Auto).then(|| T::from_value(value))
    }

    fn to_value(chosen: T::Chosen) -> Value {
        T::to_value(chosen)
    }
}

/// Declares an enum whose variants have the names that users type.
#[macro_export]
macro_rules! choices {
    ($(#[$doc:meta])* $enum:ident { $($(#[$variant_doc:meta])* $variant:ident = $name:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $enum {
            $($(#[$variant_doc])* #[serde(rename = $name)] $variant,)+
        }

        impl $enum {
            /// Every choice.
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];
            /// The names that users type, in the order of [`ALL`](Self::ALL).
            pub const NAMES: &'static [&'static str] = &[$($name),+];

            /// The name that users type.
            pub const fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            /// The choice with this name, in any letter case.
            pub fn named(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|choice| choice.name().eq_ignore_ascii_case(name))
            }
        }

        impl $crate::settings::Typed for $enum {
            type Chosen = Self;

            fn from_value(value: $crate::settings::Value) -> Self {
                match value {
                    $($crate::settings::Value::Choice($name) => Self::$variant,)+
                    other => panic!("{other} is no {}", stringify!($enum)),
                }
            }

            fn to_value(chosen: Self) -> $crate::settings::Value {
                $crate::settings::Value::Choice(chosen.name())
            }
        }
    };
}
