// Maps and sets that keep their order, with the default hasher.
// words: 2
use more_crates::indexmap::{IndexMap, IndexSet};
use more_crates::{Input, digest};

more_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 2] {
    let mut counts = IndexMap::<String, u32>::new();
    (0..30).for_each(|_| *counts.entry(input.text("abc", 3)).or_default() += 1);
    counts.shift_remove("a");
    counts.swap_remove("");
    let seen: IndexSet<_> = counts.values().copied().collect();
    counts.sort_by(|_, left, _, right| right.cmp(left));
    [digest(counts.as_slice()), digest((seen.as_slice(), seen.get_index_of(&2)))]
}
