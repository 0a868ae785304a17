//! Gives each instruction the line of Nim that it belongs to.

use kernlift_llvm::{Function, Inst};

use super::runtime::{is_in_library, is_users};

/// C counts on from a `#line`, but Nim means it for all that follows, up to the next.
pub fn pin(code: &str) -> String {
    let (mut pinned, mut number, mut is_continued) = (String::new(), None, false);
    for line in code.lines().filter(|line| !line.ends_with("\"generated_not_to_break_here\"")) {
        if let Some(rest) = line.strip_prefix("#line ") {
            number = rest.split(' ').next();
        } else if let Some(number) = number.filter(|_| !is_continued && !line.is_empty()) {
            pinned.extend(["#line ", number, "\n"]);
        }
        pinned.extend([line, "\n"]);
        is_continued = line.ends_with('\\');
    }
    pinned
}

/// Nim pastes in iterators and templates with their own lines. Those of its library get the user's line before them,
/// except that the head of a `for` loop comes before its line.
pub fn hide_library(function: Function) {
    if !is_users(function) {
        return;
    }
    let is_pasted = |inst: &Inst| inst.location().is_some_and(is_in_library);
    let insts: Vec<_> = function.insts().into_iter().filter(|inst| inst.location().is_some()).collect();
    let (mut before, mut end) = (function.subprogram().map(|scope| scope.start()), 0);
    for run in insts.chunk_by(|one, next| is_pasted(one) == is_pasted(next)) {
        end += run.len();
        if !is_pasted(&run[0]) {
            before = run[run.len() - 1].location();
            continue;
        }
        let is_jumped_back_to = |inst: &Inst| {
            let comes_later = |block: &kernlift_llvm::Block| insts[end..].contains(&block.terminator());
            inst.previous().is_none() && inst.block().predecessors().iter().any(comes_later)
        };
        let location = if run.iter().any(is_jumped_back_to) { insts[end].location() } else { before };
        run.iter().for_each(|inst| inst.set_location(location));
    }
}
