//! Code for a block of threads, written as phases.
//!
//! On a device every thread runs the whole closure, and each phase for itself. On host threads the closure runs once,
//! and each phase is a loop. The two agree because only a phase can tell threads apart, or change what they share.

mod launch;
mod memory;
mod phase;
mod private;
mod warp;

use std::marker::PhantomData;

pub use launch::BlockResult;
pub use memory::{Atomics, BlockMemory, NewShared, Shared, shared};
pub use phase::Thread;
pub use private::Private;
pub use warp::WARP_SIZE;

use super::on_device::{barrier, host_only, is_device};
use crate::Plain;
use phase::Place;

/// A block of threads, in [`Device::map_blocks`](crate::Device::map_blocks).
pub struct Block<'a, const N: usize> {
    place: Place<N>,
    /// Without atomics a phase changes nothing that other threads see, so it needs no barrier.
    has_atomics: bool,
    this_block: PhantomData<*mut &'a ()>,
}

impl<const N: usize> Block<'_, N> {
    /// Which block this is, along each axis.
    pub fn index(&self) -> [usize; N] {
        self.place.block
    }

    /// Runs `code` in every thread, and gives what each returned. Later phases see all that it did.
    ///
    /// The code between phases cannot learn what a single thread knows, so threads cannot part ways there:
    ///
    /// ```compile_fail,E0594
    /// # let device = kernlift::Device::default()?;
    /// device.map_blocks([64], [32], (), |block, ()| {
    ///     let mut mine = 0;
    ///     block.phase(|thread| mine = thread.index());
    ///     mine
    /// })?;
    /// # Ok::<(), kernlift::Error>(())
    /// ```
    pub fn phase<T: Plain>(&mut self, code: impl Fn(Thread<'_, N>) -> T + Sync) -> Private<T> {
        if !is_device() {
            return host_only(|| Private::of_all(self.place.in_all_threads(&code)));
        }
        let own = self.place.in_own_thread(&code);
        if self.has_atomics {
            barrier();
        }
        Private::of_own(own)
    }
}
