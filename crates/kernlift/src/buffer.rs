//! Memory on a device.

use std::marker::PhantomData;

use bytemuck::Pod;

use crate::{Device, Error, Result};

/// An array in a device's memory. It keeps its device open.
#[derive(Debug)]
pub struct Buffer<T> {
    pub(crate) memory: Memory,
    len: usize,
    element: PhantomData<T>,
}

/// A buffer without its element type.
#[derive(Debug)]
pub(crate) struct Memory {
    pub device: Device,
    pub address: u64,
    pub bytes: usize,
    owned: bool,
}

impl Device {
    /// A buffer that holds a copy of `values`, aligned to 256 bytes.
    pub fn upload<T: Pod>(&self, values: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.unwritten(values.len())?;
        buffer.write(values)?;
        Ok(buffer)
    }

    /// A buffer of `len` elements whose bytes are all zero, aligned to 256 bytes.
    pub fn zeroed<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        let mut buffer = self.unwritten(len)?;
        buffer.fill_zero()?;
        Ok(buffer)
    }

    /// A buffer over memory that another library owns. Dropping it frees nothing.
    ///
    /// # Safety
    /// While the buffer lives, `address` points to `len` initialised elements that this device can read and write,
    /// and nothing else uses them during a call that is given the buffer.
    pub unsafe fn wrap<T: Pod>(&self, address: u64, len: usize) -> Result<Buffer<T>> {
        let bytes = len.checked_mul(size_of::<T>());
        match bytes.filter(|&bytes| address.is_multiple_of(align_of::<T>() as u64) && (address != 0 || bytes == 0)) {
            Some(bytes) => Ok(Buffer::over(Memory { device: self.clone(), address, bytes, owned: false }, len)),
            None => Err(Error::Usage(format!("{address:#x} cannot point to {len} of {}", std::any::type_name::<T>()))),
        }
    }

    pub(crate) fn unwritten<T>(&self, len: usize) -> Result<Buffer<T>> {
        let bytes = len.checked_mul(size_of::<T>());
        let bytes = bytes.ok_or_else(|| self.info().out_of_memory(format!("{len} elements")))?;
        // Drivers refuse an empty allocation, and a kernel's slice must not be null.
        let address = self.driver.allocate(bytes.max(1))?;
        Ok(Buffer::over(Memory { device: self.clone(), address, bytes, owned: true }, len))
    }
}

impl<T> Buffer<T> {
    fn over(memory: Memory, len: usize) -> Self {
        Self { memory, len, element: PhantomData }
    }
}

impl<T: Pod> Buffer<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Where it lies on its device, for other libraries and for pointers stored in other buffers.
    pub fn address(&self) -> u64 {
        self.memory.address
    }

    /// Copies the buffer into `values`, which has the same length.
    pub fn read(&self, values: &mut [T]) -> Result<()> {
        self.transfer(values.len(), || {
            // SAFETY: the buffer is as long as `values`.
            unsafe { self.memory.device.driver.read(self.address(), bytemuck::cast_slice_mut(values)) }
        })
    }

    /// Copies the buffer to the host.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); self.len];
        self.read(&mut values)?;
        Ok(values)
    }

    /// Replaces the contents with `values`, which has the same length.
    pub fn write(&mut self, values: &[T]) -> Result<()> {
        self.transfer(values.len(), || {
            // SAFETY: the buffer is as long as `values`, and borrowed exclusively.
            unsafe { self.memory.device.driver.write(self.address(), bytemuck::cast_slice(values)) }
        })
    }

    /// Replaces the contents with those of a buffer of the same length, on any device.
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        let driver = &self.memory.device.driver;
        if driver.address_space() != source.memory.device.driver.address_space() {
            return self.write(&source.to_vec()?);
        }
        // SAFETY: both are on this device and equally long, and the exclusive borrow keeps them apart.
        self.transfer(source.len, || unsafe { driver.copy(self.address(), source.address(), self.memory.bytes) })
    }

    /// Sets every byte to zero.
    pub fn fill_zero(&mut self) -> Result<()> {
        // SAFETY: the range is the buffer's own, and borrowed exclusively.
        self.transfer(self.len, || unsafe { self.memory.device.driver.zero(self.address(), self.memory.bytes) })
    }

    /// Runs `copy` if the other side's length is right and there is anything to move.
    fn transfer(&self, other_len: usize, copy: impl FnOnce() -> Result<()>) -> Result<()> {
        if other_len != self.len {
            Err(Error::Usage(format!("cannot copy between a buffer of {} elements and {other_len} elements", self.len)))
        } else if self.memory.bytes == 0 {
            Ok(())
        } else {
            copy()
        }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if self.owned {
            // SAFETY: it was allocated with this size, and no launch outlasts its arguments' borrows.
            unsafe { self.device.driver.free(self.address, self.bytes.max(1)) }
        }
    }
}
