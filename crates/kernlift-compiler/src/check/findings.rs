//! Traces each problem back to the user's own code, and keeps those that are worth telling.

use std::collections::{BTreeSet, HashMap, HashSet};

use kernlift_llvm::{Global, Inst};

use super::foreign;
use super::problem::{Kind, Problem};
use super::reach::Reach;
use super::rules::Rules;
use crate::frame::Frame;
use crate::names::SourcePath;
use crate::passes::RUN_DESTRUCTORS;

/// A problem, and the instruction of the user's own code that leads to it.
pub struct Finding {
    pub site: Inst,
    pub problem: Problem,
    /// Further lines of the same function that have the same cause.
    pub also: BTreeSet<u32>,
    /// Whether it lies in a library that the user's line calls.
    is_remote: bool,
    /// Whether it only disposes of what another line made.
    is_clean_up: bool,
}

impl Finding {
    fn new(site: Inst, mut problem: Problem, callee: Option<Global>, is_in_drop: bool) -> Self {
        let is_in_callee = callee.is_some_and(|callee| !callee.is_declaration() && !callee.is_variable());
        let is_remote = is_in_callee || !Frame::stack(site)[0].is_own();
        let inlined = Frame::stack(site).into_iter().take_while(|frame| !frame.is_own()).last();
        if let Some(called) = inlined.map(|frame| frame.symbol).or(callee.map(|callee| callee.name()))
            && let Some(kind) = foreign::intent(&called).filter(|&kind| kind != problem.kind)
        {
            problem = kind.about(SourcePath::of(&called).seen_from(None));
        }
        let is_clean_up = is_in_drop || problem.kind == Kind::Closes;
        Self { site, is_remote, is_clean_up, problem, also: BTreeSet::new() }
    }
}

/// A line that reads a file also allocates, calls through pointers and more. Only the file is worth telling.
pub fn most_telling(reach: &Reach, rules: &Rules) -> Vec<Finding> {
    let mut findings = all(reach, rules);
    if findings.iter().any(|finding| !finding.is_clean_up) {
        findings.retain(|finding| !finding.is_clean_up);
    }
    findings.sort_by_cached_key(|finding| (Frame::of_site(finding.site).place(), finding.problem.kind));
    let (mut best_of_line, mut told) = (HashMap::new(), HashSet::new());
    findings.retain(|Finding { site, problem: Problem { kind, subject }, is_remote, .. }| {
        let line = Frame::of_site(*site).place();
        let best = *best_of_line.entry(line.clone()).or_insert(*kind);
        let is_side_effect = *kind != best && (*is_remote || kind.is_incidental());
        !is_side_effect && told.insert((line, *kind, kind.is_told_for_each_subject().then(|| subject.clone())))
    });
    one_for_each_cause(findings)
}

/// A function that opens a file goes on to read it and to close it. That is one cause, told at its first line.
fn one_for_each_cause(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| finding.problem.kind);
    let mut causes: Vec<(Frame, Finding)> = Vec::new();
    for finding in findings {
        let (frame, Problem { kind, subject }) = (Frame::of_site(finding.site), &finding.problem);
        let is_its_cause = |(other, cause): &&mut (Frame, Finding)| {
            let is_same = *kind == cause.problem.kind
                && kind.is_told_once_for_a_function()
                && (!kind.is_told_for_each_subject() || *subject == cause.problem.subject);
            is_same_function(other, &frame) && (is_same || kind.follows_from(cause.problem.kind))
        };
        match causes.iter_mut().find(is_its_cause) {
            // The other lines of a `try` are only its clean-up.
            Some(_) if *kind == Kind::Catches => {}
            Some((other, cause)) => cause.also.extend(Some(frame.line).filter(|&line| line != other.line)),
            None => causes.push((frame, finding)),
        }
    }
    causes.sort_by_cached_key(|(frame, finding)| (frame.place(), finding.problem.kind));
    causes.into_iter().map(|(_, finding)| finding).collect()
}

/// A closure is part of the function that holds it.
fn is_same_function(one: &Frame, other: &Frame) -> bool {
    let holder = |frame: &Frame| frame.name(None).split("::{").next().map(String::from);
    one.file == other.file && holder(one) == holder(other)
}

fn all(reach: &Reach, rules: &Rules) -> Vec<Finding> {
    let (mut findings, mut in_libraries) = (Vec::new(), Vec::new());
    for &global in &reach.order {
        in_libraries.extend(rules.of_symbol(global).map(|problem| (problem, global)));
        for inst in global.as_function().into_iter().flat_map(|function| function.insts()) {
            match rules.of_inst(inst) {
                Some(problem) if reach.is_site(inst) => findings.push(Finding::new(inst, problem, None, false)),
                Some(problem) => in_libraries.push((problem, global)),
                None => {}
            }
        }
    }
    // Each problem spreads to all that reach it, the most telling first, up to the user's own code.
    in_libraries.sort_by_key(|(problem, _)| problem.kind);
    let mut tainted = HashSet::new();
    for (problem, source) in in_libraries {
        let mut pending = vec![(source, false)];
        while let Some((global, is_in_drop)) = pending.pop() {
            let is_in_drop = is_in_drop || is_destructor(global);
            for reference in if tainted.insert((global, is_in_drop)) { reach.references_to(global) } else { &[] } {
                match reference.inst.filter(|inst| reach.is_site(*inst)) {
                    Some(site) => findings.push(Finding::new(site, problem.clone(), Some(global), is_in_drop)),
                    None => pending.push((reference.from, is_in_drop)),
                }
            }
        }
    }
    findings
}

fn is_destructor(global: Global) -> bool {
    let path = SourcePath::of(&global.name());
    path.base_name() == "drop_in_place" || path.base_name().starts_with('~') || global.name() == RUN_DESTRUCTORS
}
