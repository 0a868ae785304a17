//! The memory that a block's threads share, and the ways to change it without a race.

use std::marker::PhantomData;
use std::ops::Deref;
use std::slice;

use super::{Block, Thread};
use crate::buffer::Span;
use crate::closures::launch::Launch;
use crate::closures::on_device::{barrier, host_only, is_device};
use crate::{AtomicBuffer, AtomicElement, Plain};

/// Of the start of a block's shared memory, on every device.
const ALIGN: usize = 16;

/// What [`Device::map_blocks`](crate::Device::map_blocks) gives each block. Only kernlift implements it.
///
/// | Memory | The closure gets |
/// |---|---|
/// | `()` | `()` |
/// | [`shared(len, value)`](shared) | A [`Shared`] of its own |
/// | [`buffer.atomics()`](crate::Buffer::atomics) | [`Atomics`] that all blocks have in common |
/// | A tuple of these | A tuple |
pub trait BlockMemory {
    /// What the closure gets.
    type Handle<'a>;

    #[doc(hidden)]
    type Plan: Sync;

    /// Adds its need to `shared_bytes`.
    #[doc(hidden)]
    fn plan(self, launch: &mut Launch, shared_bytes: &mut usize) -> Self::Plan;

    /// # Safety
    /// This is called once by `block`, in the launch that was planned, and `shared` is its shared memory.
    #[doc(hidden)]
    unsafe fn start<'a, const N: usize>(
        plan: &Self::Plan,
        block: &mut Block<'a, N>,
        shared: *mut u8,
    ) -> Self::Handle<'a>;
}

/// Asks for shared memory: `len` elements for each block, which start as `value`. A block can have 48 KiB in all.
pub fn shared<T: Plain>(len: usize, value: T) -> NewShared<T> {
    const { assert!(align_of::<T>() <= ALIGN, "shared memory is aligned to 16 bytes") };
    NewShared { len, value }
}

/// A request for shared memory. [`shared`] makes it.
#[derive(Clone, Copy, Debug)]
pub struct NewShared<T> {
    len: usize,
    value: T,
}

/// An array in a block's shared memory. It dereferences to a slice, and [`Block::fill`] or [`Block::atomics`] change it.
pub struct Shared<'a, T> {
    start: *mut T,
    len: usize,
    this_block: PhantomData<&'a mut T>,
}

// SAFETY: through a shared reference it is only read.
unsafe impl<T: Sync> Sync for Shared<'_, T> {}

impl<T> Deref for Shared<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the elements were filled at the start. They change only between barriers, while it is borrowed
        // exclusively, and all threads agree on when that is.
        unsafe { slice::from_raw_parts(self.start, self.len) }
    }
}

/// Numbers that a block's threads may change at the same time, through [`Thread::atomics`].
pub struct Atomics<'a, T: AtomicElement>(&'a [T::Atomic]);

