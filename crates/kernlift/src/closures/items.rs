//! What a launch can run over.

use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};
use std::slice;

use super::launch::Launch;
use crate::buffer::Span;
use crate::{Buffer, Error, Plain, Result};

/// What [`Device::map`](crate::Device::map) and its kin run over. Only kernlift implements it.
///
/// | Items | The closure gets |
/// |---|---|
/// | `&Buffer<T>` | `T` |
/// | `&mut Buffer<T>` | `&mut T` |
/// | [`buffer.chunks_mut(n)`](Buffer::chunks_mut) | `&mut [T]` |
/// | `&[T]`, `&Vec<T>`, `&[T; N]` | `T`, from a copy that is made at the launch |
/// | `&mut [T]`, `&mut Vec<T>`, `&mut [T; N]` | `&mut T`. The launch waits, and copies the elements back. |
/// | `0..n`, `1..=n` | The index, of any integer type up to 64 bits |
/// | `[0..width, 0..height]`, and so on | `[x, y]`, with `x` varying fastest |
/// | A tuple of these, all equally long | A tuple |
/// | [`buffer.atomics()`](Buffer::atomics), in a tuple | The whole buffer, as atomics |
pub trait Items {
    /// What the closure gets.
    type Item;

    #[doc(hidden)]
    type Access: Access<Item = Self::Item>;

    /// Also gives the number of items, unless any number would do.
    ///
    /// # Safety
    /// What `self` borrows stays borrowed for as long as `launch` lives.
    #[doc(hidden)]
    unsafe fn prepare(self, launch: &mut Launch) -> Result<(Self::Access, Option<usize>)>;
}

/// The part of [`Items`] that goes to the device.
pub trait Access: Sync {
    type Item;

    /// # Safety
    /// This is called in the launch that was prepared, with an index below the number of items. Unless the item is
    /// `Copy`, no index is given twice.
    unsafe fn get(&self, index: usize) -> Self::Item;
}

impl Launch<'_> {
    /// # Safety
    /// As for [`Items::prepare`].
    pub(super) unsafe fn over<I: Items>(&mut self, items: I) -> Result<(I::Access, usize)> {
        // SAFETY: the caller's promise is the same.
        let (access, count) = unsafe { items.prepare(self) }?;
        let endless =
            || Error::Usage("atomics give no number of items; put them in a tuple with something that does".into());
        Ok((access, count.ok_or_else(endless)?))
    }
}

/// Implements [`Items`] from the body of `prepare`.
macro_rules! items {
    ([$($generics:tt)*] $items:ty => $access:ty, |$this:ident, $launch:pat_param| $prepare:expr) => {
        impl<$($generics)*> Items for $items {
            type Item = <$access as Access>::Item;
            type Access = $access;

            unsafe fn prepare(self, $launch: &mut Launch) -> Result<($access, Option<usize>)> {
                let $this = self;
                Ok($prepare)
            }
        }
    };
}
pub(super) use items;

items!([T: Plain] &Buffer<T> => Span<T>, |buffer, launch| (launch.read(buffer), Some(buffer.len())));
items!([T: Plain] &&Buffer<T> => Span<T>, |buffer, launch| (launch.read(buffer), Some(buffer.len())));

impl<T: Plain> Access for Span<T> {
    type Item = T;

    unsafe fn get(&self, index: usize) -> T {
        // SAFETY: the index is within the buffer.
        unsafe { *self.at(index) }
    }
}

