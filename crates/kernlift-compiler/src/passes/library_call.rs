//! Replacing the uses of a library's function.

use kernlift_llvm::{Builder, Function, Inst, Linkage, Module, Opcode, Place, Type, TypeKind, Value};

use super::ir::{result_types, signature_for};
use crate::support;

/// What a routine does to memory, as the number of LLVM's `memory` attribute.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    None = 0,
    ReadsArguments = 1,
    WritesArguments = 3,
}

/// Calls the support's routine for the C function `name`.
pub fn call_routine(
    module: &Module,
    builder: &Builder,
    name: &str,
    result: Type,
    args: &[Value],
    access: Access,
) -> Value {
    let signature = signature_for(result, args);
    let routine = module.declare(&format!("{}{name}", support::PREFIX), signature);
    routine.attributes().set(&["nounwind", "willreturn", "nosync", "nofree"]);
    routine.attributes().add(Place::Function, module.context().attribute("memory", access as u64));
    if access == Access::None {
        routine.attributes().set(&["speculatable"]);
    }
    *builder.call_value(signature, routine.value(), args)
}

/// The type that letters spell, result first: `v`oid, `i`nt, `l`ong, `p`ointer, or `x` for `float`.
pub fn signature(letters: &str, float: Type) -> Type {
    let context = float.context();
    let type_of = |letter| match letter {
        'v' => context.void(),
        'i' => context.int(32),
        'l' => context.int(64),
        'p' => context.pointer(),
        _ => float,
    };
    let types: Vec<_> = letters.chars().map(type_of).collect();
    types[0].function(&types[1..])
}

/// Puts what `expand` builds in place of each use of `function` that has the type `signature`.
pub fn replace(module: &Module, function: Function, signature: Type, expand: impl Fn(&Builder, &[Value]) -> Value) {
    let fits =
        |call: Inst| call.ty() == signature.result() && call.args().iter().map(|arg| arg.ty()).eq(signature.params());
    if function.calls().into_iter().all(fits) {
        for call in only_calls(module, function, signature) {
            let result = expand(&Builder::before(call), &call.args());
            if call.is_used() {
                call.replace_uses_with(result);
            }
            call.erase();
        }
    }
}

/// Leaves `function` with no uses but plain calls, and returns those. Its address becomes that of a wrapper.
pub fn only_calls(module: &Module, function: Function, signature: Type) -> Vec<Inst> {
    let plain_calls = || function.calls().into_iter().filter(|call| call.is(Opcode::LLVMCall)).collect::<Vec<_>>();
    let calls = plain_calls();
    if function.users().len() > calls.len() {
        // One wrapper for all rounds of linking, so that addresses compare as they did.
        let wrapper = module.declare(&format!("{}.as_value", function.name()), signature);
        function.replace_uses_with(wrapper.value());
        calls.into_iter().for_each(|call| call.set_callee(function));
        if wrapper.is_declaration() {
            wrapper.set_linkage(Linkage::LLVMInternalLinkage);
            let builder = Builder::at_end(wrapper.add_block(""));
            let result = builder.call_value(signature, function.value(), &wrapper.params());
            builder.ret(Some(*result).filter(|result| !result.ty().is_void()));
        }
    }
    plain_calls()
}

/// Builds a value of type `ty` from one call of `scalar` for each lane of `args`. Scalars go to every lane.
pub fn by_lanes(builder: &Builder, ty: Type, args: &[Value], scalar: impl Fn(&[Value]) -> Vec<Value>) -> Value {
    let is_struct = ty.kind() == TypeKind::Struct;
    let types = result_types(ty);
    let results = match types[0].kind() {
        TypeKind::Vector(_, lanes) => {
            (0..lanes).fold(types.iter().map(|ty| ty.poison()).collect(), |all: Vec<_>, lane| {
                let lane = builder.context().int(32).const_int(lane.into());
                let pick =
                    |&arg: &Value| if arg.ty() == arg.ty().scalar() { arg } else { builder.extract_element(arg, lane) };
                let values = scalar(&args.iter().map(pick).collect::<Vec<_>>());
                all.into_iter().zip(values).map(|(vector, value)| builder.insert_element(vector, value, lane)).collect()
            })
        }
        _ => scalar(args),
    };
    let insert = |all, (&result, at)| builder.insert_value(all, result, at);
    if is_struct { results.iter().zip(0..).fold(ty.poison(), insert) } else { results[0] }
}
