// A vector that moves between the stack and the heap.
// words: 3
use quick_crates::smallvec::{SmallVec, smallvec};
use quick_crates::{Input, digest};

quick_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 3] {
    let mut numbers: SmallVec<[u16; 8]> = smallvec![7; 3];
    numbers.extend((0..input.below(14)).map(|_| input.below(9) as u16));
    numbers.insert_many(2, [1, 2]);
    let spilled = numbers.spilled();
    let mut rows: SmallVec<[SmallVec<[u16; 2]>; 2]> = numbers.chunks(3).map(SmallVec::from_slice).collect();
    rows.swap_remove(0);
    numbers.retain(|number| *number % 3 != 0);
    numbers.drain(..2);
    numbers.dedup();
    numbers.shrink_to_fit();
    [digest((spilled, numbers.spilled())), digest(numbers.into_vec()), digest(rows.clone())]
}
