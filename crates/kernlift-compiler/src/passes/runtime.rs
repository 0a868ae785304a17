//! What passes share that stand in for a language's runtime.

use kernlift_llvm::{Function, Inst, Linkage, Module, Opcode};

use crate::{Result, names};

/// The function that runs the static constructors. It is external until `start_up` calls it.
pub const CONSTRUCTORS: &str = "kernlift.constructors";

/// While the portable passes run, these are the only external functions but one.
pub fn entries(module: &Module) -> Vec<Function> {
    let is_entry = |it: &Function| it.linkage() == Linkage::LLVMExternalLinkage && it.name() != CONSTRUCTORS;
    module.definitions().into_iter().filter(is_entry).collect()
}

/// Whether `symbol` is a C name or a Rust path, where a `*` stands for the modules that differ by platform.
pub fn is_named(symbol: &str, path: &str) -> bool {
    let Some((_, last)) = path.rsplit_once("::") else { return symbol == path };
    let (start, end) = path.split_once('*').unwrap_or((path, path));
    symbol.contains(last) && names::is_rust(symbol) && {
        let own = names::SourcePath::of(symbol).segments.join("::");
        own.starts_with(start) && own.ends_with(end)
    }
}

/// The calls of the function `path`, unless the program defines it.
pub fn calls_of(module: &Module, path: &str) -> Vec<Inst> {
    let declared = module.functions().into_iter().filter(|it| it.is_declaration() && is_named(&it.name(), path));
    declared.flat_map(Function::calls).filter(|call| call.is(Opcode::LLVMCall)).collect()
}

/// Defines what `module` declares and the IR `text` has.
pub fn link(module: &Module, text: &str) -> Result<()> {
    let source = Module::parse(module.session(), "kernlift", text.as_bytes())?;
    source.set_target(&module.triple(), &module.layout_text());
    for global in source.globals().into_iter().filter(|global| !global.is_declaration()) {
        global.set_linkage(Linkage::LLVMLinkOnceODRLinkage);
    }
    Ok(module.link(source)?)
}
