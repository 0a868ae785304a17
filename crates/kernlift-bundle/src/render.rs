//! Turns the words that a device recorded into the message that native code would have printed.

use std::fmt;

use crate::abi::{NO_FAULT, State};
use crate::{Align, FaultSite, Format, Location, Manifest, Piece, Style, ValueKind};

/// A panic, failed assertion, abort or throw on a device.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct Fault {
    /// The lowest item that failed. A kernel's items are its threads, block by block, with x varying fastest.
    pub item: u64,
    /// `None` where the code has no debug info.
    pub location: Option<SourceLocation>,
    /// What native code would have printed.
    pub message: String,
}

/// A place in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLocation {
    /// As the language's compiler named it.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// From 1, or 0 when unknown.
    pub column: u32,
}

impl Fault {
    #[doc(hidden)]
    pub fn new(item: u64, location: Option<SourceLocation>, message: String) -> Self {
        Self { item, location, message }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.location {
            Some(location) => write!(f, "item {} failed at {location}: {}", self.item, self.message),
            None => write!(f, "item {} failed: {}", self.item, self.message),
        }
    }
}

impl fmt::Display for SourceLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.column {
            0 => write!(f, "{}:{}", self.file, self.line),
            column => write!(f, "{}:{}:{column}", self.file, self.line),
        }
    }
}

impl Manifest {
    /// The fault that a launch left in `state`, if any. A kernel may have overwritten the state, so any is taken.
    pub fn fault(&self, state: &State) -> Option<Fault> {
        (state.item != NO_FAULT).then(|| match self.fault_sites.get(state.site as usize) {
            Some(site) => site.render(state),
            None => Fault { item: state.item, location: None, message: format!("unknown fault site {}", state.site) },
        })
    }
}

impl FaultSite {
    /// This site's location and message, filled in with the values in `state`.
    pub fn render(&self, state: &State) -> Fault {
        let mut recorded = Recorded { words: &state.values, text: &state.text };
        let location = match &self.location {
            Location::Unknown => None,
            Location::Fixed { file, line, column } => {
                Some(SourceLocation { file: file.clone(), line: *line, column: *column })
            }
            Location::Recorded => recorded.location(),
        };
        let piece = |piece: &Piece| match piece {
            Piece::Literal(text) => text.clone(),
            Piece::Value { kind, format } => recorded.formatted(*kind, format).unwrap_or_else(|| "?".into()),
        };
        Fault { item: state.item, location, message: self.message.iter().map(piece).collect() }
    }
}

/// What is still to be read of a [`State`].
struct Recorded<'a> {
    words: &'a [u64],
    text: &'a [u8],
}

impl Recorded<'_> {
    fn word(&mut self) -> Option<u64> {
        self.words.split_off_first().copied()
    }

    fn text(&mut self) -> Option<String> {
        let length = self.word()?.min(self.text.len() as u64) as usize;
        Some(String::from_utf8_lossy(self.text.split_off(..length)?).into_owned())
    }

    /// The integer moved to the top of 128 bits, and the shift that brings it back.
    fn integer(&mut self, bits: u8) -> Option<(u128, u8)> {
        let low = u128::from(self.word()?);
        let high = if bits > 64 { u128::from(self.word()?) } else { 0 };
        let shift = 128 - bits.clamp(1, 128);
        Some(((high << 64 | low) << shift, shift))
    }

    fn location(&mut self) -> Option<SourceLocation> {
        Some(SourceLocation { file: self.text()?, line: self.word()? as u32, column: self.word()? as u32 })
    }

    fn formatted(&mut self, kind: ValueKind, format: &Format) -> Option<String> {
        Some(match kind {
            ValueKind::Signed { bits } | ValueKind::Unsigned { bits } => {
                let (top, shift) = self.integer(bits)?;
                let unsigned = top >> shift;
                match format.style {
                    Style::LowerHex => number(format, |f| fmt::LowerHex::fmt(&unsigned, f)),
                    Style::UpperHex => number(format, |f| fmt::UpperHex::fmt(&unsigned, f)),
                    Style::Octal => number(format, |f| fmt::Octal::fmt(&unsigned, f)),
                    Style::Binary => number(format, |f| fmt::Binary::fmt(&unsigned, f)),
                    _ if matches!(kind, ValueKind::Signed { .. }) => decimal(format, top.cast_signed() >> shift),
                    _ => decimal(format, unsigned),
                }
            }
            ValueKind::F32 => decimal(format, f32::from_bits(self.word()? as u32)),
            ValueKind::F64 => decimal(format, f64::from_bits(self.word()?)),
            ValueKind::Bool => plain(format, self.word()? & 1 == 1),
            ValueKind::Char => quotable(format, char::from_u32(self.word()? as u32)?),
            ValueKind::Text => quotable(format, self.text()?),
        })
    }
}

fn decimal(format: &Format, value: impl fmt::Display + fmt::Debug + fmt::LowerExp + fmt::UpperExp) -> String {
    // The exponent forms panic at the very highest precision.
    let format = &Format { precision: format.precision.map(|digits| digits.min(u16::MAX - 1)), ..*format };
    number(format, |f| match format.style {
        Style::Debug => fmt::Debug::fmt(&value, f),
        Style::LowerExp => fmt::LowerExp::fmt(&value, f),
        Style::UpperExp => fmt::UpperExp::fmt(&value, f),
        _ => fmt::Display::fmt(&value, f),
    })
}

/// Stable Rust takes flags only from a literal, so there is one for each combination.
fn number(format: &Format, write: impl Fn(&mut fmt::Formatter<'_>) -> fmt::Result) -> String {
    let value = fmt::from_fn(write);
    let zero_width = if format.zero_pad { usize::from(format.width.unwrap_or(0)) } else { 0 };
    macro_rules! with_flags {
        ($flags:literal) => {
            match format.precision {
                Some(digits) => format!(concat!("{0:", $flags, "01$.2$}"), value, zero_width, usize::from(digits)),
                None => format!(concat!("{0:", $flags, "01$}"), value, zero_width),
            }
        };
    }
    let digits = match (format.plus, format.alternate) {
        (false, false) => with_flags!(""),
        (false, true) => with_flags!("#"),
        (true, false) => with_flags!("+"),
        (true, true) => with_flags!("+#"),
    };
    pad(format, digits, Align::Right)
}

/// `Debug` quotes strings and characters, and ignores width and precision.
fn quotable(format: &Format, value: impl fmt::Display + fmt::Debug) -> String {
    if format.style == Style::Debug { format!("{value:?}") } else { plain(format, value) }
}

fn plain(format: &Format, value: impl fmt::Display) -> String {
    let cut = value.to_string().chars().take(format.precision.map_or(usize::MAX, usize::from)).collect();
    pad(format, cut, Align::Left)
}

fn pad(format: &Format, text: String, usual: Align) -> String {
    let missing = usize::from(format.width.unwrap_or(0)).saturating_sub(text.chars().count());
    let before = match format.align.unwrap_or(usual) {
        Align::Left => 0,
        Align::Center => missing / 2,
        Align::Right => missing,
    };
    let fill = format.fill.unwrap_or(' ').to_string();
    fill.repeat(before) + &text + &fill.repeat(missing - before)
}
