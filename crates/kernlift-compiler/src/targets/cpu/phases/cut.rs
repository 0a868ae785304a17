//! Makes of a group's function one that runs a single phase, and keeps what later phases need in a frame.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Block, Builder, Function, Inst, Layout, Linkage, Module, Place, Value};

use super::prefetches;
use super::slots::{self, Slot};
use super::turns::HEADER_BYTES;
use crate::targets::cpu::CACHE_LINE;
use crate::targets::cpu::builtins::BARRIER;

/// The phase of a group that has ended. The first is the next.
pub const DONE: i64 = 0;
/// How many steps of a value are done again rather than kept.
const MAX_REDONE: u32 = 3;
/// Likewise in a value that a column's groups share, which the loop over them computes once.
const MAX_SHARED_STEPS: u32 = 12;

pub struct Phases {
    /// `i32 (context, begin, end, x, frame, frame, phase)`, which returns the next phase. The frame comes twice, since
    /// nothing else points to its kept values, while anything may point to its locals.
    pub step: Function,
    pub count: u32,
    /// A frame starts with [`HEADER_BYTES`] for the caller.
    pub frame_bytes: u64,
    pub frame_align: u64,
}

struct Frame {
    layout: Layout,
    bytes: u64,
    align: u64,
    kept: Value,
    /// Those of each kept value. They get their addresses last.
    loads: IndexMap<Inst, Vec<Inst>>,
}

pub fn local_bytes(local: Inst, layout: Layout) -> u64 {
    layout.size(local.allocated_type()).saturating_mul(local.operand(0).as_uint().unwrap_or(u64::MAX))
}

pub fn run(module: &Module, group: Function) -> Phases {
    let (types, word) = (module.context(), module.context().int(32));
    let params = [group.signature().params(), vec![types.pointer(), types.pointer(), word]].concat();
    let step = module.add_function(&format!("{}.step", group.name()), word.function(&params));
    group.move_body_to(step);
    group.erase();
    step.set_linkage(Linkage::LLVMInternalLinkage);
    step.attributes().set(&["alwaysinline", "nounwind"]);
    step.attributes().add(Place::Param(4), types.attribute("noalias", 0));
    let [kept, locals, phase] = step.params()[4..] else { unreachable!() };

    let mut frame =
        Frame { layout: module.layout(), bytes: HEADER_BYTES, align: CACHE_LINE, kept, loads: IndexMap::new() };
    let mut resumptions = Vec::new();
    let first = step.entry_block().first().expect("a block ends in a terminator");
    let (dispatch, start) = (first.block(), first.split_block_before());
    Builder::at_end(dispatch).jump(start);
    // Splitting a block makes the phis after it anew.
    for inst in step.insts().into_iter().filter(|inst| !inst.is(LLVMPHI)).collect::<Vec<_>>() {
        let callee = inst.called_function().map(|callee| callee.name()).unwrap_or_default();
        if callee.starts_with("llvm.lifetime.") {
            inst.erase();
        } else if inst.is(LLVMAlloca) {
            let offset = frame.reserve(local_bytes(inst, frame.layout), inst.align().into());
            inst.replace_with(Builder::before(dispatch.terminator()).offset(locals, offset as i64));
        } else if inst.is(LLVMRet) {
            Builder::before(inst).ret(Some(word.const_int(DONE)));
            inst.erase();
        } else if callee == BARRIER {
            let (before, after) = (inst.block(), inst.split_block_before());
            resumptions.push((Builder::at_end(before).jump(after), after));
            inst.erase();
        }
    }
    let resumed = resumptions.iter().map(|&(_, after)| after).collect();
    prefetches::add(step, &resumed, module.layout(), |builder| builder.offset(kept, frame.reserve(8, 8) as i64));
    frame.keep_values(step, dispatch, &resumed);

    let never = step.add_block("");
    Builder::at_end(never).unreachable();
    let mut targets = vec![never, start];
    for (jump, after) in resumptions {
        Builder::before(jump).ret(Some(word.const_int(targets.len() as i64)));
        jump.erase();
        targets.push(after);
    }
    dispatch.terminator().erase();
    Builder::at_end(dispatch).switch(phase, &targets, never);
    let bytes = frame.bytes.next_multiple_of(frame.align);
    // At a multiple of 1 KiB, the frames would crowd into a few sets of the cache.
    let frame_bytes = if bytes.is_multiple_of(1024) { bytes + frame.align } else { bytes };
    Phases { step, count: targets.len() as u32, frame_bytes, frame_align: frame.align }
}

impl Frame {
    fn reserve(&mut self, bytes: u64, align: u64) -> u64 {
        let offset = self.bytes.next_multiple_of(align);
        (self.bytes, self.align) = (offset + bytes, self.align.max(align));
        offset
    }

