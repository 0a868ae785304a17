//! Typed arrays on a device.

use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;
use std::{fmt, ptr, slice};

use bytemuck::Pod;

use crate::closures::host;
use crate::closures::on_device::{host_only, is_device};
use crate::host_bytes::bytes_of;
use crate::memory::{ALIGN, Memory};
use crate::{Device, Error, Result};

/// What a buffer can hold: numbers, and any `Copy` struct, tuple, array or enum. It needs no derive.
///
/// `cargo kernlift` refuses a launch that uses a buffer whose elements hold pointers.
pub trait Plain: Copy + Send + Sync + 'static {}

impl<T: Copy + Send + Sync + 'static> Plain for T {}

/// An array in a device's memory. It keeps its device open.
///
/// It dereferences to a slice, in a launched closure and on the host. On the host that waits for queued launches,
/// keeps a copy of a GPU's memory, and panics where [`Buffer::to_vec`] would fail.
///
/// A buffer that a failed launch should have written holds that error until it is overwritten. Reading it gives the
/// error, and a launch that uses it does not run, but passes the error on.
///
/// ```
/// let device = kernlift::Device::default()?;
/// let mut buffer = device.upload(&[1.0f32, 2.0])?;
/// buffer.write(&[3.0, 4.0])?;
/// assert_eq!((buffer[0], buffer.to_vec()?), (3.0, vec![3.0, 4.0]));
/// # Ok::<(), kernlift::Error>(())
/// ```
#[repr(C)]
pub struct Buffer<T> {
    pub(crate) span: Span<T>,
    pub(crate) device: Device,
}

/// A buffer as a launch holds it. The compiler knows this type and [`Buffer`] by name.
#[repr(C)]
pub struct Span<T> {
    /// A device address.
    start: *mut u8,
    pub(crate) len: usize,
    pub(crate) memory: Arc<Memory>,
    element: PhantomData<T>,
}

// SAFETY: it owns its elements, as a `Vec` does.
unsafe impl<T: Send> Send for Span<T> {}
// SAFETY: likewise. What writes through a shared one is unsafe.
unsafe impl<T: Sync> Sync for Span<T> {}

impl<T> Span<T> {
    /// Only a launch on the buffer's device may follow it.
    pub(crate) fn at(&self, index: usize) -> *mut T {
        self.start.cast::<T>().wrapping_add(index)
    }
}

impl<T> Clone for Span<T> {
    fn clone(&self) -> Self {
        Self { memory: Arc::clone(&self.memory), ..*self }
    }
}

impl Device {
    /// A buffer that holds a copy of `values`, aligned to 256 bytes.
    pub fn upload<T: Plain>(&self, values: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.unwritten(values.len())?;
        buffer.write(values)?;
        Ok(buffer)
    }

    /// A buffer of `len` elements whose bytes are all zero, aligned to 256 bytes.
    pub fn zeroed<T: Pod + Plain>(&self, len: usize) -> Result<Buffer<T>> {
        let mut buffer = self.unwritten(len)?;
        buffer.fill_zero()?;
        Ok(buffer)
    }

    /// A buffer over memory that another library owns. Dropping it waits for queued launches, and frees nothing.
    ///
    /// # Safety
    /// While the buffer lives, `address` points to `len` initialised elements that this device can read and write.
    /// Nothing else uses them during a call that is given the buffer, while a launch that uses it is queued, or
    /// while it is borrowed as a slice.
    pub unsafe fn wrap<T: Pod + Plain>(&self, address: u64, len: usize) -> Result<Buffer<T>> {
        let bytes = len.checked_mul(size_of::<T>());
        match bytes.filter(|&bytes| address.is_multiple_of(align_of::<T>() as u64) && (address != 0 || bytes == 0)) {
            Some(bytes) => Ok(self.buffer_over(Memory::at(self, address, bytes), len)),
            None => Err(Error::Usage(format!("{address:#x} cannot point to {len} of {}", std::any::type_name::<T>()))),
        }
    }

