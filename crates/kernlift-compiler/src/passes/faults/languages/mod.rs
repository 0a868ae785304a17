//! Which functions of each language's runtime end the program or print, and what they say.

mod c;
mod cpp;
mod rust;

pub use c::{ABSENT_FEATURE, OUT_OF_HEAP, STUB_CALLED, UNKNOWN_FUNCTION};
pub use cpp::{ALLOCATE_EXCEPTION, TAKES_TEXT, THROW, TYPE_INFO};
pub use rust::ARGUMENT_BUILDERS;

use crate::names;

/// A piece of a message. Each number is the position of a call's argument.
#[derive(Clone, Copy)]
pub enum Says {
    Words(&'static str),
    Signed(usize),
    Unsigned(usize),
    Float(usize),
    /// A character of C, as an `int`.
    Byte(usize),
    CString(usize),
    /// A pointer, then the size and the number of its elements.
    Elements(usize),
    /// A format of C, then its values.
    Printf(usize),
    /// A format of C, then a `va_list`.
    Vprintf(usize),
    /// Rust's `fmt::Arguments`.
    Arguments(usize),
    /// What Rust's `panic_any` takes.
    Payload,
}

/// Where a fault says that it happened.
#[derive(Clone, Copy)]
pub enum At {
    /// The call, as debug info has it.
    Call,
    /// Likewise, but it is not worth inlining a library's function to get a line of the user's.
    CallAlone,
    FileAndLine(usize, usize),
    /// The `&Location` that `#[track_caller]` passes last.
    TrackedCaller,
}

/// A function that does not return.
pub struct Ending {
    pub name: &'static str,
    pub at: At,
    pub says: &'static [Says],
}

/// A function that can print to standard error.
pub struct Printer {
    pub name: &'static str,
    /// The position of the stream, if it takes one.
    pub stream: Option<usize>,
    pub says: &'static [Says],
}

const fn ending(name: &'static str, at: At, says: &'static [Says]) -> Ending {
    Ending { name, at, says }
}

const fn printer(name: &'static str, stream: Option<usize>, says: &'static [Says]) -> Printer {
    Printer { name, stream, says }
}

impl Ending {
    pub fn of(symbol: &str) -> Option<&'static Self> {
        let name = name_in_tables(symbol);
        [c::ENDINGS, cpp::ENDINGS, rust::ENDINGS].into_iter().flatten().find(|ending| ending.name == name)
    }
}

impl Printer {
    pub fn of(symbol: &str) -> Option<&'static Self> {
        let name = name_in_tables(symbol);
        [c::PRINTERS, cpp::PRINTERS, rust::PRINTERS].into_iter().flatten().find(|printer| printer.name == name)
    }
}

pub fn is_standard_error(symbol: &str) -> bool {
    c::STANDARD_ERROR.contains(&symbol) || cpp::STANDARD_ERROR.contains(&symbol)
}

/// A path for Rust, without generic arguments; else the symbol.
pub fn name_in_tables(symbol: &str) -> String {
    if !names::is_rust(symbol) {
        return symbol.to_owned();
    }
    let path = names::SourcePath::of(symbol);
    path.segments.iter().map(|segment| names::without_arguments(segment)).collect::<Vec<_>>().join("::")
}
