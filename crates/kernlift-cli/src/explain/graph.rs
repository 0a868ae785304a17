//! The calls as a graph to draw. Unless it is whole, what a library does inside is left out.

use std::collections::HashMap;

use kernlift_compiler::explain::{Explanation, Function, FunctionId, Origin};

/// The nodes are in the order of a tree of the calls, from the top.
pub struct Graph<'a> {
    pub nodes: Vec<Node<'a>>,
    /// From a caller to a callee, by their places in `nodes`.
    pub edges: Vec<(usize, usize)>,
}

pub struct Node<'a> {
    pub function: &'a Function,
    /// How many calls of the tree lead to it.
    pub depth: usize,
}

impl<'a> Graph<'a> {
    pub fn of(explanation: &'a Explanation, is_whole: bool) -> Self {
        let functions = &explanation.functions;
        let is_folded =
            |id: FunctionId| !is_whole && matches!(functions[id].origin, Origin::Library | Origin::Kernlift);
        let (mut nodes, mut places, mut calls) = (Vec::new(), HashMap::new(), Vec::new());
        let mut waiting: Vec<_> = explanation.entries.iter().rev().map(|entry| (entry.function, 0)).collect();
        while let Some((id, depth)) = waiting.pop() {
            if *places.entry(id).or_insert(nodes.len()) < nodes.len() {
                continue;
            }
            nodes.push(Node { function: &functions[id], depth });
            let callees = if is_folded(id) && depth > 0 {
                called_back(functions, id, is_folded)
            } else {
                callees(&functions[id])
            };
            waiting.extend(callees.iter().rev().map(|&callee| (callee, depth + 1)));
            calls.extend(callees.into_iter().map(|callee| (id, callee)));
        }
        let mut edges: Vec<_> = calls.into_iter().map(|(from, to)| (places[&from], places[&to])).collect();
        edges.sort_unstable();
        edges.dedup();
        Self { nodes, edges }
    }
}

impl Node<'_> {
    pub fn colour(&self) -> &'static str {
        match self.function.origin {
            Origin::Own => "#dbeafe",
            Origin::Stub => "#fef3c7",
            Origin::Missing => "#fecaca",
            _ => "#e5e7eb",
        }
    }

    pub fn details(&self) -> String {
        let place = self.function.defined_at.as_ref().map(|line| format!(", at {line}"));
        format!("{}{}", self.function.full_name, place.unwrap_or_default())
    }
}

fn callees(function: &Function) -> Vec<FunctionId> {
    function.calls.iter().map(|call| call.function).collect()
}

/// The functions that are not folded, and that `start` reaches through those that are.
fn called_back(functions: &[Function], start: FunctionId, is_folded: impl Fn(FunctionId) -> bool) -> Vec<FunctionId> {
    let (mut is_seen, mut waiting, mut found) = (vec![false; functions.len()], vec![start], Vec::new());
    while let Some(id) = waiting.pop() {
        for callee in callees(&functions[id]).into_iter().filter(|&it| !std::mem::replace(&mut is_seen[it], true)) {
            if is_folded(callee) { &mut waiting } else { &mut found }.push(callee);
        }
    }
    found
}
