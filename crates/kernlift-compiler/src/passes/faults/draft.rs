//! A fault whose message is being worked out.
//!
//! While LLVM simplifies and inlines the code around it, a draft is a call of a marker function with the values that
//! it needs. Decoding one level of a message puts loads in place of a pointer. Its `alloca` then no longer escapes,
//! so LLVM finds what was stored there, which lets the next level be decoded.

use kernlift_bundle::{Format, Location, ValueKind};
use kernlift_llvm::{Builder, Function, Inst, Module, Value};

const MARKER: &str = "kernlift.unfinished_fault";

#[derive(Clone)]
pub enum Part {
    Literal(String),
    /// A number, a `bool` or a `char`.
    Scalar(ValueKind, Format, Value),
    Text {
        format: Format,
        start: Value,
        length: Value,
    },
    /// It ends at a NUL, or after `limit` bytes.
    CString {
        format: Format,
        start: Value,
        limit: Value,
    },
    /// The format, then its values.
    Printf(Vec<Value>),
    /// A format whose values are in a `va_list`.
    ForwardedPrintf(Value),
    /// Rust's `fmt::Arguments`.
    Arguments {
        template: Value,
        arguments: Value,
    },
    /// One of Rust's placeholders. `counts` are its width and precision, where arguments give them.
    Formatted {
        format: Format,
        value: Value,
        formatter: Value,
        counts: [Option<Value>; 2],
    },
    /// What `panic_any` was given, if it has the shape of a `&str`.
    Payload {
        start: Value,
        length: Value,
    },
}

#[derive(Clone)]
pub enum Place {
    Known(Location),
    /// Where debug info puts the marker.
    Call,
    FileAndLine(Value, Value),
    /// A pointer to Rust's `Location`.
    Tracked(Value),
}

#[derive(Clone)]
pub struct Draft {
    pub place: Place,
    /// What the program printed just before.
    pub printed: Vec<Part>,
    pub message: Vec<Part>,
}

impl Part {
    pub fn literal(text: impl Into<String>) -> Self {
        Self::Literal(text.into())
    }

    fn values(&mut self) -> Vec<&mut Value> {
        match self {
            Self::Literal(_) => Vec::new(),
            Self::Scalar(_, _, value) | Self::ForwardedPrintf(value) => vec![value],
            Self::Text { start, length, .. }
            | Self::CString { start, limit: length, .. }
            | Self::Payload { start, length } => vec![start, length],
            Self::Printf(values) => values.iter_mut().collect(),
            Self::Arguments { template, arguments } => vec![template, arguments],
            Self::Formatted { value, formatter, counts, .. } => {
                [value, formatter].into_iter().chain(counts.iter_mut().flatten()).collect()
            }
        }
    }
}

impl Draft {
    /// Whether a part cannot be recorded until one of its values is a constant.
    pub fn needs_constant(&self) -> bool {
        self.printed.iter().chain(&self.message).any(|part| {
            matches!(part, Part::Printf(_) | Part::Arguments { .. } | Part::Formatted { .. } | Part::Payload { .. })
        })
    }

    pub fn values(&mut self) -> Vec<&mut Value> {
        let mut values = match &mut self.place {
            Place::Known(_) | Place::Call => Vec::new(),
            Place::FileAndLine(file, line) => vec![file, line],
            Place::Tracked(location) => vec![location],
        };
        values.extend(self.printed.iter_mut().chain(&mut self.message).flat_map(Part::values));
        values
    }
}

/// The drafts of a module. The values in those kept here are stale; a marker's arguments are the live ones.
pub struct Drafts<'a> {
    module: &'a Module,
    by_number: Vec<Draft>,
}

impl<'a> Drafts<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self { module, by_number: Vec::new() }
    }

    /// Puts a marker in place of `inst`.
    pub fn replace(&mut self, inst: Inst, mut draft: Draft) {
        let context = self.module.context();
        let marker = self.module.declare(MARKER, context.void().variadic_function(&[]));
        marker.attributes().set(&["noreturn", "nomerge"]);
        let number = context.int(32).const_int(self.by_number.len() as i64);
        let args: Vec<_> = [number].into_iter().chain(draft.values().into_iter().map(|value| *value)).collect();
        Builder::before(inst).call(marker, &args);
        inst.erase();
        self.by_number.push(draft);
    }

    pub fn markers(&self) -> Vec<Inst> {
        self.module.function(MARKER).map(Function::calls).unwrap_or_default()
    }

    pub fn read(&self, marker: Inst) -> Draft {
        let args = marker.args();
        let mut draft = self.by_number[args[0].as_uint().expect("markers are not merged") as usize].clone();
        draft.values().into_iter().zip(&args[1..]).for_each(|(stale, &live)| *stale = live);
        draft
    }
}
