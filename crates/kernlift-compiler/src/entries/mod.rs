//! The functions that can be launched: finding them, reading their signatures, and naming them in the output.

mod find;
mod shared_params;
mod signature;
pub mod source_type;
mod structs;

use kernlift_bundle::Entry;
use kernlift_llvm::{Function, Linkage, Module};

pub use find::{Chosen, Form, Lookup, choose, fit, look_up, look_up_name};

use crate::check::Diagnostic;
use crate::link::{self, Library};
use crate::names::SourcePath;
use crate::passes::C_CONVENTION;
use crate::{Error, Result, support};

/// ptxas takes none of these as a kernel's name, and back ends make up calls of the memory routines.
const RESERVED: [&str; 8] = ["_", "A7", "WARP_SZ", "function_name", "inlined_at", "memcpy", "memmove", "memset"];

/// An entry in the module that is being linked.
pub struct Loaded {
    /// Its name in the module, which nothing else can refer to.
    pub symbol: String,
    pub path: SourcePath,
    pub form: Form,
    /// Without its symbol. The error is reported together with those of the check.
    pub entry: std::result::Result<Entry, Box<Diagnostic>>,
}

impl Loaded {
    pub fn function(&self, module: &Module) -> Function {
        module.function(&self.symbol).expect("no pass removes an entry")
    }
}

/// Each entry gets a copy of its function. Whatever calls that function links another.
pub fn load(module: &Module, library: &mut Library, chosen: Vec<Chosen>) -> Result<Vec<Loaded>> {
    let mut loaded = Vec::new();
    if chosen.len() > 1 {
        library.expected.extend(chosen.iter().map(|entry| entry.symbol.clone()));
    }
    for Chosen { symbol, path, form } in chosen {
        let name = path.within_crate().join("::");
        let function = library.load(module, &symbol)?.ok_or_else(|| match library.machine_code_of(&symbol) {
            Some(origin) => Error::Input(format!(
                "`{name}` cannot be an entry: {origin} holds only machine code\n  = help: {}",
                crate::check::HOW_TO_GET_BITCODE
            )),
            None => Error::Input(format!("`{name}` cannot be an entry: it is not a function that can run on a device")),
        })?;
        let declaration = link::withdraw(module, *function);
        if !declaration.is_used() {
            declaration.erase();
        }
        function.set_name(&format!("kernlift.entry.{}", loaded.len()));
        function.set_linkage(Linkage::LLVMExternalLinkage);
        function.set_calling_convention(C_CONVENTION);
        let entry = signature::read(function, name, form);
        let function = shared_params::take_sizes(module, function);
        loaded.push(Loaded { symbol: function.name(), path, form, entry });
    }
    Ok(loaded)
}

/// Tells the entries what structs their pointers lead to, or with `is_untyped` that nothing is known of those.
pub fn describe_structs(module: &Module, entries: &mut [Loaded], is_untyped: bool) {
    for loaded in entries {
        match (loaded.function(module), &mut loaded.entry) {
            (_, Ok(entry)) if is_untyped => structs::forget(entry),
            (function, Ok(entry)) => structs::describe(entry, function, module.layout()),
            (_, Err(_)) => {}
        }
    }
}

/// Gives each entry its name in the output. The check must have passed.
pub fn export(module: &Module, entries: Vec<Loaded>) -> Vec<Entry> {
    let export = |loaded: Loaded| {
        let base = identifier(loaded.path.base_name());
        let mut candidates = [base.clone()].into_iter().chain((2..).map(|number| format!("{base}_{number}")));
        let symbol = candidates.find(|name| module.global(name).is_none()).expect("there is no last number");
        loaded.function(module).set_name(&symbol);
        let mut entry = loaded.entry.unwrap_or_else(|_| unreachable!("the check refuses a bad signature"));
        entry.symbol = symbol;
        entry
    };
    entries.into_iter().map(export).collect()
}

fn identifier(name: &str) -> String {
    let name = name.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
    let is_taken = RESERVED.contains(&name.as_str())
        || support::defines(&format!("{}{name}", support::PREFIX))
        || name.starts_with(support::PREFIX);
    let starts_badly = name.chars().next().is_none_or(|first| first.is_ascii_digit());
    if is_taken || starts_badly { format!("kernel_{name}") } else { name }
}
