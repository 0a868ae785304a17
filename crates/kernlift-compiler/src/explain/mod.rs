//! What kernlift makes of a program, and why.

mod graph;
mod report;

use std::collections::{BTreeMap, BTreeSet};

use kernlift_bundle::{FaultSite, Piece, Target};
use kernlift_llvm::Module;

pub use report::*;

use crate::call_graph::instructions;
use crate::entries::Form;
use crate::frame::Frame;
use crate::pipeline::{self, Linked};
use crate::remarks::{self, Placed, Remark};
use crate::{EntryRequest, Error, Options, Result, Sources, passes, targets};
use graph::Graph;

impl Explanation {
    /// Compiles as [`crate::Program::lift`] does, and for each of `targets`. A refusal is no error here: it is listed,
    /// with all that was found before it.
    pub fn of(sources: &Sources, entries: &[EntryRequest], options: &Options, targets: &[Target]) -> Result<Self> {
        let (linked, remarks) = remarks::collect(|| pipeline::link(sources, entries, options));
        let linked = linked?;
        let graph = Graph::of(&linked.module, &linked.entries, &linked.library);
        let mut explanation = Self {
            entries: entries_of(&linked, &graph),
            functions: Vec::new(),
            function_values: function_values(&graph, &remarks),
            stubs: stubs(&graph, &remarks),
            faults: faults(&graph, &linked.module, &linked.fault_sites),
            math: math(&graph, &linked.module, options, targets)?,
            targets: Vec::new(),
            refusals: Vec::new(),
        };
        if let Some(program) = explanation.unless_refused(linked.finish(options))? {
            for &target in targets {
                let (compiled, remarks) = remarks::collect(|| targets::optimise(&program, target));
                if explanation.unless_refused(compiled)?.is_some() {
                    explanation.targets.push(target_code(&graph, target, &remarks));
                }
            }
        }
        explanation.functions = graph.into_functions();
        Ok(explanation)
    }

    fn unless_refused<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(Error::Refused(text)) => {
                self.refusals.extend(text.trim_end().split("\n\n").map(String::from));
                Ok(None)
            }
            other => other.map(Some),
        }
    }
}

fn entries_of(linked: &Linked, graph: &Graph) -> Vec<Entry> {
    let describe = |entry: &crate::entries::Loaded| Entry {
        name: entry.path.within_crate().join("::"),
        is_map: entry.form == Form::Map,
        is_loop: entry.form == Form::Loop,
        function: graph.id(&Frame::of_symbol(*entry.function(&linked.module))).expect("the graph starts at it"),
    };
    linked.entries.iter().map(describe).collect()
}

/// Each key once, in order, with all its sites.
fn group<K: Ord>(found: impl IntoIterator<Item = (K, BTreeSet<Site>)>) -> impl Iterator<Item = (K, Vec<Site>)> {
    let mut groups = BTreeMap::<K, BTreeSet<Site>>::new();
    found.into_iter().for_each(|(key, sites)| groups.entry(key).or_default().extend(sites));
    groups.into_iter().map(|(key, sites)| (key, Vec::from_iter(sites)))
}

fn function_values(graph: &Graph, remarks: &[Placed]) -> Vec<FunctionValue> {
    let mut by_site = BTreeMap::<Site, BTreeSet<FunctionId>>::new();
    for (remark, stack) in remarks {
        let Remark::Dispatch(callees) = remark else { continue };
        for site in graph.sites(stack) {
            by_site.entry(site).or_default().extend(callees.iter().filter_map(|callee| graph.id(callee)));
        }
    }
    by_site.into_iter().map(|(site, callees)| FunctionValue { site, callees: Vec::from_iter(callees) }).collect()
}

fn stubs(graph: &Graph, remarks: &[Placed]) -> Vec<Stub> {
    let found = remarks.iter().filter_map(|(remark, stack)| match remark {
        Remark::Stubbed { symbol, action } => Some(((*action, graph.name_of(symbol)), graph.sites(stack))),
        _ => None,
    });
    let reached = group(found).filter(|(_, sites)| !sites.is_empty());
    reached.map(|((action, name), sites)| Stub { name, action, sites }).collect()
}

fn faults(graph: &Graph, module: &Module, known: &[FaultSite]) -> Vec<Fault> {
    let words = |piece: &Piece| if let Piece::Literal(text) = piece { text.clone() } else { "{}".into() };
    let found = instructions(module).into_iter().filter_map(|call| {
        call.called_function().filter(|callee| callee.name().starts_with(passes::FAULT_PREFIX))?;
        let site = known.get(call.operand(0).as_uint()? as usize)?;
        Some((site.message.iter().map(words).collect::<String>(), graph.sites(&Frame::stack(call))))
    });
    group(found).filter(|(_, sites)| !sites.is_empty()).map(|(message, sites)| Fault { message, sites }).collect()
}

fn math(graph: &Graph, module: &Module, options: &Options, targets: &[Target]) -> Result<Vec<MathCall>> {
    let found = instructions(module)
        .into_iter()
        .filter_map(|call| Some((passes::math_name(call.called_function()?)?, graph.sites(&Frame::stack(call)))));
    let mut bindings = Vec::new();
    for &target in targets {
        let (result, remarks) = remarks::collect(|| targets::bind_math(module.clone(), options, target));
        bindings.push(result.map(|()| (target, remarks))?);
    }
    let describe = |(name, sites): (String, Vec<Site>)| {
        let is_exact = passes::is_exact_math(module.context(), &name);
        let route = |(target, remarks): &(Target, Vec<Placed>)| {
            let bound = remarks.iter().find_map(|(remark, _)| match remark {
                Remark::Math { name: bound, source } if *bound == name => Some(*source),
                _ => None,
            });
            let usual = if is_exact { MathSource::ExactInstruction } else { MathSource::Software };
            MathRoute { target: target.to_string(), source: bound.unwrap_or(usual) }
        };
        MathCall { mode: options.math.of(&name), sources: bindings.iter().map(route).collect(), name, sites }
    };
    Ok(group(found).filter(|(_, sites)| !sites.is_empty()).map(describe).collect())
}

fn target_code(graph: &Graph, target: Target, remarks: &[Placed]) -> TargetCode {
    let (mut lanes, mut scalar, mut generic) = (Vec::new(), Vec::new(), Vec::new());
    for (remark, stack) in remarks {
        match remark {
            Remark::Lanes { entry, lanes: count, obstacle } => {
                let reason = obstacle.map(|obstacle| format!("it has {obstacle}"));
                lanes.push(Lanes { entry: entry.clone(), lanes: *count, reason });
            }
            Remark::Scalar { what, reason } => scalar.push(((what.clone(), reason.to_string()), graph.sites(stack))),
            Remark::Generic { what, spaces } => {
                let reason = match spaces[..] {
                    [one, other] => format!("the pointer may be to {one} or {other} memory"),
                    _ => "the pointer may be to any memory".into(),
                };
                generic.push(((what.to_string(), reason), graph.sites(stack)));
            }
            _ => {}
        }
    }
    let [scalar, generic] = [scalar, generic]
        .map(|found| group(found).map(|((what, reason), sites)| Shortfall { what, reason, sites }).collect());
    TargetCode { target: target.to_string(), lanes, scalar, generic }
}
