//! What a stub does: it gives zeros, or faults if the function never returned.

use indexmap::IndexSet;
use kernlift_llvm::{Builder, Function, Inst, Linkage, Module, Opcode, Place, Value};

use super::{PREFIX, zero};
use crate::explain::StubAction;
use crate::names::SourcePath;
use crate::passes::ir::{base, fill, is_local};
use crate::passes::{STUB_CALLED, add_constant, make_call};
use crate::remarks;

/// What a call may promise of its result and its effects, and a stub would not keep.
const RESULT_PROMISES: [&str; 6] = ["nonnull", "dereferenceable", "range", "nofpclass", "noalias", "noundef"];
const PARAM_PROMISES: [&str; 2] = ["returned", "initializes"];
const CALL_PROMISES: [&str; 4] = ["builtin", "allocsize", "returns_twice", "memory"];

/// How a parameter is passed, on which a function and its calls must agree.
const PASSING: [&str; 5] = ["sret", "byval", "align", "zeroext", "signext"];

/// Gives every use of `function` to its stub, which is returned.
pub fn replace(module: &Module, function: Function) -> Function {
    // A stub throws nothing, so a `catch` that only it could reach goes.
    function.calls().into_iter().filter(|call| call.is(Opcode::LLVMInvoke)).for_each(make_call);
    let (symbol, calls) = (function.name(), function.calls());
    let ends = function.attributes().has("noreturn") || calls.iter().any(|call| call.attributes().has("noreturn"));
    let stub = module.declare(&format!("{PREFIX}{symbol}"), function.signature());
    if stub.is_declaration() {
        define(module, stub, function, ends);
    }
    for &call in &calls {
        remarks::stubbed(call, &symbol, if ends { StubAction::Faults } else { StubAction::ReturnsZero });
        call.attributes().remove(Place::Result, &RESULT_PROMISES);
        call.attributes().remove(Place::Function, &CALL_PROMISES);
        (0..call.args().len()).for_each(|at| call.attributes().remove(Place::Param(at), &PARAM_PROMISES));
    }
    let locals: IndexSet<_> = calls.iter().flat_map(|call| call.args()).map(base).filter(|&it| is_local(it)).collect();
    locals.into_iter().filter_map(Value::as_inst).for_each(|local| start_as_zeros(module, local));
    function.replace_uses_with(stub.value());
    stub
}

fn define(module: &Module, stub: Function, function: Function, ends: bool) {
    let context = module.context();
    stub.set_linkage(Linkage::LLVMInternalLinkage);
    for place in (0..function.params().len()).map(Place::Param).chain([Place::Result]) {
        let passing = PASSING.iter().filter_map(|name| function.attributes().get(place, name));
        passing.for_each(|attribute| stub.attributes().add(place, attribute));
    }
    let builder = Builder::at_end(stub.add_block(""));
    if ends {
        let name = SourcePath::of(&function.name()).seen_from(None);
        let text = context.const_bytes(format!("called `{name}`, which is stubbed and cannot return\0").as_bytes());
        let message = add_constant(module, "kernlift.stub_message", text);
        builder.call(module.declare(STUB_CALLED, context.void().function(&[context.pointer()])), &[*message]);
        builder.unreachable();
        return;
    }
    if let Some((address, ty)) = zero::result_in_memory(stub) {
        fill(&builder, address, context.int(8).zero(), context.int(64).const_int(module.layout().size(ty) as i64));
    }
    let result = stub.signature().result();
    builder.ret((!result.is_void()).then(|| result.zero()));
}

/// The function may have been meant to fill it in, as `clock_gettime` and constructors do.
fn start_as_zeros(module: &Module, local: Inst) {
    let is_start = |user: &Inst| user.called_function().is_some_and(|it| it.name().starts_with("llvm.lifetime.start"));
    let starts: Vec<_> = local.users().into_iter().filter_map(Value::as_inst).filter(is_start).collect();
    for start in if starts.is_empty() { vec![local] } else { starts } {
        let builder = Builder::before(start.next().expect("a terminator follows"));
        let long = module.context().int(64);
        let element = long.const_int(module.layout().size(local.allocated_type()) as i64);
        let bytes = builder.mul(builder.resize(local.operand(0), long, false), element);
        fill(&builder, *local, module.context().int(8).zero(), bytes);
    }
}
