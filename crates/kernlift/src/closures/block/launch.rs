//! Launching a closure once for each block.

use std::array;
use std::marker::PhantomData;

use super::phase::{Place, linear};
use super::{Block, BlockMemory, Private};
use crate::buffer::Span;
use crate::closures::items::{coordinates, volume};
use crate::closures::launch::Launch;
use crate::closures::on_device::{dynamic_shared, host_only, is_device};
use crate::host_bytes::HostBytes;
use crate::{Buffer, Device, Error, Grid, Plain, Result};

/// What every GPU can give a block.
const MAX_SHARED_BYTES: usize = 48 << 10;

/// What a block's closure can return. Only kernlift implements it.
///
/// A [`Private`] gives a buffer with a value for each position in the range. Any [`Plain`] value, `()` too, gives one
/// with a value for each block. The first axis varies fastest in both.
pub trait BlockResult {
    /// What the buffer holds.
    type Element: Plain;

    #[doc(hidden)]
    const IS_FOR_EACH_THREAD: bool;

    /// # Safety
    /// This is called once by the block of this index, and `results` is the launch's.
    #[doc(hidden)]
    unsafe fn store<const N: usize>(self, block: &mut Block<N>, index: usize, results: &Span<Self::Element>);
}

impl<T: Plain> BlockResult for T {
    type Element = T;
    const IS_FOR_EACH_THREAD: bool = false;

    unsafe fn store<const N: usize>(self, block: &mut Block<N>, index: usize, results: &Span<T>) {
        block.phase(|thread| {
            if thread.index() == 0 {
                // SAFETY: the element is this block's, and one of its threads writes it.
                unsafe { results.at(index).write(self) }
            }
        });
    }
}

impl<T: Plain> BlockResult for Private<T> {
    type Element = T;
    const IS_FOR_EACH_THREAD: bool = true;

    unsafe fn store<const N: usize>(self, block: &mut Block<N>, _: usize, results: &Span<T>) {
        let size = block.place.size;
        block.phase(|thread| {
            if thread.is_inside() {
                // SAFETY: each position of the range has one thread, and its own element.
                unsafe { results.at(linear(thread.position(), size)).write(self[thread]) }
            }
        });
    }
}

impl Device {
    /// Covers a range of `size` with blocks of `threads`, in one to three dimensions, and queues a call of `function`
    /// for each block. That runs [phases](Block::phase) in the block's threads, and returns a [`BlockResult`].
    ///
    /// The code between phases must do the same in all threads, since on a device each of them runs it.
    ///
    /// ```
    /// let device = kernlift::Device::default()?;
    /// let input = device.upload(&[1, 2, 3, 4, 5, 6, 7, 8])?;
    /// let reversed = device.map_blocks([8], [4], kernlift::shared(4, 0), |block, mut tile| {
    ///     block.fill(&mut tile, |thread, _| input[thread.position()[0]]);
    ///     block.phase(|thread| tile[3 - thread.index()])
    /// })?;
    /// assert_eq!(reversed.to_vec()?, [4, 3, 2, 1, 8, 7, 6, 5]);
    /// # Ok::<(), kernlift::Error>(())
    /// ```
    pub fn map_blocks<const N: usize, M, F, R>(
        &self,
        size: [usize; N],
        threads: [usize; N],
        memory: M,
        function: F,
    ) -> Result<Buffer<R::Element>>
    where
        M: BlockMemory,
        F: for<'a> Fn(&mut Block<'a, N>, M::Handle<'a>) -> R + Sync,
        R: BlockResult,
    {
        const { assert!(1 <= N && N <= 3, "blocks have one, two or three dimensions") };
        let (mut launch, mut shared_bytes) = (Launch::on(self), 0);
        let memory = memory.plan(&mut launch, &mut shared_bytes);
        let blocks: [usize; N] = array::from_fn(|axis| size[axis].div_ceil(threads[axis].max(1)));
        let grid = checked_grid(volume(blocks)?, &threads, shared_bytes)?;
        let thread_count = grid.threads_in_block() as usize;

        let mut buffer = self.unwritten(volume(if R::IS_FOR_EACH_THREAD { size } else { blocks })?)?;
        let results = launch.write(&mut buffer);
        launch.blocks(grid, move |index| {
            let place = Place { size, threads, thread_count, block: coordinates(index, blocks) };
            let run = |shared: *mut u8| {
                let mut block = Block { place, has_atomics: false, this_block: PhantomData };
                // SAFETY: this is the launch that was planned, and the block has the shared memory of the plan.
                unsafe {
                    let handle = M::start(&memory, &mut block, shared);
                    function(&mut block, handle).store(&mut block, index, &results);
                }
            };
            if is_device() {
                run(dynamic_shared())
            } else {
                host_only(|| run(HostBytes::new(shared_bytes).as_mut_ptr()))
            }
        })?;
        Ok(buffer)
    }
}

/// The blocks lie along x, which has room for the most.
fn checked_grid(block_count: usize, threads: &[usize], shared_bytes: usize) -> Result<Grid> {
    if shared_bytes > MAX_SHARED_BYTES {
        return Err(Error::Usage(format!(
            "a block has at most {MAX_SHARED_BYTES} bytes of shared memory, not {shared_bytes}"
        )));
    }
    let narrow = |count: usize| u32::try_from(count).unwrap_or(u32::MAX);
    let threads = array::from_fn(|axis| threads.get(axis).copied().map_or(1, narrow));
    Grid::new([narrow(block_count.max(1)), 1, 1], threads).check()?;
    Ok(Grid::new([narrow(block_count), 1, 1], threads).with_shared_bytes(shared_bytes as u32))
}
