//! The macro and types that `schema.rs` uses to declare a table of the scene file together with its form in the studio.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;

/// The control with which the studio edits a setting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Widget {
    /// A number, with its minimum and maximum.
    Number(f64, f64),
    /// A whole number, with its minimum and maximum.
    Whole(f64, f64),
    /// A list of as many numbers as the default value has, with the speed at which dragging changes them.
    Numbers(f64),
    Flag,
    /// A choice among values, which are written as in a scene file and separated by spaces.
    Choice(&'static str),
    Colour,
    /// A colour, or an entry of the palette.
    Pigment,
    File,
    Phosphor,
    Plane,
    Name,
    /// Any value, typed as a scene writes it.
    Typed,
}

/// One row of a form: the setting's key, label, widget, default value as a scene writes it, and description.
pub type Setting = (&'static str, &'static str, Widget, &'static str, &'static str);

/// The end of a widget's range where the setting has no limit that matters.
pub const FAR: f64 = 1e8;

/// A value and its place in the file. It wraps `toml::Spanned`, which has no JSON Schema.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(transparent)]
pub struct Spanned<T>(toml::Spanned<T>);

impl<T: Display> Display for Spanned<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.get_ref().fmt(f)
    }
}

impl<T> Spanned<T> {
    pub fn new(span: Range<usize>, value: T) -> Self {
        Self(toml::Spanned::new(span, value))
    }

    pub fn get_ref(&self) -> &T {
        self.0.get_ref()
    }

    /// The range of bytes in the file that the value was read from.
    pub fn span(&self) -> Range<usize> {
        self.0.span()
    }
}

impl<T: JsonSchema> JsonSchema for Spanned<T> {
    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

/// A field's name as a scene writes it, without the `r#` that a Rust keyword needs.
pub const fn key_name(field: &str) -> &str {
    if let [b'r', b'#', ..] = field.as_bytes() { field.split_at(2).1 } else { field }
}

/// Declares a table: first its fields that have no widget, and then its groups of settings. Each group becomes a
/// constant of the table's type, which lists the rows of a form.
macro_rules! table {
    (
        $(#[$meta:meta])* $name:ident, $expecting:literal { $($plain:tt)* }
        $($group:ident {
            $($key:ident: $kind:ty $([$($serde:tt)+])? = $label:literal, $widget:expr, $usual:literal, $tip:literal;)+
        })*
    ) => {
        #[doc = concat!("What a scene file holds for ", $expecting, ".")]
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        $(#[$meta])*
        #[serde(deny_unknown_fields, expecting = $expecting)]
        pub struct $name {
            $($plain)*
            $($(#[doc = concat!($tip, ".")] $(#[serde($($serde)+)])? pub $key: $kind,)+)*
        }

        impl $name {
            $(pub const $group: &[Setting] = &[$((super::setting::key_name(stringify!($key)), $label, $widget, $usual, $tip)),+];)*
        }
    };
}
pub(super) use table;
