//! How large a module may be. Without these, a few lines of text could ask for all of the host's memory.

use crate::error::{Error, ErrorKind, Result};

pub(crate) struct Limit {
    pub most: usize,
    of: &'static str,
}

pub(crate) const TEXT: Limit = Limit { most: 128 << 20, of: "bytes" };
pub(crate) const STATEMENTS: Limit = Limit { most: 1 << 22, of: "statements" };
/// Bounds the recursion of the parser and the loader.
pub(crate) const NESTING: Limit = Limit { most: 64, of: "levels of nesting" };
pub(crate) const MODIFIERS: Limit = Limit { most: 64, of: "modifiers on one instruction" };
pub(crate) const DIMENSIONS: Limit = Limit { most: 64, of: "dimensions in one array" };
/// Keeps every size that is computed from a declaration far from overflow.
pub(crate) const ELEMENTS: Limit = Limit { most: 1 << 32, of: "elements in one array" };
pub(crate) const PARAMETER: Limit = Limit { most: 1 << 20, of: "bytes in one parameter" };
/// Each takes a row of 256 bytes in every frame, so this is 512 MiB.
pub(crate) const REGISTERS: Limit = Limit { most: 1 << 21, of: "registers in one function" };
/// One short instruction can stand for very many of these.
pub(crate) const EXPANSION: Limit = Limit { most: 1 << 24, of: "registers, arguments and indirect targets in all" };

impl Limit {
    pub fn check(&self, count: usize) -> Result<()> {
        if count <= self.most {
            return Ok(());
        }
        let message = format!("the PTX has more than {} {}, which is the simulator's limit", self.most, self.of);
        Err(Error::new(ErrorKind::TooLarge, message))
    }
}

/// What a module has used of [`EXPANSION`].
#[derive(Default)]
pub(crate) struct Expansion(usize);

impl Expansion {
    pub fn add(&mut self, count: usize) -> Result<()> {
        self.0 += count;
        EXPANSION.check(self.0)
    }
}