    /// Changes each use that a barrier may come before. What `dispatch` computes is there in every phase.
    fn keep_values(&mut self, function: Function, dispatch: Block, resumptions: &HashSet<Block>) {
        let sources: HashMap<_, _> = function.blocks().into_iter().map(|block| (block, block.predecessors())).collect();
        let mut answers = HashMap::new();
        let mut crosses = |defined: Block, used: Block| {
            *answers.entry((defined, used)).or_insert_with(|| {
                let (mut seen, mut work) = (HashSet::from([defined]), vec![used]);
                while let Some(block) = work.pop() {
                    work.extend(if seen.insert(block) { &sources[&block][..] } else { &[] });
                }
                defined != dispatch && seen.iter().any(|block| *block != defined && resumptions.contains(block))
            })
        };
        let (mut changes, mut taken) = (Vec::new(), IndexMap::new());
        for user in function.insts() {
            let incoming = if user.is(LLVMPHI) { user.incoming() } else { Vec::new() };
            if !incoming.is_empty() {
                taken.insert(user, incoming.iter().filter_map(|(value, _)| value.as_inst()).collect());
            }
            for (at, operand) in user.operands().into_iter().enumerate() {
                let place = incoming.get(at).map_or(user, |(_, from)| from.terminator());
                if operand.as_inst().is_some_and(|value| crosses(value.block(), place.block())) {
                    changes.push((user, at, operand, place));
                }
            }
        }
        // A phi that names one block twice must have one value for it.
        let mut recalled = HashMap::new();
        for &(_, _, value, place) in &changes {
            recalled.entry((value, place)).or_insert_with(|| self.recall(&Builder::before(place), value, dispatch, 0));
        }
        changes.into_iter().for_each(|(user, at, value, place)| user.set_operand(at, recalled[&(value, place)]));
        self.store_values(&taken);
    }

    fn store_values(&mut self, taken: &IndexMap<Inst, Vec<Inst>>) {
        let mut kept = IndexMap::new();
        for (value, loads) in std::mem::take(&mut self.loads) {
            let next = std::iter::successors(value.next(), |inst| inst.next()).find(|inst| !inst.is(LLVMPHI));
            let builder = Builder::before(next.expect("a terminator has no value"));
            kept.insert(value, Slot::new(builder.store(*value, self.kept), loads));
        }
        for set in slots::share(&kept, taken) {
            let align = self.align_of(set[0]);
            let offset = self.reserve(self.layout.size(set[0].ty()), align.into());
            for (access, at) in set.iter().flat_map(|value| kept[value].accesses()) {
                access.set_operand(at, Builder::before(access).offset(self.kept, offset as i64));
                access.set_align(align);
            }
        }
    }

    fn recall(&mut self, builder: &Builder, value: Value, dispatch: Block, depth: u32) -> Value {
        let Some(inst) = value.as_inst().filter(|inst| inst.block() != dispatch) else { return value };
        if (depth < MAX_REDONE && is_cheaper_than_keeping(inst)) || shared_steps(value, MAX_SHARED_STEPS).is_some() {
            let operands: Vec<_> =
                inst.operands().into_iter().map(|it| self.recall(builder, it, dispatch, depth + 1)).collect();
            let copy = builder.copy(inst);
            operands.into_iter().enumerate().for_each(|(at, operand)| copy.set_operand(at, operand));
            return *copy;
        }
        let load = builder.load(inst.ty(), self.kept);
        self.loads.entry(inst).or_default().push(load);
        *load
    }

    fn align_of(&self, value: Inst) -> u32 {
        self.layout.align(value.ty()).min(CACHE_LINE as u32)
    }
}

/// How many of `most` steps are left after computing `value` from only the launch and the column.
fn shared_steps(value: Value, most: u32) -> Option<u32> {
    let Some(inst) = value.as_inst() else { return Some(most) };
    let is_pure = matches!(
        inst.opcode(),
        LLVMGetElementPtr | LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMAnd | LLVMOr | LLVMTrunc | LLVMZExt | LLVMSExt
    ) || matches!(inst.opcode(), LLVMICmp | LLVMFreeze)
        || is_constant_load(inst);
    let [launch, _, _, x, ..] = inst.function().params()[..] else { unreachable!() };
    inst.operands().into_iter().try_fold(most.checked_sub(1).filter(|_| is_pure)?, |left, operand| {
        let is_shared = operand.as_inst().is_some() || operand.is_constant() || operand == launch || operand == x;
        shared_steps(Some(operand).filter(|_| is_shared)?, left)
    })
}

pub fn is_constant_load(inst: Inst) -> bool {
    inst.is(LLVMLoad) && inst.metadata("invariant.load").is_some()
}

/// An offset that folds into an address, or a read of the context.
fn is_cheaper_than_keeping(inst: Inst) -> bool {
    match inst.opcode() {
        LLVMGetElementPtr => inst.ty().is_pointer() && inst.operands()[1..].iter().all(|index| index.is_constant()),
        _ => is_constant_load(inst),
    }
}
