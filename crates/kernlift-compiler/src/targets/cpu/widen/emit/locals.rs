//! Each lane's local variables.

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Inst, Value};

use super::{Emitter, Slot};
use crate::targets::cpu::widen::locals::{accessed_type, address_index};
use crate::targets::cpu::widen::shape::{Part, Shape};
use crate::targets::cpu::widen::types;

impl Emitter<'_> {
    pub(super) fn local(&self, alloca: Inst) {
        let stride = types::local_stride(self.widener.module.layout(), alloca);
        let memory = self.scratch(self.types.int(8).array(stride * u64::from(self.lanes)));
        memory.set_align(alloca.align().max(64));
        self.write(Slot::Value(alloca.value(), Part::Base), memory.value());
    }

    /// A load or a store in an interleaved `local`. Returns what is loaded.
    pub(super) fn access_interleaved(&self, inst: Inst, local: Inst) -> Option<Value> {
        let (builder, address) = (&self.builder, inst.operand(address_index(inst)));
        let stored = inst.is(LLVMStore).then(|| self.vector(inst.operand(0)));
        if self.shapes.of(address) != Shape::UNIFORM {
            let lanes = self.spread(self.types.int(64).zero(), 1);
            return self.access_each(inst, self.translate(inst, local, self.vector(address), lanes), stored);
        }
        // The lanes that are not running have their elements here too, so no mask is needed to stay in bounds.
        let row = self.translate(inst, local, self.base(address), self.types.int(64).zero());
        let old = builder.load(accessed_type(inst).vector(self.lanes), row);
        old.set_align(1);
        let Some(new) = stored else { return Some(old.value()) };
        builder.store(builder.select(self.flags(self.running()), new, old.value()), row).set_align(1);
        None
    }

    /// Where `lane` keeps what the scalar code has at `address`. Both are numbers, or both are vectors.
    pub(super) fn translate(&self, access: Inst, local: Inst, address: Value, lane: Value) -> Value {
        let (builder, start, long) = (&self.builder, self.base(local.value()), self.types.int(64));
        let origin = builder.cast(LLVMPtrToInt, start, long);
        let origin = if lane.ty() == long { origin } else { self.splat(origin) };
        let offset = builder.sub(builder.cast(LLVMPtrToInt, address, lane.ty()), origin);
        let row =
            builder.index(self.types.int(8), start, &[builder.mul(offset, lane.ty().const_int(self.lanes.into()))]);
        builder.index(accessed_type(access), row, &[lane])
    }
}
