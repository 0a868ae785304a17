//! Whether a function gains by being widened. Code that mostly follows each item's own pointers does not, and its
//! wide form is many times as large, and as slow to compile.

use kernlift_llvm::Inst;
use kernlift_llvm::Opcode::*;

use super::emit::is_elementwise;
use super::flow::Flow;
use super::locals::{accessed_type, address_index};
use super::shape::{Shape, Shapes};
use super::{Variant, Widener};
use crate::targets::cpu::libmvec;

/// What an instruction counts for. One that serves all lanes at once counts for 1.
const ON_FLOATS: i64 = 4;
const VECTOR_MATH: i64 = 40;
const FOR_EACH_LANE: i64 = -4;
const DIVERGENCE: i64 = -4;

/// How often a loop is taken to run, and how many levels of loops count.
const TRIPS: i64 = 8;
const MAX_DEPTH: usize = 3;

/// Of instructions times blocks. The time to compile a wide function grows with both, and reaches many seconds here.
const MAX_AREA: usize = 2_000_000;
/// Of loads and stores, each of which becomes several blocks.
const MAX_ACCESSES: usize = 500;

impl Widener<'_> {
    /// `variant` has no obstacle.
    pub(super) fn pays(&self, variant: &Variant) -> bool {
        !self.is_selective || self.gain(variant) > 0
    }

    pub(super) fn gain(&self, variant: &Variant) -> i64 {
        if let Some(&known) = self.gains.borrow().get(variant) {
            return known;
        }
        let insts = variant.scalar.insts();
        let accesses = insts.iter().filter(|inst| matches!(inst.opcode(), LLVMLoad | LLVMStore)).count();
        if insts.len() * variant.scalar.blocks().len() > MAX_AREA || accesses > MAX_ACCESSES {
            self.gains.borrow_mut().insert(variant.clone(), FOR_EACH_LANE);
            return FOR_EACH_LANE;
        }
        let flow = Flow::of(variant.scalar).expect("it has no obstacle");
        let shapes = Shapes::analyse(variant.scalar, &variant.args, &flow, self.module.layout(), variant.lanes);
        let mut gain = 0i64;
        for (&block, depth) in flow.order.iter().zip(flow.loop_depths()) {
            let branch = if shapes.diverges(&flow, block) { DIVERGENCE } else { 0 };
            let gains = block.insts().into_iter().map(|inst| self.gain_of(inst, &flow, &shapes, variant.lanes));
            let trips = TRIPS.pow(depth.min(MAX_DEPTH) as u32);
            gain = gain.saturating_add(gains.fold(branch, i64::saturating_add).saturating_mul(trips));
        }
        self.gains.borrow_mut().insert(variant.clone(), gain);
        gain
    }

    fn gain_of(&self, inst: Inst, flow: &Flow, shapes: &Shapes, lanes: u32) -> i64 {
        match (inst.opcode(), inst.called_function()) {
            (LLVMLoad | LLVMStore, _) => {
                let size = self.module.layout().size(accessed_type(inst));
                let stride = shapes.of(inst.operand(address_index(inst))).stride();
                let is_close = stride.is_some_and(|stride| stride.unsigned_abs() <= 4 * size);
                if is_close || shapes.interleaved.local_of(inst).is_some() { 1 } else { FOR_EACH_LANE }
            }
            (LLVMGetElementPtr | LLVMPHI, _) => 0,
            // A bounds check is next to free either way.
            (LLVMICmp, _)
                if inst.users().iter().all(|user| user.as_inst().is_some_and(|user| is_check(user, flow))) =>
            {
                0
            }
            // No vector instruction takes these.
            _ if inst.ty().int_bits() > Some(64) => -1,
            _ if is_elementwise(inst) && inst.fast_math().is_some() => ON_FLOATS,
            _ if is_elementwise(inst) => 1,
            (_, Some(callee)) if libmvec::is_bound(callee) => VECTOR_MATH,
            (_, Some(callee)) if self.may_widen(callee, lanes) => {
                let args: Vec<Shape> = inst.args().into_iter().map(|arg| shapes.of(arg)).collect();
                self.gain(&Variant { scalar: callee, lanes, args }).max(FOR_EACH_LANE)
            }
            (_, Some(callee)) if !callee.is_intrinsic() || callee.name().starts_with("llvm.mem") => FOR_EACH_LANE,
            _ => 0,
        }
    }
}

fn is_check(branch: Inst, flow: &Flow) -> bool {
    branch.is(LLVMBr) && !flow.dead_edges(branch.block()).is_empty()
}