items!(['a, T: Copy + Sync] &'a [T] => &'a [T], |values, _| (values, Some(values.len())));
items!(['a, T: Copy + Sync] &&'a [T] => &'a [T], |values, _| (values, Some(values.len())));
items!(['a, T: Copy + Sync] &'a Vec<T> => &'a [T], |values, _| (values, Some(values.len())));
items!(['a, T: Copy + Sync, const N: usize] &'a [T; N] => &'a [T], |values, _| (values, Some(N)));

impl<T: Copy + Sync> Access for &[T] {
    type Item = T;

    unsafe fn get(&self, index: usize) -> T {
        // SAFETY: the index is within the slice.
        unsafe { *self.as_ptr().wrapping_add(index) }
    }
}

pub struct Exclusive<'a, T>(Span<T>, PhantomData<&'a mut T>);

impl<'a, T: Plain> Exclusive<'a, T> {
    fn of(span: Span<T>) -> (Self, Option<usize>) {
        let len = span.len;
        (Self(span, PhantomData), Some(len))
    }
}

items!(['a, T: Plain] &'a mut Buffer<T> => Exclusive<'a, T>, |buffer, launch| Exclusive::of(launch.write(buffer)));
items!(['a, T: Plain] &'a mut [T] => Exclusive<'a, T>, |values, launch| {
    // SAFETY: the caller keeps the values borrowed.
    Exclusive::of(unsafe { launch.write_back(values) }?)
});
items!(['a, T: Plain] &'a mut Vec<T> => Exclusive<'a, T>, |values, launch| {
    // SAFETY: as for a slice.
    Exclusive::of(unsafe { launch.write_back(values) }?)
});
items!(['a, T: Plain, const N: usize] &'a mut [T; N] => Exclusive<'a, T>, |values, launch| {
    // SAFETY: as for a slice.
    Exclusive::of(unsafe { launch.write_back(values) }?)
});

impl<'a, T: Plain> Access for Exclusive<'a, T> {
    type Item = &'a mut T;

    unsafe fn get(&self, index: usize) -> &'a mut T {
        // SAFETY: the buffer is borrowed exclusively, and only this item gets this element.
        unsafe { &mut *self.0.at(index) }
    }
}

/// The pieces of a buffer, as [`Items`]. [`Buffer::chunks_mut`] makes it.
#[derive(Debug)]
pub struct ChunksMut<'a, T> {
    buffer: &'a mut Buffer<T>,
    size: usize,
}

impl<T: Plain> Buffer<T> {
    /// Gives each item `size` elements of its own, such as a row. The last may get fewer.
    ///
    /// ```
    /// let device = kernlift::Device::default()?;
    /// let mut rows = device.upload(&[1, 2, 3, 4, 5])?;
    /// device.for_each(rows.chunks_mut(3), |row| row.reverse())?;
    /// assert_eq!(rows.to_vec()?, [3, 2, 1, 5, 4]);
    /// # Ok::<(), kernlift::Error>(())
    /// ```
    ///
    /// # Panics
    /// If `size` is 0.
    #[track_caller]
    pub fn chunks_mut(&mut self, size: usize) -> ChunksMut<'_, T> {
        assert!(size > 0, "a chunk's size must not be 0");
        ChunksMut { buffer: self, size }
    }
}

pub struct Chunks<'a, T>(Exclusive<'a, T>, usize);

items!(['a, T: Plain] ChunksMut<'a, T> => Chunks<'a, T>, |chunks, launch| {
    let count = chunks.buffer.len().div_ceil(chunks.size);
    (Chunks(Exclusive(launch.write(chunks.buffer), PhantomData), chunks.size), Some(count))
});

impl<'a, T: Plain> Access for Chunks<'a, T> {
    type Item = &'a mut [T];

    unsafe fn get(&self, index: usize) -> &'a mut [T] {
        let Self(Exclusive(span, _), size) = self;
        let start = index * size;
        // SAFETY: the buffer is borrowed exclusively, and only this item gets this part of it.
        unsafe { slice::from_raw_parts_mut(span.at(start), (span.len - start).min(*size)) }
    }
}

/// An integer that a range can be of.
pub trait Index: Plain + PartialOrd {
    fn count(range: &Range<Self>) -> usize;
    fn after(self, steps: usize) -> Self;
}

macro_rules! indices {
    ($($integer:ty)*) => {$(
        impl Index for $integer {
            fn count(range: &Range<Self>) -> usize {
                if range.is_empty() { 0 } else { range.end.abs_diff(range.start) as usize }
            }

            #[inline]
            fn after(self, steps: usize) -> Self {
                self.wrapping_add(steps as Self)
            }
        }
    )*};
}
indices!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

pub struct Counting<T>(T);

items!([T: Index] Range<T> => Counting<T>, |range, _| (Counting(range.start), Some(T::count(&range))));
items!([T: Index] RangeInclusive<T> => Counting<T>, |range, _| {
    let before_last = T::count(&(*range.start()..*range.end()));
    let count = before_last.checked_add(usize::from(!range.is_empty()));
    (Counting(*range.start()), Some(count.ok_or_else(|| Error::Usage("the range has too many items".into()))?))
});

impl<T: Index> Access for Counting<T> {
    type Item = T;

    unsafe fn get(&self, index: usize) -> T {
        self.0.after(index)
    }
}

pub struct Points<T, const N: usize> {
    first: [T; N],
    sizes: [usize; N],
}

items!([T: Index, const N: usize] [Range<T>; N] => Points<T, N>, |ranges, _| {
    let sizes = ranges.each_ref().map(T::count);
    (Points { first: ranges.map(|range| range.start), sizes }, Some(volume(sizes)?))
});

impl<T: Index, const N: usize> Access for Points<T, N> {
    type Item = [T; N];

    unsafe fn get(&self, index: usize) -> [T; N] {
        let (mut point, steps) = (self.first, coordinates(index, self.sizes));
        for axis in 0..N {
            point[axis] = point[axis].after(steps[axis]);
        }
        point
    }
}

pub fn volume<const N: usize>(sizes: [usize; N]) -> Result<usize> {
    let product = if sizes.contains(&0) { Some(0) } else { sizes.into_iter().try_fold(1, usize::checked_mul) };
    product.ok_or_else(|| Error::Usage(format!("a range of size {sizes:?} has too many items")))
}

/// The point of a box that has this index, where the first axis varies fastest.
pub fn coordinates<const N: usize>(mut index: usize, sizes: [usize; N]) -> [usize; N] {
    let mut point = [0; N];
    for axis in 0..N {
        (point[axis], index) = if axis + 1 < N { (index % sizes[axis], index / sizes[axis]) } else { (index, 0) };
    }
    point
}

fn common_count(counts: &[Option<usize>]) -> Result<Option<usize>> {
    let mut known = counts.iter().flatten();
    let first = known.next();
    match first.zip(known.find(|&other| Some(other) != first)) {
        Some((first, other)) => Err(Error::Usage(format!("cannot zip {first} items with {other} items"))),
        None => Ok(first.copied()),
    }
}

macro_rules! tuples {
    ($(($($part:ident $at:tt),*))*) => {$(
        items!([$($part: Items),*] ($($part,)*) => ($($part::Access,)*), |parts, launch| {
            // SAFETY: the caller's promise covers each part.
            let prepared = unsafe { ($(parts.$at.prepare(launch)?,)*) };
            (($(prepared.$at.0,)*), common_count(&[$(prepared.$at.1),*])?)
        });

        impl<$($part: Access),*> Access for ($($part,)*) {
            type Item = ($($part::Item,)*);

            unsafe fn get(&self, index: usize) -> Self::Item {
                // SAFETY: the caller's promise covers each part, since they are equally long.
                unsafe { ($(self.$at.get(index),)*) }
            }
        }
    )*};
}
tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4) (A 0, B 1, C 2, D 3, E 4, F 5));
