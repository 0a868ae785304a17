//! The routines of `kernlift-support`, as bitcode.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use kernlift_llvm::{Function, Linkage, Module, Session};

use crate::{Result, passes};

/// Starts the symbol of each routine: `__kernlift_expf` is C's `expf`.
pub const PREFIX: &str = "__kernlift_";

pub const BITCODE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/support.bc"));

/// Starts the name of an exact math function of C while it is linked, so that it does not bind to an entry.
const EXACT: &str = "kernlift.exact.";

/// Start the symbols of the routines that items call one at a time, never in lanes. Their atomics would only
/// collide there, and none of them waits for another item.
const FOR_ONE_ITEM: [&str; 2] = ["__kernlift_heap_", "__kernlift_print_"];

pub fn is_for_one_item(function: Function) -> bool {
    let name = function.name();
    FOR_ONE_ITEM.iter().any(|start| name.starts_with(start))
}

/// Whether there is a routine whose symbol, with its [`PREFIX`], is `symbol`.
pub fn defines(symbol: &str) -> bool {
    static SYMBOLS: OnceLock<BTreeSet<String>> = OnceLock::new();
    let symbols = || {
        let routines = read(&Session::start()).expect("the embedded bitcode is readable");
        let exported =
            routines.globals().into_iter().filter(|routine| !routine.is_declaration() && !routine.is_local());
        exported.map(|routine| routine.name()).collect()
    };
    symbol.starts_with(PREFIX) && SYMBOLS.get_or_init(symbols).contains(symbol)
}

/// Defines, as internal functions, the routines that `module` declares.
pub fn link(module: &Module) -> Result<()> {
    if !module.functions().iter().any(|function| function.is_declaration() && defines(&function.name())) {
        return Ok(());
    }
    let routines = read(module.session())?;
    routines.set_target(&module.triple(), &module.layout_text());
    // rustc merges routines that have the same code, such as `memcmp` and `bcmp`.
    crate::link::resolve_aliases(&routines, module);
    for routine in routines.globals().into_iter().filter(|routine| !routine.is_declaration() && !routine.is_local()) {
        routine.set_linkage(Linkage::LLVMLinkOnceODRLinkage);
    }
    for function in routines.functions() {
        function.remove_personality();
        if !function.is_declaration() {
            passes::detach_from_host(function);
        } else if passes::is_exact_math(module.context(), &function.name()) {
            function.set_name(&format!("{EXACT}{}", function.name()));
        }
    }
    module.link(routines)?;
    for function in module.functions() {
        let name = function.name();
        if let Some(name) = name.strip_prefix(EXACT) {
            passes::bind_exact_math(module, function, name);
            function.erase();
        } else if function.linkage() == Linkage::LLVMLinkOnceODRLinkage && defines(&name) {
            function.set_linkage(Linkage::LLVMInternalLinkage);
        }
    }
    Ok(())
}

fn read(session: &Session) -> Result<Module> {
    Ok(Module::parse_lazily(session, "kernlift-support", BITCODE)?)
}
