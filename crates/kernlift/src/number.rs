//! Numbers as arguments: how they are written, and whether they fit.

use std::ops::RangeInclusive;
use std::{fmt, str::FromStr};

use kernlift_bundle::{ParamKind, Scalar};

use crate::argument::MachineParam;

#[derive(Clone, Copy, Debug)]
pub enum Number<'a> {
    Integer(i128),
    Float(f64),
    /// Read only once its type is known, so that an `f32` is rounded once.
    Text(&'a str),
}

/// The values of an integer type.
pub fn range(scalar: Scalar) -> RangeInclusive<i128> {
    let values = 1 << (8 * scalar.size());
    match scalar {
        Scalar::Bool => 0..=1,
        Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 => -values / 2..=values / 2 - 1,
        _ => 0..=values - 1,
    }
}

/// Of up to eight little-endian bytes.
pub fn zero_extended(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

impl Number<'_> {
    /// `bytes` has the size of `scalar`.
    pub fn decode(scalar: Scalar, bytes: &[u8]) -> Self {
        let bits = zero_extended(bytes);
        match scalar {
            Scalar::F32 => Self::Float(f32::from_bits(bits as u32).into()),
            Scalar::F64 => Self::Float(f64::from_bits(bits)),
            _ if i128::from(bits) > *range(scalar).end() => Self::Integer(i128::from(bits) - (1 << (8 * bytes.len()))),
            _ => Self::Integer(bits.into()),
        }
    }

    /// The error completes "the parameter is of this type, but".
    pub fn encode(self, kind: ParamKind) -> Result<MachineParam, String> {
        let looks_whole = match self {
            Self::Text(text) => parse_integer(text).is_some(),
            _ => matches!(self, Self::Integer(_)),
        };
        match kind {
            ParamKind::Scalar(Scalar::F32) => Ok(self.float(|wide| wide as f32)?.to_le_bytes().to_vec()),
            ParamKind::Scalar(Scalar::F64) => Ok(self.float(|wide| wide)?.to_le_bytes().to_vec()),
            ParamKind::Scalar(scalar) => self.integer(range(scalar), scalar.size()),
            ParamKind::SharedBytes => self.encode(ParamKind::Scalar(Scalar::U32)),
            ParamKind::Bits(bits @ 1..=64) => {
                self.integer(-1 << (bits - 1)..=(1 << bits) - 1, usize::from(bits).div_ceil(8).next_power_of_two())
            }
            ParamKind::Bytes(size @ (1 | 2 | 4 | 8)) if looks_whole => self.encode(ParamKind::Bits(size as u8 * 8)),
            ParamKind::Bytes(4) => self.encode(ParamKind::Scalar(Scalar::F32)),
            ParamKind::Bytes(8) => self.encode(ParamKind::Scalar(Scalar::F64)),
            ParamKind::Pointer { .. } | ParamKind::Slice { .. } => Err(format!("`{self}` is not a buffer")),
            _ => Err(format!("it got `{self}`")),
        }
    }

    fn integer(self, range: RangeInclusive<i128>, size: usize) -> Result<MachineParam, String> {
        let value = match self {
            Self::Integer(value) => Some(value),
            Self::Float(_) => None,
            Self::Text(text) => parse_integer(text).or_else(|| parse_whole_float(text)),
        };
        match value {
            Some(value) if range.contains(&value) => Ok(value.to_le_bytes()[..size].to_vec()),
            Some(_) => Err(format!("`{self}` is not between {} and {}", range.start(), range.end())),
            None => Err(format!("`{self}` is not an integer")),
        }
    }

    fn float<F: FromStr + Into<f64> + Copy>(self, narrow: fn(f64) -> F) -> Result<F, String> {
        let (value, is_finite) = match self {
            Self::Integer(_) => (None, true),
            Self::Float(value) => (Some(narrow(value)), value.is_finite()),
            Self::Text(text) => {
                let value = text.trim().parse().ok().or_else(|| parse_integer(text)?.to_string().parse().ok());
                (value, text.contains(|c: char| c.is_ascii_digit()))
            }
        };
        match value {
            Some(value) if is_finite && value.into().is_infinite() => Err(format!("`{self}` is too large for it")),
            Some(value) => Ok(value),
            None => Err(format!("`{self}` is not a float")),
        }
    }
}

fn parse_integer(text: &str) -> Option<i128> {
    let text = text.trim().to_ascii_lowercase();
    let (sign, unsigned) = text.split_at(usize::from(text.starts_with(['+', '-'])));
    let radixes = [("0x", 16), ("0o", 8), ("0b", 2), ("", 10)];
    let (digits, radix) =
        radixes.into_iter().find_map(|(prefix, radix)| Some((unsigned.strip_prefix(prefix)?, radix)))?;
    match text.parse::<bool>() {
        Ok(flag) => Some(flag.into()),
        Err(_) if digits.starts_with(['+', '-']) => None,
        Err(_) => i128::from_str_radix(&format!("{sign}{digits}"), radix).ok(),
    }
}

/// Such as `1e6` or `2.0`. From 2^53 on, a float may be a neighbour of the integer that was meant.
fn parse_whole_float(text: &str) -> Option<i128> {
    let value: f64 = text.trim().parse().ok()?;
    (value.fract() == 0.0 && value.abs() < (1u64 << f64::MANTISSA_DIGITS) as f64).then_some(value as i128)
}

impl fmt::Display for Number<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Text(text) => f.write_str(text),
        }
    }
}
