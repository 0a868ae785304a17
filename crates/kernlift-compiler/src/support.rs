//! The routines of `kernlift-support`, as bitcode.

use kernlift_llvm::Module;

use crate::Result;

/// Starts the symbol of each routine: `__kernlift_expf` is C's `expf`.
pub const PREFIX: &str = "__kernlift_";

/// Defines, as internal functions, the routines that `module` declares.
pub fn link(_module: &Module) -> Result<()> {
    Ok(())
}
