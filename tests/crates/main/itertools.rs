// Adaptors that sort, group, merge, combine and hash.
// words: 8
use main_crates::itertools::{Itertools, iproduct};
use main_crates::{Input, digest};

main_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 8] {
    let numbers = (0..5 + input.below(12)).map(|_| input.below(20) as u32).collect_vec();
    let each = || numbers.iter().copied();
    [
        digest(each().sorted().dedup_with_count().collect_vec()),
        digest(each().chunk_by(|x| x % 2).into_iter().map(|(key, run)| (key, run.sum::<u32>())).collect_vec()),
        digest(each().combinations(3).filter(|three| three.iter().all_unique()).count()),
        digest(each().take(4).permutations(3).map(|order| order[0] * order[1] + order[2]).minmax().into_option()),
        digest([2, 3, 5].map(|step| (0..numbers[0]).step_by(step)).into_iter().kmerge().join("-")),
        digest(each().into_group_map_by(|x| x % 3).into_iter().k_smallest(2).collect_vec()),
        digest(iproduct!(each().unique(), 0..3).tuple_windows().map(|(a, b)| a.0 * b.1).tree_reduce(|a, b| a ^ b << 1)),
        digest(each().zip_longest(each().rev().step_by(2)).map(|pair| pair.reduce(u32::max)).position_max()),
    ]
}
