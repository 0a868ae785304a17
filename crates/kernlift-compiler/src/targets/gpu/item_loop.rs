//! A map's grid-stride loop, with which any launch along x covers every item.

use kernlift_bundle::Scalar;
use kernlift_llvm::IntPredicate::{LLVMIntSGE, LLVMIntSLT, LLVMIntUGT, LLVMIntULT};
use kernlift_llvm::{Builder, Function, Inst, Module, Place, Type, Value};

use super::entries::read;
use crate::builtins::Builtin;

/// Adds the stride to an item. Until [`reveal_steps`], it hides that from the optimiser, which so leaves the loop as it is.
const STEP: &str = "kernlift.next_item";

/// Where a loop goes on to its next item.
#[derive(Clone, Copy)]
pub struct Step {
    pub call: Inst,
    pub item: Value,
    pub stride: Value,
    pub count: Value,
}

/// `args` starts with the count. The loop counts in 32 bits where the `index` allows.
pub fn build(module: &Module, builder: &Builder, body: Function, mut args: Vec<Value>, index: Scalar) {
    let (read, wide) = (|builtin| read(module, builder, builtin), module.context().int(64));
    let counter = if index.size() == 8 { wide } else { module.context().int(32) };
    let is_signed = matches!(index, Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64);
    let (block_dim, count) = (read(Builtin::BlockDim(0)), builder.resize(args[0], wide, is_signed));
    let first = builder.add(builder.mul(read(Builtin::BlockIndex(0)), block_dim), read(Builtin::ThreadIndex(0)));
    let is_due = builder.compare(if is_signed { LLVMIntSLT } else { LLVMIntULT }, first, count);
    let stride = builder.mul(read(Builtin::GridDim(0)), block_dim);
    let stride = if counter == wide { stride } else { *builder.intrinsic("llvm.umin", &[wide], &[stride, count]) };
    let [first, stride, count] = [first, stride, count].map(|number| builder.resize(number, counter, false));

    let start = builder.block();
    let [each, done] = ["item", "done"].map(|name| start.function().add_block(name));
    builder.branch(is_due, each, done);
    builder.move_to_end(each);
    let item = builder.phi(counter, &[(first, start)]);
    args[0] = builder.resize(*item, args[0].ty(), false);
    if is_signed {
        // Dividing it is cheaper without a sign.
        builder.intrinsic("llvm.assume", &[], &[builder.compare(LLVMIntSGE, args[0], args[0].ty().zero())]);
    }
    args.push(builder.resize(*item, wide, false));
    builder.call(body, &args);
    item.add_incoming(*builder.call(step_function(module, counter), &[*item, stride, count]), each);
    // The sum may wrap, but this cannot.
    builder.branch(builder.compare(LLVMIntUGT, builder.sub(count, *item), stride), each, done);
    builder.move_to_end(done);
}

fn step_function(module: &Module, counter: Type) -> Function {
    let name = format!("{STEP}.{}", module.layout().bits(counter));
    module.function(&name).unwrap_or_else(|| {
        let step = module.add_function(&name, counter.function(&[counter; 3]));
        step.attributes().set(&["nounwind", "willreturn", "nosync", "nofree", "nocallback"]);
        step.attributes().add(Place::Function, module.context().attribute("memory", 0));
        step
    })
}

pub fn steps(module: &Module) -> Vec<Step> {
    let step = |call: Inst| Step { call, item: call.operand(0), stride: call.operand(1), count: call.operand(2) };
    let functions = module.functions().into_iter().filter(|function| function.name().starts_with(STEP));
    functions.flat_map(Function::calls).map(step).collect()
}

pub fn reveal_steps(module: &Module) {
    for Step { call, .. } in steps(module) {
        call.replace_with(Builder::before(call).add(call.operand(0), call.operand(1)));
    }
}
