//! The allocator, under real threads.

use std::{slice, thread};

use fastrand::Rng;
use kernlift_support::{__kernlift_heap_allocate, __kernlift_heap_free, __kernlift_heap_resize};

struct Heap {
    _memory: Vec<u128>,
    start: usize,
    bytes: usize,
}

#[derive(Clone, Copy)]
struct Block {
    address: usize,
    bytes: usize,
    align: usize,
    mark: u8,
}

impl Heap {
    /// Only as much is zero as the launch ABI promises.
    fn new(bytes: usize) -> Self {
        let mut memory = vec![u128::MAX / 3; bytes / 16];
        memory[..(bytes / 64 + 2048) / 16].fill(0);
        memory[0] = bytes as u128;
        Self { start: memory.as_mut_ptr() as usize, _memory: memory, bytes }
    }

    fn marked(&self, block: Block) -> Option<Block> {
        (block.address != 0).then(|| {
            assert!(block.address > self.start && block.address + block.bytes <= self.start + self.bytes);
            assert_eq!(block.address % block.align.max(16), 0);
            // SAFETY: the block is inside the heap.
            unsafe { (block.address as *mut u8).write_bytes(block.mark, block.bytes) };
            block
        })
    }

    fn allocate(&self, worker: u64, bytes: usize, align: usize, mark: u8) -> Option<Block> {
        // SAFETY: the heap is as the ABI asks.
        let address = unsafe { __kernlift_heap_allocate(self.start as _, worker, bytes as u64, align as u64) } as usize;
        self.marked(Block { address, bytes, align, mark })
    }

    fn resize(&self, worker: u64, old: Block, bytes: usize) -> Block {
        // SAFETY: the block is the heap's.
        let new = unsafe {
            __kernlift_heap_resize(self.start as _, worker, old.address as _, bytes as u64, old.align as u64)
        };
        assert!(!new.is_null());
        Block { address: new as usize, bytes: bytes.min(old.bytes), ..old }.check();
        self.marked(Block { address: new as usize, bytes, ..old }).unwrap()
    }

    fn free(&self, worker: u64, block: Block) {
        block.check();
        // SAFETY: the block is the heap's.
        unsafe { __kernlift_heap_free(self.start as _, worker, block.address as _) }
    }

    fn fill(&self, worker: u64, bytes: usize) -> Vec<Block> {
        (0..).map_while(|count: usize| self.allocate(worker, bytes, 1, count as u8)).collect()
    }

    fn forget_exhaustion(&self) {
        // SAFETY: the flag is the heap's second word.
        assert_eq!(unsafe { (self.start as *mut u64).add(1).replace(0) }, 1);
    }
}

impl Block {
    fn check(self) {
        // SAFETY: the block is live.
        let bytes = unsafe { slice::from_raw_parts(self.address as *const u8, self.bytes) };
        assert!(bytes.iter().all(|&byte| byte == self.mark), "another block overlaps this one");
    }
}

#[test]
fn threads_that_share_stacks_never_share_a_block() {
    let heap = &Heap::new(8 << 20);
    let work = |seed: u64| {
        let (mut random, mut held) = (Rng::with_seed(seed), Vec::new());
        for _ in 0..200_000 {
            let (worker, bytes) = (random.u64(..2), random.usize(..600) >> random.u8(..6));
            match (random.u8(..5), held.len()) {
                (0..2, ..16) | (_, 0) => {
                    held.push(heap.allocate(worker, bytes, 1 << random.u8(..8), random.u8(..)).unwrap())
                }
                (2, _) => held[0] = heap.resize(worker, held[0], bytes),
                (_, count) => heap.free(worker, held.swap_remove(random.usize(..count))),
            }
        }
    };
    thread::scope(|scope| (0..6).for_each(|seed| _ = scope.spawn(move || work(seed))));
}

#[test]
fn nearly_all_of_it_can_be_used_and_then_used_again_by_another_worker_in_smaller_pieces() {
    let heap = Heap::new(1 << 20);
    let large = heap.fill(0, 4096);
    assert!(large.len() * 4096 > heap.bytes * 97 / 100, "{}", large.len());
    heap.forget_exhaustion();
    large.into_iter().for_each(|block| heap.free(3, block));

    let small = heap.fill(5, 112);
    assert!(small.len() * 128 > heap.bytes * 85 / 100, "{}", small.len());
    small.into_iter().for_each(Block::check);
}

#[test]
fn a_request_that_is_too_large_takes_nothing() {
    let heap = Heap::new(4096);
    for bytes in [4096, 1 << 36, usize::MAX - 8, usize::MAX] {
        assert!(heap.allocate(0, bytes, 64, 0).is_none());
        heap.forget_exhaustion();
    }
    assert!(heap.allocate(0, 2048, 1, 0).is_some());
}
