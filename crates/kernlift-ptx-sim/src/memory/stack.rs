//! One thread's local memory.

use super::{Extent, JUNK, Space, nearest};
use crate::error::Result;

/// Objects have gaps between their addresses, but not between their bytes.
#[derive(Clone, Default)]
pub(crate) struct Stack {
    extents: Vec<Extent>,
    starts: Vec<usize>,
    bytes: Vec<u8>,
}

impl Stack {
    pub fn contents(&self) -> &[u8] {
        &self.bytes
    }

    /// Returns the new object's address and bytes, or `None` if the addresses have run out.
    pub fn push(&mut self, size: usize, align: usize) -> Option<(u64, &mut [u8])> {
        let extent = Space::Local.place_after(self.extents.last().copied(), size, align)?;
        let start = self.bytes.len();
        self.extents.push(extent);
        self.starts.push(start);
        self.bytes.resize(start + size, JUNK);
        Some((extent.address, &mut self.bytes[start..]))
    }

    /// An address above every present object and below every later one.
    pub fn top(&self) -> u64 {
        self.extents.last().map_or(Space::Local.addresses().start, |extent| extent.end() + 1)
    }

    /// Frees the objects from `address` up.
    pub fn restore(&mut self, address: u64) {
        let kept = self.extents.partition_point(|extent| extent.address < address);
        if let Some(&start) = self.starts.get(kept) {
            self.bytes.truncate(start);
            self.starts.truncate(kept);
            self.extents.truncate(kept);
        }
    }

    #[inline]
    pub fn bytes(&mut self, address: u64, size: usize) -> Result<&mut [u8]> {
        let index = nearest(&self.extents, Space::Local, address)?;
        let range = self.extents[index].range(Space::Local, address, size)?;
        Ok(&mut self.bytes[self.starts[index]..][range])
    }
}
