//! Places where a kernel can fail, and how the values recorded there become a message.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FaultSite {
    pub location: Location,
    /// Each [`Piece::Value`] takes the next words of [`crate::abi::State::values`].
    pub message: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Location {
    Unknown,
    /// A column of 0 is unknown.
    Fixed {
        file: String,
        line: u32,
        column: u32,
    },
    /// Known only at run time, as with `#[track_caller]`. The first recorded words are the file, as
    /// [`ValueKind::Text`], then the line, then the column.
    Recorded,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Piece {
    Literal(String),
    Value { kind: ValueKind, format: Format },
}

/// A value takes one word, zero-extended. An integer of 128 bits takes two, the low one first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ValueKind {
    Signed {
        bits: u8,
    },
    Unsigned {
        bits: u8,
    },
    F32,
    F64,
    Bool,
    Char,
    /// The word is the number of bytes copied to [`crate::abi::State::text`], after those of earlier texts.
    Text,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Format {
    pub style: Style,
    pub fill: Option<char>,
    pub align: Option<Align>,
    pub plus: bool,
    pub alternate: bool,
    pub zero_pad: bool,
    pub width: Option<u16>,
    pub precision: Option<u16>,
}

/// Rust's formatting traits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Style {
    #[default]
    Display,
    Debug,
    LowerHex,
    UpperHex,
    Octal,
    Binary,
    LowerExp,
    UpperExp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Align {
    Left,
    Center,
    Right,
}
