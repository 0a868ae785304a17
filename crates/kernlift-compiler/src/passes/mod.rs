//! The passes that are the same for every target. What one cannot handle, it leaves for the check to refuse.

mod call_graph;
mod convergence;
mod fast_math;
mod faults;
mod host;
mod library_call;
mod math;
mod routines;
mod unwinding;
mod wide_integers;

use kernlift_bundle::FaultSite;
use kernlift_llvm::Module;

pub use faults::{is_cut, is_deferred};

use crate::{Error, Options, Result};

/// May run again after more was linked. `sites` then keeps its numbering, and grows.
pub fn run(module: &Module, options: &Options, sites: &mut Vec<FaultSite>) -> Result<()> {
    let verify = |pass: &str| match cfg!(debug_assertions) {
        true => module.verify().map_err(|error| Error::Internal(format!("after the pass `{pass}`: {error}"))),
        false => Ok(()),
    };

    host::run(module);
    verify("host")?;
    unwinding::run(module)?;
    verify("unwinding")?;
    convergence::run(module);
    math::run(module, options)?;
    verify("math")?;
    routines::run(module);
    verify("routines")?;
    wide_integers::run(module);
    verify("wide_integers")?;
    fast_math::run(module, options.fast_math);
    verify("fast_math")?;

    // Only from here on do LLVM's own passes simplify the code.
    host::forbid_library_calls(module);
    faults::run(module, sites)?;
    verify("faults")?;

    host::forbid_library_calls(module);
    unwinding::mark_functions(module);
    Ok(())
}
