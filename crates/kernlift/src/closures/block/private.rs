//! Values that each thread keeps from one phase to the next.

use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::Index;

use super::Thread;
use crate::closures::on_device::{host_only, is_device};

/// A value for each thread of a block. In a later phase, `values[thread]` is that thread's own.
pub struct Private<T> {
    /// On a device.
    own: MaybeUninit<T>,
    /// On host threads.
    all: ManuallyDrop<Option<Box<[T]>>>,
}

impl<T> Private<T> {
    pub(super) fn of_own(value: T) -> Self {
        Self { own: MaybeUninit::new(value), all: ManuallyDrop::new(None) }
    }

    pub(super) fn of_all(values: Box<[T]>) -> Self {
        Self { own: MaybeUninit::uninit(), all: ManuallyDrop::new(Some(values)) }
    }

    /// Empty on a device.
    pub(super) fn all(&self) -> &[T] {
        self.all.as_deref().unwrap_or_default()
    }

    /// # Safety
    /// This runs on a device.
    pub(super) unsafe fn own(&self) -> &T {
        // SAFETY: there it was made by `of_own`.
        unsafe { self.own.assume_init_ref() }
    }
}

impl<T, const N: usize> Index<Thread<'_, N>> for Private<T> {
    type Output = T;

    fn index(&self, thread: Thread<'_, N>) -> &T {
        // SAFETY: as was tested.
        if is_device() { unsafe { self.own() } } else { host_only(|| &self.all()[thread.index()]) }
    }
}

impl<T> Drop for Private<T> {
    fn drop(&mut self) {
        if !is_device() {
            host_only(|| *self.all = None);
        }
    }
}
