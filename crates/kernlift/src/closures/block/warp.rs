//! Exchanges between the threads of a warp.

use bytemuck::Pod;

use super::{Block, Private, Thread};
use crate::Plain;
use crate::closures::on_device::{host_only, is_device, warp_ballot, warp_shuffle};

/// A warp is this many threads of a block, by [`Thread::index`], on every device. The last may have fewer.
pub const WARP_SIZE: usize = 32;

/// How many threads the warp of `thread` has.
fn lane_count<const N: usize>(thread: Thread<N>, thread_count: usize) -> usize {
    (thread_count - (thread.index() - thread.lane())).min(WARP_SIZE)
}

fn mask(lane_count: usize) -> u32 {
    u32::MAX >> (WARP_SIZE - lane_count)
}

impl<const N: usize> Block<'_, N> {
    /// Gives each thread the value of the `lane` that it names in its warp, or its own if there is no such lane.
    ///
    /// ```
    /// let device = kernlift::Device::default()?;
    /// let sums = device.map_blocks([32], [32], (), |block, ()| {
    ///     let mut sums = block.phase(|thread| thread.index() as u32);
    ///     for step in [16, 8, 4, 2, 1] {
    ///         let others = block.shuffle(&sums, |thread| thread.lane() ^ step);
    ///         sums = block.phase(|thread| sums[thread] + others[thread]);
    ///     }
    ///     sums
    /// })?;
    /// assert_eq!(sums.to_vec()?, [496; 32]);
    /// # Ok::<(), kernlift::Error>(())
    /// ```
    pub fn shuffle<T: Pod + Plain>(
        &mut self,
        values: &Private<T>,
        lane: impl Fn(Thread<'_, N>) -> usize + Sync,
    ) -> Private<T> {
        let thread_count = self.place.thread_count;
        let sources = self.phase(|thread| {
            let (wanted, lanes) = (lane(thread), lane_count(thread, thread_count));
            (mask(lanes), if wanted < lanes { wanted } else { thread.lane() })
        });
        if !is_device() {
            let read = |thread: Thread<N>| values.all()[thread.index() - thread.lane() + sources[thread].1];
            return host_only(|| Private::of_all(self.place.in_all_threads(&read)));
        }
        // SAFETY: this is a device.
        let (mut value, (members, source)) = unsafe { (*values.own(), *sources.own()) };
        for bytes in bytemuck::bytes_of_mut(&mut value).chunks_mut(size_of::<u32>()) {
            let (mut word, length) = ([0; size_of::<u32>()], bytes.len());
            word[..length].copy_from_slice(bytes);
            bytes.copy_from_slice(
                &warp_shuffle(members, u32::from_le_bytes(word), source as u32).to_le_bytes()[..length],
            );
        }
        Private::of_own(value)
    }

    /// Gives each thread a bit for each lane of its warp, which is set if that lane's `vote` is true.
    ///
    /// ```
    /// let device = kernlift::Device::default()?;
    /// let odd = device.map_blocks([4], [4], (), |block, ()| block.ballot(|thread| thread.lane() % 2 == 1))?;
    /// assert_eq!(odd.to_vec()?, [0b1010; 4]);
    /// # Ok::<(), kernlift::Error>(())
    /// ```
    pub fn ballot(&mut self, vote: impl Fn(Thread<'_, N>) -> bool + Sync) -> Private<u32> {
        let thread_count = self.place.thread_count;
        let votes = self.phase(|thread| (mask(lane_count(thread, thread_count)), u32::from(vote(thread))));
        if !is_device() {
            return host_only(|| {
                let count = |warp: &[(u32, u32)]| warp.iter().rev().fold(0, |bits, (_, vote)| bits << 1 | vote);
                Private::of_all(votes.all().chunks(WARP_SIZE).flat_map(|warp| vec![count(warp); warp.len()]).collect())
            });
        }
        // SAFETY: this is a device.
        let (members, vote) = unsafe { *votes.own() };
        Private::of_own(warp_ballot(members, vote))
    }
}
