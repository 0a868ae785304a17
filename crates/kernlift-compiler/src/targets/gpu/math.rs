//! Takes math functions from a library. What it lacks stays with the software.

use std::path::PathBuf;

use kernlift_llvm::{Function, Linkage, Module, Place, Type};

use crate::explain::MathSource;
use crate::remarks::{self, Remark};
use crate::{Error, MathMode, MathModes, Result, support};

/// The IR `text` calls C's `expf` `approx.expf`.
pub fn take_approximations(module: &Module, modes: &MathModes, text: &str) -> Result<()> {
    let wanted = wanted(module, modes, MathMode::Approx);
    if wanted.is_empty() {
        return Ok(());
    }
    let library = Module::parse(module.session(), "approx.ll", text.as_bytes())?;
    take_from(module, library, MathSource::ApproximateInstruction, &wanted, |name, _| format!("approx.{name}"))
}

/// `symbol` gives the library's name for a C function, which comes with its signature.
pub fn take_vendors(
    module: &Module,
    modes: &MathModes,
    source: MathSource,
    find: fn() -> Result<PathBuf>,
    symbol: fn(&str, Type) -> String,
) -> Result<()> {
    let wanted = wanted(module, modes, MathMode::Vendor);
    if wanted.is_empty() {
        return Ok(());
    }
    let path = find()?;
    let unreadable = |cause: &dyn std::fmt::Display| Error::Input(format!("cannot read {}: {cause}", path.display()));
    let bitcode = std::fs::read(&path).map_err(|error| unreadable(&error))?;
    let library = Module::parse_lazily(module.session(), "math", &bitcode).map_err(|error| unreadable(&error))?;
    take_from(module, library, source, &wanted, symbol)
}

fn wanted(module: &Module, modes: &MathModes, mode: MathMode) -> Vec<(Function, String)> {
    let declared = module.functions().into_iter().filter(|function| function.is_declaration() && function.is_used());
    let named = declared
        .filter(|function| support::defines(&function.name()))
        .filter_map(|function| Some((function, function.name().strip_prefix(support::PREFIX)?.to_owned())));
    named.filter(|(_, name)| modes.of(name) == mode).collect()
}

fn take_from(
    module: &Module,
    library: Module,
    source: MathSource,
    wanted: &[(Function, String)],
    symbol: fn(&str, Type) -> String,
) -> Result<()> {
    library.set_target(&module.triple(), &module.layout_text());
    library.relax_flags();
    let mut defined = Vec::new();
    for function in library.definitions() {
        function.set_linkage(Linkage::LLVMLinkOnceODRLinkage);
        function.attributes().remove_string(Place::Function, "target-features");
        defined.push(function.name());
    }
    for (function, name) in wanted {
        let symbol = symbol(name, function.signature());
        if library.function(&symbol).is_some_and(|theirs| theirs.signature() == function.signature()) {
            remarks::record(None, || Remark::Math { name: name.clone(), source });
            function.set_name(&symbol);
        }
    }
    module.link(library)?;
    for function in defined.iter().filter_map(|name| module.function(name)) {
        function.set_linkage(Linkage::LLVMInternalLinkage);
    }
    Ok(())
}
