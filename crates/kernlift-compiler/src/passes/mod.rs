//! The passes that are the same for every target. What one cannot handle, it leaves for the check to refuse.

use kernlift_bundle::FaultSite;
use kernlift_llvm::Module;

use crate::{Options, Result};

/// Whether the linker must leave out this definition, because a pass replaces its uses.
pub fn is_cut(symbol: &str) -> bool {
    matches!(symbol, "abort" | "__assert_fail") || symbol.ends_with("9panicking9panic_fmt")
}

/// Whether this is a formatter. Panics usually are its only users, so it is worth linking only if it outlasts [`run`].
pub fn is_deferred(symbol: &str) -> bool {
    symbol.contains("4core3fmt") && symbol.ends_with("3fmt")
}

/// May run again after more was linked. `sites` then keeps its numbering, and grows.
pub fn run(_module: &Module, _options: &Options, _sites: &mut Vec<FaultSite>) -> Result<()> {
    Ok(())
}
