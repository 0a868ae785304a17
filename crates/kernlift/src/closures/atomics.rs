//! Buffers that all items of a launch may change.

use std::marker::PhantomData;
use std::slice;
use std::sync::atomic::{AtomicI32, AtomicI64, AtomicIsize, AtomicU32, AtomicU64, AtomicUsize, Ordering};

use super::items::{Access, Items, items};
use super::launch::Launch;
use crate::buffer::Span;
use crate::{Buffer, Plain, Result};

/// A number that has an atomic form: an integer or a float of 32 or 64 bits.
pub trait AtomicElement: Plain + Sealed {
    /// Such as [`AtomicU32`] for `u32`.
    type Atomic: Sync + 'static;
}

/// The atomic form has the number's size and alignment.
pub trait Sealed {}

macro_rules! atomic_elements {
    ($($number:ty => $atomic:ty),*) => {$(
        impl Sealed for $number {}

        impl AtomicElement for $number {
            type Atomic = $atomic;
        }
    )*};
}
atomic_elements!(
    u32 => AtomicU32, u64 => AtomicU64, usize => AtomicUsize, f32 => AtomicF32,
    i32 => AtomicI32, i64 => AtomicI64, isize => AtomicIsize, f64 => AtomicF64
);

macro_rules! atomic_floats {
    ($($atomic:ident($float:ident in $bits:ty);)*) => {$(
        #[doc = concat!("An `", stringify!($float), "` that items share. Its methods are those of the standard atomics.")]
        #[derive(Debug)]
        #[repr(transparent)]
        pub struct $atomic($bits);

        impl $atomic {
            /// Reads the value.
            #[inline]
            pub fn load(&self, order: Ordering) -> $float {
                $float::from_bits(self.0.load(order))
            }

            /// Replaces the value.
            #[inline]
            pub fn store(&self, value: $float, order: Ordering) {
                self.0.store(value.to_bits(), order);
            }

            /// Adds to the value, and returns the old one. A total's last bits depend on the order of the additions.
            #[inline]
            pub fn fetch_add(&self, value: $float, order: Ordering) -> $float {
                $float::from_bits(self.0.update(order, Ordering::Relaxed, |old| ($float::from_bits(old) + value).to_bits()))
            }
        }
    )*};
}
atomic_floats! {
    AtomicF32(f32 in AtomicU32);
    AtomicF64(f64 in AtomicU64);
}

/// A buffer whose elements a launch may use as atomics. [`Buffer::atomics`] makes it.
#[derive(Debug)]
pub struct AtomicBuffer<'a, T>(pub(super) &'a mut Buffer<T>);

impl<T: AtomicElement> Buffer<T> {
    /// Gives every item the whole buffer, as a slice of atomics. It also serves as a [`BlockMemory`](crate::BlockMemory).
    ///
    /// ```
    /// use std::sync::atomic::Ordering::Relaxed;
    ///
    /// let device = kernlift::Device::default()?;
    /// let mut counts = device.zeroed::<u32>(3)?;
    /// device.for_each((&[2, 0, 2, 2usize], counts.atomics()), |(value, counts)| {
    ///     counts[value].fetch_add(1, Relaxed);
    /// })?;
    /// assert_eq!(counts.to_vec()?, [1, 0, 3]);
    /// # Ok::<(), kernlift::Error>(())
    /// ```
    pub fn atomics(&mut self) -> AtomicBuffer<'_, T> {
        AtomicBuffer(self)
    }
}

pub struct Whole<'a, T>(Span<T>, PhantomData<&'a mut T>);

items!(['a, T: AtomicElement] AtomicBuffer<'a, T> => Whole<'a, T>, |atomics, launch| {
    (Whole(launch.write(atomics.0), PhantomData), None)
});

impl<'a, T: AtomicElement> Access for Whole<'a, T> {
    type Item = &'a [T::Atomic];

    unsafe fn get(&self, _: usize) -> Self::Item {
        // SAFETY: the buffer is borrowed exclusively, so the launch uses it only as atomics, which have its layout.
        unsafe { slice::from_raw_parts(self.0.at(0).cast(), self.0.len) }
    }
}
