//! Writes a wide function.
//!
//! Every value and mask lives in a stack slot, which `mem2reg` later turns into registers, so no step here has to
//! keep SSA form. A mask is an integer with a bit for each lane, and a block runs only if its mask is not zero.

mod calls;
mod control;
mod elementwise;
mod float_division;
mod lanes;
mod linear;
mod locals;
mod memory;
mod quotients;
mod remarks;
mod stores;

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};

pub use elementwise::is_elementwise;
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Block, Builder, Context, Function, Inst, IntPredicate, Type, Value};

use super::divider;
use super::flow::Flow;
use super::load_plan::LoadPlan;
use super::shape::{Part, Shape, Shapes};
use super::store_plan::StorePlan;
use super::{Variant, Widener, types};

/// Hints about one item's execution, which say nothing true of several at once.
const DROPPED: [&str; 6] = [
    "llvm.assume",
    "llvm.lifetime.",
    "llvm.experimental.noalias.scope.decl",
    "llvm.invariant.",
    "llvm.donothing",
    "llvm.sideeffect",
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot {
    Value(Value, Part),
    /// What a phi will be when its block runs.
    Incoming(Inst, Part),
    /// The lanes that wait at a block.
    Mask(Block),
    /// The lanes that run the current block.
    Running,
    Returned,
    Result,
    /// Memory that one access uses and leaves again.
    Buffer(Type),
    /// The same, for each lane's address.
    Addresses,
}

#[derive(Clone, Copy)]
enum Odds {
    Even,
    Likely,
    Unlikely,
}

struct Emitter<'a> {
    widener: &'a Widener<'a>,
    scalar: Function,
    wide: Function,
    lanes: u32,
    flow: Flow,
    shapes: Shapes,
    loads: LoadPlan,
    stores: StorePlan,
    /// The divisions and square roots that are done without the divider.
    iterated: HashSet<Inst>,
    types: Context,
    builder: Builder,
    slots: RefCell<HashMap<Slot, Inst>>,
    /// Whether the code being written runs only after a guess has failed.
    is_fallback: Cell<bool>,
}

pub fn define(widener: &Widener, &Variant { scalar, lanes, ref args }: &Variant, wide: Function) {
    let module = widener.module;
    let flow = Flow::of(scalar).expect("only a function without obstacles is widened");
    let shapes = Shapes::analyse(scalar, args, &flow, module.layout(), lanes);
    let builder = Builder::at_end(wide.add_block("start"));
    builder.set_location(module.describe_like(wide, scalar));
    let stores = StorePlan::of(widener, scalar, &flow, &shapes, lanes);
    let loads = LoadPlan::of(&flow, &shapes, module.layout(), lanes);
    let iterated = divider::relieve(&flow, &shapes, widener.level, lanes);
    let (types, (slots, is_fallback)) = (module.context(), Default::default());
    let emitter = Emitter {
        widener,
        scalar,
        wide,
        lanes,
        flow,
        shapes,
        loads,
        stores,
        iterated,
        types,
        builder,
        slots,
        is_fallback,
    };

    let parts = scalar.params().into_iter().zip(args);
    let parts = parts.flat_map(|(param, shape)| shape.parts().iter().map(move |&part| Slot::Value(param, part)));
    for (slot, value) in [Slot::Mask(scalar.entry_block())].into_iter().chain(parts).zip(wide.params()) {
        emitter.write(slot, value);
    }
    emitter.blocks();
}

