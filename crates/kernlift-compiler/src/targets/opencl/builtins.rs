//! The built-ins that the optimiser should see through. Later steps and the writer take the others.

use kernlift_bundle::abi::{CONSOLE_GLOBAL, HEAP_GLOBAL, STATE_GLOBAL, State};
use kernlift_llvm::{Builder, Global, Inst, Module, Place, Value};

use crate::builtins::{Builtin, SHARED_SECTION};
use crate::targets::{Launch, entry_function, hidden_params, load_launchers_pointer, shared_memory};

pub const DYNAMIC_SHARED: &str = "kernlift_dynamic_shared";

/// Each entry gets the item as its last parameter.
pub fn lower(module: &Module, entries: &[Launch]) {
    entries.iter().for_each(|launch| launch.annotate(entry_function(module, launch.entry)));
    Builtin::Worker.declare(module).replace_uses_with(Builtin::Item.declare(module).value());
    let roots = super::entries(module).into_iter().chain(Builtin::Item.used_in(module));
    hidden_params::add(module, roots, &[module.context().int(64)]);
    for builtin in Builtin::all() {
        for call in builtin.declare(module).calls() {
            implement(module, builtin, call).into_iter().for_each(|value| call.replace_with(value));
        }
    }
    // Otherwise the optimiser could turn a store into a first value, which shared memory cannot have.
    shared_memory::variables(module).into_iter().for_each(Global::set_externally_initialized);
    // A `switch` reads better than a table, and a table can hold no shared address.
    module.definitions().iter().for_each(|function| function.attributes().set_string("no-jump-tables", "true"));
}

fn implement(module: &Module, builtin: Builtin, call: Inst) -> Option<Value> {
    use Builtin::*;
    let builder = Builder::before(call);
    match builtin {
        Item | Worker => Some(hidden_params::of(call.function(), 1)[0]),
        Builtin::State => Some(*bytes(module, STATE_GLOBAL, size_of::<self::State>() as u64)),
        Heap => Some(load_launchers_pointer(module, &builder, HEAP_GLOBAL, 0)),
        Console => Some(load_launchers_pointer(module, &builder, CONSOLE_GLOBAL, 0)),
        TakesPtx => Some(call.ty().zero()),
        DynamicShared => Some(*shared_bytes(module, DYNAMIC_SHARED, 0)),
        ThreadIndex(_) | BlockIndex(_) | BlockDim(_) | GridDim(_) => {
            call.attributes().add(Place::Function, module.context().attribute("memory", 0));
            call.attributes().set(&["willreturn"]);
            None
        }
        Stop | Trap | StackLeft | Barrier | WarpShuffle | WarpBallot | WarpBarrier => None,
    }
}

/// A variable that the launcher provides.
fn bytes(module: &Module, name: &str, count: u64) -> Global {
    module.global(name).unwrap_or_else(|| {
        let variable = module.add_variable(name, module.context().int(8).array(count), 0);
        variable.set_align(16);
        variable
    })
}

pub fn shared_bytes(module: &Module, name: &str, count: u64) -> Global {
    let variable = bytes(module, name, count);
    variable.set_section(SHARED_SECTION);
    variable
}
