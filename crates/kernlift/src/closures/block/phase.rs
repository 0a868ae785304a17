//! The threads of a block, as a phase sees them.

use std::marker::PhantomData;

use super::WARP_SIZE;
use crate::closures::host;
use crate::closures::items::coordinates;
use crate::closures::on_device::{thread_index_x, thread_index_y, thread_index_z};

/// Where a block lies in its launch.
#[derive(Clone, Copy)]
pub struct Place<const N: usize> {
    /// Of the whole range.
    pub size: [usize; N],
    pub threads: [usize; N],
    pub thread_count: usize,
    pub block: [usize; N],
}

/// One thread of a [`Block`](crate::Block), during one phase.
#[derive(Clone, Copy, Debug)]
pub struct Thread<'a, const N: usize> {
    index: usize,
    local: [usize; N],
    position: [usize; N],
    is_inside: bool,
    this_phase: PhantomData<&'a ()>,
}

impl<const N: usize> Thread<'_, N> {
    /// Its number in the block, with the first axis varying fastest.
    pub fn index(self) -> usize {
        self.index
    }

    /// Its number in its warp.
    pub fn lane(self) -> usize {
        self.index % WARP_SIZE
    }

    /// Where it is in the block.
    pub fn local(self) -> [usize; N] {
        self.local
    }

    /// Where it is in the whole range.
    pub fn position(self) -> [usize; N] {
        self.position
    }

    /// Whether its position is in the range. The last block along an axis may reach past the end.
    pub fn is_inside(self) -> bool {
        self.is_inside
    }
}

/// The index of `point` in a box of these sizes.
pub fn linear<const N: usize>(point: [usize; N], sizes: [usize; N]) -> usize {
    let mut index = 0usize;
    for axis in (0..N).rev() {
        index = index.wrapping_mul(sizes[axis]).wrapping_add(point[axis]);
    }
    index
}

impl<const N: usize> Place<N> {
    /// On host threads.
    pub fn in_all_threads<T>(&self, code: &impl Fn(Thread<'_, N>) -> T) -> Box<[T]> {
        let run = |index| host::as_thread(index, || code(self.thread(coordinates(index, self.threads))));
        (0..self.thread_count).map(run).collect()
    }

    /// On a device. rustc would copy a barrier into the branches of `code` if it could see both. The compiler also
    /// knows a phase by this function's name.
    #[inline(never)]
    pub fn in_own_thread<T, F: Fn(Thread<'_, N>) -> T>(&self, code: &F) -> T {
        let (mut local, registers) = ([0; N], [thread_index_x(), thread_index_y(), thread_index_z()]);
        for axis in 0..N {
            local[axis] = registers[axis] as usize;
        }
        code(self.thread(local))
    }

    fn thread(&self, local: [usize; N]) -> Thread<'_, N> {
        let (mut position, mut is_inside) = (local, true);
        for axis in 0..N {
            position[axis] = self.block[axis].wrapping_mul(self.threads[axis]).wrapping_add(local[axis]);
            is_inside &= position[axis] < self.size[axis];
        }
        Thread { index: linear(local, self.threads), local, position, is_inside, this_phase: PhantomData }
    }
}
