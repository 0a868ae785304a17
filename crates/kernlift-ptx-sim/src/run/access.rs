//! Loads, stores and atomics, and the checks on their addresses.

use super::interpreter::{Interpreter, row};
use super::warp::Budget;
use super::{Fault, LaneResult};
use crate::error::{Error, ErrorKind, Result};
use crate::lanes::{Mask, Row, WARP_SIZE, first_lane, lanes};
use crate::memory::{Accessor, Extent, Space, Stack, foreign_address};
use crate::program::{Access, Atomic, Register, Source, parameter_address};

/// Up to 8 bytes.
#[inline]
pub(super) fn from_bytes(bytes: &[u8]) -> u64 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
        _ => bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)),
    }
}

/// Fixed lengths spare a call to `memcpy`.
#[inline]
fn to_bytes(bytes: &mut [u8], value: u64) {
    match bytes.len() {
        1 => bytes[0] = value as u8,
        2 => bytes.copy_from_slice(&(value as u16).to_le_bytes()),
        4 => bytes.copy_from_slice(&(value as u32).to_le_bytes()),
        _ => bytes.copy_from_slice(&value.to_le_bytes()),
    }
}

/// One element that one lane accesses.
#[derive(Clone, Copy)]
struct Place {
    space: Space,
    /// In its own space.
    address: u64,
    size: usize,
    lane: usize,
    accessor: Accessor,
}

impl Place {
    fn element(self, index: usize) -> Self {
        Self { address: self.address + (index * self.size) as u64, ..self }
    }

    fn generic(self) -> u64 {
        self.address + self.space.window()
    }
}

impl Interpreter<'_, '_, '_, '_> {
    pub fn load(
        &mut self,
        access: &Access,
        results: &[Option<Register>],
        sign: u64,
        active: Mask,
        ptx_line: u32,
    ) -> LaneResult<()> {
        let (addresses, extend) = (self.addresses(access), |value: u64| (value ^ sign).wrapping_sub(sign));
        if let Some((start, bytes)) = one_allocation(self.context.machine.memory, access, &addresses, active) {
            for (index, result) in results.iter().enumerate() {
                let Some(result) = result else { continue };
                let (row, bytes) = (&mut self.registers[*result as usize], &bytes[index * access.element_size..]);
                for lane in lanes(active) {
                    row[lane] = extend(from_bytes(&bytes[(addresses[lane] - start) as usize..][..access.element_size]));
                }
            }
            return Ok(());
        }
        self.for_each_lane(access, &addresses, active, ptx_line, "a read", |this, place| {
            for (index, result) in results.iter().enumerate() {
                if let Some(result) = result {
                    let value = this.read(place.element(index))?;
                    this.set(*result, place.lane, extend(value));
                }
            }
            if access.order.is_strong {
                this.context.shared.ordering.observe(
                    place.accessor.thread.into(),
                    place.generic(),
                    access.order.acquires,
                );
            }
            Ok(())
        })?;
        self.budget.polls = self.budget.polls.saturating_sub(access.order.is_strong.into());
        Ok(())
    }

    pub fn store(&mut self, access: &Access, values: &[Option<Source>], active: Mask, ptx_line: u32) -> LaneResult<()> {
        let addresses = self.addresses(access);
        if let Some((start, bytes)) = one_allocation(self.context.machine.memory, access, &addresses, active) {
            for (index, value) in values.iter().enumerate() {
                let Some(value) = value else { continue };
                let (row, bytes) =
                    (row(self.registers, &self.function.constants, *value), &mut bytes[index * access.element_size..]);
                for lane in lanes(active) {
                    to_bytes(&mut bytes[(addresses[lane] - start) as usize..][..access.element_size], row[lane]);
                }
            }
            self.note_change();
            return Ok(());
        }
        self.for_each_lane(access, &addresses, active, ptx_line, "a write", |this, place| {
            for (index, value) in values.iter().enumerate() {
                if let Some(value) = value {
                    this.write(place.element(index), this.row(*value)[place.lane])?;
                }
            }
            if access.order.is_strong {
                this.context.shared.ordering.announce(
                    place.accessor.thread.into(),
                    place.generic(),
                    access.order.releases,
                );
            }
            if place.space != Space::Local {
                this.note_change();
            }
            Ok(())
        })
    }

    pub fn atomic(&mut self, atomic: &Atomic, active: Mask, ptx_line: u32) -> LaneResult<()> {
        let Atomic { access, result, operands, update, is_compare_and_swap } = atomic;
        let (addresses, words, mask) =
            (self.addresses(access), access.size.div_ceil(8), u128::MAX >> (128 - 8 * access.size));
        self.budget.polls = self.budget.polls.saturating_sub(1);
        self.for_each_lane(access, &addresses, active, ptx_line, "an atomic update", |this, place| {
            let Place { space, lane, accessor, .. } = place;
            if !matches!(space, Space::Global | Space::Shared) {
                return Err(Error::new(ErrorKind::WrongSpace, format!("is in {space} memory, which has no atomics")));
            }
            let join = |low: u64, high: u64| (u128::from(high) << 64 | u128::from(low)) & mask;
            let operands = operands.map(|[low, high]| join(this.row(low)[lane], this.row(high)[lane]));
            let old = join(this.read(place)?, if words == 2 { this.read(place.element(1))? } else { 0 });
            let new = update(old, operands, space) & mask;
            this.context.shared.ordering.observe(accessor.thread.into(), place.generic(), access.order.acquires);
            if !is_compare_and_swap || old == operands[0] {
                (0..words).try_for_each(|index| this.write(place.element(index), (new >> (64 * index)) as u64))?;
                this.context.shared.ordering.announce(accessor.thread.into(), place.generic(), access.order.releases);
            }
            if new != old {
                this.note_change();
            }
            for (index, result) in result.iter().enumerate() {
                result.iter().for_each(|&result| this.set(result, lane, (old >> (64 * index)) as u64));
            }
            Ok(())
        })
    }

