//! Decodes as much of a draft as its constants allow.

use kernlift_bundle::{Format, Location, ValueKind};
use kernlift_llvm::{Builder, Inst, Layout, Module, Value};

use super::draft::{Draft, Part, Place};
use super::{calls, printf, rust_format, rust_formatter, site};
use crate::passes::constants::Constant;

/// Goes one level deeper, with new loads before `marker`. `None` if there was nothing to do.
pub fn step(module: &Module, marker: Inst, mut draft: Draft) -> Option<Draft> {
    let layout = module.layout();
    let mut is_changed = false;
    if let Some(place) = place(layout, &draft.place) {
        (draft.place, is_changed) = (place, true);
    }
    let builder = Builder::before(marker);
    let mut deeper = |old: Part| part(layout, &builder, &old).inspect(|_| is_changed = true).unwrap_or(vec![old]);
    draft.printed = draft.printed.into_iter().flat_map(&mut deeper).collect();
    draft.message = draft.message.into_iter().flat_map(&mut deeper).collect();
    if let Some(printed) = calls::take_printed(marker) {
        (draft.printed, is_changed) = ([printed, draft.printed].concat(), true);
    }
    is_changed.then_some(draft)
}

fn place(layout: Layout, place: &Place) -> Option<Place> {
    match *place {
        Place::Known(_) | Place::Call => None,
        Place::FileAndLine(file, line) => {
            let (file, line) = (Constant::at(layout, file)?.c_string()?, line.as_uint()? as u32);
            let is_library = site::is_standard_file(&file);
            Some(if is_library { Place::Call } else { Place::Known(Location::Fixed { file, line, column: 0 }) })
        }
        Place::Tracked(location) => rust_format::location(Constant::at(layout, location)?).map(Place::Known),
    }
}

fn part(layout: Layout, builder: &Builder, part: &Part) -> Option<Vec<Part>> {
    let literal = |text: String| vec![Part::Literal(text)];
    let text = |start, length: Value| Constant::at(layout, start)?.text(length.as_uint()?);
    let is_plain = |format: Format| format == Format::default();
    match *part {
        Part::Scalar(ValueKind::Char, format, value) if is_plain(format) => {
            Some(literal(char::from_u32(value.as_uint()? as u32)?.into()))
        }
        Part::Text { format, start, length } if is_plain(format) => text(start, length).map(literal),
        Part::CString { format, start, limit } if is_plain(format) => {
            let (whole, limit) = (Constant::at(layout, start)?.c_string()?, limit.as_uint()?);
            Some(literal(if limit < whole.len() as u64 { Constant::at(layout, start)?.text(limit)? } else { whole }))
        }
        Part::Literal(_) | Part::Scalar(..) | Part::Text { .. } | Part::CString { .. } => None,
        Part::ForwardedPrintf(_) => None,
        Part::Payload { start, length } => text(start, length).map(literal),
        Part::Printf(ref values) => {
            Some(printf::decode(builder, &Constant::at(layout, values[0])?.c_string()?, &values[1..]))
        }
        Part::Arguments { template, arguments } => rust_format::decode(layout, builder, template, arguments),
        Part::Formatted { format, value, formatter, counts: [width, precision] } => {
            let count = |count: Option<Value>| count?.as_uint()?.try_into().ok();
            let format = Format {
                width: format.width.or(count(width)),
                precision: format.precision.or(count(precision)),
                ..format
            };
            Some(rust_formatter::decode(builder, formatter.as_function()?, format, value))
        }
    }
}
