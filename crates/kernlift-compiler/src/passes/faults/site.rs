//! Turns each draft into a site of the manifest and a call that records its values.

use std::path::Path;

use indexmap::IndexSet;
use kernlift_bundle::{FaultSite, Format, Location, Piece, ValueKind};
use kernlift_llvm::{Builder, DebugLoc, Inst, Module, Opcode, Value};

use super::draft::{Draft, Drafts, Part, Place};
use super::record::{self, Recorded};
use crate::input::NIM_LIBRARY;
use crate::passes::add_constant;

/// What Rust prints for a panic whose payload is no string.
pub const UNKNOWN_PAYLOAD: &str = "Box<dyn Any>";
const UNKNOWN_MESSAGE: &str = "<message chosen at run time>";

const LIBRARY_ROOTS: [&str; 5] = ["/rustc/", NIM_LIBRARY, "/usr/include/", "/usr/lib/", "/usr/local/include/"];
const LIBRARY_FOLDERS: [&str; 3] = ["/include/c++/", "/lib/clang/", "/lib/rustlib/"];

pub fn finish_all(module: &Module, drafts: &Drafts, sites: &mut Vec<FaultSite>) {
    let mut distinct: IndexSet<_> = sites.drain(..).collect();
    for marker in drafts.markers() {
        let mut site = Site { module, builder: Builder::before(marker), pieces: Vec::new(), recorded: Vec::new() };
        let location = site.describe(marker, drafts.read(marker));
        let (number, _) = distinct.insert_full(FaultSite { location, message: site.pieces });
        record::call(module, &site.builder, number, &site.recorded);
        marker.erase();
    }
    sites.extend(distinct);
}

/// Adds a fault with a fixed message, at the line of `cause`.
pub fn add_literal(module: &Module, builder: &Builder, cause: Inst, message: &str, sites: &mut Vec<FaultSite>) {
    let location = location_of(cause).unwrap_or(Location::Unknown);
    record::call(module, builder, sites.len(), &[]);
    sites.push(FaultSite { location, message: vec![Piece::Literal(message.into())] });
}

/// Whether it is a standard library's or the system's. A fault in any other library keeps its own line.
pub fn is_standard_file(path: &str) -> bool {
    LIBRARY_ROOTS.iter().any(|root| path.starts_with(root))
        || LIBRARY_FOLDERS.iter().any(|folder| path.contains(folder))
}

/// Whether debug info puts `inst` only in the standard library, whatever it was inlined through.
pub fn is_in_library(inst: Inst) -> bool {
    inst.location().is_some() && users_line(inst).is_none()
}

fn users_line(inst: Inst) -> Option<DebugLoc> {
    let is_users =
        |(folder, name): (String, String)| !is_standard_file(&Path::new(&folder).join(name).to_string_lossy());
    std::iter::successors(inst.location(), |location| location.inlined_at())
        .find(|location| location.line() != 0 && location.file().is_some_and(is_users))
}

pub fn location_of(inst: Inst) -> Option<Location> {
    let location = users_line(inst).or(inst.location())?;
    Some(Location::Fixed { file: location.file()?.1, line: location.line(), column: location.column() })
}

struct Site<'a> {
    module: &'a Module,
    builder: Builder,
    pieces: Vec<Piece>,
    recorded: Vec<Recorded>,
}

impl Site<'_> {
    fn describe(&mut self, marker: Inst, draft: Draft) -> Location {
        let location = match draft.place {
            Place::Known(location) => location,
            Place::Call | Place::FileAndLine(..) => location_of(marker).unwrap_or(Location::Unknown),
            Place::Tracked(location) => {
                self.recorded.push(Recorded::Location(location));
                Location::Recorded
            }
        };
        draft.printed.into_iter().for_each(|part| self.add(part));
        self.trim_end();
        let has_printed = !self.pieces.is_empty();
        self.literal(if has_printed { " (" } else { "" });
        draft.message.into_iter().for_each(|part| self.add(part));
        self.literal(if has_printed { ")" } else { "" });
        location
    }

    fn add(&mut self, part: Part) {
        let long = self.builder.context().int(64);
        match part {
            Part::Literal(text) => self.literal(&text),
            Part::Scalar(kind, format, value) => {
                let words = self.words(value);
                self.value(kind, format, words.into_iter().map(Recorded::Word));
            }
            Part::Text { format, start, length } => {
                self.value(ValueKind::Text, format, [Recorded::Text(start, self.builder.resize(length, long, false))]);
            }
            Part::CString { format, start, limit } => {
                self.value(ValueKind::Text, format, [Recorded::CString(start, limit)])
            }
            // The rest could not be decoded.
            Part::Printf(values) => self.add(super::printf::c_string(Format::default(), values[0])),
            Part::ForwardedPrintf(format) => self.add(Part::Printf(vec![format])),
            Part::Arguments { template, arguments } => self.add(self.plain_text_of(template, arguments)),
            Part::Formatted { .. } => self.literal("?"),
            Part::Payload { .. } => self.literal(UNKNOWN_PAYLOAD),
        }
    }

    /// The text of `fmt::Arguments`, if it turns out to have no placeholders.
    fn plain_text_of(&self, template: Value, arguments: Value) -> Part {
        let (builder, long) = (&self.builder, self.builder.context().int(64));
        let bytes = builder.context().const_bytes(UNKNOWN_MESSAGE.as_bytes());
        let unknown = add_constant(self.module, "kernlift.unknown_message", bytes);

        let word = builder.cast(Opcode::LLVMPtrToInt, arguments, long);
        let is_plain = builder.is_nonzero(builder.and(word, long.const_int(1)));
        let length = builder.binary(Opcode::LLVMLShr, word, long.const_int(1));
        Part::Text {
            format: Format::default(),
            start: builder.select(is_plain, template, *unknown),
            length: builder.select(is_plain, length, long.const_int(UNKNOWN_MESSAGE.len() as i64)),
        }
    }

    fn words(&self, value: Value) -> Vec<Value> {
        let (builder, bits) = (&self.builder, self.module.layout().bits(value.ty()) as u32);
        let integer = builder.bitcast(value, builder.context().int(bits));
        let word = |shift: u32| {
            let shifted = builder.binary(Opcode::LLVMLShr, integer, integer.ty().const_int(shift.into()));
            builder.resize(shifted, builder.context().int(64), false)
        };
        (0..bits).step_by(64).map(word).collect()
    }

    fn value(&mut self, kind: ValueKind, format: Format, recorded: impl IntoIterator<Item = Recorded>) {
        self.pieces.push(Piece::Value { kind, format });
        self.recorded.extend(recorded);
    }

    fn literal(&mut self, text: &str) {
        match self.pieces.last_mut() {
            Some(Piece::Literal(last)) => last.push_str(text),
            _ if text.is_empty() => {}
            _ => self.pieces.push(Piece::Literal(text.to_owned())),
        }
    }

    fn trim_end(&mut self) {
        if let Some(Piece::Literal(last)) = self.pieces.pop_if(|piece| matches!(piece, Piece::Literal(_))) {
            self.literal(last.trim_end());
        }
    }
}
