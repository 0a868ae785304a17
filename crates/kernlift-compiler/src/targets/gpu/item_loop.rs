//! A map's grid-stride loop, with which any launch along x covers every item. A kernel is first written for one item,
//! and may be optimised so, before the loop is put around it.

use kernlift_bundle::{EntryKind, Scalar};
use kernlift_llvm::IntPredicate::{LLVMIntSGE, LLVMIntSLT, LLVMIntULT};
use kernlift_llvm::Opcode::{LLVMAlloca, LLVMRet};
use kernlift_llvm::{Builder, Function, Inst, Module, Place, Type, Value};

use super::entries::read;
use crate::builtins::Builtin;
use crate::targets::{Launch, entry_function};

/// Stands for the item of the lane that it is given, until there is a loop.
const ITEM: &str = "kernlift.item_of_lane";

#[derive(Clone, Copy, PartialEq)]
pub enum Entrances {
    One,
    /// The second is never taken, but ptxas then sees no loop to hoist from. What it hoists holds registers
    /// throughout, and gains nothing in a thread that has one item, as nearly all have.
    Two,
}

/// `args` starts with the count, whose place the item takes.
pub fn call_for_one_item(module: &Module, builder: &Builder, body: Function, mut args: Vec<Value>, index: Scalar) {
    let (context, lane) = (module.context(), module.context().int(32).zero());
    let item = *builder.call(item_function(module, counter(module, index)), &[lane]);
    args[0] = builder.resize(item, args[0].ty(), false);
    if is_signed(index) {
        // Dividing it is cheaper without a sign.
        builder.intrinsic("llvm.assume", &[], &[builder.compare(LLVMIntSGE, args[0], args[0].ty().zero())]);
    }
    args.push(builder.resize(item, context.int(64), false));
    builder.call(body, &args);
}

/// Whether `inst` gives the item of the lane that is its first operand.
pub fn is_item(inst: Inst) -> bool {
    inst.called_function().is_some_and(|callee| callee.name().starts_with(ITEM))
}

pub fn add_all(module: &Module, entries: &[Launch], entrances: Entrances) {
    for Launch { entry, needs, .. } in entries {
        if let EntryKind::Map { index } = entry.kind {
            add(module, entry_function(module, entry), index, needs.lanes.max(1), entrances);
        }
    }
}

fn add(module: &Module, kernel: Function, index: Scalar, lanes: u32, entrances: Entrances) {
    let (long, start) = (module.context().int(64), kernel.entry_block());
    let body = start.first().expect("a block ends in a terminator").split_block_before();
    let insts = kernel.insts();
    let [enter, each, ended, next, again, done] =
        ["enter", "item", "ended", "next", "again", "done"].map(|name| kernel.add_block(name));
    let builder = Builder::at_end(start);
    builder.set_location(insts.iter().find_map(|inst| inst.location()));
    let is_fixed_local = |inst: &Inst| inst.is(LLVMAlloca) && inst.operand(0).is_constant();
    body.insts().into_iter().filter(is_fixed_local).for_each(|local| builder.adopt(local));

    let read = |builtin| read(module, &builder, builtin);
    let times_block = |builtin| builder.mul(read(builtin), read(Builtin::BlockDim(0)));
    let count = builder.resize(kernel.params()[0], long, is_signed(index));
    let is_due = |item| builder.compare(if is_signed(index) { LLVMIntSLT } else { LLVMIntULT }, item, count);
    let narrowed = |item| builder.resize(item, counter(module, index), false);
    let first = builder.add(times_block(Builtin::BlockIndex(0)), read(Builtin::ThreadIndex(0)));
    let narrow_first = narrowed(first);
    builder.branch(is_due(first), enter, done);
    builder.move_to_end(enter);
    // Without lanes, only the step needs it, and no register should hold it until then.
    let shared_stride = (lanes > 1).then(|| times_block(Builtin::GridDim(0)));
    let stride = || shared_stride.unwrap_or_else(|| times_block(Builtin::GridDim(0)));
    match entrances {
        Entrances::One => builder.jump(each),
        Entrances::Two => builder.branch(builder.is_nonzero(kernel.params()[0]), each, next),
    };

    builder.move_to_end(each);
    let item = builder.phi(counter(module, index), &[(narrow_first, enter)]);
    let later = |from: Value, steps: u32| {
        let span = builder.mul(stride(), long.const_int(steps.into()));
        builder.add(builder.resize(from, long, false), span)
    };
    // A lane for which no item is left repeats the first one's.
    let others = (1..lanes).map(|lane| later(*item, lane)).map(|own| builder.select(is_due(own), narrowed(own), *item));
    let items: Vec<_> = [*item].into_iter().chain(others).collect();
    // The optimiser has left it to the return to free arrays of run-time size.
    let grows_stack = insts.iter().any(|inst| inst.is(LLVMAlloca) && inst.block() != start);
    let stack = grows_stack.then(|| *builder.intrinsic("llvm.stacksave", &[module.context().pointer()], &[]));
    builder.jump(body);
    for inst in insts {
        if is_item(inst) {
            inst.replace_with(items[inst.operand(0).as_uint().expect("a lane is a constant") as usize]);
        } else if inst.is(LLVMRet) {
            Builder::before(inst).jump(ended);
            inst.erase();
        }
    }

    builder.move_to_end(ended);
    if let Some(stack) = stack {
        builder.intrinsic("llvm.stackrestore", &[stack.ty()], &[stack]);
    }
    let mut incoming = vec![(*item, ended)];
    incoming.extend((entrances == Entrances::Two).then_some((narrow_first, enter)));
    builder.jump(next);
    builder.move_to_end(next);
    let last = *builder.phi(item.ty(), &incoming);
    // With one test fewer, ptxas would copy the step, and so close the second entrance.
    builder.branch(is_due(stride()), again, done);
    builder.move_to_end(again);
    let following = later(last, lanes);
    item.add_incoming(narrowed(following), again);
    builder.branch(is_due(following), each, done);
    builder.move_to_end(done);
    builder.ret(None);
}

fn is_signed(index: Scalar) -> bool {
    matches!(index, Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64)
}

fn counter(module: &Module, index: Scalar) -> Type {
    module.context().int(if index.size() == 8 { 64 } else { 32 })
}

fn item_function(module: &Module, counter: Type) -> Function {
    let name = format!("{ITEM}.{}", module.layout().bits(counter));
    module.function(&name).unwrap_or_else(|| {
        let function = module.add_function(&name, counter.function(&[module.context().int(32)]));
        function.attributes().set(&["nounwind", "willreturn", "nosync", "nofree", "nocallback"]);
        function.attributes().add(Place::Function, module.context().attribute("memory", 0));
        function
    })
}
