// The standard collections, with their default hashers, and sorting.
// words: 6
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet, VecDeque};

fn fold(numbers: impl IntoIterator<Item = u64>) -> u64 {
    numbers.into_iter().fold(1, |sum, number| (sum ^ number).wrapping_mul(0x100_0000_01b3))
}

fn words(seed: u64) -> [u64; 6] {
    let mut numbers: Vec<u64> = (1..30 + seed % 20).map(|at| seed.wrapping_mul(at * at) >> 58).collect();
    let (mut counts, mut tree, mut window) = (HashMap::new(), BTreeMap::new(), VecDeque::new());
    for (at, &number) in (0..).zip(&numbers) {
        *counts.entry(number).or_insert(0) += at;
        tree.insert(number, at);
        window.push_back(number);
        window.rotate_left(1);
        window.pop_front_if(|first| *first % 3 == 0);
    }
    tree.remove(&numbers[3]);
    let odd: HashSet<u64> = numbers.iter().map(|number| number | 1).collect();
    let mut heap: BinaryHeap<_> = numbers.iter().copied().map(Reverse).collect();
    numbers.sort_by_key(|number| number % 5);
    [
        counts.iter().map(|(&number, &count)| fold([number, count])).fold(0, u64::wrapping_add),
        counts.keys().filter(|number| odd.contains(number)).sum(),
        fold(tree.range(9..50).map(|(number, at)| number + at)),
        fold(window),
        fold(std::iter::from_fn(|| Some(heap.pop()?.0))),
        fold(numbers),
    ]
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernel(i: usize, input: *const u64, out: *mut [u64; 6]) {
    unsafe { *out.add(i) = words(*input.add(i)) };
}
