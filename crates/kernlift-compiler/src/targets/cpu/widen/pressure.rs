//! Whether a map would gain by more lanes, or by fewer. They hide the latency of its arithmetic, but only while the lanes stay
//! together and their values fit in the registers.

use std::collections::HashMap;

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Function, Inst, Value};

use super::emit::is_elementwise;
use super::flow::Flow;
use super::shape::{Shape, Shapes};
use super::{SMALL_PROGRAM, Variant, Widener, is_rare};
use crate::targets::cpu::libmvec;

/// Below this many instructions on vectors, the processor overlaps several groups by itself.
const LEAST_ARITHMETIC: usize = 16;

const MAX_INSTRUCTIONS: usize = 5000;

impl Widener<'_> {
    /// Twice `lanes`, half of it, or the same. `item` has no obstacle, and all registers together have `bits`.
    pub fn fitted(&self, item: Function, lanes: u32, bits: u64) -> u32 {
        let Some(flow) = Flow::of(item).filter(|_| item.insts().len() <= MAX_INSTRUCTIONS) else { return lanes };
        let args = Variant::of_entry(item, lanes).args;
        let shapes = Shapes::analyse(item, &args, &flow, self.module.layout(), lanes);
        let insts: Vec<_> = flow.order.iter().flat_map(|block| block.insts()).collect();
        let is_vector = |inst: &Inst| !inst.ty().is_void() && shapes.of(**inst) == Shape::Varying;
        let blocks_in_loops = flow.order.iter().zip(flow.loop_depths()).filter(|&(_, depth)| depth > 0);
        let diverges_in_loop = blocks_in_loops.into_iter().any(|(&block, _)| shapes.diverges(&flow, block));
        let arithmetic = insts.iter().filter(|&inst| is_vector(inst) && is_elementwise(*inst)).count();
        let may_gain = !diverges_in_loop
            && (LEAST_ARITHMETIC..=SMALL_PROGRAM).contains(&arithmetic)
            && !insts.iter().any(|&inst| suffers_by_width(inst, &shapes));
        // An operand in memory costs little, so somewhat more may be live than the registers hold.
        let live = self.most_live_bits(&flow, &insts, is_vector) * u64::from(lanes);
        match 100 * live / bits {
            ..=75 if may_gain => 2 * lanes,
            200.. if !diverges_in_loop => lanes / 2,
            _ => lanes,
        }
    }

    /// For each lane. A value lives from its place in the order to its last use, and throughout each loop that it enters.
    fn most_live_bits(&self, flow: &Flow, insts: &[Inst], is_vector: impl Fn(&Inst) -> bool) -> u64 {
        let places: HashMap<Value, usize> = insts.iter().enumerate().map(|(at, inst)| (**inst, at)).collect();
        let mut loops = Vec::new();
        for &latch in &flow.order {
            let starts = flow.live_edges(latch).into_iter().filter_map(|edge| edge.to.first());
            loops.extend(starts.map(|start| places[&start]..=places[&latch.terminator()]).filter(|it| !it.is_empty()));
        }
        let mut ends: Vec<_> = (0..insts.len()).collect();
        for (at, user) in insts.iter().enumerate() {
            let incoming = if user.is(LLVMPHI) { user.incoming() } else { Vec::new() };
            for (index, operand) in user.operands().iter().enumerate() {
                let used = incoming.get(index).map_or(Some(&at), |(_, from)| places.get(&from.terminator()));
                let Some((&defined, &used)) = places.get(operand).zip(used) else { continue };
                let entered = loops.iter().filter(|body| body.contains(&used) && !body.contains(&defined));
                ends[defined] = entered.map(|body| *body.end()).fold(used.max(ends[defined]), usize::max);
            }
        }
        let mut live = vec![0; insts.len()];
        for (at, inst) in insts.iter().enumerate().filter(|(_, inst)| is_vector(inst)) {
            live[at..ends[at]].iter_mut().for_each(|bits| *bits += self.module.layout().bits(inst.ty()));
        }
        live.into_iter().max().unwrap_or(0)
    }
}

/// A wider group spills more at a call, more often crosses the end of a row, and gains nothing where it goes lane by lane.
fn suffers_by_width(inst: Inst, shapes: &Shapes) -> bool {
    match inst.opcode() {
        LLVMAlloca => true,
        LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem => shapes.of(*inst).is_guarded(),
        LLVMLoad | LLVMStore => shapes.of(inst.operand(usize::from(inst.is(LLVMStore)))) == Shape::Varying,
        LLVMCall => inst.called_function().is_none_or(|it| libmvec::is_bound(it) || !it.is_intrinsic() && !is_rare(it)),
        _ => false,
    }
}