impl<'p, const N: usize> Thread<'p, N> {
    /// The elements of `atomics`, for this phase.
    pub fn atomics<T: AtomicElement>(self, atomics: &Atomics<'p, T>) -> &'p [T::Atomic] {
        atomics.0
    }
}

impl<const N: usize> Block<'_, N> {
    /// A phase that sets each element of `shared` to `value(thread, index)`. Thread `t` of `n` takes the indices
    /// `t`, `t + n` and so on.
    ///
    /// It cannot read the array that it writes. Read it in a phase before, or fill a second one.
    ///
    /// ```compile_fail,E0502
    /// # let device = kernlift::Device::default()?;
    /// device.map_blocks([32], [32], kernlift::shared(32, 0), |block, mut tile| {
    ///     block.fill(&mut tile, |_, i| tile[31 - i]);
    /// })?;
    /// # Ok::<(), kernlift::Error>(())
    /// ```
    pub fn fill<T: Plain>(&mut self, shared: &mut Shared<T>, value: impl Fn(Thread<'_, N>, usize) -> T + Sync) {
        let (shared, step) = (&*shared, self.place.thread_count);
        let fill = |thread: Thread<N>| {
            let mut index = thread.index();
            while index < shared.len {
                // SAFETY: the element is this thread's, and between the barriers nothing reads the array.
                unsafe { shared.start.wrapping_add(index).write(value(thread, index)) };
                index += step;
            }
        };
        if is_device() {
            barrier();
            self.place.in_own_thread(&fill);
            barrier();
        } else {
            host_only(|| drop(self.place.in_all_threads(&fill)));
        }
    }

    /// Lets the following phases use `shared` as atomics.
    ///
    /// ```
    /// use std::sync::atomic::Ordering::Relaxed;
    ///
    /// let device = kernlift::Device::default()?;
    /// let odd = device.map_blocks([100], [64], kernlift::shared(1, 0u32), |block, mut count| {
    ///     let atomics = block.atomics(&mut count);
    ///     block.phase(|thread| {
    ///         if thread.is_inside() && thread.position()[0] % 2 == 1 {
    ///             thread.atomics(&atomics)[0].fetch_add(1, Relaxed);
    ///         }
    ///     });
    ///     count[0]
    /// })?;
    /// assert_eq!(odd.to_vec()?, [32, 18]);
    /// # Ok::<(), kernlift::Error>(())
    /// ```
    pub fn atomics<'s, T: AtomicElement>(&mut self, shared: &'s mut Shared<T>) -> Atomics<'s, T> {
        // Slower threads may still be reading it as plain numbers.
        if is_device() {
            barrier();
        }
        self.has_atomics = true;
        // SAFETY: atomics have the numbers' layout. Only phases use them, and each now ends in a barrier.
        Atomics(unsafe { slice::from_raw_parts(shared.start.cast(), shared.len) })
    }
}

impl<T: Plain> BlockMemory for NewShared<T> {
    type Handle<'a> = Shared<'a, T>;
    /// With its offset.
    type Plan = (Self, usize);

    fn plan(self, _: &mut Launch, shared_bytes: &mut usize) -> Self::Plan {
        let offset = shared_bytes.checked_next_multiple_of(align_of::<T>()).unwrap_or(usize::MAX);
        *shared_bytes = offset.saturating_add(self.len.saturating_mul(size_of::<T>()));
        (self, offset)
    }

    unsafe fn start<'a, const N: usize>(plan: &Self::Plan, block: &mut Block<'a, N>, shared: *mut u8) -> Shared<'a, T> {
        let (Self { len, value }, offset) = *plan;
        let mut shared = Shared { start: shared.wrapping_add(offset).cast(), len, this_block: PhantomData };
        block.fill(&mut shared, move |_, _| value);
        shared
    }
}

impl<T: AtomicElement> BlockMemory for AtomicBuffer<'_, T> {
    type Handle<'a> = Atomics<'a, T>;
    type Plan = Span<T>;

    fn plan(self, launch: &mut Launch, _: &mut usize) -> Span<T> {
        launch.write(self.0)
    }

    unsafe fn start<'a, const N: usize>(span: &Span<T>, block: &mut Block<'a, N>, _: *mut u8) -> Atomics<'a, T> {
        block.has_atomics = true;
        // SAFETY: the buffer is borrowed exclusively, so the launch uses it only as atomics, which have its layout.
        Atomics(unsafe { slice::from_raw_parts(span.at(0).cast(), span.len) })
    }
}

macro_rules! tuples {
    ($(($($part:ident $at:tt),*))*) => {$(
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit, reason = "for the empty tuple")]
        impl<$($part: BlockMemory),*> BlockMemory for ($($part,)*) {
            type Handle<'a> = ($($part::Handle<'a>,)*);
            type Plan = ($($part::Plan,)*);

            fn plan(self, launch: &mut Launch, shared_bytes: &mut usize) -> Self::Plan {
                ($(self.$at.plan(launch, shared_bytes),)*)
            }

            unsafe fn start<'a, const N: usize>(
                plan: &Self::Plan,
                block: &mut Block<'a, N>,
                shared: *mut u8,
            ) -> Self::Handle<'a> {
                // SAFETY: the caller's promise covers each part.
                unsafe { ($($part::start(&plan.$at, block, shared),)*) }
            }
        }
    )*};
}
tuples!(() (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4) (A 0, B 1, C 2, D 3, E 4, F 5));
