//! A loaded module, as its user sees it.

use std::fmt;
use std::sync::Arc;

use crate::program::Program;
use crate::types::Type;

/// PTX loaded onto one [`crate::Device`]. Clones are cheap and name the same module.
#[derive(Clone)]
pub struct Module {
    pub(crate) id: u64,
    pub(crate) program: Arc<Program>,
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module").field("entries", &self.entries()).finish_non_exhaustive()
    }
}

impl Module {
    pub fn entries(&self) -> &[Entry] {
        &self.program.entries
    }

    pub fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries().iter().find(|entry| entry.name == name)
    }

    /// A `.global` or `.const` variable.
    pub fn global(&self, name: &str) -> Option<Global> {
        self.program.globals.get(name).copied()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    pub name: String,
    pub parameters: Vec<Parameter>,
    /// The length of the parameter block that a launch takes: the end of the last parameter.
    pub parameter_bytes: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    pub name: String,
    /// For an array, such as a struct passed by value, the type of an element.
    pub ty: Type,
    /// Whether it is declared `.ptr`. A plain `.u64` may be a pointer too.
    pub is_pointer: bool,
    pub size: usize,
    pub align: usize,
    /// Where it lies in the parameter block.
    pub offset: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Global {
    pub address: u64,
    pub size: usize,
}
