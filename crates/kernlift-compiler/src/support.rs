//! The routines of `kernlift-support`, as bitcode.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use kernlift_llvm::{Builder, Function, Linkage, Module, Place, Session};

use crate::Result;

/// Starts the symbol of each routine: `__kernlift_expf` is C's `expf`.
pub const PREFIX: &str = "__kernlift_";

const BITCODE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/support.bc"));

/// What ties a function to the processor and the stack of the host.
const HOST_ATTRIBUTES: [&str; 7] = [
    "target-cpu",
    "target-features",
    "tune-cpu",
    "probe-stack",
    "frame-pointer",
    "min-legal-vector-width",
    "stack-protector-buffer-size",
];

/// The functions of C that routines may call, since every target has them as intrinsics of the same name.
const EXACT_MATH: [&str; 10] =
    ["sqrt", "fma", "fabs", "copysign", "rint", "floor", "ceil", "trunc", "round", "roundeven"];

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
        remove_host_attributes(function);
        function.remove_personality();
        // A C name must not bind to the program's own function of that name.
        if function.is_declaration() && exact_math(&function.name()).is_some() {
            function.set_name(&format!("{PREFIX}exact.{}", function.name()));
        }
    }
    module.link(routines)?;
    for function in module.functions() {
        let name = function.name();
        if let Some(intrinsic) = name.strip_prefix(&format!("{PREFIX}exact.")).and_then(exact_math) {
            for call in function.calls() {
                call.replace_with(*Builder::before(call).intrinsic(&intrinsic, &[call.ty()], &call.args()));
            }
            function.erase();
        } else if function.linkage() == Linkage::LLVMLinkOnceODRLinkage && defines(&name) {
            function.set_linkage(Linkage::LLVMInternalLinkage);
        }
    }
    Ok(())
}

fn remove_host_attributes(function: Function) {
    for key in HOST_ATTRIBUTES {
        function.attributes().remove_string(Place::Function, key);
    }
    function.attributes().remove(Place::Function, &["uwtable", "nonlazybind", "ssp", "sspstrong", "sspreq"]);
}

fn exact_math(name: &str) -> Option<String> {
    let stem = EXACT_MATH.iter().find(|stem| matches!(name.strip_prefix(**stem), Some("" | "f")))?;
    Some(format!("llvm.{stem}"))
}

fn read(session: &Session) -> Result<Module> {
    Ok(Module::parse_lazily(session, "kernlift-support", BITCODE)?)
}
