//! Rust's `fmt::Arguments` and `panic::Location`, as `core` lays them out.

use kernlift_bundle::{Align, Format, Location, Style};
use kernlift_llvm::{Builder, Layout, Opcode, Value};

use super::draft::Part;
use crate::passes::constants::Constant;
use crate::passes::ir::{base, is_local};

/// The second word of a slice, a `&dyn`, `Arguments` or an argument.
pub const SECOND_WORD: i64 = 8;
const ARGUMENT_BYTES: i64 = 16;

/// The offsets in a `Location`, which starts with its file as a `&str`.
pub const LOCATION_LINE: i64 = 16;
pub const LOCATION_COLUMN: i64 = 20;

// A template's codes. Lower ones are the length of a literal.
const END: u8 = 0;
const LONG_LITERAL: u8 = 0x80;
const PLACEHOLDER: u8 = 0xc0;

pub fn location(location: Constant) -> Option<Location> {
    let bytes = location.bytes();
    let mut fields = bytes.get(SECOND_WORD as usize..)?;
    let file = location.pointee()?.text(u64::from_le_bytes(take(&mut fields)?))?;
    Some(Location::Fixed {
        file,
        line: u32::from_le_bytes(take(&mut fields)?),
        column: u32::from_le_bytes(take(&mut fields)?),
    })
}

/// `arguments` is either a pointer to an array, or twice the length of a plain `template` plus one.
pub fn decode(layout: Layout, builder: &Builder, template: Value, arguments: Value) -> Option<Vec<Part>> {
    if arguments.operation() == Some(Opcode::LLVMIntToPtr) {
        let word = arguments.operand(0);
        let is_odd =
            word.as_uint().or_else(|| (word.operation()? == Opcode::LLVMOr).then(|| word.operand(1).as_uint())?)? & 1
                == 1;
        if is_odd {
            let length = builder.binary(Opcode::LLVMLShr, word, word.ty().const_int(1));
            return Some(vec![Part::Text { format: Format::default(), start: template, length }]);
        }
    } else if !is_array(arguments) {
        return None;
    }
    let template = Constant::at(layout, template)?.bytes();
    let (mut template, mut parts, mut next) = (&template[..], Vec::new(), 0);
    loop {
        let length = match take(&mut template)? {
            [END] => return Some(parts),
            [code @ PLACEHOLDER..=u8::MAX] => {
                parts.push(placeholder(builder, code, &mut template, arguments, &mut next)?);
                continue;
            }
            [LONG_LITERAL] => u16::from_le_bytes(take(&mut template)?),
            [length] => length.into(),
        };
        parts.push(Part::literal(String::from_utf8_lossy(template.split_off(..length.into())?)));
    }
}

/// Whether this surely is an address. Were it a length, the template would be plain text.
fn is_array(arguments: Value) -> bool {
    is_local(base(arguments)) || base(arguments).as_global().is_some()
}

/// The bits of `code` say which fields follow, and whether the width and the precision are arguments' numbers.
fn placeholder(builder: &Builder, code: u8, template: &mut &[u8], arguments: Value, next: &mut u16) -> Option<Part> {
    let has = |bit: u8| code >> bit & 1 == 1;
    let flags = if has(0) { Some(u32::from_le_bytes(take(template)?)) } else { None };
    let mut field = |bit, otherwise| if has(bit) { take(template).map(u16::from_le_bytes) } else { Some(otherwise) };
    let (width, precision, number) = (field(1, 0)?, field(2, 0)?, field(3, *next)?);
    *next = number + 1;

    let context = builder.context();
    let load = |ty, number: u16, offset| {
        *builder.load(ty, builder.offset(arguments, i64::from(number) * ARGUMENT_BYTES + offset))
    };
    let count = |bit, number| has(bit).then(|| load(context.int(16), number, SECOND_WORD));
    let mut format = flags.map_or_else(Format::default, |flags| format_of(flags, width, precision));
    format.width.take_if(|_| has(4));
    format.precision.take_if(|_| has(5));
    Some(Part::Formatted {
        format,
        value: load(context.pointer(), number, 0),
        formatter: load(context.pointer(), number, SECOND_WORD),
        counts: [count(4, width), count(5, precision)],
    })
}

/// From the flags of `fmt::FormattingOptions`. The style is that which `{:x?}` gives an integer.
fn format_of(flags: u32, width: u16, precision: u16) -> Format {
    const FILL: u32 = (1 << 21) - 1;
    let has = |bit: u32| flags >> bit & 1 == 1;
    Format {
        style: [(25, Style::LowerHex), (26, Style::UpperHex)]
            .into_iter()
            .find(|&(bit, _)| has(bit))
            .unwrap_or_default()
            .1,
        fill: char::from_u32(flags & FILL).filter(|&fill| fill != ' '),
        align: [Align::Left, Align::Right, Align::Center].get(flags as usize >> 29 & 3).copied(),
        plus: has(21),
        alternate: has(23),
        zero_pad: has(24),
        width: has(27).then_some(width),
        precision: has(28).then_some(precision),
    }
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}
