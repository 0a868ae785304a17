//! A digest of each definition, and the symbols that it names.

use std::collections::HashMap;

use indexmap::IndexSet;
use kernlift_llvm::{Global, Linkage, Module, Opcode, Value};
use serde::{Deserialize, Serialize};

use super::lines::Lines;
use super::{Summary, text};
use crate::closures::shape;
use crate::frame::Frame;
use crate::names::{self, SourcePath};
use crate::references::{functions_using, is_shared_state, symbols_in};
use crate::{Error, Result};

#[derive(Serialize, Deserialize)]
pub struct Code {
    /// Sorted by name.
    pub symbols: Vec<Symbol>,
}

#[derive(Serialize, Deserialize)]
pub struct Symbol {
    pub name: String,
    pub body: Option<Body>,
    /// Whether it is a variable that this unit does more with than read.
    pub may_be_written: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Body {
    /// Of all but its lines and the names of symbols.
    pub digest: u64,
    pub lines: Lines,
    /// One for each use.
    pub references: Vec<usize>,
    pub is_local: bool,
    pub is_function: bool,
    pub state: Option<State>,
}

/// A kind of mutable `static`.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum State {
    /// It computes its own value, which nothing can change.
    Lazy,
    /// It is set once, or is a library's. Code that the host and a device both run keeps a cache there.
    Cache,
    Other,
}

impl Code {
    pub fn definition(&self, name: &str) -> Option<usize> {
        self.index_of(name).filter(|&at| self.symbols[at].body.is_some())
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.symbols.binary_search_by(|symbol| symbol.name.as_str().cmp(name)).ok()
    }
}

impl Symbol {
    /// Of a definition.
    pub fn body(&self) -> &Body {
        self.body.as_ref().expect("a node is a definition")
    }
}

impl Summary for Code {
    const KIND: &str = "code";

    fn of(module: &Module) -> Result<Self> {
        // Copies of a static's address that only a debugger needs would hide that it is only read.
        let variables = module.variables().into_iter().filter(|variable| !variable.is_read_only());
        for function in variables.flat_map(|variable| functions_using(*variable)).collect::<IndexSet<_>>() {
            module.run_passes_on(function, "sroa")?;
        }
        let mut globals = module.globals();
        globals.retain(|global| !global.name().starts_with("llvm.") || global.is_declaration());
        globals.sort_by_cached_key(|global| global.name());
        let indices: HashMap<_, _> = globals.iter().copied().zip(0..).collect();
        let mut symbols: Vec<_> = globals.iter().map(|&global| Symbol::of(global, &indices)).collect();

        // Neither a definition's linkage nor its name is in its digest, since host code changes both.
        for (number, global) in globals.iter().enumerate().filter(|(_, global)| !global.is_declaration()) {
            global.set_linkage(Linkage::LLVMInternalLinkage);
            global.set_name(&format!("{}{number}", text::NUMBERED));
        }
        module.run_passes("strip-nonlinetable-debuginfo", None)?;
        let digests = text::digests(&module.to_string());
        for (number, symbol) in symbols.iter_mut().enumerate() {
            if let Some(body) = &mut symbol.body {
                let lost = || Error::Internal(format!("the text of `{}` was not found", symbol.name));
                body.digest = *digests.get(&number).ok_or_else(lost)?;
            }
        }
        Ok(Self { symbols })
    }
}

impl Symbol {
    fn of(global: Global, indices: &HashMap<Global, usize>) -> Self {
        let body = (!global.is_declaration()).then(|| {
            let insts = global.as_function().map(|function| function.insts().into_iter().map(|inst| *inst).collect());
            let named = insts.unwrap_or(vec![*global]).into_iter().flat_map(symbols_in);
            Body {
                digest: 0,
                lines: Lines::take_from(global),
                references: named.filter_map(|global| indices.get(&global).copied()).collect(),
                is_local: global.is_local(),
                is_function: global.as_function().is_some(),
                state: is_shared_state(global).then(|| State::of(global)),
            }
        });
        let may_be_written = global.is_variable() && !global.is_read_only() && !is_only_read(*global);
        Self { name: global.name(), body, may_be_written }
    }
}

impl State {
    pub fn of(variable: Global) -> Self {
        let Some((ty, file)) = shape::of_variable(variable) else { return Self::Cache };
        let (name, holds_constant) = (ty.name(), !shape::first_argument(ty).is_some_and(shape::holds_cell));
        match names::without_arguments(&name) {
            "LazyLock" | "Lazy" if holds_constant => Self::Lazy,
            "OnceLock" | "OnceCell" | "OnceBox" | "Once" if holds_constant => Self::Cache,
            _ if Frame::is_library_file(&file) => Self::Cache,
            _ => Self::Other,
        }
    }
}

fn is_only_read(address: Value) -> bool {
    address.users().into_iter().all(|user| match user.operation() {
        Some(Opcode::LLVMLoad) => true,
        Some(Opcode::LLVMGetElementPtr) => is_only_read(user),
        _ => user.as_inst().and_then(|call| call.called_function()).is_some_and(|callee| {
            let path = SourcePath::of(&callee.name());
            path.is_standard() && matches!(path.base_name(), "load" | "atomic_load")
        }),
    })
}
