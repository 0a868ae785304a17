//! Loads, stores and atomics.

use super::float::{Floats, wanted_order};
use super::movement::without_sinks;
use super::{Decoder, FLOATS, SCALARS};
use crate::error::{Error, ErrorKind, Result};
use crate::float::{Rounding, extreme};
use crate::lanes::dense;
use crate::load::Symbol;
use crate::memory::Space;
use crate::program::{Access, Atomic, Operation, Order, Register, Update};
use crate::syntax::Operand;
use crate::types::Type::{self, *};

/// With one thread running at a time, every scope is as good as the widest.
pub(super) const SCOPES: &[&str] = &["cta", "cluster", "gpu", "sys"];

const CACHE_HINTS: &[&str] = &[
    "ca",
    "cg",
    "cs",
    "lu",
    "cv",
    "nc",
    "wb",
    "wt",
    "L1::evict_normal",
    "L1::evict_unchanged",
    "L1::evict_first",
    "L1::evict_last",
    "L1::no_allocate",
    "L2::evict_normal",
    "L2::evict_first",
    "L2::evict_last",
    "L2::64B",
    "L2::128B",
    "L2::256B",
];

/// What the modifiers of a load, store or atomic say.
struct Shape {
    space: Option<Space>,
    ty: Type,
    count: usize,
    order: Order,
}

impl Shape {
    fn take(d: &mut Decoder, types: &[Type], orders: &[&'static str]) -> Result<Self> {
        while d.optional(CACHE_HINTS).is_some() {}
        d.optional(SCOPES);
        let order = d.optional(orders).unwrap_or("weak");
        let order = Order {
            is_strong: order != "weak",
            acquires: matches!(order, "acquire" | "acq_rel"),
            releases: matches!(order, "release" | "acq_rel"),
        };
        let shape = Self { space: d.take(Space::parse), ty: d.ty(types)?, count: d.vector_length(), order };
        if shape.ty.size() * shape.count > 32 { Err(d.unsupported()) } else { Ok(shape) }
    }

    fn of_transfer(d: &mut Decoder, orders: &[&'static str]) -> Result<Self> {
        d.flag("mmio");
        Self::take(d, &[SCALARS, &[B8, U8, S8, B128]].concat(), orders)
    }

    fn element_size(&self) -> usize {
        self.ty.size().min(8)
    }

    fn access<'a>(&self, d: &mut Decoder<'_, '_, 'a>, operand: &'a Operand<'a>) -> Result<Access> {
        let (name, offset) = base_and_offset(d, operand)?;
        let (mut space, mut address_mask) = (self.space, u64::MAX);
        let base = match name {
            None => d.constant(0),
            Some(name) => match d.declared(name)? {
                Symbol::Register { first, ty, .. } => {
                    address_mask = ty.integer().mask;
                    d.read(first)
                }
                symbol => {
                    // A generic access to a named variable goes to that variable's space.
                    space = space.or(Some(match symbol {
                        Symbol::Variable { space, .. } => space,
                        Symbol::Parameter { .. } => Space::Param,
                        _ => Space::Local,
                    }));
                    d.address_of(name)?
                }
            },
        };
        let size = self.ty.size() * self.count;
        Ok(Access { space, base, offset, address_mask, element_size: self.element_size(), size, order: self.order })
    }

    /// For a named `.param` variable: the register of each element, and the bit where it starts.
    fn parameter_parts<'a>(
        &self,
        d: &mut Decoder<'_, '_, 'a>,
        operand: &'a Operand<'a>,
    ) -> Result<Option<Vec<(Register, u32)>>> {
        let (Some(Space::Param), (Some(name), offset)) = (self.space, base_and_offset(d, operand)?) else {
            return Ok(None);
        };
        let Symbol::Parameter { first, size, .. } = d.declared(name)? else { return Ok(None) };
        let end = offset.saturating_add((self.ty.size() * self.count) as u64);
        if end > size.next_multiple_of(8) as u64 {
            return Err(Error::new(ErrorKind::OutOfBounds, format!("offset {} is outside `{name}`", offset as i64)));
        }
        if !offset.is_multiple_of(self.element_size() as u64) {
            return Err(Error::new(
                ErrorKind::Misaligned,
                format!("offset {offset} of `{name}` is misaligned for .{}", self.ty),
            ));
        }
        let part = |offset: u64| (first + (offset / 8) as Register, (offset % 8 * 8) as u32);
        Ok(Some((offset..end).step_by(self.element_size()).map(part).collect()))
    }
}

fn base_and_offset<'a>(d: &mut Decoder<'_, '_, 'a>, operand: &'a Operand<'a>) -> Result<(Option<&'a str>, u64)> {
    match *operand {
        Operand::Address(name, offset) => Ok((name, offset)),
        Operand::Element(name, index) => Ok((Some(name), d.element_offset(name, index)?)),
        _ => Err(Error::parse("expected an address in brackets")),
    }
}

/// The operands, without the cache policy that may come last.
fn operands<'a>(d: &mut Decoder<'_, '_, 'a>, count: usize) -> Result<&'a [Operand<'a>]> {
    let has_policy = d.flag("L2::cache_hint");
    if d.operand_count() == count + usize::from(has_policy) {
        Ok(&d.instruction.operands[..count])
    } else {
        Err(d.wrong_operand_count())
    }
}

