//! Initialisation on first use: C++'s local statics, and Rust's `Once`, `OnceLock` and `LazyLock`. POSIX's mutexes
//! share their locks.

use kernlift_llvm::{Builder, Inst, Module, Type, Value};

use super::ir::signature_for;
use super::runtime::{self, calls_of};
use crate::Result;
use crate::builtins::Builtin;

const IR: &str = concat!(include_str!("once.ll"), include_str!("mutex.ll"));

/// What `mutex.ll` defines under the host's names.
const POSIX: [&str; 4] = ["pthread_mutex_lock", "pthread_mutex_trylock", "pthread_mutex_unlock", "pthread_once"];

pub const RUST_ONCE: &str = "std::sys::sync::once::futex::Once::call";

pub fn run(module: &Module) -> Result<()> {
    let mut is_used = POSIX.iter().any(|name| module.function(name).is_some_and(|it| it.is_declaration()));
    let mut replace = |path: &str, arity: usize, expand: &dyn Fn(&Builder, &[Value]) -> Inst| {
        for call in calls_of(module, path).into_iter().filter(|call| call.args().len() == arity) {
            call.replace_with(*expand(&Builder::before(call), &call.args()));
            is_used = true;
        }
    };
    replace("__cxa_guard_acquire", 1, &|builder, args| acquire(module, builder, args[0]));
    replace("__cxa_guard_release", 1, &|builder, args| release(module, builder, args[0]));
    replace(RUST_ONCE, 5, &|builder, args| {
        call(module, builder, "call", module.context().void(), &[args[0], args[2], args[3]])
    });
    if is_used { link(module) } else { Ok(()) }
}

/// Gives 1 to the item that must initialise, and 0 to the others once it has.
pub fn acquire(module: &Module, builder: &Builder, guard: Value) -> Inst {
    let context = module.context();
    let node = Builder::at_start(builder.block().function().entry_block()).alloca(context.pointer().array(3));
    call(module, builder, "acquire_guard", context.int(32), &[guard, *node])
}

pub fn release(module: &Module, builder: &Builder, guard: Value) -> Inst {
    call(module, builder, "release_guard", module.context().void(), &[guard])
}

pub fn link(module: &Module) -> Result<()> {
    runtime::link(module, IR)
}

/// Runs after the last fault was added.
pub fn abandon_on_faults(module: &Module) -> Result<()> {
    let Some(stop) = Builtin::Stop.used_in(module).filter(|_| module.global("kernlift.once.innermost").is_some())
    else {
        return Ok(());
    };
    for stop in stop.calls() {
        call(module, &Builder::before(stop), "abandon", module.context().void(), &[]);
    }
    link(module)
}

fn call(module: &Module, builder: &Builder, name: &str, result: Type, args: &[Value]) -> Inst {
    builder.call(module.declare(&format!("kernlift.once.{name}"), signature_for(result, args)), args)
}
