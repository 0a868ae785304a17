//! The graph in Graphviz's language.

use super::graph::{Graph, Node};

pub fn render(graph: &Graph) -> String {
    let node = |(at, node): (usize, &Node)| {
        let [label, tooltip] = [&node.function.name, &node.details()].map(|text| quoted(text));
        format!("    {at} [label={label}, tooltip={tooltip}, fillcolor=\"{}\"];\n", node.colour())
    };
    let nodes: String = graph.nodes.iter().enumerate().map(node).collect();
    let edges: String = graph.edges.iter().map(|(from, to)| format!("    {from} -> {to};\n")).collect();
    format!("digraph calls {{\n    rankdir=LR;\n    node [shape=box, style=filled];\n{nodes}{edges}}}\n")
}

/// Graphviz reads backslashes and entities in a label.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
}
