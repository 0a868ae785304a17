//! The shape of a launch.

use kernlift_bundle::abi::MAX_BLOCK_THREADS;

use crate::{Error, Result};

/// CUDA's limits hold on every device, so that a launch which works on one works on all.
const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];

/// The threads of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Grid {
    /// How many blocks there are along x, y and z.
    pub blocks: [u32; 3],
    /// How many threads a block has along x, y and z.
    pub threads: [u32; 3],
    /// Each block's dynamic shared memory.
    pub shared_bytes: u32,
}

impl Grid {
    /// A grid without dynamic shared memory.
    pub fn new(blocks: [u32; 3], threads: [u32; 3]) -> Self {
        Self { blocks, threads, shared_bytes: 0 }
    }

    /// The same grid with dynamic shared memory.
    #[must_use]
    pub fn with_shared_bytes(self, shared_bytes: u32) -> Self {
        Self { shared_bytes, ..self }
    }

    /// A thread for each item, as far as a grid reaches. The code of a map strides over the rest.
    pub(crate) fn covering(items: u64, threads: u32) -> Self {
        Self::new([items.div_ceil(threads.into()).min(MAX_GRID[0].into()) as u32, 1, 1], [threads, 1, 1])
    }

    pub(crate) fn block_count(&self) -> u64 {
        self.blocks.into_iter().map(u64::from).product()
    }

    pub(crate) fn threads_in_block(&self) -> u64 {
        self.threads.into_iter().map(u64::from).product()
    }

    pub(crate) fn check(&self) -> Result<()> {
        for (what, sizes, limits) in [("grid", self.blocks, MAX_GRID), ("block", self.threads, MAX_BLOCK)] {
            for ((axis, size), limit) in ['x', 'y', 'z'].into_iter().zip(sizes).zip(limits) {
                if !(1..=limit).contains(&size) {
                    return Err(Error::Usage(format!("a {what}'s size along {axis} is 1 to {limit}, not {size}")));
                }
            }
        }
        match self.threads_in_block() {
            ..=MAX_BLOCK_THREADS => Ok(()),
            threads => Err(Error::Usage(format!("a block has at most {MAX_BLOCK_THREADS} threads, not {threads}"))),
        }
    }
}
