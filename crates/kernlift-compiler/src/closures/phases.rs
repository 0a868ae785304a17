//! Refuses block-level code that would behave in one way on host threads and in another on a device, where every
//! thread runs the code between phases and has its own copy of the variables there.

use indexmap::IndexSet;
use kernlift_llvm::{Function, Global, Inst};

use super::summary::State;
use super::{places, refuse_all, shape};
use crate::Result;
use crate::check::Diagnostic;
use crate::entries::Loaded;
use crate::frame::Frame;
use crate::names;
use crate::passes::closures::is_phase;
use crate::pipeline::Linked;
use crate::references::{is_shared_state, symbols_in};

pub fn check(linked: &Linked) -> Result<()> {
    let blocks = linked.entries.iter().filter(|entry| entry.form == crate::entries::Form::Kernel);
    refuse_all(blocks.flat_map(|entry| refusals(entry, entry.function(&linked.module))).collect())
}

fn refusals(entry: &Loaded, root: Function) -> Vec<String> {
    let title = |reason: &str| format!("`{}` cannot run on a device: {reason}", entry.path.within_crate().join("::"));
    // Each function between phases, with the user's line that leads to it.
    let (mut between, mut lines, mut found) = (IndexSet::from([root]), vec![None], Vec::new());
    let mut next = 0;
    while let Some(&function) = between.get_index(next) {
        for inst in function.insts() {
            let line = || Some(Frame::of_site(inst)).filter(Frame::is_own).or(lines[next].clone());
            if let Some((frame, effect)) = effect_of(inst).and_then(|effect| Some((line()?, effect))) {
                let reason = format!("it {effect} between phases, where every thread of the block would");
                found.push(Diagnostic::at(frame, title(&reason), "do this in a phase"));
            }
            match inst.called_function() {
                Some(phase) if is_phase(&phase.name()) => found.extend(shares_cell(phase).map(|frame| {
                    let reason = "a phase captures a cell or an atomic, of which each thread would have its own";
                    Diagnostic::at(frame, title(reason), "use `Block::atomics`, or return the value from the phase")
                })),
                Some(callee) if !between.contains(&callee) => {
                    lines.push(line());
                    between.insert(callee);
                }
                _ => {}
            }
        }
        next += 1;
    }
    found.iter().map(Diagnostic::render).collect()
}

fn effect_of(inst: Inst) -> Option<&'static str> {
    let is_users_state = |global: Global| {
        let is_mutable = is_shared_state(global) || global.is_variable() && global.is_thread_local();
        is_mutable && names::is_rust(&global.name()) && State::of(global) == State::Other
    };
    if inst.called_function().is_some_and(|callee| callee.name().starts_with("kernlift.print.")) {
        return Some("prints");
    }
    symbols_in(*inst).into_iter().any(is_users_state).then_some("uses a mutable static")
}

/// The start of the phase's closure, if that captures a cell.
fn shares_cell(phase: Function) -> Option<Frame> {
    let closure = *shape::params(phase)?.last()?;
    shape::holds_cell(closure).then(|| Some(places::first_users_frame(*phase)?.start()))?
}
