// Shortest paths, components, a spanning tree and a topological order of a random graph.
// words: 4
use more_crates::petgraph::data::FromElements;
use more_crates::petgraph::{algo, prelude::*};
use more_crates::{Input, digest};

more_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 4] {
    let edges = (0..18).map(|_| (input.below(12) as u32, input.below(12) as u32, 1 + input.below(99) as u32));
    let graph = DiGraph::<(), u32>::from_edges(edges);
    let distances = algo::dijkstra(&graph, 0.into(), None, |edge| *edge.weight());
    let tree = DiGraph::<(), u32>::from_elements(algo::min_spanning_tree(&graph));
    [
        distances.iter().map(digest).fold(0, u64::wrapping_add),
        digest(algo::tarjan_scc(&graph)),
        tree.edge_weights().sum::<u32>().into(),
        digest(algo::toposort(&tree, None).ok()),
    ]
}
