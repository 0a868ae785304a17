//! The device's allocations.

use crate::error::{Error, ErrorKind, Result};

/// No host maps this range, so a host pointer never passes for a device address.
pub(crate) const FIRST_ADDRESS: u64 = 0x0180_0000_0000_0000;
/// Unused addresses on either side of an allocation. An overrun falls into them, not into a neighbour.
const GAP: u64 = 1 << 32;
/// What memory and registers hold before they are written.
pub(crate) const JUNK: u8 = 0xCD;

pub(crate) struct Allocation {
    pub address: u64,
    pub bytes: Vec<u8>,
}

#[derive(Default)]
pub(crate) struct GlobalMemory {
    /// Sorted by address, since addresses are never used twice.
    live: Vec<Allocation>,
    used: u64,
}

impl GlobalMemory {
    pub fn allocate(&mut self, size: usize) -> Result<u64> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size).map_err(|_| Error::new(ErrorKind::OutOfMemory, "out of memory"))?;
        bytes.resize(size, JUNK);
        let address = FIRST_ADDRESS + self.used + GAP;
        self.used += (size as u64).next_multiple_of(GAP) + GAP;
        self.live.push(Allocation { address, bytes });
        Ok(address)
    }

    pub fn free(&mut self, address: u64) -> Result<()> {
        let index = self.live.binary_search_by_key(&address, |allocation| allocation.address);
        self.live.remove(index.map_err(|_| Error::new(ErrorKind::HostPointer, "not an allocation"))?);
        Ok(())
    }

    pub fn bytes(&mut self, address: u64, size: usize) -> Result<&mut [u8]> {
        let index = self.live.partition_point(|allocation| allocation.address <= address);
        let allocation = self.live[..index].last_mut();
        allocation
            .and_then(|allocation| allocation.bytes.get_mut((address - allocation.address) as usize..)?.get_mut(..size))
            .ok_or_else(|| Error::new(ErrorKind::OutOfBounds, "out of bounds"))
    }
}
