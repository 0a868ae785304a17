//! The passes that are the same for every target. What one cannot handle, it leaves for the check to refuse.

mod alignment;
mod assembly;
pub mod closures;
mod cold_formatting;
mod constants;
mod convergence;
mod cpu_features;
mod evaluate_constructors;
mod fast_math;
mod faults;
mod function_values;
mod hash_seeds;
mod heap;
pub mod hidden_params;
mod host;
pub mod inlining_requests;
mod instrumentation;
pub mod ir;
mod library_call;
mod locks;
mod math;
mod once;
mod relative_tables;
pub mod relocation;
mod routines;
mod runtime;
mod shared_variables;
mod soft_floats;
pub mod source_names;
mod sse;
mod stack_checks;
mod start_up;
mod thread_locals;
mod unwinding;
mod varargs;
mod wide_integers;

use kernlift_bundle::FaultSite;
use kernlift_llvm::Module;

pub use constants::{add_constant, leaves};
pub use evaluate_constructors::evaluate_constructors;
pub use faults::{FAULT_PREFIX, STUB_CALLED, is_deferred};
pub use host::{C_CONVENTION, detach as detach_from_host};
pub use library_call::by_lanes;
pub use math::exact::{bind as bind_exact_math, is_known as is_exact_math};
pub use math::name_in_c as math_name;
pub use runtime::{CONSTRUCTORS, link as link_text};
pub use soft_floats::{holds_unusual_float, is_left_with_unusual_float, retype as retype_soft_floats};
pub use start_up::START_UP;
pub use thread_locals::destructors::RUN_DESTRUCTORS;
pub use unwinding::make_call;

use crate::{Error, Options, Result};

/// Whether the linker must leave out this definition, because a pass replaces its uses.
pub fn is_cut(symbol: &str) -> bool {
    let replaced = [
        cpu_features::RUST_CACHE,
        cpu_features::RUST_DETECT,
        once::RUST_ONCE,
        thread_locals::destructors::RUST_REGISTER,
    ];
    let by_pass = [closures::is_cut, faults::is_cut, hash_seeds::is_cut, heap::is_cut];
    by_pass.iter().any(|is_cut| is_cut(symbol)) || replaced.iter().any(|path| runtime::is_named(symbol, path))
}

/// May run again after more was linked. `sites` then keeps its numbering, and grows.
pub fn run(module: &Module, options: &Options, sites: &mut Vec<FaultSite>) -> Result<()> {
    shared_variables::make_writable(module);
    source_names::run(module);
    instrumentation::run(module);
    cpu_features::answer_tests(module);
    assembly::run(module);
    verify(module, "assembly")?;
    host::run(module);
    verify(module, "host")?;
    unwinding::run(module)?;
    verify(module, "unwinding")?;
    closures::run(module);
    verify(module, "closures")?;
    start_up::forget_exit_handlers(module);
    once::run(module)?;
    verify(module, "once")?;
    locks::run(module)?;
    hash_seeds::run(module);
    verify(module, "hash_seeds")?;
    sse::run(module);
    verify(module, "sse")?;
    cpu_features::remove_guarded_code_early(module)?;
    convergence::run(module);
    math::run(module, options)?;
    verify(module, "math")?;
    routines::run(module);
    verify(module, "routines")?;
    heap::run(module)?;
    verify(module, "heap")?;
    wide_integers::run(module);
    verify(module, "wide_integers")?;
    fast_math::run(module, options.fast_math);
    verify(module, "fast_math")?;

    // Only from here on do LLVM's own passes simplify the code.
    host::forbid_library_calls(module);
    add_faults(module, sites)
}

/// The passes that must see the whole program.
pub fn finish(module: &Module, sites: &mut Vec<FaultSite>) -> Result<()> {
    thread_locals::destructors::run(module)?;
    let has_function_values = function_values::run(module)?;
    verify(module, "function_values")?;
    convergence::run(module);
    if cpu_features::remove_guarded_code(module)? || has_function_values {
        add_faults(module, sites)?;
    }
    relative_tables::run(module);
    verify(module, "relative_tables")?;
    alignment::run(module)?;
    verify(module, "alignment")?;
    varargs::run(module);
    verify(module, "varargs")?;
    soft_floats::lower_operations(module)?;
    verify(module, "soft_floats")?;
    start_up::run(module)?;
    host::forbid_library_calls(module);
    unwinding::mark_functions(module);
    verify(module, "start_up")
}

/// The passes that only code which passed the check can take.
pub fn lower(module: &Module, sites: &mut Vec<FaultSite>) -> Result<()> {
    module.run_passes("globaldce", None)?;
    faults::find_users_lines(module, sites);
    cold_formatting::run(module);
    inlining_requests::withdraw(module);
    stack_checks::run(module, sites);
    once::abandon_on_faults(module)?;
    host::forbid_library_calls(module);
    unwinding::mark_functions(module);
    verify(module, "stack_checks")?;
    thread_locals::run(module);
    verify(module, "thread_locals")
}

fn add_faults(module: &Module, sites: &mut Vec<FaultSite>) -> Result<()> {
    faults::run(module, sites)?;
    host::forbid_library_calls(module);
    unwinding::mark_functions(module);
    verify(module, "faults")
}

fn verify(module: &Module, pass: &str) -> Result<()> {
    // A large module takes long, and is still verified once all passes have run.
    if cfg!(debug_assertions) && module.functions().len() <= 200 {
        module.verify().map_err(|error| Error::Internal(format!("after the pass `{pass}`: {error}")))?;
    }
    Ok(())
}
