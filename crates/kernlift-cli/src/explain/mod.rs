//! `kernlift explain`.

mod dot;
mod graph;
mod html;
mod sections;
mod tree;

use std::collections::{HashMap, HashSet};

use kernlift_compiler::explain::{Explanation, Function, FunctionId, Origin};

use crate::command_line::{Explain, Format};
use crate::failure::{Failure, Result};
use crate::{build, output};
use graph::Graph;

pub fn explain(command: &Explain) -> Result<()> {
    let (text, refusals) = render(command)?;
    output::print(&text)?;
    if refusals.is_empty() { Ok(()) } else { Err(Failure::Diagnostics(refusals.join("\n\n"))) }
}

/// Also returns the refusals.
pub fn render(command: &Explain) -> Result<(String, Vec<String>)> {
    let (sources, entries, options) = command.check.code.request();
    let explanation = Explanation::of(&sources, &entries, &options, &build::single_targets(&command.check.targets))?;
    let text = match command.format {
        Format::Json => serde_json::to_string_pretty(&explanation).expect("it has only text keys") + "\n",
        Format::Text => Text::new(&explanation, command.all).render(),
        Format::Dot => dot::render(&Graph::of(&explanation, command.all)),
        Format::Html => html::render(command, &explanation),
    };
    Ok((text, explanation.refusals))
}

/// The form that people read.
struct Text<'a> {
    explanation: &'a Explanation,
    /// Whether nothing is folded or cut short.
    is_whole: bool,
    /// For each function, all that share a line of the tree with it: the instances of one generic, or of one stub.
    instances: Vec<Vec<FunctionId>>,
}

impl<'a> Text<'a> {
    fn new(explanation: &'a Explanation, is_whole: bool) -> Self {
        let key = |(id, function): (FunctionId, &'a Function)| {
            (&function.name, &function.defined_at, (is_whole || function.origin == Origin::Library).then_some(id))
        };
        let keys: Vec<_> = explanation.functions.iter().enumerate().map(key).collect();
        let mut groups = HashMap::<_, Vec<_>>::new();
        keys.iter().enumerate().for_each(|(id, key)| groups.entry(key).or_default().push(id));
        Self { explanation, is_whole, instances: keys.iter().map(|key| groups[key].clone()).collect() }
    }

    fn render(&self) -> String {
        let parts = self.trees().into_iter().chain(self.sections());
        parts.map(|lines| lines.join("\n") + "\n").collect::<Vec<_>>().join("\n")
    }

    /// Without repeats, and with a count in place of all past the first `most`.
    fn shortened(&self, items: impl IntoIterator<Item = String>, most: usize) -> Vec<String> {
        let mut seen = HashSet::new();
        let mut items: Vec<_> = items.into_iter().filter(|item| seen.insert(item.clone())).collect();
        if !self.is_whole && items.len() > most + 1 {
            let rest = items.drain(most..).count();
            items.push(format!("and {rest} more"));
        }
        items
    }
}
