//! A loop with barriers often loads a tile in each round. Its rows are far apart, so the processor sees no pattern. But
//! each group's address moves by a steady step, and the next round's line can be asked for now.

use std::collections::HashSet;

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Block, Builder, Function, Inst, Layout, Value};

use super::cut::is_constant_load;
use crate::targets::blocks::BlockGraph;
use crate::targets::cpu::addresses::split;

const LEAST_BYTES: u64 = 32;
/// `llvm.prefetch`'s arguments: for reading, into the second level, as data.
const HOW: [i64; 3] = [0, 2, 1];
const MAX_DEPTH: u32 = 10;

/// `new_word` gives the address of a word that lasts from one round to the next.
pub fn add(function: Function, resumed: &HashSet<Block>, layout: Layout, mut new_word: impl FnMut(&Builder) -> Value) {
    let within_phases = function.blocks().into_iter().filter(|block| !resumed.contains(block));
    let inner: HashSet<_> = BlockGraph::among(within_phases.collect()).cycles().into_iter().flatten().collect();
    for rounds in BlockGraph::of(function).cycles().into_iter().filter(|cycle| !cycle.is_disjoint(resumed)) {
        for load in wanted(function, &(&rounds - &inner), layout) {
            let (builder, address) = (Builder::before(load), load.operand(0));
            let steps = Steps { builder: &builder, rounds: &rounds, layout };
            let step = steps.of(address, MAX_DEPTH).unwrap_or_else(|| last_step(&builder, address, new_word(&builder)));
            let next = builder.index(builder.context().int(8), address, &[step]);
            let [access, level, cache] = HOW.map(|number| builder.context().int(32).const_int(number));
            builder.intrinsic("llvm.prefetch", &[address.ty()], &[next, access, level, cache]);
        }
    }
}

/// The vector loads from arguments that a group does once between barriers, and again in the next round.
fn wanted(function: Function, once_a_round: &HashSet<Block>, layout: Layout) -> Vec<Inst> {
    let source =
        |load: Value| load.as_inst().filter(|it| it.is(LLVMLoad)).map(|it| split(it.operand(0), layout).0.root);
    // The context points to the arguments, and one of those to the buffer.
    let is_from_argument = |load: Inst| source(*load).and_then(source).and_then(source) == Some(function.params()[0]);
    let is_wanted = |&inst: &Inst| {
        once_a_round.contains(&inst.block()) && is_from_argument(inst) && layout.size(inst.ty()) >= LEAST_BYTES
    };
    function.insts().into_iter().filter(is_wanted).collect()
}

/// How far `address` has moved since it was stored in `last`, which may start as anything.
fn last_step(builder: &Builder, address: Value, last: Value) -> Value {
    let now = builder.cast(LLVMPtrToInt, address, builder.context().int(64));
    let step = builder.sub(now, builder.freeze(*builder.load(now.ty(), last)));
    builder.store(now, last);
    step
}

/// Works out how far values move in a round, as if nothing wrapped. A wrong step costs only time.
struct Steps<'a> {
    builder: &'a Builder,
    rounds: &'a HashSet<Block>,
    layout: Layout,
}

impl Steps<'_> {
    fn is_before(&self, value: Value) -> bool {
        value.as_inst().is_none_or(|inst| !self.rounds.contains(&inst.block()))
    }

    fn is_fixed(&self, value: Value) -> bool {
        self.is_before(value) || value.as_inst().is_some_and(is_constant_load)
    }

    fn of(&self, value: Value, depth: u32) -> Option<Value> {
        let (builder, long) = (self.builder, self.builder.context().int(64));
        let Some(inst) = value.as_inst().filter(|_| !self.is_fixed(value)) else { return Some(long.zero()) };
        let of = |operand| self.of(operand, depth.checked_sub(1)?);
        let widened = |fixed| builder.resize(fixed, long, true);
        let scaled = |step: Value, by| if step == long.zero() { step } else { builder.mul(step, by) };
        Some(match (inst.opcode(), &inst.operands()[..]) {
            (LLVMSExt | LLVMZExt | LLVMTrunc | LLVMFreeze, &[from]) => of(from)?,
            (LLVMAdd | LLVMOr, &[left, right]) => builder.add(of(left)?, of(right)?),
            (LLVMSub, &[left, right]) => builder.sub(of(left)?, of(right)?),
            (LLVMMul, &[moving, fixed]) | (LLVMMul, &[fixed, moving]) if self.is_fixed(fixed) => {
                scaled(of(moving)?, widened(fixed))
            }
            (LLVMShl, &[moving, bits]) => {
                scaled(of(moving)?, long.const_int(1i64.checked_shl(bits.as_uint()? as u32)?))
            }
            (LLVMGetElementPtr, &[base, ..]) => {
                let add = |sum, (index, bytes)| Some(builder.add(sum, scaled(of(index)?, long.const_int(bytes))));
                inst.offset_terms(self.layout).1.into_iter().try_fold(of(base)?, add)?
            }
            (LLVMPHI, _) => {
                let mut again = inst.incoming().into_iter().filter(|(_, from)| self.rounds.contains(from));
                let next = again.next().filter(|_| again.next().is_none())?.0.as_inst()?;
                // Only what comes before the loop is sure to have been computed here.
                match next.operands()[..] {
                    [own, by] | [by, own] if next.is(LLVMAdd) && own == value && self.is_before(by) => widened(by),
                    _ => return None,
                }
            }
            _ => return None,
        })
    }
}
