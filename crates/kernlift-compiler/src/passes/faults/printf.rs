//! C's format strings.

use kernlift_bundle::{Align, Format, Style, ValueKind};
use kernlift_llvm::{Builder, Opcode, TypeKind, Value};

use super::draft::Part;

const DEFAULT_PRECISION: u16 = 6;

pub fn c_string(format: Format, start: Value) -> Part {
    Part::CString { format, start, limit: start.ty().context().int(64).const_int(-1) }
}

pub fn character(builder: &Builder, format: Format, value: Value) -> Part {
    Part::Scalar(ValueKind::Char, format, builder.and(value, value.ty().const_int(0xff)))
}

pub fn decode(builder: &Builder, mut template: &str, mut values: &[Value]) -> Vec<Part> {
    let mut parts = Vec::new();
    while let Some((before, after)) = template.split_once('%') {
        parts.push(Part::literal(before));
        template = after;
        parts.push(conversion(builder, &mut template, &mut values).unwrap_or_else(|| Part::literal("?")));
    }
    parts.push(Part::literal(template));
    parts
}

/// Reads what follows a `%`.
fn conversion(builder: &Builder, template: &mut &str, values: &mut &[Value]) -> Option<Part> {
    let long = builder.context().int(64);
    let mut count = |template: &mut &str| match take(template, "*0123456789") {
        "*" => values
            .split_off_first()
            .filter(|count| count.ty().int_bits().is_some())
            .map(|&count| builder.resize(count, long, true)),
        digits => digits.parse().ok().map(|count| long.const_int(count)),
    };
    let flags = take(template, "-+ #0'");
    let width = count(template);
    let precision = (!take(template, ".").is_empty()).then(|| count(template).unwrap_or(long.zero()));
    let size = take(template, "hlLqjzt");
    let letter = template.chars().next()?;
    *template = &template[letter.len_utf8()..];
    if letter == '%' {
        return Some(Part::literal("%"));
    }

    let value = *values.split_off_first()?;
    let known = |count: Option<Value>| u16::try_from(count?.as_int()?).ok();
    let is_left = flags.contains('-');
    let format = Format {
        align: width.map(|_| if is_left { Align::Left } else { Align::Right }),
        plus: flags.contains('+'),
        alternate: flags.contains('#'),
        zero_pad: flags.contains('0') && !is_left,
        width: known(width),
        ..Format::default()
    };
    let style = match letter {
        'x' | 'p' => Style::LowerHex,
        'X' => Style::UpperHex,
        'o' => Style::Octal,
        'e' => Style::LowerExp,
        'E' => Style::UpperExp,
        _ => Style::Display,
    };
    let format = Format { style, ..format };
    Some(match (letter, value.ty().kind()) {
        ('d' | 'i' | 'u' | 'x' | 'X' | 'o', TypeKind::Int(bits @ ..=64)) => {
            let bits = match size {
                "hh" => 8,
                "h" => 16,
                _ => bits as u8,
            };
            let kind =
                if matches!(letter, 'd' | 'i') { ValueKind::Signed { bits } } else { ValueKind::Unsigned { bits } };
            // An integer's precision is its least number of digits.
            let digits = known(precision).filter(|_| width.is_none());
            Part::Scalar(kind, digits.map_or(format, |_| Format { width: digits, zero_pad: true, ..format }), value)
        }
        ('f' | 'F' | 'e' | 'E', TypeKind::Double) => Part::Scalar(
            ValueKind::F64,
            Format { precision: known(precision).or(Some(DEFAULT_PRECISION)), ..format },
            value,
        ),
        ('g' | 'G' | 'a' | 'A', TypeKind::Double) => Part::Scalar(ValueKind::F64, format, value),
        ('c', TypeKind::Int(_)) => character(builder, format, value),
        ('s', TypeKind::Pointer { .. }) if size.is_empty() => {
            Part::CString { format, start: value, limit: precision.unwrap_or(long.const_int(-1)) }
        }
        ('p', TypeKind::Pointer { .. }) => {
            let address = builder.cast(Opcode::LLVMPtrToInt, value, long);
            Part::Scalar(ValueKind::Unsigned { bits: 64 }, Format { alternate: true, ..format }, address)
        }
        _ => return None,
    })
}

/// Takes the leading characters that are among `wanted`.
fn take<'a>(template: &mut &'a str, wanted: &str) -> &'a str {
    let rest = template.trim_start_matches(|character| wanted.contains(character));
    let taken = &template[..template.len() - rest.len()];
    *template = rest;
    taken
}
