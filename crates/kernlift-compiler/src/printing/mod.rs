//! Defines each language's functions that print, over the support's routines. Runs only when nothing else is left to
//! link, since until then a fault may still take a call into its message.

mod c;
mod cpp;
mod rust;

use kernlift_llvm::Module;

use crate::Result;
use crate::passes::link_text;

pub use rust::is_cut;

const COMMON: &str = include_str!("common.ll");

/// Returns whether it defined anything.
pub fn link(module: &Module) -> Result<bool> {
    let needed = module.globals().into_iter().filter(|global| global.is_declaration() && global.is_used());
    let before: Vec<_> = needed.map(|global| global.name()).collect();
    rust::link(module)?;
    link_text(module, &[COMMON, &c::definitions(module), &cpp::definitions(module)].concat())?;
    c::note_long_doubles(module);
    Ok(before.iter().any(|name| module.global(name).is_none_or(|global| !global.is_declaration())))
}
