//! Gives the functions of the `kernlift` crate their meaning on a device: those of its module `on_device`, and the
//! calls that `ptx!` makes. Runs before `convergence`, which must see the barriers.

use kernlift_llvm::{Builder, Function, Inst, Linkage, Module, Place, TypeKind};

use super::constants::Constant;
use super::ir::signature_for;
use super::library_call::replace;
use crate::builtins::{Builtin, INLINE_PTX};
use crate::names::SourcePath;
use crate::support;

/// Each path as symbols spell it, which is quicker to look for than to demangle.
const ON_DEVICE: &str = "8kernlift8closures9on_device";
const LAUNCH: &str = "8kernlift8closures6launch";
const CLOSURES: &str = "8kernlift8closures";
const PTX_CALL: &str = "kernlift_inline_ptx";

const HOST_TYPES: [&str; 3] =
    ["kernlift::device::Device", "kernlift::memory::Memory", "kernlift::closures::launch::Launch"];

/// The name of `symbol`, if it is a function in this module of the runtime.
fn name_in(symbol: &str, module: &str) -> Option<String> {
    let path = symbol.contains(module).then(|| SourcePath::of(symbol))?;
    (path.crate_name() == Some("kernlift") && path.segments.len() == 4).then_some(())?;
    module.ends_with(&path.segments[2]).then(|| path.base_name().to_owned())
}

pub fn is_cut(symbol: &str) -> bool {
    name_in(symbol, ON_DEVICE).is_some() || is_ptx_call(symbol) || is_for_the_host(symbol)
}

/// Whether this is a part of the runtime that follows the host's pointers. The check refuses what still calls it.
pub fn is_for_the_host(symbol: &str) -> bool {
    let owner = |path: String| path.rsplit_once("::").is_some_and(|(owner, _)| HOST_TYPES.contains(&owner));
    symbol.contains("8kernlift") && owner(SourcePath::of(symbol).seen_from(None))
}

/// Whether this is what a device runs for a closure.
pub fn is_entry(symbol: &str) -> bool {
    symbol.contains("_entry") && name_in(symbol, LAUNCH).is_some_and(|name| name.ends_with("_entry"))
}

/// Whether this is the runtime's own code around a user's closure.
pub fn is_work(symbol: &str) -> bool {
    symbol.contains(CLOSURES) && SourcePath::of(symbol).crate_name() == Some("kernlift")
}

pub fn is_phase(symbol: &str) -> bool {
    symbol.contains("13in_own_thread") && is_work(symbol) && SourcePath::of(symbol).base_name() == "in_own_thread"
}

fn is_ptx_call(symbol: &str) -> bool {
    symbol.contains(PTX_CALL) && SourcePath::of(symbol).base_name() == PTX_CALL
}

pub fn run(module: &Module) {
    for function in module.functions().into_iter().filter(|function| function.is_declaration()) {
        let (symbol, signature) = (function.name(), function.signature());
        match name_in(&symbol, ON_DEVICE).as_deref() {
            Some("is_device") => replace(module, function, signature, |_, _| signature.result().const_int(1)),
            Some("host_only") => function.calls().into_iter().for_each(Inst::erase),
            Some(name) => {
                if let Some(builtin) = Builtin::with_symbol(&format!("{}{name}", support::PREFIX)) {
                    replace(module, function, signature, |builder, args| *builder.call(builtin.declare(module), args));
                }
            }
            None if is_ptx_call(&symbol) => function.calls().into_iter().for_each(|call| hold_ptx(module, call)),
            None => {}
        }
    }
}

/// Calls a function that does nothing, and has the PTX as an attribute for a target that takes it.
fn hold_ptx(module: &Module, call: Inst) {
    let args = call.args();
    let text = || Constant::at(module.layout(), args[0])?.text(args[1].as_uint()?);
    let (code, operands) = (text().unwrap_or_default(), &args[2..]);
    let holder = module.add_function("kernlift.inline_ptx", signature_for(call.ty(), operands));
    holder.set_linkage(Linkage::LLVMInternalLinkage);
    holder.attributes().set(&["noinline"]);
    holder.attributes().set_string(INLINE_PTX, &code);
    Builder::at_end(holder.add_block("")).ret((call.ty().kind() != TypeKind::Void).then(|| call.ty().zero()));
    call.replace_with(*Builder::before(call).call(holder, operands));
}

/// Phases were kept out of line only for rustc's sake, and for the check.
pub fn allow_inlining(module: &Module) {
    for phase in module.definitions().into_iter().filter(|function| is_phase(&function.name())) {
        let attributes = phase.calls().into_iter().map(Inst::attributes).chain([phase.attributes()]);
        attributes.for_each(|attributes| attributes.remove(Place::Function, &["noinline"]));
    }
}

/// Lets LLVM fold a key function, however it was built.
pub fn make_evaluable(module: &Module) {
    super::instrumentation::run(module);
    super::host::run(module);
    module.definitions().into_iter().map(Function::attributes).for_each(|it| it.remove(Place::Function, &["noinline"]));
}
