//! Refuses what is left that cannot run on a device: all of it at once, each at the user's own line.

mod diagnostic;
mod findings;
mod foreign;
mod intrinsics;
mod problem;
mod reach;
mod rules;

use std::collections::HashSet;

use kernlift_llvm::Module;

pub use diagnostic::Diagnostic;
pub use problem::HOW_TO_GET_BITCODE;

use crate::entries::Loaded;
use crate::frame::Frame;
use crate::link::Library;
use crate::{Error, Result};
use findings::Finding;
use reach::Reach;
use rules::Rules;

/// `constructed` has the variables of the static constructors that cannot run.
pub fn run(module: &Module, entries: &[Loaded], library: &Library, constructed: &HashSet<String>) -> Result<()> {
    let (mut reports, mut seen) = (Vec::new(), HashSet::new());
    for entry in entries {
        reports.extend(entry.entry.as_ref().err().map(|diagnostic| diagnostic.render()));
        let rules = Rules { library, constructed, layout: module.layout(), is_map: entry.is_map };
        let reach = Reach::from(entry.function(module), library);
        for finding in findings::most_telling(&reach, &rules) {
            if seen.insert((Frame::of_site(finding.site).place(), finding.problem.clone())) {
                reports.push(describe(entry, &reach, &finding).render());
            }
        }
    }
    if reports.is_empty() { Ok(()) } else { Err(Error::Refused(reports.join("\n\n"))) }
}

fn describe(entry: &Loaded, reach: &Reach, finding: &Finding) -> Diagnostic {
    let (home, name) = (entry.path.crate_name(), entry.path.within_crate().join("::"));
    let mut chain = reach.chain(finding.site);
    let outermost = chain.pop().expect("a chain starts at an entry");
    let mut steps: Vec<_> = chain.iter().map(|frame| format!("from {}", frame.describe(home))).collect();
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
