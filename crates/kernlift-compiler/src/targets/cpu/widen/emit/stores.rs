//! Stores. Where every lane runs and the addresses are as guessed, they are whole vectors.

use kernlift_llvm::IntPredicate::{LLVMIntEQ, LLVMIntUGE};
use kernlift_llvm::{Inst, Opcode, Value};

use super::memory::{Access, align_at};
use super::{Emitter, Odds};
use crate::targets::cpu::context::{self, field};
use crate::targets::cpu::widen::shape::Shape;
use crate::targets::cpu::widen::store_plan::{CACHE_LINE, Record};

impl Emitter<'_> {
    pub(super) fn store(&self, store: Inst) {
        if let Some(record) = self.stores.record_of(store) {
            if record.last == store {
                self.store_record(record);
            }
            return;
        }
        let (value, address) = (store.operand(0), store.operand(1));
        if [value, address].map(|operand| self.shapes.of(operand)) == [Shape::UNIFORM; 2] {
            return self.uniform(store);
        }
        let Some(access) = self.access(store) else {
            self.lane_by_lane(store);
            return;
        };
        let vector = self.vector(value);
        let Some(stride) = self.shapes.of(address).stride() else { return self.scatter(access, vector) };
        self.either(
            self.builder.and(self.holds(address), self.is_full()),
            Odds::Likely,
            || self.store_spaced(access, stride, vector),
            || self.store_partly(access, stride, vector),
        );
    }

    fn store_record(&self, Record { fields, stride, streams, .. }: &Record) {
        let access = |&store: &Inst| self.access(store).expect("a field is one number");
        let accesses: Vec<_> = fields.iter().map(access).collect();
        let vectors: Vec<_> = fields.iter().map(|store| self.vector(store.operand(0))).collect();
        let whole = || {
            let records = self.interleaved(&vectors);
            let plainly = || _ = self.store_at(accesses[0], records, 0);
            if *streams {
                self.either(self.may_stream(accesses[0]), Odds::Even, || self.stream(accesses[0], records), plainly);
            } else {
                plainly();
            }
        };
        let partly = || accesses.iter().zip(&vectors).for_each(|(&it, &vector)| self.store_partly(it, *stride, vector));
        let guesses = accesses.iter().map(|access| self.holds(access.address));
        self.either(self.all(guesses.chain([self.is_full()])), Odds::Likely, whole, partly);
    }

    /// The first lane of each of `vectors`, then the second, and so on.
    fn interleaved(&self, vectors: &[Value]) -> Value {
        let (mut parts, mut length, count) = (vectors.to_vec(), self.lanes, vectors.len() as u32);
        while parts.len() > 1 {
            length *= 2;
            let join = |pair: &[Value]| self.builder.shuffle(pair[0], pair[pair.len() - 1], (0..length).map(Some));
            parts = parts.chunks(2).map(join).collect();
        }
        self.builder.shuffle(
            parts[0],
            parts[0],
            (0..count * self.lanes).map(|at| Some(at % count * self.lanes + at / count)),
        )
    }

    fn may_stream(&self, access: Access) -> Value {
        let (builder, long) = (&self.builder, self.types.int(64));
        let items = context::read(builder, long, self.base(self.scalar.params()[0]), field!(items));
        let address = builder.cast(Opcode::LLVMPtrToInt, self.base(access.address), long);
        let is_aligned = self.test(LLVMIntEQ, builder.and(address, long.const_int(CACHE_LINE - 1)), long.zero());
        builder.and(builder.compare(LLVMIntUGE, *items, long.const_int(self.stores.items_to_stream)), is_aligned)
    }

    /// Stores whole lines past the cache, which saves reading them first.
    fn stream(&self, access: Access, vector: Value) {
        let store = self.store_at(access, vector, 0);
        store.set_align(CACHE_LINE as u32);
        store.set_metadata("nontemporal", Some(self.types.node(None, &[self.types.int(32).const_int(1)])));
    }

    fn store_at(&self, access: Access, value: Value, offset: i64) -> Inst {
        let store = self.builder.store(value, self.builder.offset(self.base(access.address), offset));
        store.set_align(align_at(access, offset));
        store
    }

    /// For when every lane is running.
    fn store_spaced(&self, access: Access, stride: i64, vector: Value) {
        if access.size == Some(stride.wrapping_neg()) {
            self.store_at(access, self.reversed(vector), stride * i64::from(self.lanes - 1));
            return;
        }
        for lane in 0..self.lanes {
            self.store_at(
                access,
                self.builder.extract_element(vector, self.lane(lane)),
                stride.wrapping_mul(lane.into()),
            );
        }
    }

    fn store_partly(&self, access: Access, stride: i64, vector: Value) {
        let each = || _ = self.in_a_loop(access, Some(vector));
        if self.has_masked_form(access, stride) {
            self.either(self.holds(access.address), Odds::Likely, || self.masked_store(access, vector), each);
        } else {
            each();
        }
    }
}
