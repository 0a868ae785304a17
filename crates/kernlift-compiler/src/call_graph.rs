//! Who calls whom.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use kernlift_llvm::{Function, Inst, Module};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Bfs, Walker};

/// `functions`, and all that reach one of them through direct calls.
pub fn with_callers(functions: impl IntoIterator<Item = Function>) -> IndexSet<Function> {
    let mut found: IndexSet<_> = functions.into_iter().collect();
    let mut next = 0;
    while let Some(&function) = found.get_index(next) {
        found.extend(function.calls().into_iter().map(Inst::function));
        next += 1;
    }
    found
}

pub fn is_address_taken(function: Function) -> bool {
    function.users().len() > function.calls().len()
}

pub fn is_indirect_call(inst: Inst) -> bool {
    inst.is_call() && inst.called_function().is_none() && inst.callee().as_assembly().is_none()
}

pub fn instructions(module: &Module) -> Vec<Inst> {
    module.functions().into_iter().flat_map(Function::insts).collect()
}

/// The largest sets of nodes in which each leads back to itself and to the others.
pub fn cycles<N>(graph: &DiGraph<N, ()>) -> impl Iterator<Item = Vec<NodeIndex>> {
    let parts = petgraph::algo::kosaraju_scc(graph).into_iter();
    parts.filter(|part| part.len() > 1 || graph.contains_edge(part[0], part[0]))
}

/// The direct calls of a module, as they were when it was made.
pub struct CallGraph {
    graph: DiGraph<Function, ()>,
    nodes: HashMap<Function, NodeIndex>,
    recursive: HashSet<Function>,
}

impl CallGraph {
    pub fn of(module: &Module) -> Self {
        let mut graph = DiGraph::new();
        let functions = module.functions();
        let nodes: HashMap<_, _> = functions.iter().map(|&function| (function, graph.add_node(function))).collect();
        for caller in functions {
            for callee in caller.insts().into_iter().filter_map(|inst| inst.called_function()).collect::<IndexSet<_>>()
            {
                graph.add_edge(nodes[&caller], nodes[&callee], ());
            }
        }
        let recursive = cycles(&graph).flatten().map(|node| graph[node]).collect();
        Self { graph, nodes, recursive }
    }

    /// With `root` itself.
    pub fn reached_from(&self, root: Function) -> IndexSet<Function> {
        Bfs::new(&self.graph, self.nodes[&root]).iter(&self.graph).map(|node| self.graph[node]).collect()
    }

    /// Each holds the functions that lead back to one another.
    pub fn recursive_groups(&self) -> Vec<Vec<Function>> {
        cycles(&self.graph).map(|cycle| cycle.into_iter().map(|node| self.graph[node]).collect()).collect()
    }

    pub fn is_recursive(&self, function: Function) -> bool {
        self.recursive.contains(&function)
    }
}
