//! One module of an input, and the symbols that it offers.

use kernlift_llvm::{Function, Global, Linkage, Module};

use super::{constructors, marks};
use crate::names::{self, SourcePath};

/// `ptx_kernel`, by which an input marks its entries.
pub const KERNEL_CONVENTION: u32 = 71;

pub struct Unit {
    /// The file, for messages.
    pub origin: String,
    pub role: Role,
    /// `None` for an object that holds only machine code.
    pub bitcode: Option<Vec<u8>>,
    pub symbols: Vec<Symbol>,
    /// The functions that would run before `main`, with their priorities. Known only for the user's own units.
    pub constructors: Vec<(u64, String)>,
}

/// Where two units define a symbol equally strongly, the earlier role wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Named by the user. No two of these may define one symbol.
    File,
    /// Of an archive or a crate that the user named.
    Member,
    Dependency,
    Standard,
}

pub struct Symbol {
    pub name: String,
    pub binding: Binding,
    pub kind: SymbolKind,
    /// The path in debug info, for a function whose symbol does not show it.
    pub path: Option<SourcePath>,
}

/// Strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    Strong,
    Weak,
    /// A copy of a definition that is meant to be elsewhere, as of C's `inline`.
    Inline,
    Local,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Function,
    /// A function that its input marks as an entry.
    Kernel,
    /// Likewise, but its loop is yet to be spread over threads.
    Loop,
    Variable,
    /// Listed by an archive's index, which does not say.
    Unknown,
}

impl Unit {
    /// `module` must have been read whole.
    pub fn of(module: &Module, origin: String, role: Role) -> Self {
        Self::stored_as(module.to_bitcode(), module, origin, role)
    }

    /// For a module that is still as `bitcode` has it.
    pub fn stored_as(bitcode: Vec<u8>, module: &Module, origin: String, role: Role) -> Self {
        name_the_unnamed(module);
        let definitions = module.globals().into_iter().filter(|global| !global.is_declaration());
        let symbols = definitions.filter(|global| !global.name().starts_with("llvm.")).map(Symbol::of).collect();
        let constructors =
            constructors::of(module).iter().map(|(priority, function)| (*priority, function.name())).collect();
        Self { origin, role, bitcode: Some(bitcode), symbols, constructors }
    }
}

impl Symbol {
    pub fn listed(name: String, binding: Binding) -> Self {
        Self { name, binding, kind: SymbolKind::Unknown, path: None }
    }

    fn of(global: Global) -> Self {
        let function = global.aliasee().unwrap_or(*global).as_function();
        let kind = match function {
            Some(function) => marks::kind_of(function),
            None => SymbolKind::Variable,
        };
        let name = global.name();
        let path = global.as_function().filter(|_| !names::is_mangled(&name)).and_then(described_path);
        Self { name, binding: Binding::of(global), kind, path }
    }

    pub fn path(&self) -> SourcePath {
        self.path.clone().unwrap_or_else(|| SourcePath::of(&self.name))
    }
}

impl Binding {
    pub fn of(definition: Global) -> Self {
        match definition.linkage() {
            _ if definition.is_local() => Self::Local,
            Linkage::LLVMExternalLinkage => Self::Strong,
            Linkage::LLVMAvailableExternallyLinkage => Self::Inline,
            _ => Self::Weak,
        }
    }
}

pub fn name_the_unnamed(module: &Module) {
    for global in module.globals().into_iter().filter(|global| global.name().is_empty()) {
        global.set_name("unnamed");
    }
}

/// The path of a `no_mangle` or `extern "C"` function.
fn described_path(function: Function) -> Option<SourcePath> {
    const TAG_NAMESPACE: u16 = 0x39;
    const SCOPE: usize = 1;
    const NAME: usize = 2;
    let subprogram = function.subprogram()?;
    let scopes = std::iter::successors(subprogram.operand(SCOPE), |scope| scope.operand(SCOPE));
    let namespaces = scopes.take_while(|scope| scope.tag() == Some(TAG_NAMESPACE));
    let mut segments: Vec<_> = namespaces.filter_map(|namespace| namespace.operand(NAME)?.as_string()).collect();
    segments.reverse();
    segments.push(Some(subprogram.source_name()).filter(|name| !name.is_empty())?);
    Some(SourcePath { segments, is_rust: is_from_rust(function) })
}

/// As far as its symbol or its debug info tells.
pub fn is_from_rust(function: Function) -> bool {
    const UNIT: usize = 5;
    const PRODUCER: usize = 1;
    let producer = || function.subprogram()?.operand(UNIT)?.operand(PRODUCER)?.as_string();
    names::is_rust(&function.name()) || producer().is_some_and(|producer| producer.contains("rustc"))
}
