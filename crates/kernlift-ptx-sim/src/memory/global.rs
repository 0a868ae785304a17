//! Global and constant memory, which outlive a launch.

use super::{Extent, GLOBAL_BASE, Space, nearest};
use crate::error::{Error, ErrorKind, Result};

const CAPACITY: usize = 8 << 30;
/// Each allocation lies in the middle of a slot of its own, out of reach of any 32-bit index into another.
const SLOT_BITS: u32 = 36;
const ALIGN: u64 = 256;
/// From this size an allocation starts as zeros, which cost nothing until they are used. Most of a heap never is.
const LEAST_UNTOUCHED: usize = 128 << 20;

#[derive(Default)]
pub(crate) struct GlobalMemory {
    /// A slot is never used twice, so `None` means freed.
    slots: Vec<Option<Allocation>>,
    used: usize,
    constant_extents: Vec<Extent>,
    constants: Vec<Vec<u8>>,
}

struct Allocation {
    address: u64,
    bytes: Vec<u8>,
}

impl GlobalMemory {
    /// Returns a generic address.
    pub fn allocate(&mut self, space: Space, size: usize, align: usize, fill: u8) -> Result<u64> {
        let full = || Error::new(ErrorKind::OutOfMemory, format!("the device has no room for {size} more bytes"));
        let mut bytes = Vec::new();
        if size > CAPACITY - self.used || bytes.try_reserve_exact(size).is_err() {
            return Err(full());
        }
        if fill != 0 && size < LEAST_UNTOUCHED {
            bytes.resize(size, fill);
        } else {
            bytes = vec![0; size];
        }
        let address = if space == Space::Const {
            let extent = space.place_after(self.constant_extents.last().copied(), size, align).ok_or_else(full)?;
            self.constant_extents.push(extent);
            self.constants.push(bytes);
            extent.address + space.window()
        } else {
            let slot = GLOBAL_BASE + ((self.slots.len() as u64) << SLOT_BITS);
            let address = slot + (1 << (SLOT_BITS - 1)) + ALIGN.max(align as u64);
            if !space.holds_generic(address) {
                return Err(full());
            }
            self.slots.push(Some(Allocation { address, bytes }));
            address
        };
        self.used += size;
        Ok(address)
    }

    pub fn free(&mut self, address: u64) -> Result<()> {
        let constant =
            self.constant_extents.iter().position(|extent| extent.address + Space::Const.window() == address);
        if let Some(index) = constant {
            self.constant_extents.remove(index);
            self.used -= self.constants.remove(index).len();
            return Ok(());
        }
        let (extent, _) = self.allocation(address)?;
        if extent.address != address {
            return Err(Error::new(ErrorKind::OutOfBounds, "is not at the start of an allocation"));
        }
        self.used -= extent.size;
        self.slots[slot_of(address)] = None;
        Ok(())
    }

    /// The allocation that `address` is in or near.
    #[inline]
    pub fn allocation(&mut self, address: u64) -> Result<(Extent, &mut [u8])> {
        match self.slots.get_mut(slot_of(address)) {
            Some(Some(Allocation { address, bytes })) => Ok((Extent { address: *address, size: bytes.len() }, bytes)),
            Some(None) => Err(Error::new(ErrorKind::UseAfterFree, "is in memory that was freed")),
            None => Err(host_pointer(address)),
        }
    }

    /// Global or constant memory, by generic address.
    #[inline]
    pub fn bytes(&mut self, address: u64, size: usize) -> Result<&mut [u8]> {
        if Space::Const.holds_generic(address) {
            let address = address - Space::Const.window();
            let index = nearest(&self.constant_extents, Space::Const, address)?;
            let range = self.constant_extents[index].range(Space::Const, address, size)?;
            return Ok(&mut self.constants[index][range]);
        }
        let (extent, bytes) = self.allocation(address)?;
        Ok(&mut bytes[extent.range(Space::Global, address, size)?])
    }
}

#[inline]
fn slot_of(address: u64) -> usize {
    (address.wrapping_sub(GLOBAL_BASE) >> SLOT_BITS) as usize
}

#[cold]
pub(super) fn host_pointer(address: u64) -> Error {
    Error::new(
        ErrorKind::HostPointer,
        format!("goes through {address:#x}, a host pointer or other address that is not the device's"),
    )
}
