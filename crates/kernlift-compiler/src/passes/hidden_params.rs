//! Hands values that only an entry's caller knows, such as the item, down to the built-ins that need them.

use std::collections::HashMap;

use kernlift_llvm::{Builder, Function, Module, Place, Type, Value};

use crate::call_graph::with_callers;

/// Adds parameters of `types` to each of `roots` that has a body, and to everything that reaches one of `roots`.
/// The functions are replaced by new ones of the same names, which are returned.
pub fn add(module: &Module, roots: impl IntoIterator<Item = Function>, types: &[Type]) -> Vec<Function> {
    let needy: Vec<_> = with_callers(roots).into_iter().filter(|function| !function.is_declaration()).collect();
    add_to(module, &needy, types, |caller| of(caller, types.len()))
}

/// As [`add`], but to `needy` alone. `passed_by` tells what a caller passes.
pub fn add_to(
    module: &Module,
    needy: &[Function],
    types: &[Type],
    passed_by: impl Fn(Function) -> Vec<Value>,
) -> Vec<Function> {
    let longer: HashMap<_, _> = needy.iter().map(|&function| (function, lengthen(module, function, types))).collect();
    for &function in needy {
        for call in function.calls() {
            let args = [call.args(), passed_by(call.function())].concat();
            let new = Builder::before(call).call(longer[&function], &args);
            new.attributes().copy_from(call.attributes(), call.args().len());
            new.attributes().remove(Place::Function, &["memory"]);
            call.replace_with(new.value());
        }
        function.erase();
    }
    needy.iter().map(|function| longer[function]).collect()
}

/// The last `count` parameters of `function`.
pub fn of(function: Function, count: usize) -> Vec<Value> {
    let params = function.params();
    params[params.len() - count..].to_vec()
}

/// Moves the name and the body of `old` to a function that has more parameters, and no `...`.
pub fn lengthen(module: &Module, old: Function, types: &[Type]) -> Function {
    let (name, params) = (old.name(), old.signature().params());
    old.set_name("");
    let new = module.add_function(&name, old.signature().result().function(&[&params, types].concat()));
    new.set_linkage(old.linkage());
    new.set_calling_convention(old.calling_convention());
    new.attributes().copy_from(old.attributes(), params.len());
    // The optimiser infers it again, now with what is read through the new parameters.
    new.attributes().remove(Place::Function, &["memory"]);
    old.move_body_to(new);
    new
}
