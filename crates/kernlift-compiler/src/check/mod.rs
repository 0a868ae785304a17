//! Refuses what is left that cannot run on a device: all of it at once, each at the user's own line.

mod diagnostic;
mod foreign;
mod frame;
mod intrinsics;
mod problem;
mod reach;
mod rules;

use std::collections::{HashMap, HashSet};

use kernlift_llvm::{Global, Inst, Module};

pub use diagnostic::Diagnostic;
pub use problem::HOW_TO_GET_BITCODE;

use crate::entries::Loaded;
use crate::link::Library;
use crate::{Error, Result};
use frame::Frame;
use problem::{Kind, Problem};
use reach::Reach;
use rules::Rules;

/// A problem, and the instruction of the user's own code that leads to it.
struct Finding {
    site: Inst,
    problem: Problem,
    /// Whether it lies in a library that the instruction calls.
    is_remote: bool,
}

pub fn run(module: &Module, entries: &[Loaded], library: &mut Library) -> Result<()> {
    let has_mutable_variables = module.variables().iter().any(|variable| !variable.is_read_only());
    let constructed =
        if has_mutable_variables { library.constructed_variables(module.session())? } else { HashSet::new() };
    let (mut reports, mut seen) = (Vec::new(), HashSet::new());
    for entry in entries {
        reports.extend(entry.entry.as_ref().err().map(|diagnostic| diagnostic.render()));
        let rules = Rules { library, constructed: &constructed, layout: module.layout(), is_map: entry.is_map };
        let reach = Reach::from(entry.function(module));
        for finding in most_telling(findings(&reach, &rules)) {
            if seen.insert((Frame::of_site(finding.site).place(), finding.problem.clone())) {
                reports.push(describe(entry, &reach, &finding).render());
            }
        }
    }
    if reports.is_empty() { Ok(()) } else { Err(Error::Refused(reports.join("\n\n"))) }
}

fn findings(reach: &Reach, rules: &Rules) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut in_libraries = Vec::new();
    for &global in &reach.order {
        in_libraries.extend(rules.of_symbol(global).map(|problem| (problem, global)));
        for inst in global.as_function().into_iter().flat_map(|function| function.insts()) {
            match rules.of_inst(inst) {
                Some(problem) if reach.is_site(inst) => {
                    findings.push(Finding { site: inst, problem, is_remote: false })
                }
                Some(problem) => in_libraries.push((problem, global)),
                None => {}
            }
        }
    }
    // Each problem spreads to all that reach it, the most telling first, up to the user's own code.
    in_libraries.sort_by_key(|(problem, _)| problem.kind);
    let mut tainted = HashSet::<Global>::new();
    for (problem, source) in in_libraries {
        let mut pending = vec![source];
        while let Some(global) = pending.pop() {
            for reference in if tainted.insert(global) { reach.references_to(global) } else { &[] } {
                match reference.inst.filter(|inst| reach.is_site(*inst)) {
                    Some(site) => {
                        let is_remote = !global.is_declaration() && !global.is_variable();
                        findings.push(Finding { site, problem: problem.clone(), is_remote });
                    }
                    None => pending.push(reference.from),
                }
            }
        }
    }
    findings
}

/// One line that reads a file also allocates, calls through pointers and more. Only the file is worth telling.
fn most_telling(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| finding.problem.kind);
    let has_cause = findings.first().is_some_and(|finding| finding.problem.kind != Kind::Frees);
    let mut best_of_line = HashMap::new();
    let mut told = HashSet::new();
    findings.retain(|finding| {
        let Problem { kind, subject } = &finding.problem;
        let line = Frame::of_site(finding.site).place();
        let best = *best_of_line.entry(line.clone()).or_insert(*kind);
        let is_side_effect =
            (*kind != best && (finding.is_remote || kind.is_incidental())) || (*kind == Kind::Frees && has_cause);
        !is_side_effect && told.insert((line, *kind, kind.is_told_for_each_subject().then(|| subject.clone())))
    });
    findings.sort_by_cached_key(|finding| Frame::of_site(finding.site).place());
    findings
}

fn describe(entry: &Loaded, reach: &Reach, finding: &Finding) -> Diagnostic {
    let (home, name) = (entry.path.crate_name(), entry.path.within_crate().join("::"));
    let mut chain = reach.chain(finding.site);
    let outermost = chain.pop().expect("a chain starts at an entry");
    let mut steps: Vec<_> =
        chain.iter().map(|frame| format!("{} {}", frame.preposition(), frame.describe(home))).collect();
    steps.push(format!("from entry `{name}`{}", outermost.position()));
    let (reason, label, help) = finding.problem.words();
    Diagnostic {
        title: format!("`{name}` cannot run on a device: {reason}"),
        frame: Frame::of_site(finding.site),
        label,
        notes: vec![format!("called {}", steps.join(", "))],
        help: help.to_owned(),
    }
}