    pub(crate) fn unwritten<T>(&self, len: usize) -> Result<Buffer<T>> {
        let bytes = len.checked_mul(size_of::<T>());
        let bytes = bytes.ok_or_else(|| self.info().out_of_memory(format!("{len} elements")))?;
        Ok(self.buffer_over(Memory::allocate(self, bytes)?, len))
    }

    fn buffer_over<T>(&self, memory: Memory, len: usize) -> Buffer<T> {
        const { assert!(align_of::<T>() <= ALIGN, "a buffer's elements may be aligned to at most 256 bytes") };
        let start = ptr::with_exposed_provenance_mut(memory.address as usize);
        Buffer { span: Span { start, len, memory: Arc::new(memory), element: PhantomData }, device: self.clone() }
    }
}

impl<T: Plain> Buffer<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.span.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Waits for queued launches, and copies the buffer into `values`, which has the same length.
    pub fn read(&self, values: &mut [T]) -> Result<()> {
        self.check_length(values.len())?;
        // SAFETY: the buffer is as long as `values`, and holds elements of that type unless it has failed.
        unsafe { self.span.memory.read(values.as_mut_ptr().cast()) }
    }

    /// Waits for queued launches, and copies the buffer to the host.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut values = Vec::<T>::with_capacity(self.len());
        // SAFETY: there is room for the elements, and the length is set once they are there.
        unsafe {
            self.span.memory.read(values.as_mut_ptr().cast())?;
            values.set_len(self.len());
        }
        Ok(values)
    }

    /// Replaces the contents with `values`, which has the same length.
    pub fn write(&mut self, values: &[T]) -> Result<()> {
        // SAFETY: the buffer is as long as `values`, and borrowed exclusively.
        self.overwrite(values.len(), |memory| unsafe { memory.driver.write(memory.address, bytes_of(values)) })
    }

    /// Replaces the contents with those of a buffer of the same length, on any device.
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        let from = &source.span.memory;
        if !from.is_on(&*self.device.driver) {
            return self.write(&source.to_vec()?);
        }
        from.settle()?;
        // SAFETY: both are on this device and equally long, and the exclusive borrow keeps them apart.
        self.overwrite(source.len(), |to| unsafe { to.driver.copy(to.address, from.address, to.bytes) })
    }

    /// Runs `copy` if the other side's length is right and there is anything to move.
    fn overwrite(&mut self, other_len: usize, copy: impl FnOnce(&Memory) -> Result<()>) -> Result<()> {
        self.check_length(other_len)?;
        let memory = &self.span.memory;
        memory.queue.drain();
        // SAFETY: the buffer is borrowed exclusively.
        unsafe { memory.forget_mirror() };
        if memory.bytes > 0 {
            copy(memory)?;
        }
        memory.set_failure(None);
        Ok(())
    }

    fn check_length(&self, other_len: usize) -> Result<()> {
        match self.len() {
            len if len == other_len => Ok(()),
            len => {
                Err(Error::Usage(format!("cannot copy between a buffer of {len} elements and {other_len} elements")))
            }
        }
    }
}

impl<T: Pod + Plain> Buffer<T> {
    /// Where it lies on its device, for other libraries and for pointers stored in other buffers. Call
    /// [`Device::wait`] before they use it.
    pub fn address(&self) -> u64 {
        self.span.memory.expose();
        self.span.memory.address
    }

    /// Sets every byte to zero.
    pub fn fill_zero(&mut self) -> Result<()> {
        // SAFETY: the range is the buffer's own, and borrowed exclusively.
        self.overwrite(self.len(), |memory| unsafe { memory.driver.zero(memory.address, memory.bytes) })
    }
}

impl<T: Plain> Deref for Buffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        let start = if is_device() { self.span.at(0) } else { host_only(|| host::elements(&self.span)) };
        // SAFETY: these are its elements, and whatever writes them borrows the buffer exclusively.
        unsafe { slice::from_raw_parts(start, self.span.len) }
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        if !self.span.memory.is_owned() {
            self.span.memory.queue.drain();
        }
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer").field("len", &self.span.len).field("device", &self.device).finish_non_exhaustive()
    }
}
