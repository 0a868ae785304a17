//! Marks what CUDA and HIP kernels reach. `parse` has libclang read each unit, `read` sums it up as a `program` of
//! plain data, `reach` follows the calls in that, and `marks` writes the edits.

// libclang's own names for the kinds of cursor.
#![allow(non_upper_case_globals)]

mod files;
mod hidden_calls;
mod host_compilers;
mod index;
mod labels;
mod lookup;
mod marks;
mod nim;
mod parse;
mod program;
mod reach;
mod read;
mod report;
mod spot;
pub mod toolkit;
mod unit;
mod uses;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use host_compilers::seen_by_host_compilers;
pub use unit::Unit;

use crate::Result;
use crate::clang::Library;
use crate::edits::Edits;
use crate::message::Message;
use crate::source::Sources;
use program::Program;
use reach::Reach;

#[derive(Default)]
pub struct Marking {
    /// What cannot run on a device.
    pub errors: Vec<Message>,
    pub warnings: Vec<Message>,
    /// The flags that nvcc needs for the result, each with the reason.
    pub missing_flags: BTreeMap<&'static str, Message>,
    /// The sources and all of the user's headers that they include, as the compiler names them.
    pub files: Vec<PathBuf>,
}

/// The units are one program: a function may be called in one and defined in another.
pub fn mark(units: &[Unit], sources: &Sources, edits: &mut Edits) -> Result<Marking> {
    let library = Library::load()?;
    let mut program = Program::default();
    let mut files = Vec::new();
    for (index, unit) in units.iter().enumerate() {
        files.extend(parse::add_unit(&mut program, index, unit, &library, sources)?);
    }
    let reach = Reach::of(&program);
    marks::write(&program, &reach, edits);
    Ok(Marking { files, ..report::findings(&program, &reach, units) })
}

/// Whether `unit` can be passed over unread.
pub fn has_no_device_code(unit: &Unit, sources: &Sources) -> bool {
    sources.get(&unit.path).is_ok_and(|source| nim::is_host_module(&source))
}

/// Adds what a module of Nim needs from the others to the text that `sources` has for it. Returns whether there was any.
pub fn import_from_other_modules(unit: &Unit, sources: &Sources) -> bool {
    let Ok(source) = sources.get(&unit.path) else { return false };
    nim::with_imports(&source, sources).map(|text| sources.substitute(&source, text)).is_some()
}
