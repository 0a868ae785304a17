//! `--stub`: gives the functions that the user names a body that does nothing. Runs before any pass, so what only
//! they reached is gone before it is looked at.

mod body;
mod pattern;
mod zero;

use std::collections::BTreeSet;

use kernlift_llvm::{Function, Inst, Module};

use crate::call_graph::{instructions, is_address_taken};
use crate::check::{Diagnostic, refuse_if_any};
use crate::entries::Chosen;
use crate::frame::Frame;
use crate::link::Library;
use crate::names::SourcePath;
use crate::{Error, Result};
use pattern::Pattern;

/// Comes before the symbol of the function that a stub stands for, which no pass may take it for.
pub const PREFIX: &str = "kernlift.stub.";

pub struct Stubs {
    patterns: Vec<Pattern>,
    /// Every function that was linked or declared, to suggest from.
    seen: BTreeSet<String>,
}

impl Stubs {
    pub fn new(names: &[String], library: &Library, entries: &[Chosen]) -> Result<Self> {
        let patterns: Vec<_> = names.iter().map(|name| Pattern::new(name, library)).collect();
        match patterns.iter().find(|pattern| entries.iter().any(|entry| pattern.fits(&entry.symbol))) {
            Some(pattern) => Err(Error::Input(format!("`--stub {}` names an entry", pattern.name))),
            None => Ok(Self { patterns, seen: BTreeSet::new() }),
        }
    }

    /// May run again after more was linked.
    pub fn apply(&mut self, module: &Module) -> Result<()> {
        if self.patterns.is_empty() {
            return Ok(());
        }
        let functions = module.functions().into_iter().filter(|function| !function.is_intrinsic());
        let functions: Vec<_> = functions.filter(|function| !function.name().starts_with("kernlift.")).collect();
        self.seen.extend(functions.iter().map(|function| function.name()));
        let mut without_zero = Vec::new();
        for function in functions.into_iter().filter(|function| self.fits(&function.name())) {
            let has_zero = zero::is_a_result_of(function);
            let stub = body::replace(module, function);
            without_zero.extend((!has_zero).then(|| stub.name()));
        }
        module.run_passes("function(unreachableblockelim),globaldce", None)?;

        let mut reports: Vec<_> =
            without_zero.iter().filter_map(|name| needed_result(module.function(name)?)).collect();
        reports.extend(self.inlined_copy(module));
        refuse_if_any(&Vec::from_iter(reports.iter().map(Diagnostic::render)))
    }

    /// Once all is linked.
    pub fn reject_unmatched(&self, library: &Library) -> Result<()> {
        let is_unmatched =
            |pattern: &&Pattern| !pattern.is_defined() && !self.seen.iter().any(|symbol| pattern.fits(symbol));
        let unmatched = self.patterns.iter().filter(is_unmatched);
        let errors: Vec<_> = unmatched.map(|pattern| pattern.complaint(library, &self.seen)).collect();
        if errors.is_empty() { Ok(()) } else { Err(Error::Input(errors.join("\nerror: "))) }
    }

    fn fits(&self, symbol: &str) -> bool {
        self.patterns.iter().any(|pattern| pattern.fits(symbol))
    }

    /// Code that came to kernlift optimised may hold the function's body with no call to drop.
    fn inlined_copy(&self, module: &Module) -> Option<Diagnostic> {
        let mut asked = BTreeSet::new();
        instructions(module).into_iter().find_map(|inst| {
            let mut stack = Frame::stack(inst);
            stack.pop();
            let at = stack.iter().position(|frame| asked.insert(frame.symbol.clone()) && self.fits(&frame.symbol))?;
            let title = format!("`{}` cannot be stubbed: it was inlined before kernlift got it", stack[at].name(None));
            let help = "pass the source instead; or mark it `#[inline(never)]` or `__attribute__((noinline))`; \
                or stub its caller";
            Some(Diagnostic::at(Frame::stack(inst).swap_remove(at + 1), title, help))
        })
    }
}

/// Where something may look at the result of a stub that has none to give.
fn needed_result(stub: Function) -> Option<Diagnostic> {
    let is_stub = |user: Inst| user.called_function().is_some_and(|callee| callee.name().starts_with(PREFIX));
    let is_needed = |call: &Inst| {
        zero::result_in_memory(stub).is_some() || call.users().iter().any(|user| !user.as_inst().is_some_and(is_stub))
    };
    let frame = match stub.calls().into_iter().rfind(is_needed) {
        Some(call) => Frame::of_site(call),
        None => is_address_taken(stub).then(|| Frame::of_symbol(*stub))?,
    };
    let name = SourcePath::of(&stub.name()[PREFIX.len()..]).seen_from(None);
    let title = format!("`{name}` cannot be stubbed: its result is used, and zero may not be a value of its type");
    let help = "stub a function around this call that returns nothing, numbers or raw pointers";
    Some(Diagnostic::at(frame, title, help))
}
