//! Barriers, fences and the instructions that a warp's lanes execute together.

use super::Decoder;
use super::float::{single, single_bits, wanted_order};
use super::memory::SCOPES;
use crate::error::Result;
use crate::float::extreme;
use crate::program::{Barrier, Collective, CollectiveKind, Control, Operation, Reduction, Shuffle, Special, Tally};
use crate::types::Type::{self, *};

pub(super) fn barrier(d: &mut Decoder) -> Result<()> {
    d.flag("cta");
    let is_aligned = d.name() == "bar" || d.flag("aligned");
    let action = d.required(&["sync", "arrive", "red"])?;
    let (reduction, operands) = match (action, d.instruction.operands.as_slice()) {
        ("red", [result, operands @ .., predicate]) => {
            let (kind, ty) = match d.required(&["popc", "and", "or"])? {
                "popc" => (Tally::Count, U32),
                "and" => (Tally::All, Pred),
                _ => (Tally::Any, Pred),
            };
            d.ty(&[ty])?;
            (Some(Reduction { kind, predicate: d.source(predicate, Pred)?, result: d.destination(result)? }), operands)
        }
        ("red", _) => return Err(d.wrong_operand_count()),
        (_, operands) => (None, operands),
    };
    let (id, thread_count) = match operands {
        [id] if action != "arrive" => (d.source(id, U32)?, None),
        [id, count] => (d.source(id, U32)?, Some(d.source(count, U32)?)),
        _ => return Err(d.wrong_operand_count()),
    };
    let barrier = Barrier { id, thread_count, is_aligned, waits: action != "arrive", reduction };
    d.finish(Operation::Control(Control::Barrier(Box::new(barrier))))
}

pub(super) fn fence(d: &mut Decoder) -> Result<()> {
    let [] = d.operands()?;
    let is_membar = d.name() == "membar";
    d.required(if is_membar { &["cta", "gl", "sys"] } else { SCOPES })?;
    let order = if is_membar { None } else { d.optional(&["sc", "acq_rel", "acquire", "release"]) };
    d.finish(Operation::Fence { acquires: order != Some("release"), releases: order != Some("acquire") })
}

pub(super) fn active_mask(d: &mut Decoder) -> Result<()> {
    let (_, [result]) = (d.ty(&[B32])?, d.operands()?);
    let result = d.destination(result)?;
    d.finish(Operation::Special { result, register: Special::ActiveMask })
}

pub(super) fn collective(d: &mut Decoder) -> Result<()> {
    d.required(&["sync"])?;
    let (kind, mut types) = kind(d)?;
    types.push(B32);
    let (result, predicate, sources) = if let CollectiveKind::Sync = kind {
        let [members] = d.operands()?;
        (None, None, vec![d.source(members, B32)?])
    } else {
        let (result, sources) = d.result_and_sources(&types)?;
        let (result, predicate) = d.destinations(result)?;
        (Some(result), predicate, sources)
    };
    let last = sources.len() - 1;
    let operands = std::array::from_fn(|index| sources[index.min(last)]);
    let opcode = d.builder.linker.opcode(d.instruction);
    let collective = Collective { kind, opcode, members: sources[last], operands, result, predicate };
    d.finish(Operation::Control(Control::Collective(Box::new(collective))))
}

/// With the types of the sources before the mask.
fn kind(d: &mut Decoder) -> Result<(CollectiveKind, Vec<Type>)> {
    Ok(match d.name() {
        "bar" => d.required(&["warp"]).map(|_| (CollectiveKind::Sync, vec![]))?,
        "elect" => (CollectiveKind::Elect, vec![]),
        "shfl" => {
            let mode = match d.required(&["up", "down", "bfly", "idx"])? {
                "up" => Shuffle::Up,
                "down" => Shuffle::Down,
                "bfly" => Shuffle::Butterfly,
                _ => Shuffle::Index,
            };
            (CollectiveKind::Shuffle(mode), vec![d.ty(&[B32])?; 3])
        }
        "vote" => {
            let (kind, ty) = match d.required(&["all", "any", "uni", "ballot"])? {
                "all" => (CollectiveKind::Vote(Tally::All), Pred),
                "any" => (CollectiveKind::Vote(Tally::Any), Pred),
                "uni" => (CollectiveKind::Vote(Tally::Uniform), Pred),
                _ => (CollectiveKind::Ballot, B32),
            };
            d.ty(&[ty])?;
            (kind, vec![Pred])
        }
        "match" => {
            let (all, ty) = (d.required(&["all", "any"])? == "all", d.ty(&[B32, B64])?);
            (CollectiveKind::Match { all, mask: ty.integer().mask }, vec![ty])
        }
        _ => reduction(d)?,
    })
}

fn reduction(d: &mut Decoder) -> Result<(CollectiveKind, Vec<Type>)> {
    let (name, ty) = (d.required(&["add", "min", "max", "and", "or", "xor"])?, d.ty(&[B32, U32, S32, F32])?);
    let (int, wanted) = (ty.integer(), wanted_order(name));
    let kind = CollectiveKind::Reduce(match (name, ty) {
        ("add", U32 | S32) => Box::new(u64::wrapping_add),
        ("min" | "max", U32 | S32) => Box::new(move |a, b| if int.key(a).cmp(&int.key(b)) == wanted { a } else { b }),
        ("and", B32) => Box::new(|a, b| a & b),
        ("or", B32) => Box::new(|a, b| a | b),
        ("xor", B32) => Box::new(|a, b| a ^ b),
        ("min" | "max", F32) if !d.has("abs") => {
            let keep_nan = d.flag("NaN");
            Box::new(move |a, b| single_bits(extreme(single(a).into(), single(b).into(), wanted, keep_nan) as f32))
        }
        _ => return Err(d.unsupported()),
    });
    Ok((kind, vec![ty]))
}
