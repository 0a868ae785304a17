//! Turns panics, assertions, aborts and throws into faults: a call that records a site's number and its values,
//! and ends the item. The host words the message, so no formatter stays in the kernel.

mod calls;
mod decode;
mod draft;
mod languages;
mod printf;
mod record;
mod rust_format;
mod rust_formatter;
mod site;
mod unmerge;
mod users_line;
mod variadic;
mod visible_stores;

use indexmap::IndexSet;
use kernlift_bundle::FaultSite;
use kernlift_llvm::{Function, Inst, Module, Opcode};

use super::inlining_requests;
use crate::{Result, names};
use draft::Drafts;
pub use languages::{ABSENT_FEATURE, STUB_CALLED, UNKNOWN_FUNCTION};
use languages::{ARGUMENT_BUILDERS, Ending, name_in_tables};
pub use record::PREFIX as FAULT_PREFIX;
pub use site::add_literal;
pub use users_line::find_users_lines;

/// Forwards stores to loads and folds branches, twice, since each makes room for the other.
const SIMPLIFY: &str = "sroa,sccp,instsimplify,simplifycfg,sroa,early-cse,simplifycfg,instsimplify";

/// How many levels of helpers are inlined to learn a message or a line, and how many instructions each may have.
const INLINING_DEPTH: usize = 8;
const INLINING_SIZE: usize = 300;
/// A helper that also returns, such as one that allocates, may be all over a program. Its copies may have this many.
const INLINING_GROWTH: usize = 1500;

/// Parting one merged fault can uncover more, so there is a limit.
const UNMERGINGS: usize = 256;

/// Whether the linker must leave out this definition, because the pass replaces its uses.
pub fn is_cut(symbol: &str) -> bool {
    names::is_rust(symbol) && Ending::of(symbol).is_some()
}

/// Whether this formats. Faults usually are its only users, so it is worth linking only if it outlasts them.
pub fn is_deferred(symbol: &str) -> bool {
    names::is_rust(symbol) && rust_formatter::is_told_by_name(symbol)
}

/// Whether a call of `function` becomes a fault, whatever arguments it is given.
pub fn takes_any_call(function: Function) -> bool {
    function.is_declaration() && function.params().is_empty() && Ending::of(&function.name()).is_some()
}

pub fn run(module: &Module, sites: &mut Vec<FaultSite>) -> Result<()> {
    for function in module.definitions() {
        let name = name_in_tables(&function.name());
        if ARGUMENT_BUILDERS.iter().any(|start| name.starts_with(start)) {
            function.calls().into_iter().for_each(inlining_requests::add);
        }
    }
    // This comes first so that no marker is inlined into a `try`.
    module.run_passes("always-inline", None)?;

    let mut drafts = Drafts::new(module);
    calls::draft_all(module, &mut drafts);
    module.run_passes("globaldce", None)?;
    decode_all(module, &mut drafts)?;
    for _ in 0..INLINING_DEPTH {
        if variadic::run(&mut drafts) {
            decode_all(module, &mut drafts)?;
        }
        let mut small: IndexSet<_> = drafts.markers().into_iter().map(Inst::function).collect();
        small.retain(|function| {
            let size = function.insts().len();
            size <= INLINING_SIZE && (!function.returns() || size * function.calls().len() <= INLINING_GROWTH)
        });
        let helpers = drafts.markers().into_iter().filter(|marker| small.contains(&marker.function()));
        let helpers = helpers.filter(|&marker| gains_by_inlining(&drafts, marker));
        let helpers: IndexSet<_> = helpers.map(Inst::function).collect();
        let calls = helpers.into_iter().flat_map(Function::calls).filter(|call| call.is(Opcode::LLVMCall));
        let calls: Vec<_> = calls.collect();
        if calls.is_empty() {
            break;
        }
        calls.into_iter().for_each(inlining_requests::add);
        module.run_passes("always-inline,globaldce", None)?;
        decode_all(module, &mut drafts)?;
    }

    module.run_passes("globaldce", None)?;
    let faulting: IndexSet<_> = drafts.markers().into_iter().map(Inst::function).collect();
    site::finish_all(module, &drafts, sites);
    for &function in &faulting {
        module.run_passes_on(function, SIMPLIFY)?;
    }
    module.run_passes("globaldce", None)?;
    visible_stores::run(module)
}

fn decode_all(module: &Module, drafts: &mut Drafts) -> Result<()> {
    let mut changed: IndexSet<_> = drafts.markers().into_iter().map(Inst::function).collect();
    let mut unmergings = 0;
    while !changed.is_empty() {
        for &function in &changed {
            module.run_passes_on(function, SIMPLIFY)?;
        }
        let markers = drafts.markers().into_iter().map(|marker| (marker.function(), marker));
        let markers: Vec<_> = markers.filter(|(function, _)| changed.contains(function)).collect();
        changed.clear();
        for (function, marker) in markers {
            if let Some(draft) = decode::step(module, marker, drafts.read(marker)) {
                drafts.replace(marker, draft);
                changed.insert(function);
            } else if unmergings < UNMERGINGS && drafts.read(marker).needs_constant() && unmerge::run(marker) {
                unmergings += 1;
                changed.insert(function);
            }
        }
    }
    Ok(())
}

/// Whether the callers of the marker's function can tell more of its message or its place.
fn gains_by_inlining(drafts: &Drafts, marker: Inst) -> bool {
    let (function, draft) = (marker.function(), drafts.read(marker));
    let is_helper = !function.returns();
    let lacks_line = matches!(draft.place, draft::Place::Call) && site::is_in_library(marker);
    let lacks_something = lacks_line || draft.needs_constant();
    let gains = match is_helper {
        true => lacks_something || function.blocks().len() == 1,
        false => lacks_something && !function.attributes().has("noinline"),
    };
    gains && !function.signature().is_variadic()
}
