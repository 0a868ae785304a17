//! Spreads the outer loops of a `--loop` entry over the threads. Each thread runs the code around them, and its share
//! of their iterations. Runs after the check, when every call is direct.

mod accesses;
mod dependence;
mod flow;
mod forms;
mod items;
mod prepare;
mod shape;
mod spread;
mod updates;

use kernlift_llvm::{Function, Inst, Module};

pub use items::number_by_iteration;
pub use spread::Share;

use crate::Result;
use crate::check::{Diagnostic, refuse_if_any};
use crate::entries::{Form, Loaded};
use crate::frame::Frame;
use crate::link::Library;

/// The attribute of an entry whose loops were spread.
pub const SPREAD: &str = "kernlift-loop";

/// Why an entry's loop cannot be spread.
struct Obstacle {
    /// `None` is the entry as a whole.
    at: Option<Inst>,
    reason: String,
    help: &'static str,
}

impl Obstacle {
    fn at(inst: Inst, reason: impl Into<String>, help: &'static str) -> Self {
        Self { at: Some(inst), reason: reason.into(), help }
    }
}

pub fn run(module: &Module, entries: &[Loaded], library: &Library) -> Result<()> {
    let mut reports = Vec::new();
    for entry in entries.iter().filter(|entry| entry.form == Form::Loop) {
        let function = entry.function(module);
        prepare::run(module, function, library)?;
        if let Err(Obstacle { at, reason, help }) = spread_all(module, function, library) {
            let title = format!("`{}` cannot be spread over threads: {reason}", entry.path.within_crate().join("::"));
            let frame = at.map_or_else(|| Frame::of_symbol(*function), Frame::of_site);
            reports.push(Diagnostic::at(frame, title, help).render());
        }
    }
    refuse_if_any(&reports)
}

fn spread_all(module: &Module, function: Function, library: &Library) -> std::result::Result<(), Obstacle> {
    let mut loops = flow::outer_loops(function);
    // A loop that only fills a local table is part of the code that each thread runs.
    let writes = accesses::collect(module, function, &[], library).writing_blocks();
    let is_writing = |blocks: &flow::Blocks| blocks.iter().any(|block| writes.contains(block));
    if loops.iter().any(is_writing) {
        loops.retain(|blocks| is_writing(blocks) || !flow::has_constant_bound(blocks));
    }
    if loops.is_empty() {
        let help = "use `--map` for a function that handles one item, and `--kernel` for one that every thread runs";
        return Err(Obstacle { at: None, reason: "it has no loop".into(), help });
    }
    let loops =
        loops.into_iter().map(|blocks| shape::counted(module, blocks)).collect::<std::result::Result<Vec<_>, _>>()?;
    let found = accesses::collect(module, function, &loops, library);
    let colliding = dependence::check(&found, &loops)?;
    function.attributes().set_string(SPREAD, "");
    let item = items::add_slot(function);
    loops.iter().for_each(|counted| spread::run(module, counted, item));
    updates::make_atomic(module, &colliding);
    Ok(())
}