pub(super) fn load(d: &mut Decoder) -> Result<()> {
    let (shape, operands) = (Shape::of_transfer(d, &["weak", "volatile", "relaxed", "acquire"])?, operands(d, 2)?);
    let (results, int) = (d.results(&operands[0], shape.ty, shape.count)?, shape.ty.integer());
    let Some(parts) = shape.parameter_parts(d, &operands[1])? else {
        let access = shape.access(d, &operands[1])?;
        return d.finish(Operation::Load { access, results, sign: int.sign });
    };
    for (result, (register, shift)) in results.into_iter().zip(parts) {
        let (row, result) = (d.read(register), result.unwrap_or_else(|| d.temporary()));
        d.compute(result, &[row], dense(move |[row, ..]| int.extend(row >> shift)));
    }
    Ok(())
}

pub(super) fn store(d: &mut Decoder) -> Result<()> {
    let (shape, operands) = (Shape::of_transfer(d, &["weak", "volatile", "relaxed", "release"])?, operands(d, 2)?);
    let values = d.sources(&operands[1], shape.ty, shape.count)?;
    let Some(parts) = shape.parameter_parts(d, &operands[0])? else {
        let access = shape.access(d, &operands[0])?;
        return d.finish(Operation::Store { access, values });
    };
    for (value, (register, shift)) in without_sinks(values)?.into_iter().zip(parts) {
        let (row, mask) = (d.read(register), shape.ty.integer().mask << shift);
        d.compute(register, &[row, value], dense(move |[row, value, ..]| row & !mask | (value << shift) & mask));
    }
    Ok(())
}

pub(super) fn prefetch(d: &mut Decoder) -> Result<()> {
    d.take(Space::parse);
    d.required(&["L1", "L2", "L2::evict_last", "L2::evict_normal"])?;
    let [address] = d.operands()?;
    base_and_offset(d, address)?;
    d.finish(Operation::Nothing)
}

pub(super) fn atomic(d: &mut Decoder) -> Result<()> {
    let name = d.required(&["and", "or", "xor", "cas", "exch", "add", "inc", "dec", "min", "max"])?;
    let types: &[Type] = match name {
        "and" | "or" | "xor" => &[B32, B64],
        "cas" | "exch" => &[B16, B32, B64, B128],
        "inc" | "dec" => &[U32],
        _ => &[FLOATS, &[U32, S32, U64, S64]].concat(),
    };
    let mut shape = Shape::take(d, types, &["relaxed", "acquire", "release", "acq_rel"])?;
    shape.order.is_strong = true;
    let Shape { ty, count, .. } = shape;
    let (rows, is_compare_and_swap, has_result) = (ty.size().div_ceil(8), name == "cas", d.name() == "atom");
    let is_half = ty.format().is_some_and(|format| format.bits == 16);
    if is_half != d.flag("noftz") || (matches!(ty, F32 | F64) && name != "add") || (count > 1 && ty.format().is_none())
    {
        return Err(d.unsupported());
    }
    let all = operands(d, 2 + usize::from(has_result) + usize::from(is_compare_and_swap))?;
    let (result, rest) = all.split_at(has_result.into());
    let results = result.first().map_or(Ok(Vec::new()), |result| d.results(result, ty, count))?;
    let first = without_sinks(d.sources(&rest[1], ty, count)?)?;
    let second = if is_compare_and_swap { without_sinks(d.sources(&rest[2], ty, count)?)? } else { first.clone() };
    let whole = shape.access(d, &rest[0])?;
    // The elements of a vector are atomic one by one.
    for index in 0..count {
        let (low, high) = (index * rows, index * rows + rows - 1);
        let offset = whole.offset.wrapping_add((index * ty.size()) as u64);
        d.emit(Operation::Atomic(Box::new(Atomic {
            access: Access { offset, size: ty.size(), ..whole },
            result: [results.get(low).copied().flatten(), results.get(high).copied().flatten().filter(|_| rows == 2)],
            operands: [[first[low], first[high]], [second[low], second[high]]],
            update: update(name, ty),
            is_compare_and_swap,
        })));
    }
    Ok(())
}

fn update(name: &'static str, ty: Type) -> Update {
    if let Some(format) = ty.format() {
        let (adds, wanted) = (name == "add", wanted_order(name));
        return Box::new(move |old, [operand, _], space| {
            let floats = Floats { flushes: ty == F32 && space == Space::Global, ..Floats::plain(format) };
            let part = |shift: u8| {
                let (a, b) = (floats.input(old as u64 >> shift), floats.input(operand as u64 >> shift));
                let nearest = Rounding::Nearest;
                floats.output(if adds {
                    format.add(a, b, nearest)
                } else {
                    format.narrow(extreme(a, b, wanted, false), nearest)
                }) << shift
            };
            if matches!(ty, F16x2 | Bf16x2) { part(0) | part(16) } else { part(0) }.into()
        });
    }
    let sign = u128::from(ty.integer().sign);
    match name {
        "and" => Box::new(|old, [operand, _], _| old & operand),
        "or" => Box::new(|old, [operand, _], _| old | operand),
        "xor" => Box::new(|old, [operand, _], _| old ^ operand),
        "add" => Box::new(|old, [operand, _], _| old + operand),
        "exch" => Box::new(|_, [operand, _], _| operand),
        "cas" => Box::new(|old, [expected, new], _| if old == expected { new } else { old }),
        "inc" => Box::new(|old, [limit, _], _| if old >= limit { 0 } else { old + 1 }),
        "dec" => Box::new(|old, [limit, _], _| if old == 0 || old > limit { limit } else { old - 1 }),
        "min" => Box::new(move |old, [operand, _], _| (old ^ sign).min(operand ^ sign) ^ sign),
        _ => Box::new(move |old, [operand, _], _| (old ^ sign).max(operand ^ sign) ^ sign),
    }
}
