// Maps, sets and tables with the default hasher, which grow and shrink, and whose groups use SSE2.
// words: 4
use main_crates::hashbrown::{HashMap, HashSet, HashTable};
use main_crates::{Input, digest};

main_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 4] {
    let (mut counts, mut table) = (HashMap::<String, u32>::new(), HashTable::new());
    for _ in 0..40 {
        *counts.entry_ref(input.text("abc", 3).as_str()).or_default() += 1;
        let key = input.below(50);
        table.entry(digest(key), |&other| other == key, |key| digest(key)).or_insert(key);
    }
    counts.retain(|word, _| !word.ends_with('b'));
    counts.shrink_to_fit();
    let [left, right] = [(); 2].map(|()| (0..20).map(|_| input.below(30)).collect::<HashSet<_>>());
    [
        counts.iter().map(digest).fold(0, u64::wrapping_add),
        digest(counts.remove("a")),
        left.symmetric_difference(&right).map(digest).fold(0, u64::wrapping_add),
        digest(table.into_iter().collect::<Vec<_>>()),
    ]
}
