//! What each name stands for.

use std::collections::HashMap;

use crate::error::{Error, Result};
use crate::memory::Space;
use crate::program::{Register, Signature};
use crate::types::Type;

/// Of a register's number, which has 64 bits.
const MAX_DIGITS: usize = 20;

#[derive(Clone)]
pub(crate) enum Symbol<'a> {
    /// `count` is more than 1 for a vector. A `.b128` takes two rows.
    Register {
        first: Register,
        ty: Type,
        count: usize,
    },
    /// A `.param` variable lives in registers, 8 bytes in each. `input` is its index among the function's parameters.
    Parameter {
        first: Register,
        size: usize,
        element_size: usize,
        input: Option<usize>,
    },
    Local {
        pointer: Register,
        element_size: usize,
    },
    /// At a fixed address of its own space.
    Variable {
        space: Space,
        address: u64,
        element_size: usize,
    },
    Function(usize),
    /// Declared here, and defined elsewhere.
    External,
    Label(usize),
    Prototype(Signature),
    Targets(&'a [&'a str]),
}

#[derive(Default)]
struct Scope<'a> {
    symbols: HashMap<&'a str, Symbol<'a>>,
    /// For `%r<8>`: the limit, the type and the vector length. Only those that are used become symbols.
    numbered: HashMap<&'a str, (u64, Type, usize)>,
}

#[derive(Default)]
pub(super) struct Scopes<'a>(Vec<Scope<'a>>);

impl<'a> Scopes<'a> {
    pub fn open(&mut self) {
        self.0.push(Scope::default());
    }

    pub fn close(&mut self) {
        self.0.pop();
    }

    pub fn define(&mut self, name: &'a str, symbol: Symbol<'a>) -> Result<()> {
        match self.innermost().symbols.insert(name, symbol) {
            None => Ok(()),
            Some(_) => Err(Error::parse(format!("`{name}` is defined twice"))),
        }
    }

    pub fn define_numbered(&mut self, prefix: &'a str, limit: u64, ty: Type, count: usize) {
        self.innermost().numbered.insert(prefix, (limit, ty, count));
    }

    /// Finds anything but a numbered register that has not been used yet.
    pub fn get(&self, name: &str) -> Option<&Symbol<'a>> {
        self.0.iter().rev().find_map(|scope| scope.symbols.get(name))
    }

    /// `allocate` is asked for the rows of a numbered register on its first use.
    pub fn resolve(&mut self, name: &'a str, allocate: impl FnOnce(Type, usize) -> Register) -> Option<Symbol<'a>> {
        let digit_count = name.bytes().rev().take(MAX_DIGITS).take_while(u8::is_ascii_digit).count();
        let digits = name.len() - digit_count..name.len();
        for scope in self.0.iter_mut().rev() {
            if let Some(symbol) = scope.symbols.get(name) {
                return Some(symbol.clone());
            }
            let declared = digits.clone().find_map(|split| {
                let number = name[split..].parse::<u64>().ok()?;
                scope.numbered.get(&name[..split]).filter(|(limit, ..)| number < *limit)
            });
            if let Some(&(_, ty, count)) = declared {
                let symbol = Symbol::Register { first: allocate(ty, count), ty, count };
                scope.symbols.insert(name, symbol.clone());
                return Some(symbol);
            }
        }
        None
    }

    fn innermost(&mut self) -> &mut Scope<'a> {
        self.0.last_mut().expect("the module's scope is open")
    }
}
