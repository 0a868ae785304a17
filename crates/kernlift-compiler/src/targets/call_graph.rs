//! Who calls whom. Every call is direct by now.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use kernlift_llvm::{Function, Module};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Bfs, Reversed, Walker};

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
        let cycles = petgraph::algo::kosaraju_scc(&graph).into_iter();
        let cycles = cycles.filter(|cycle| cycle.len() > 1 || graph.contains_edge(cycle[0], cycle[0]));
        let recursive = cycles.flatten().map(|node| graph[node]).collect();
        Self { graph, nodes, recursive }
    }

    /// With `root` itself.
    pub fn reached_from(&self, root: Function) -> IndexSet<Function> {
        Bfs::new(&self.graph, self.nodes[&root]).iter(&self.graph).map(|node| self.graph[node]).collect()
    }

    /// Direct or not, and with the `callees` themselves.
    pub fn callers_of(&self, callees: impl IntoIterator<Item = Function>) -> IndexSet<Function> {
        let reversed = Reversed(&self.graph);
        let from = |callee| Bfs::new(reversed, self.nodes[&callee]).iter(reversed);
        callees.into_iter().flat_map(from).map(|node| self.graph[node]).collect()
    }

    pub fn is_recursive(&self, function: Function) -> bool {
        self.recursive.contains(&function)
    }
}
