//! Buffers of bytes, and copies of their parts.

use std::slice;

use kernlift::{Buffer, Device, Error, Result};

use crate::handles::{NamedDevice, Out, make};
use crate::pointers::{array, given};
use crate::status::{Status, status_of};

pub struct Bytes {
    device: Device,
    pub whole: Buffer<u8>,
}

impl Bytes {
    fn with_part(&self, offset: usize, bytes: usize, copy: impl FnOnce(Buffer<u8>) -> Result<()>) -> Result<()> {
        let size = self.whole.len();
        if offset.checked_add(bytes).is_none_or(|end| end > size) {
            return Err(Error::Usage(format!("{bytes} bytes from {offset} do not lie in a buffer of {size}")));
        }
        if bytes == 0 {
            return Ok(());
        }
        // SAFETY: the part lies in the buffer, which outlives it.
        copy(unsafe { self.device.wrap(self.whole.address() + offset as u64, bytes) }?)
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn kernlift_allocate(device: Option<&NamedDevice>, bytes: usize, buffer: Out<Bytes>) -> Status {
    make(buffer, "buffer", || {
        let device = given(device, "device")?.device.clone();
        Ok(Bytes { whole: device.zeroed(bytes)?, device })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernlift_write(
    buffer: Option<&Bytes>,
    offset: usize,
    from: *const u8,
    bytes: usize,
) -> Status {
    // SAFETY: the caller vouches for the bytes.
    let write = |mut part: Buffer<u8>| part.write(unsafe { array(from, bytes, "from") }?);
    status_of(|| given(buffer, "buffer")?.with_part(offset, bytes, write))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernlift_read(buffer: Option<&Bytes>, offset: usize, to: *mut u8, bytes: usize) -> Status {
    // SAFETY: the caller vouches for the bytes, which are only written.
    let place = || (!to.is_null()).then(|| unsafe { slice::from_raw_parts_mut(to, bytes) });
    status_of(|| given(buffer, "buffer")?.with_part(offset, bytes, |part| part.read(given(place(), "to")?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn kernlift_free_buffer(_: Option<Box<Bytes>>) {}
