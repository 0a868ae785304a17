// The order of a table with ahash's or foldhash's default seeds must be the same on every device.
// words: 2
// ulps: 18446744073709551615
use more_crates::ahash::AHashSet;
use more_crates::petgraph::{algo, graph::UnGraph};
use more_crates::{Input, digest};

more_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 2] {
    let star = UnGraph::<(), ()>::from_edges((1..9).map(|leaf| (0, leaf + input.below(9) as u32)));
    let distances = algo::dijkstra(&star, 0.into(), None, |_| 1);
    [digest(Vec::from_iter(AHashSet::from_iter(input.bytes::<9>()))), digest(Vec::from_iter(distances))]
}
