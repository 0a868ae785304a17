//! The lists that follow the trees.

use std::collections::{BTreeMap, BTreeSet};
use std::slice;

use kernlift_compiler::MathMode;
use kernlift_compiler::explain::*;

use super::Text;

const MOST_PLACES: usize = 4;
const MOST_CALLEES: usize = 6;
const MOST_ROWS: usize = 12;

impl Text<'_> {
    pub(super) fn sections(&self) -> Vec<Vec<String>> {
        let Explanation { function_values, stubs, faults, math, targets, .. } = self.explanation;
        let mut sections = vec![
            self.section("function values", function_values.iter().map(|value| self.function_value(value))),
            self.section("stubbed", stubs.iter().map(|stub| self.stub(stub))),
            self.section("faults", self.faults(faults)),
            self.section("math", math.iter().map(|call| self.math(call))),
        ];
        sections.extend(targets.iter().map(|code| self.section(&code.target, self.target(code))));
        sections.retain(|section| section.len() > 1);
        sections
    }

    fn section(&self, title: &str, rows: impl IntoIterator<Item = String>) -> Vec<String> {
        let rows = self.shortened(rows, MOST_ROWS).into_iter().map(|row| format!("  {row}"));
        [title.to_owned()].into_iter().chain(rows).collect()
    }

    /// Such as `a.c:3, 9, b.c:4`.
    pub(super) fn places<'a>(&self, lines: impl Iterator<Item = &'a Line>) -> String {
        let mut last_file = None;
        let describe = |line: &'a Line| match last_file.replace(&line.file) {
            Some(file) if *file == line.file => line.line.to_string(),
            _ => line.to_string(),
        };
        let mut places: Vec<_> = BTreeSet::from_iter(lines).into_iter().map(describe).collect();
        if !self.is_whole && places.len() > MOST_PLACES + 1 {
            let rest = places.drain(MOST_PLACES..).count();
            places.push(format!("and {rest} more"));
        }
        places.join(", ")
    }

    /// Without debug info, the functions stand in for the lines.
    fn sites(&self, sites: &[Site]) -> String {
        let lines = self.places(sites.iter().filter_map(|site| site.at.as_ref()));
        let functions =
            sites.iter().filter(|site| site.at.is_none()).map(|it| format!("in {}", self.short_name(it.function)));
        let mut parts = self.shortened([lines].into_iter().filter(|it| !it.is_empty()).chain(functions), MOST_PLACES);
        let libraries: BTreeSet<_> = sites.iter().map(|site| site.through.map(|it| self.short_name(it))).collect();
        if let [Some(library)] = &Vec::from_iter(libraries)[..] {
            parts.push(format!("through {library}"));
        }
        if sites.is_empty() { "in kernlift's own routines".into() } else { parts.join(", ") }
    }

    fn row(&self, text: &str, sites: &[Site]) -> String {
        format!("{text}  {}", self.sites(sites))
    }

    fn function_value(&self, value: &FunctionValue) -> String {
        let mut callees = value.callees.clone();
        callees.sort_by_key(|&callee| (self.function(callee).origin != Origin::Own, &self.function(callee).name));
        let callees = self.shortened(callees.into_iter().map(|callee| self.short_name(callee)), MOST_CALLEES);
        let callees = if callees.is_empty() { "no function".into() } else { callees.join(", ") };
        format!("{} → {callees}", self.sites(slice::from_ref(&value.site)))
    }

    fn stub(&self, stub: &Stub) -> String {
        let action = match stub.action {
            StubAction::ReturnsZero => "does nothing, by --stub",
            StubAction::Faults => "faults, by --stub",
            StubAction::AnswersAbsent => "finds no feature, by kernlift",
            _ => "is dropped, by kernlift",
        };
        self.row(&format!("{} {action}", stub.name), &stub.sites)
    }

    /// Those that only libraries raise are counted by the call that leads to them.
    fn faults(&self, faults: &[Fault]) -> Vec<String> {
        let (mut rows, mut by_call) = (Vec::new(), BTreeMap::<&Site, Vec<&Fault>>::new());
        let row = |fault: &Fault, sites: &[Site]| self.row(&format!("{:?}", fault.message), sites);
        for fault in faults {
            match self.is_whole || fault.sites.iter().any(|site| site.through.is_none()) {
                true => rows.push(row(fault, &fault.sites)),
                false => fault.sites.iter().for_each(|site| by_call.entry(site).or_default().push(fault)),
            }
        }
        rows.extend(by_call.into_iter().map(|(site, faults)| match faults[..] {
            [fault] => row(fault, slice::from_ref(site)),
            _ => self.row(&format!("{} kinds", faults.len()), slice::from_ref(site)),
        }));
        rows
    }

    fn math(&self, call: &MathCall) -> String {
        let words = |route: &MathRoute| match (route.source, call.mode) {
            (MathSource::Libdevice, _) => "libdevice",
            (MathSource::Ocml, _) => "ocml",
            (MathSource::Libmvec, _) => "libmvec",
            (MathSource::ExactInstruction, _) => "exact instruction",
            (MathSource::ApproximateInstruction, _) => "approximate instruction",
            (_, MathMode::Vendor) => "software (no vendor form)",
            (_, MathMode::Approx) => "software (no approx form)",
            _ => "software",
        };
        let routes: Vec<_> = match &call.sources[..] {
            [first, rest @ ..] if rest.iter().all(|route| route.source == first.source) => vec![words(first).into()],
            routes => routes.iter().map(|route| format!("{} on {}", words(route), route.target)).collect(),
        };
        self.row(&format!("{}: {}", call.name, routes.join(", ")), &call.sites)
    }

    fn target(&self, code: &TargetCode) -> Vec<String> {
        let lanes = code.lanes.iter().map(|Lanes { entry, lanes, reason, .. }| match (lanes, reason) {
            (_, Some(reason)) => format!("{entry} runs one item at a time: {reason}"),
            (1, None) => format!("{entry} runs one item at a time"),
            _ => format!("{entry} runs {lanes} items at once"),
        });
        let row = |kind, it: &Shortfall| self.row(&format!("{} stays {kind} ({})", it.what, it.reason), &it.sites);
        let scalar = code.scalar.iter().map(|shortfall| row("scalar", shortfall));
        let rows: Vec<_> = lanes.chain(scalar).chain(code.generic.iter().map(|it| row("generic", it))).collect();
        if rows.is_empty() { vec!["every access names its address space".into()] } else { rows }
    }
}