    fn note_change(&mut self) {
        self.context.machine.has_changed = true;
        self.budget.polls = Budget::FULL.polls;
    }

    #[inline]
    fn addresses(&self, access: &Access) -> Row {
        let bases = self.row(access.base);
        std::array::from_fn(|lane| bases[lane].wrapping_add(access.offset) & access.address_mask)
    }

    #[inline]
    fn for_each_lane(
        &mut self,
        access: &Access,
        addresses: &Row,
        active: Mask,
        ptx_line: u32,
        action: &str,
        mut visit: impl FnMut(&mut Self, Place) -> Result<()>,
    ) -> LaneResult<()> {
        for lane in lanes(active) {
            let accessor =
                Accessor { thread: (self.warp * WARP_SIZE + lane) as u16, ptx_line, is_strong: access.order.is_strong };
            resolve(access, addresses[lane])
                .and_then(|(space, address)| {
                    visit(self, Place { space, address, size: access.element_size, lane, accessor })
                })
                .map_err(|error| Fault { lane, error: describe(error, action, access.size) })?;
        }
        Ok(())
    }

    #[inline(always)]
    fn read(&mut self, place: Place) -> Result<u64> {
        let Place { space, address, size, lane, accessor } = place;
        Ok(from_bytes(match space {
            Space::Global | Space::Const => self.context.machine.memory.bytes(place.generic(), size)?,
            Space::Shared => self.context.shared.read(address, size, accessor)?,
            Space::Local => self.stack(lane).bytes(address, size)?,
            Space::Param => {
                let parameters = &self.context.machine.parameters;
                &parameters
                    [Extent { address: parameter_address(), size: parameters.len() }.range(space, address, size)?]
            }
        }))
    }

    #[inline(always)]
    fn write(&mut self, Place { space, address, size, lane, accessor }: Place, value: u64) -> Result<()> {
        let bytes = match space {
            Space::Global => self.context.machine.memory.bytes(address, size)?,
            Space::Local => self.stack(lane).bytes(address, size)?,
            Space::Shared => {
                let is_same = |old: &[u8]| from_bytes(old) == value & u64::MAX >> (64 - 8 * size);
                self.context.shared.write(address, size, accessor, is_same)?
            }
            Space::Const | Space::Param => {
                return Err(Error::new(ErrorKind::WrongSpace, format!("is to {space} memory, which is read-only")));
            }
        };
        to_bytes(bytes, value);
        Ok(())
    }

    #[inline]
    fn stack(&mut self, lane: usize) -> &mut Stack {
        if self.stacks.is_empty() {
            self.stacks.resize_with(WARP_SIZE, Stack::default);
        }
        &mut self.stacks[lane]
    }
}

/// The common case, checked for the whole warp at once: a plain access, with every lane aligned and within the same
/// allocation of global memory. Gives that allocation's address and bytes.
#[inline]
fn one_allocation<'m>(
    memory: &'m mut crate::memory::GlobalMemory,
    access: &Access,
    addresses: &Row,
    active: Mask,
) -> Option<(u64, &'m mut [u8])> {
    let first = addresses[first_lane(active)];
    if access.order.is_strong
        || !matches!(access.space, None | Some(Space::Global))
        || !Space::Global.holds_generic(first)
    {
        return None;
    }
    let (Extent { address: start, size }, bytes) = memory.allocation(first).ok()?;
    let (last, misalignment) = (size.checked_sub(access.size)? as u64, access.size as u64 - 1);
    let fits = |lane: usize| addresses[lane].wrapping_sub(start) <= last && addresses[lane] & misalignment == 0;
    lanes(active).all(fits).then_some((start, bytes))
}

/// The space that an access reaches, and its address there.
#[inline(always)]
fn resolve(access: &Access, address: u64) -> Result<(Space, u64)> {
    let resolved = match access.space {
        None => Space::of_generic(address).map(|space| (space, address - space.window())),
        Some(space) if space.addresses().contains(&address) => Some((space, address)),
        // The address of a function's parameter is a local one.
        Some(Space::Param) if Space::Local.addresses().contains(&address) => Some((Space::Local, address)),
        Some(_) => None,
    };
    match resolved {
        None => Err(foreign_address(access.space, address)),
        Some((space, _)) if address & (access.size as u64 - 1) != 0 => Err(misaligned(space, address)),
        Some(resolved) => Ok(resolved),
    }
}

#[cold]
fn misaligned(space: Space, address: u64) -> Error {
    Error::new(ErrorKind::Misaligned, format!("is misaligned: its {space} address is {address:#x}"))
}

#[cold]
fn describe(error: Error, action: &str, size: usize) -> Error {
    error.during(format_args!("{action} of {size} {}", if size == 1 { "byte" } else { "bytes" }))
}
