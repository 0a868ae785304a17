//! The state spaces, and where each lies among the addresses.
//!
//! No two spaces use the same numbers, neither for their own addresses nor for generic ones, and no host maps any
//! generic address. So an address that is used in the wrong way never reaches memory by luck.

mod global;
mod ordering;
mod shared;
mod stack;

use std::fmt;
use std::ops::Range;

pub(crate) use global::GlobalMemory;
pub(crate) use ordering::{Clock, Ordering};
pub(crate) use shared::{SharedAccess, SharedMemory, SharedView};
pub(crate) use stack::Stack;

use crate::error::{Error, ErrorKind, Result};

/// What memory holds before it is written.
pub(crate) const JUNK: u8 = 0xCD;
pub(crate) const JUNK_WORD: u64 = u64::from_le_bytes([JUNK; 8]);

/// Bits 55 and 56 put this outside what x86-64 and AArch64 give to programs.
const DEVICE_BASE: u64 = 0x0180_0000_0000_0000;
const GLOBAL_BASE: u64 = DEVICE_BASE + (1 << 40);
/// A function's address is this plus its index times [`FUNCTION_STRIDE`].
pub(crate) const FUNCTION_BASE: u64 = DEVICE_BASE + (1 << 39);
pub(crate) const FUNCTION_STRIDE: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Global,
    Shared,
    Local,
    Const,
    Param,
}

impl Space {
    /// Those whose own addresses fit 32 bits.
    const SMALL: [Self; 4] = [Self::Shared, Self::Local, Self::Const, Self::Param];

    pub fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "global" => Self::Global,
            // Every cluster is one block.
            "shared" | "shared::cta" | "shared::cluster" => Self::Shared,
            "local" => Self::Local,
            "const" => Self::Const,
            "param" | "param::entry" | "param::func" => Self::Param,
            _ => return None,
        })
    }

    /// What `cvta` adds to make an address generic.
    #[inline]
    pub fn window(self) -> u64 {
        if self == Self::Global { 0 } else { DEVICE_BASE + ((self as u64) << 32) }
    }

    #[inline]
    pub fn addresses(self) -> Range<u64> {
        match self {
            Self::Param => 0x0800_0000..0x1000_0000,
            Self::Const => 0x1000_0000..0x3000_0000,
            Self::Shared => 0x3000_0000..0x5000_0000,
            Self::Local => 0x5000_0000..0x8000_0000,
            Self::Global => GLOBAL_BASE..1 << 63,
        }
    }

    #[inline]
    pub fn holds_generic(self, address: u64) -> bool {
        self.addresses().contains(&address.wrapping_sub(self.window()))
    }

    #[inline]
    pub fn of_generic(address: u64) -> Option<Self> {
        if Self::Global.holds_generic(address) {
            return Some(Self::Global);
        }
        Self::SMALL.into_iter().find(|space| space.holds_generic(address))
    }

    /// Places `size` bytes well after `previous`, or at the start of the space.
    pub fn place_after(self, previous: Option<Extent>, size: usize, align: usize) -> Option<Extent> {
        // A stack may hold very many objects.
        let gap = if self == Self::Local { 1 << 10 } else { 1 << 16 };
        let end = previous.map_or(self.addresses().start + (1 << 24), Extent::end);
        let address = (end + gap).next_multiple_of(align.max(16) as u64);
        (address.checked_add(size as u64)? < self.addresses().end).then_some(Extent { address, size })
    }
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// Why `address` is not one of `space`, or is not generic if that is `None`.
#[cold]
pub(crate) fn foreign_address(space: Option<Space>, address: u64) -> Error {
    let generic = Space::of_generic(address).or_else(|| Space::of_generic(address.wrapping_add(space?.window())));
    let own = Space::SMALL.into_iter().find(|other| other.addresses().contains(&address));
    let expected = space.map_or("generic".into(), |space| space.to_string());
    let wrong_space = |found| Error::new(ErrorKind::WrongSpace, format!("needs a {expected} address, but has {found}"));
    match (generic, own, space) {
        (Some(actual), _, _) => wrong_space(format!("a generic address of {actual} memory")),
        (_, Some(actual), _) => wrong_space(format!("a {actual} address")),
        (_, _, None | Some(Space::Global)) if address < 4096 => {
            Error::new(ErrorKind::HostPointer, format!("goes through a null pointer ({address:#x})"))
        }
        (_, _, None | Some(Space::Global)) => global::host_pointer(address),
        _ => Error::new(
            ErrorKind::OutOfBounds,
            format!("is out of bounds: {address:#x} is far from any {expected} variable"),
        ),
    }
}

/// The addresses of one allocation or variable.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub address: u64,
    pub size: usize,
}

impl Extent {
    fn end(self) -> u64 {
        self.address + self.size as u64
    }

    /// Where `size` bytes at `address` lie within it.
    #[inline]
    pub fn range(self, space: Space, address: u64, size: usize) -> Result<Range<usize>> {
        let offset = address.wrapping_sub(self.address) as usize;
        if offset <= self.size && size <= self.size - offset {
            Ok(offset..offset + size)
        } else {
            Err(self.overrun(space, offset as i64))
        }
    }

    #[cold]
    fn overrun(self, space: Space, offset: i64) -> Error {
        let message = format!("is out of bounds: it is at offset {offset} of {} bytes of {space} memory", self.size);
        Error::new(ErrorKind::OutOfBounds, message)
    }
}

/// The index of the extent that `address` is in or near, among sorted ones.
#[inline]
fn nearest(extents: &[Extent], space: Space, address: u64) -> Result<usize> {
    if extents.is_empty() {
        return Err(Error::new(ErrorKind::OutOfBounds, format!("is out of bounds: no {space} memory is in use")));
    }
    // The slack blames an access just before an extent on that extent, and not on the one before it.
    Ok(extents.partition_point(|extent| extent.address <= address + 512).saturating_sub(1))
}

/// Up to 8 bytes.
#[inline]
pub(crate) fn from_bytes(bytes: &[u8]) -> u64 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
        _ => bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)),
    }
}

/// Fixed lengths spare a call to `memcpy`.
#[inline]
pub(crate) fn to_bytes(bytes: &mut [u8], value: u64) {
    match bytes.len() {
        1 => bytes[0] = value as u8,
        2 => bytes.copy_from_slice(&(value as u16).to_le_bytes()),
        4 => bytes.copy_from_slice(&(value as u32).to_le_bytes()),
        _ => bytes.copy_from_slice(&value.to_le_bytes()),
    }
}
