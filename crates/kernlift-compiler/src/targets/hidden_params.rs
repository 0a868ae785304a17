//! Hands values that only an entry's caller knows, such as the item, down to the built-ins that need them.

use std::collections::HashMap;

use kernlift_llvm::{Builder, Function, Module, Place, Type, Value};

use super::call_graph::CallGraph;

/// Adds parameters of `types` to each of `roots` that has a body, and to everything that reaches one of `roots`.
/// The functions are replaced by new ones of the same names, which are returned.
pub fn add(module: &Module, roots: impl IntoIterator<Item = Function>, types: &[Type]) -> Vec<Function> {
    let needy = CallGraph::of(module).callers_of(roots);
    let needy: Vec<_> = needy.into_iter().filter(|function| !function.is_declaration()).collect();
    let longer: HashMap<_, _> = needy.iter().map(|&function| (function, lengthen(module, function, types))).collect();
    for &function in &needy {
        for call in function.calls() {
            let args = [call.args(), of(call.function(), types.len())].concat();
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

fn lengthen(module: &Module, old: Function, types: &[Type]) -> Function {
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
