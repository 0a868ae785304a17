//! What each entry reaches, as a tree of calls. A function's calls are shown once.

use std::collections::{HashSet, VecDeque};

use kernlift_compiler::explain::{Call, Entry, Function, FunctionId, Line, Origin};

use super::Text;

/// Of the library's functions that one function calls.
const MOST_NAMES: usize = 4;
/// Deeper calls start a tree of their own.
const MOST_LEVELS: usize = 64;

/// All the calls from one function to another.
struct Branch<'a> {
    callee: FunctionId,
    lines: Vec<&'a Line>,
    /// The folded function that calls it back.
    through: Option<FunctionId>,
}

impl Text<'_> {
    pub(super) fn trees(&self) -> Vec<Vec<String>> {
        let mut expanded = HashSet::new();
        let tree = |entry: &Entry| {
            let place = self.function(entry.function).defined_at.as_ref().map(|line| format!("  {line}"));
            let kind = if entry.is_map {
                "map"
            } else if entry.is_loop {
                "loop"
            } else {
                "kernel"
            };
            let mut lines = vec![format!("{kind} {}{}", entry.name, place.unwrap_or_default())];
            expanded.insert(entry.function);
            let mut roots = VecDeque::new();
            self.add_branches(entry.function, "", &mut expanded, &mut roots, &mut lines);
            while let Some(root) = roots.pop_front() {
                lines.push(format!("{}, continued", self.function(root).name));
                self.add_branches(root, "", &mut expanded, &mut roots, &mut lines);
            }
            lines
        };
        self.explanation.entries.iter().map(tree).collect()
    }

    pub(super) fn function(&self, id: FunctionId) -> &Function {
        &self.explanation.functions[id]
    }

    fn is_folded(&self, id: FunctionId) -> bool {
        !self.is_whole && matches!(self.function(id).origin, Origin::Library | Origin::Kernlift)
    }

    fn add_branches(
        &self,
        caller: FunctionId,
        indent: &str,
        expanded: &mut HashSet<FunctionId>,
        roots: &mut VecDeque<FunctionId>,
        lines: &mut Vec<String>,
    ) {
        let (branches, folded) = self.branches(caller);
        if indent.chars().count() >= 3 * MOST_LEVELS && !branches.is_empty() {
            lines.push(format!("{indent}└─ (continued below)"));
            return roots.push_back(caller);
        }
        for (at, branch) in branches.iter().enumerate() {
            let is_last = at + 1 == branches.len() && folded.is_none();
            let is_first_time = expanded.insert(branch.callee);
            let is_repeat = !is_first_time && !self.function(branch.callee).calls.is_empty();
            let (fork, stem) = if is_last { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            lines.push(format!("{indent}{fork}{}{}", self.label(branch), if is_repeat { "  (as above)" } else { "" }));
            if is_first_time {
                self.add_branches(branch.callee, &format!("{indent}{stem}"), expanded, roots, lines);
            }
        }
        lines.extend(folded.map(|folded| format!("{indent}└─ {folded}")));
    }

    /// The callees that get a line each, and one line for the folded ones.
    fn branches(&self, caller: FunctionId) -> (Vec<Branch<'_>>, Option<String>) {
        let (mut branches, mut names, mut inside) = (Vec::<Branch>::new(), Vec::new(), HashSet::new());
        let calls = self.instances[caller].iter().flat_map(|&instance| &self.function(instance).calls);
        for Call { at, function: called, .. } in calls {
            let (mut pending, mut seen) = (VecDeque::from([*called]), HashSet::from([*called]));
            while let Some(callee) = pending.pop_front() {
                let first = self.instances[callee][0];
                if self.is_folded(callee) {
                    inside.extend((self.function(callee).origin == Origin::Library).then_some(callee));
                    let calls = self.function(callee).calls.iter().map(|call| call.function);
                    pending.extend(calls.filter(|&next| seen.insert(next)));
                } else if let Some(branch) = branches.iter_mut().find(|branch| branch.callee == first) {
                    branch.lines.extend(at);
                } else if callee == *called || self.function(callee).origin != Origin::Missing {
                    let through =
                        Some(*called).filter(|&it| it != callee && self.function(it).origin == Origin::Library);
                    branches.push(Branch { callee: first, lines: at.iter().collect(), through });
                }
            }
            if self.is_folded(*called) && self.function(*called).origin == Origin::Library {
                names.push((std::cmp::Reverse(seen.len()), self.short_name(*called)));
            }
        }
        // Those that bring in the most come first.
        names.sort();
        let names = self.shortened(names.into_iter().map(|(_, name)| name), MOST_NAMES);
        let count = format!("{} library function{}", inside.len(), if inside.len() == 1 { "" } else { "s" });
        (branches, (!names.is_empty()).then(|| format!("{count}: {}", names.join(", "))))
    }

    /// A library's function by its type or module and its name.
    pub(super) fn short_name(&self, id: FunctionId) -> String {
        let Function { name, origin, .. } = self.function(id);
        let start = name.rmatch_indices("::").nth(1).filter(|_| *origin == Origin::Library && !self.is_whole);
        name[start.map_or(0, |(at, _)| at + 2)..].to_owned()
    }

    fn label(&self, Branch { callee, lines, through }: &Branch) -> String {
        let function = self.function(*callee);
        let mut label = if self.is_whole { &function.full_name } else { &function.name }.clone();
        if !lines.is_empty() {
            label += &format!("  {}", self.places(lines.iter().copied()));
        }
        if let Some(through) = through {
            label += &format!(", through {}", self.short_name(*through));
        }
        label
            + match function.origin {
                Origin::Stub => "  (stubbed)",
                Origin::Missing => "  (no input defines it)",
                Origin::Kernlift => "  (kernlift's)",
                _ => "",
            }
    }
}
