//! Moves between registers, and conversions of addresses.

use super::{Decoder, SCALARS};
use crate::error::{Error, Result};
use crate::lanes::{dense, each};
use crate::memory::Space;
use crate::program::{Register, Source};
use crate::syntax::Operand;
use crate::types::Type::{self, *};

impl Decoder<'_, '_, '_> {
    pub fn copy(&mut self, result: Register, source: Source) {
        self.compute(result, &[source], dense(|[a, ..]| a));
    }

    /// Takes `.v2`, `.v4` or `.v8`.
    pub fn vector_length(&mut self) -> usize {
        self.take(|name| [("v2", 2), ("v4", 4), ("v8", 8)].into_iter().find(|choice| choice.0 == name))
            .map_or(1, |choice| choice.1)
    }
}

pub(super) fn without_sinks(sources: Vec<Option<Source>>) -> Result<Vec<Source>> {
    sources.into_iter().collect::<Option<_>>().ok_or_else(|| Error::parse("`_` has no value to read"))
}

pub(super) fn copy(d: &mut Decoder) -> Result<()> {
    let (ty, count, [to, from]) = (d.ty(&[SCALARS, &[Pred, B128]].concat())?, d.vector_length(), d.operands()?);
    match (to, from) {
        (_, Operand::Vector(parts)) if count == 1 => pack(d, ty, parts.len()),
        (Operand::Vector(parts), _) if count == 1 => unpack(d, ty, parts.len()),
        _ => {
            let mut sources = without_sinks(d.sources(from, ty, count)?)?;
            if count > 1 {
                // The elements may trade places.
                sources.iter_mut().for_each(|source| *source = d.derive(&[*source], dense(|[a, ..]| a)));
            }
            for (result, source) in d.results(to, ty, count)?.into_iter().zip(sources) {
                let result = result.unwrap_or_else(|| d.temporary());
                d.copy(result, source);
            }
            Ok(())
        }
    }
}

fn part_type(ty: Type, count: usize) -> Result<Type> {
    let part = [B8, B16, B32, B64].into_iter().find(|part| count <= 4 && part.size() * count == ty.size());
    part.ok_or_else(|| Error::parse(format!("a .{ty} does not have {count} parts")))
}

fn pack(d: &mut Decoder, ty: Type, count: usize) -> Result<()> {
    let (part, [to, from]) = (part_type(ty, count)?, d.operands()?);
    let (int, per_row) = (part.integer(), count.min(8 / part.size()));
    let sources = without_sinks(d.sources(from, part, count)?)?;
    for (result, parts) in d.results(to, ty, 1)?.into_iter().flatten().zip(sources.chunks(per_row)) {
        let join = move |parts: [u64; 4]| {
            (0..).zip(&parts[..per_row]).fold(0, |row, (index, part)| row | (part & int.mask) << (index * int.bits))
        };
        d.compute(result, parts, each(join));
    }
    Ok(())
}

fn unpack(d: &mut Decoder, ty: Type, count: usize) -> Result<()> {
    let (part, [to, from]) = (part_type(ty, count)?, d.operands()?);
    let rows = without_sinks(d.sources(from, ty, 1)?)?;
    for (index, result) in d.results(to, part, count)?.into_iter().enumerate() {
        let offset = index * part.size();
        if let Some(result) = result {
            d.compute(result, &[rows[offset / 8]], dense(move |[row, ..]| row >> (offset % 8 * 8)));
        }
    }
    Ok(())
}

pub(super) fn convert_address(d: &mut Decoder) -> Result<()> {
    let (space, ty) = (d.take(Space::parse).ok_or_else(|| d.unsupported())?, d.ty(&[U64])?);
    let change = if d.flag("to") { space.window().wrapping_neg() } else { space.window() };
    d.apply(&[ty], dense(move |[address, ..]| address.wrapping_add(change)))
}

pub(super) fn is_in_space(d: &mut Decoder) -> Result<()> {
    let space = d.take(Space::parse).ok_or_else(|| d.unsupported())?;
    // PTX puts the window of an entry's parameters inside that of global memory.
    let holds =
        move |address| space.holds_generic(address) || (space == Space::Global && Space::Param.holds_generic(address));
    d.apply(&[U64], each(move |[address, ..]| holds(address).into()))
}
