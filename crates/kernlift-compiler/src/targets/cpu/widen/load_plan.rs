//! Which loads take neighbouring fields of a record that each lane finds for itself. A lane then needs one load for
//! several of them.

use std::collections::HashMap;

use indexmap::IndexMap;
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Inst, Layout, Type};

use super::emit::is_elementwise;
use super::flow::Flow;
use super::shape::{Shape, Shapes};
use super::types;
use crate::targets::cpu::addresses::split;

/// The most that a shuffle moves words within at no extra cost.
const PIECE_BYTES: i64 = 16;

/// What each lane loads at once.
pub struct Piece {
    /// The earliest of the members, where all are done.
    pub first: Inst,
    /// In bytes, from the address of `first`.
    pub start: i64,
    pub word: Type,
    pub words: u32,
    /// Each with the word that it takes.
    pub members: Vec<(Inst, usize)>,
}

#[derive(Default)]
pub struct LoadPlan {
    pieces: Vec<Piece>,
    places: HashMap<Inst, usize>,
}

impl LoadPlan {
    pub fn of(flow: &Flow, shapes: &Shapes, layout: Layout, lanes: u32) -> Self {
        let mut plan = Self::default();
        let is_plain_load = |inst: &Inst| inst.is(LLVMLoad) && inst.ordering().is_none() && !inst.is_volatile();
        for insts in flow.order.iter().map(|block| block.insts()) {
            for stretch in insts.split(|inst| !is_plain_load(inst) && !is_elementwise(*inst)) {
                let mut records = IndexMap::<_, Vec<_>>::new();
                for &load in stretch.iter().filter(|&inst| is_plain_load(inst) && is_gathered(*inst, shapes, layout)) {
                    let (origin, offset) = split(load.operand(0), layout);
                    records.entry((origin, layout.size(load.ty()) as i64)).or_default().push((load, offset));
                }
                records.into_iter().for_each(|((_, size), loads)| plan.cover(loads, size, lanes));
            }
        }
        plan
    }

    pub fn piece_of(&self, load: Inst) -> Option<&Piece> {
        self.places.get(&load).map(|&at| &self.pieces[at])
    }

    /// `loads` are in their order, each with its offset. A piece reaches over what lies between them only within a
    /// span so short that it can touch no other page.
    fn cover(&mut self, mut loads: Vec<(Inst, i64)>, size: i64, lanes: u32) {
        while let Some(lowest) = loads.iter().map(|&(_, offset)| offset).min() {
            let near = |offset: i64| offset.checked_sub(lowest).filter(|distance| *distance <= 4 * PIECE_BYTES);
            let span = size + loads.iter().filter_map(|&(_, offset)| near(offset)).max().unwrap_or(0);
            let bytes = [PIECE_BYTES, 8, size].into_iter().find(|&bytes| bytes <= span && bytes / size <= lanes.into());
            let bytes = bytes.expect("one load fits");
            let word_of =
                |offset| near(offset).filter(|at| at % size == 0 && *at < bytes).map(|at| (at / size) as usize);
            let taken: Vec<_> = loads.extract_if(.., |(_, offset)| word_of(*offset).is_some()).collect();
            if let [(first, offset), _, ..] = taken[..] {
                let members = taken.iter().filter_map(|&(load, offset)| Some((load, word_of(offset)?))).collect();
                self.places.extend(taken.iter().map(|&(load, _)| (load, self.pieces.len())));
                let word = if size == 4 { first.ty().context().float() } else { first.ty().context().int(64) };
                self.pieces.push(Piece { first, start: lowest - offset, word, words: (bytes / size) as u32, members });
            }
        }
    }
}

fn is_gathered(load: Inst, shapes: &Shapes, layout: Layout) -> bool {
    let is_word = types::members(load.ty()).is_none() && matches!(layout.bits(load.ty()), 32 | 64);
    is_word && shapes.of(load.operand(0)) == Shape::Varying && shapes.interleaved.local_of(load).is_none()
}
