//! The passes that are the same for every target. What one cannot handle, it leaves for the check to refuse.

mod call_graph;
mod constants;
mod convergence;
mod fast_math;
mod faults;
mod function_values;
pub mod hidden_params;
mod host;
mod library_call;
mod math;
mod routines;
mod unwinding;
mod wide_integers;

use kernlift_bundle::FaultSite;
use kernlift_llvm::Module;

pub use faults::{is_cut, is_deferred};
pub use host::detach as detach_from_host;
pub use math::exact::{bind as bind_exact_math, is_known as is_exact_math};

use crate::{Error, Options, Result};

/// May run again after more was linked. `sites` then keeps its numbering, and grows.
pub fn run(module: &Module, options: &Options, sites: &mut Vec<FaultSite>) -> Result<()> {
    host::run(module);
    verify(module, "host")?;
    unwinding::run(module)?;
    verify(module, "unwinding")?;
    convergence::run(module);
    math::run(module, options)?;
    verify(module, "math")?;
    routines::run(module);
    verify(module, "routines")?;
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
    if function_values::run(module)? {
        verify(module, "function_values")?;
        convergence::run(module);
        add_faults(module, sites)?;
    }
    Ok(())
}

fn add_faults(module: &Module, sites: &mut Vec<FaultSite>) -> Result<()> {
    faults::run(module, sites)?;
    host::forbid_library_calls(module);
    unwinding::mark_functions(module);
    verify(module, "faults")
}

fn verify(module: &Module, pass: &str) -> Result<()> {
    if cfg!(debug_assertions) {
        module.verify().map_err(|error| Error::Internal(format!("after the pass `{pass}`: {error}")))?;
    }
    Ok(())
}
