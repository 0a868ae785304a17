//! Refuses what is left that cannot run on a device: all of it at once, each at the user's own line.

mod diagnostic;
mod findings;
mod foreign;
mod forms;
mod intrinsics;
mod problem;
mod reach;
mod rules;

use std::collections::HashSet;

use kernlift_llvm::Module;

pub use diagnostic::Diagnostic;
pub use forms::is_special_address;
pub use problem::HOW_TO_GET_BITCODE;

use crate::entries::{Form, Loaded};
use crate::frame::Frame;
use crate::input::NIM_TOP_LEVEL;
use crate::link::Library;
use crate::{Error, Result};
use findings::Finding;
use problem::{Kind, Problem};
use reach::Reach;
use rules::Rules;

/// `constructed` has the variables of the static constructors that cannot run.
pub fn run(module: &Module, entries: &[Loaded], library: &Library, constructed: &HashSet<String>) -> Result<()> {
    let (mut reports, mut seen) = (Vec::new(), HashSet::new());
    for entry in entries {
        reports.extend(entry.entry.as_ref().err().map(|diagnostic| diagnostic.render()));
        let rules = Rules { library, constructed, layout: module.layout(), is_map: entry.form != Form::Kernel };
        let reach = Reach::from(entry.function(module), library);
        for finding in findings::most_telling(&reach, &rules) {
            let ((file, line), Problem { kind, subject }) = (Frame::of_site(finding.site).place(), &finding.problem);
            let cause = |line| (file.clone(), line, *kind, kind.is_told_for_each_subject().then(|| subject.clone()));
            if seen.insert(cause(line)) {
                seen.extend(finding.also.iter().copied().map(cause));
                reports.push(describe(entry, &reach, &finding).render());
            }
        }
    }
    refuse_if_any(&reports)
}

/// Each report is a whole diagnostic.
pub fn refuse_if_any(reports: &[String]) -> Result<()> {
    if reports.is_empty() { Ok(()) } else { Err(Error::Refused(reports.join("\n\n"))) }
}

/// A longer call chain loses its middle.
const MOST_STEPS: usize = 100;

fn describe(entry: &Loaded, reach: &Reach, finding: &Finding) -> Diagnostic {
    let (home, name) = (entry.path.crate_name(), entry.path.within_crate().join("::"));
    let mut chain = reach.chain(finding.site);
    let is_closure = chain.last().is_some_and(Frame::is_runtime);
    if is_closure {
        chain.truncate(chain.iter().rposition(|frame| !frame.is_plumbing()).unwrap_or(0) + 1);
        chain.dedup_by(|outer, _| outer.is_runtime());
    }
    let outermost = chain.pop().expect("a chain starts at an entry");
    chain.retain(|frame| frame.file.is_some() || !frame.symbol.starts_with("kernlift."));
    let mut steps: Vec<_> = chain.iter().map(|frame| format!("from {}", frame.describe(home))).collect();
    if steps.len() > MOST_STEPS {
        let middle = MOST_STEPS / 2 - 1..steps.len() - MOST_STEPS / 2;
        steps.splice(middle.clone(), [format!("through {} more", middle.len())]);
    }
    steps.push(format!("from entry `{name}`{}", outermost.position()));
    let (reason, label, help) = finding.problem.words();
    let mut notes = vec![format!("called {}", steps.join(", "))];
    if !finding.also.is_empty() {
        let lines: Vec<_> = finding.also.iter().map(u32::to_string).collect();
        notes.push(format!("also at line{} {}", if lines.len() > 1 { "s" } else { "" }, lines.join(", ")));
    }
    let stub = worth_stubbing(finding, &chain, home)
        .filter(|_| !is_closure)
        .map(|name| format!("or, if a device can do without it, pass `--stub {}`", quoted_for_a_shell(&name)));
    Diagnostic {
        title: format!("`{name}` cannot run on a device: {reason}"),
        frame: Frame::of_site(finding.site),
        label,
        notes,
        helps: [help.to_owned()].into_iter().chain(stub).collect(),
    }
}

/// A missing function itself, or else the user's function that holds the problem. `chain` lacks the entry.
fn worth_stubbing(finding: &Finding, chain: &[Frame], home: Option<&str>) -> Option<String> {
    let Problem { kind, subject } = Some(&finding.problem).filter(|problem| problem.kind.may_be_stubbed())?;
    let is_called_here = finding.site.called_function().is_some_and(|callee| callee.is_declaration())
        && Frame::stack(finding.site)[0].is_own();
    let holder =
        chain.first().map(|frame| frame.name(home)).filter(|name| !name.contains(['{', '$']) && name != NIM_TOP_LEVEL);
    match kind {
        Kind::MissingFunction => Some(subject.clone()),
        _ => holder
            .or_else(|| (is_called_here && *kind == Kind::Clock && finding.also.is_empty()).then(|| subject.clone())),
    }
    .filter(|name| !name.starts_with("llvm.") && !name.starts_with("__cxx_"))
}

fn quoted_for_a_shell(name: &str) -> String {
    let is_plain = name.chars().all(|character| character.is_alphanumeric() || "_:".contains(character));
    if is_plain { name.into() } else { format!("'{}'", name.replace('\'', r"'\''")) }
}