impl Emitter<'_> {
    /// Anything but a phi or a terminator.
    fn instruction(&self, inst: Inst) {
        if is_dropped(inst) {
            return;
        }
        self.locate(inst);
        if let Some(local) = self.shapes.interleaved.local_of(inst) {
            return self.define_vector(inst, self.access_interleaved(inst, local));
        }
        let result = match (inst.opcode(), self.shapes.of(inst.value())) {
            (LLVMAlloca, _) => return self.local(inst),
            (LLVMFence, _) => return self.uniform(inst),
            _ if inst.ordering().is_some() || inst.is_volatile() => self.lane_by_lane(inst),
            (LLVMStore, _) => return self.store(inst),
            (LLVMCall, _) if !is_elementwise(inst) => return self.call(inst),
            (_, Shape::UNIFORM) => return self.uniform(inst),
            (LLVMLoad, _) => return self.load(inst),
            (_, Shape::Linear { .. }) => return self.linear(inst),
            (LLVMUIToFP | LLVMSIToFP, _) if inst.operand(0).ty().int_bits() == Some(64) => {
                Some(self.index_to_float(inst, || self.elementwise(inst).expect("it is elementwise")))
            }
            _ if self.iterated.contains(&inst) => Some(self.sparing_a_slow_divider(inst)),
            (_, Shape::Varying) => self.elementwise(inst).or_else(|| self.lane_by_lane(inst)),
        };
        self.define_vector(inst, result);
    }

    fn uniform(&self, inst: Inst) {
        let copy = self.copy(inst, |operand| self.base(operand));
        if !inst.ty().is_void() {
            self.write(Slot::Value(inst.value(), Part::Base), copy.value());
        }
    }

    fn define_vector(&self, inst: Inst, vector: Option<Value>) {
        if let Some(vector) = vector {
            self.write(Slot::Value(inst.value(), Part::Vector), vector);
        }
    }

    /// Copies a scalar instruction, with `map` of each operand.
    fn copy(&self, inst: Inst, map: impl FnMut(Value) -> Value) -> Inst {
        let operands: Vec<_> = inst.operands().into_iter().map(map).collect();
        let copy = self.builder.copy(inst);
        operands.into_iter().enumerate().for_each(|(index, operand)| copy.set_operand(index, operand));
        for kind in ["alias.scope", "noalias", "llvm.access.group"] {
            copy.set_metadata(kind, None);
        }
        copy
    }

    fn locate(&self, inst: Inst) {
        if let Some((location, subprogram)) = inst.location().zip(self.wide.subprogram()) {
            self.builder.set_location(Some(location.moved_to(subprogram)));
        }
    }

    fn scratch(&self, ty: Type) -> Inst {
        let builder = Builder::at_start(self.wide.entry_block());
        builder.set_location(None);
        builder.alloca(ty)
    }

    fn slot(&self, slot: Slot) -> Inst {
        *self.slots.borrow_mut().entry(slot).or_insert_with(|| match slot {
            Slot::Value(value, part) => self.scratch(part.ty(value.ty(), self.lanes)),
            Slot::Incoming(phi, part) => self.scratch(part.ty(phi.ty(), self.lanes)),
            Slot::Addresses => self.scratch(self.types.pointer().vector(self.lanes)),
            Slot::Buffer(ty) => self.scratch(ty),
            Slot::Result => self.scratch(types::wide(self.scalar.signature().result(), self.lanes)),
            Slot::Mask(_) | Slot::Running | Slot::Returned => self.scratch(self.types.int(self.lanes)),
        })
    }

    fn buffer(&self, ty: Type) -> Value {
        self.slot(Slot::Buffer(ty)).value()
    }

    fn read(&self, slot: Slot) -> Value {
        let slot = self.slot(slot);
        self.builder.load(slot.allocated_type(), slot.value()).value()
    }

    fn write(&self, slot: Slot, value: Value) {
        let slot = self.slot(slot);
        assert_eq!(slot.allocated_type(), value.ty());
        self.builder.store(value, slot.value());
    }

    fn part(&self, value: Value, part: Part) -> Value {
        match part {
            _ if value.is_undefined() && part != Part::Holds => part.ty(value.ty(), self.lanes).zero(),
            Part::Base => self.base(value),
            Part::Holds => self.holds(value),
            Part::Vector => self.vector(value),
            Part::Fallback => self.unless_it_holds(value, || self.vector(value)),
        }
    }

    /// The [`Part::Fallback`] of `value`.
    fn unless_it_holds(&self, value: Value, vector: impl FnOnce() -> Value) -> Value {
        let unused = || types::wide(value.ty(), self.lanes).poison();
        self.choose(self.holds(value), Odds::Likely, unused, || self.as_fallback(vector))
    }

    fn as_fallback<T>(&self, write: impl FnOnce() -> T) -> T {
        let before = self.is_fallback.replace(true);
        let result = write();
        self.is_fallback.set(before);
        result
    }

    fn base(&self, value: Value) -> Value {
        if value.as_inst().is_some() || value.is_argument() { self.read(Slot::Value(value, Part::Base)) } else { value }
    }

    /// Whether a linear value is so this time.
    fn holds(&self, value: Value) -> Value {
        if self.shapes.of(value).is_guarded() {
            self.read(Slot::Value(value, Part::Holds))
        } else {
            self.types.int(1).const_int(1)
        }
    }

    fn vector(&self, value: Value) -> Value {
        let Shape::Linear { stride, guarded } = self.shapes.of(value) else {
            return self.read(Slot::Value(value, Part::Vector));
        };
        let spread = || self.spread(self.base(value), stride);
        match value.as_inst().filter(|_| self.shapes.is_recomputed(value)) {
            _ if !guarded => spread(),
            _ if !self.is_fallback.get() => {
                self.choose(self.holds(value), Odds::Likely, spread, || self.as_fallback(|| self.vector(value)))
            }
            Some(inst) => self.elementwise(inst).expect("it is elementwise"),
            None => self.builder.select(self.holds(value), spread(), self.read(Slot::Value(value, Part::Fallback))),
        }
    }

    /// The vector of `base + lane * stride`.
    fn spread(&self, base: Value, stride: i64) -> Value {
        if stride == 0 {
            let wide = types::wide(base.ty(), self.lanes);
            return types::map_leaves(&self.builder, base.ty(), wide, &[base], &|leaf| self.splat(leaf[0]));
        }
        let ty = if base.ty().is_pointer() { self.types.int(64) } else { base.ty() };
        let steps: Vec<_> = (0..self.lanes).map(|lane| ty.const_int(stride.wrapping_mul(lane.into()))).collect();
        let steps = Value::const_vector(&steps);
        self.advance(if base.ty().is_pointer() { base } else { self.splat(base) }, steps)
    }

    /// Adds a number to an integer, or as many bytes to a pointer.
    fn advance(&self, base: Value, distance: Value) -> Value {
        if base.ty().scalar().is_pointer() {
            self.builder.index(self.types.int(8), base, &[distance])
        } else {
            self.builder.add(base, self.builder.resize(distance, base.ty(), true))
        }
    }

    fn splat(&self, value: Value) -> Value {
        self.builder.splat(value, self.lanes)
    }

    fn running(&self) -> Value {
        self.read(Slot::Running)
    }

    fn is_full(&self) -> Value {
        self.builder.compare(IntPredicate::LLVMIntEQ, self.running(), self.types.int(self.lanes).const_int(-1))
    }

    /// A mask as a vector of `i1`.
    fn flags(&self, mask: Value) -> Value {
        self.builder.bitcast(mask, self.types.int(1).vector(self.lanes))
    }

    /// A vector of `i1` as a mask. Lanes that are not running may hold poison, which must not spread.
    fn bits(&self, flags: Value) -> Value {
        self.builder.bitcast(self.builder.freeze(flags), self.types.int(self.lanes))
    }

    fn branch(&self, condition: Value, odds: Odds, then: Block, otherwise: Block) {
        let branch = self.builder.branch(condition, then, otherwise);
        let weights = match odds {
            Odds::Even => return,
            Odds::Likely => [200, 1],
            Odds::Unlikely => [1, 200],
        };
        let weights = weights.map(|weight| self.types.int(32).const_int(weight));
        branch.set_metadata("prof", Some(self.types.node(Some("branch_weights"), &weights)));
    }

    /// An `if` with an `else`.
    fn either<T>(
        &self,
        condition: Value,
        odds: Odds,
        then: impl FnOnce() -> T,
        otherwise: impl FnOnce() -> T,
    ) -> [(T, Block); 2] {
        let [then_block, otherwise_block, after] = [(); 3].map(|()| self.wide.add_block(""));
        self.branch(condition, odds, then_block, otherwise_block);
        self.builder.move_to_end(then_block);
        let then = (then(), self.builder.jump(after).block());
        self.builder.move_to_end(otherwise_block);
        let otherwise = (otherwise(), self.builder.jump(after).block());
        self.builder.move_to_end(after);
        [then, otherwise]
    }

    /// An `if` with a value.
    fn choose(
        &self,
        condition: Value,
        odds: Odds,
        then: impl FnOnce() -> Value,
        otherwise: impl FnOnce() -> Value,
    ) -> Value {
        if condition.as_uint() == Some(1) {
            return then();
        }
        let sides = self.either(condition, odds, then, otherwise);
        self.builder.phi(sides[0].0.ty(), &sides).value()
    }
}

fn is_dropped(inst: Inst) -> bool {
    inst.called_function().is_some_and(|callee| DROPPED.iter().any(|prefix| callee.name().starts_with(prefix)))
}
