//! Loads, stores and atomics, and the checks on their addresses.

use super::interpreter::{Interpreter, row};
use super::warp::Budget;
use super::{Fault, LaneResult};
use crate::error::{Error, ErrorKind, Result};
use crate::lanes::{Mask, Row, WARP_SIZE, first_lane, lanes};
use crate::memory::{
    Extent, GlobalMemory, SharedAccess, SharedMemory, SharedView, Space, Stack, foreign_address, from_bytes, to_bytes,
};
use crate::program::{Access, Atomic, Register, Source, parameter_address};

const READ: &str = "a read";
const WRITE: &str = "a write";

/// One element that one lane accesses.
#[derive(Clone, Copy)]
struct Place {
    space: Space,
    /// In its own space.
    address: u64,
    size: usize,
    lane: usize,
    thread: usize,
    is_strong: bool,
    ptx_line: u32,
}

impl Place {
    fn element(self, index: usize) -> Self {
        Self { address: self.address + (index * self.size) as u64, ..self }
    }

    fn shared(self, writes: bool) -> SharedAccess {
        SharedAccess { size: self.size, writes, is_strong: self.is_strong, ptx_line: self.ptx_line }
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
        if let Some((mut view, window)) = one_variable(self.context.shared, access, &addresses, active, false, ptx_line)
        {
            for (index, result) in results.iter().enumerate() {
                let Some(result) = result else { continue };
                let (row, shift) =
                    (&mut self.registers[*result as usize], window.wrapping_sub((index * access.element_size) as u64));
                for lane in lanes(active) {
                    let value = view.read(addresses[lane].wrapping_sub(shift), self.warp * WARP_SIZE + lane);
                    row[lane] = extend(value.map_err(|error| fault(lane, error, READ, access))?);
                }
            }
            return Ok(());
        }
        self.for_each_lane(access, &addresses, active, ptx_line, READ, |this, place| {
            for (index, result) in results.iter().enumerate() {
                if let Some(result) = result {
                    let value = this.read(place.element(index))?;
                    this.set(*result, place.lane, extend(value));
                }
            }
            if access.order.is_strong {
                this.context.shared.ordering.observe(place.thread, place.generic(), access.order.acquires);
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
        if let Some((mut view, window)) = one_variable(self.context.shared, access, &addresses, active, true, ptx_line)
        {
            for (index, value) in values.iter().enumerate() {
                let Some(value) = value else { continue };
                let (row, shift) = (
                    row(self.registers, &self.function.constants, *value),
                    window.wrapping_sub((index * access.element_size) as u64),
                );
                for lane in lanes(active) {
                    let written =
                        view.write(addresses[lane].wrapping_sub(shift), self.warp * WARP_SIZE + lane, row[lane]);
                    written.map_err(|error| fault(lane, error, WRITE, access))?;
                }
            }
            self.note_change();
            return Ok(());
        }
        self.for_each_lane(access, &addresses, active, ptx_line, WRITE, |this, place| {
            for (index, value) in values.iter().enumerate() {
                if let Some(value) = value {
                    this.write(place.element(index), this.row(*value)[place.lane])?;
                }
            }
            if access.order.is_strong {
                this.context.shared.ordering.announce(place.thread, place.generic(), access.order.releases);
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
            let Place { space, lane, thread, .. } = place;
            if !matches!(space, Space::Global | Space::Shared) {
                return Err(Error::new(ErrorKind::WrongSpace, format!("is in {space} memory, which has no atomics")));
            }
            let join = |low: u64, high: u64| (u128::from(high) << 64 | u128::from(low)) & mask;
            let operands = operands.map(|[low, high]| join(this.row(low)[lane], this.row(high)[lane]));
            let old = join(this.read(place)?, if words == 2 { this.read(place.element(1))? } else { 0 });
            let new = update(old, operands, space) & mask;
            this.context.shared.ordering.observe(thread, place.generic(), access.order.acquires);
            if !is_compare_and_swap || old == operands[0] {
                (0..words).try_for_each(|index| this.write(place.element(index), (new >> (64 * index)) as u64))?;
                this.context.shared.ordering.announce(thread, place.generic(), access.order.releases);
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
            let (size, thread, is_strong) = (access.element_size, self.warp * WARP_SIZE + lane, access.order.is_strong);
            resolve(access, addresses[lane])
                .and_then(|(space, address)| {
                    visit(self, Place { space, address, size, lane, thread, is_strong, ptx_line })
                })
                .map_err(|error| fault(lane, error, action, access))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn read(&mut self, place: Place) -> Result<u64> {
        let Place { space, address, size, lane, thread, .. } = place;
        Ok(from_bytes(match space {
            Space::Global | Space::Const => self.context.machine.memory.bytes(place.generic(), size)?,
            Space::Shared => return self.context.shared.open(address, place.shared(false))?.read(address, thread),
            Space::Local => self.stack(lane).bytes(address, size)?,
            Space::Param => {
                let parameters = &self.context.machine.parameters;
                &parameters
                    [Extent { address: parameter_address(), size: parameters.len() }.range(space, address, size)?]
            }
        }))
    }

    #[inline(always)]
    fn write(&mut self, place: Place, value: u64) -> Result<()> {
        let Place { space, address, size, lane, thread, .. } = place;
        let bytes = match space {
            Space::Global => self.context.machine.memory.bytes(address, size)?,
            Space::Local => self.stack(lane).bytes(address, size)?,
            Space::Shared => {
                return self.context.shared.open(address, place.shared(true))?.write(address, thread, value);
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
    memory: &'m mut GlobalMemory,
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
    let (extent, bytes) = memory.allocation(first).ok()?;
    all_fit(extent, access, addresses, active).then_some((extent.address, bytes))
}

/// As [`one_allocation`], for a shared variable. Also gives what to subtract from the addresses if they are generic.
#[inline]
fn one_variable<'s>(
    shared: &'s mut SharedMemory,
    access: &Access,
    addresses: &Row,
    active: Mask,
    writes: bool,
    ptx_line: u32,
) -> Option<(SharedView<'s>, u64)> {
    let window = if access.space.is_none() { Space::Shared.window() } else { 0 };
    let first = addresses[first_lane(active)].wrapping_sub(window);
    if access.order.is_strong
        || !matches!(access.space, None | Some(Space::Shared))
        || !Space::Shared.addresses().contains(&first)
    {
        return None;
    }
    let view =
        shared.open(first, SharedAccess { size: access.element_size, writes, is_strong: false, ptx_line }).ok()?;
    all_fit(Extent { address: view.extent.address + window, ..view.extent }, access, addresses, active)
        .then_some((view, window))
}

#[inline]
fn all_fit(extent: Extent, access: &Access, addresses: &Row, active: Mask) -> bool {
    let Some(last) = extent.size.checked_sub(access.size) else { return false };
    let fits =
        |address: u64| address.wrapping_sub(extent.address) <= last as u64 && address & (access.size as u64 - 1) == 0;
    lanes(active).all(|lane| fits(addresses[lane]))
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
fn fault(lane: usize, error: Error, action: &str, &Access { size, .. }: &Access) -> Fault {
    Fault { lane, error: error.during(format_args!("{action} of {size} {}", if size == 1 { "byte" } else { "bytes" })) }
}
