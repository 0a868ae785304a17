//! The memory behind a module's `malloc`.

use std::mem::offset_of;

use kernlift_bundle::abi;

use crate::{Buffer, Device, Result};

pub(crate) struct Heap(Buffer<u8>);

impl Heap {
    pub fn new(device: &Device, bytes: u64) -> Result<Self> {
        let bytes = bytes.max(abi::Heap::LEAST_BYTES);
        let no_room = |_| device.info().out_of_memory(format!("a heap of {bytes} bytes"));
        let memory = device.unwritten::<u8>(bytes as usize).map_err(no_room)?;
        // SAFETY: both ranges are the start of the new buffer.
        unsafe {
            device.driver.zero(memory.address(), abi::Heap::zeroed_bytes(bytes) as usize)?;
            device.driver.write(memory.address() + offset_of!(abi::Heap, bytes) as u64, &bytes.to_le_bytes())?;
        }
        Ok(Self(memory))
    }

    pub fn address(&self) -> u64 {
        self.0.address()
    }

    pub fn bytes(&self) -> usize {
        self.0.len()
    }

    /// Borrows exclusively, since running code may write the flag.
    pub fn is_exhausted(&mut self) -> Result<bool> {
        let (address, mut flag) = (self.address() + offset_of!(abi::Heap, is_exhausted) as u64, [0; 8]);
        // SAFETY: the flag is in the buffer.
        unsafe { self.0.device.driver.read(address, &mut flag) }?;
        Ok(flag != [0; 8])
    }
}
