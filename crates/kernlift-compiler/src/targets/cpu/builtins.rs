//! The built-ins and shared memory, in terms of the context.
//!
//! Three are left for later steps. Stopping and the barrier become calls of [`STOP`] and [`BARRIER`], which take
//! the context, and the vectoriser turns warp operations into operations across lanes.

use std::collections::HashMap;

use kernlift_llvm::{Builder, Function, Inst, Module, Opcode, Value};

use super::context::{self, field};
use crate::builtins::Builtin;
use crate::targets::{Launch, entry_function, hidden_params, shared_memory};

pub const STOP: &str = "kernlift.stop";
pub const BARRIER: &str = "kernlift.barrier";

/// The context, the item, and the thread's linear index in its block.
pub const HIDDEN_PARAMS: usize = 3;

pub fn lower(module: &Module, entries: &mut [Launch]) {
    let types = module.context();
    let plan = shared_memory::Plan::of(module, &module.definitions().into_iter().collect());
    entries.iter_mut().for_each(|launch| launch.needs.shared_bytes = plan.bytes);
    address_shared_variables(module, &plan);

    let lowered: Vec<_> = Builtin::all().filter(|builtin| !is_warp_operation(*builtin)).collect();
    let roots = lowered.iter().filter_map(|builtin| builtin.used_in(module));
    let roots = roots.chain(entries.iter().map(|launch| entry_function(module, launch.entry)));
    for function in hidden_params::add(module, roots, &[types.pointer(), types.int(64), types.int(32)]) {
        context::mark(function, function.params().len() - HIDDEN_PARAMS);
    }
    for builtin in lowered {
        for call in builtin.declare(module).calls() {
            call.replace_with(implement(module, builtin, call, plan.bytes));
        }
    }
}

pub fn is_warp_operation(builtin: Builtin) -> bool {
    builtin.is_convergent() && builtin != Builtin::Barrier
}

fn implement(module: &Module, builtin: Builtin, call: Inst, shared_bytes: u32) -> Value {
    let (types, builder) = (module.context(), Builder::before(call));
    let [launch, item, thread] = hidden_params::of(call.function(), HIDDEN_PARAMS)[..] else { unreachable!() };
    let along = |field: usize, axis: usize, least: i64| {
        let load = context::read(&builder, types.int(32), launch, field + 4 * axis);
        load.set_metadata("range", Some(types.node(None, &[least, 1 << 31].map(|end| load.ty().const_int(end)))));
        load.set_metadata("noundef", Some(types.node(None, &[])));
        load.value()
    };
    let block_dim = |axis| along(field!(block_dim), axis, 1);
    let with_context = |name, attributes: &[&str]| {
        let function = module.declare(name, types.void().function(&[types.pointer()]));
        function.attributes().set(attributes);
        context::mark(function, 0);
        builder.call(function, &[launch]).value()
    };
    match builtin {
        Builtin::Item => item,
        Builtin::State => context::read(&builder, types.pointer(), launch, field!(state)).value(),
        Builtin::Stop => with_context(STOP, &["noreturn", "nounwind", "cold"]),
        Builtin::Trap => builder.intrinsic("llvm.trap", &[], &[]).value(),
        Builtin::StackLeft => {
            let top = builder.intrinsic("llvm.stacksave", &[types.pointer()], &[]).value();
            let limit = context::read(&builder, call.ty(), launch, field!(stack_limit)).value();
            builder
                .intrinsic("llvm.usub.sat", &[call.ty()], &[builder.cast(Opcode::LLVMPtrToInt, top, call.ty()), limit])
                .value()
        }
        Builtin::ThreadIndex(axis) => {
            let outer = (0..axis).fold(thread, |rest, inner| builder.binary(Opcode::LLVMUDiv, rest, block_dim(inner)));
            builder.binary(Opcode::LLVMURem, outer, block_dim(axis))
        }
        Builtin::BlockIndex(axis) => along(field!(block_index), axis, 0),
        Builtin::BlockDim(axis) => block_dim(axis),
        Builtin::GridDim(axis) => along(field!(grid_dim), axis, 1),
        Builtin::Barrier => with_context(BARRIER, &["convergent", "nounwind"]),
        Builtin::DynamicShared => builder
            .offset(context::read(&builder, types.pointer(), launch, field!(shared)).value(), shared_bytes.into()),
        Builtin::WarpShuffle | Builtin::WarpBallot | Builtin::WarpBarrier => unreachable!("left to the vectoriser"),
    }
}

/// Runs after the vectoriser, so that a group of lanes waits once.
pub fn lower_barriers(module: &Module) {
    let types = module.context();
    for call in module.function(BARRIER).into_iter().flat_map(Function::calls) {
        let builder = Builder::before(call);
        let [wait, data] = [field!(barrier), field!(barrier_data)]
            .map(|offset| context::read(&builder, types.pointer(), call.operand(0), offset).value());
        builder.call_value(types.void().function(&[types.pointer()]), wait, &[data]);
        call.erase();
    }
}

/// The variables lie just before the dynamic shared memory.
fn address_shared_variables(module: &Module, plan: &shared_memory::Plan) {
    if plan.offsets.is_empty() {
        return;
    }
    let before_end = |offset: u64| offset as i64 - i64::from(plan.bytes);
    let offsets: HashMap<_, _> =
        plan.offsets.iter().map(|&(variable, at)| (variable.value(), before_end(at))).collect();
    for function in module.definitions() {
        let builder = Builder::at_start(function.entry_block());
        let mut rewriter = Rewriter { module, builder, offsets: &offsets, done: HashMap::new() };
        for inst in function.insts() {
            for (index, operand) in inst.operands().into_iter().enumerate() {
                if let Some(computed) = rewriter.computed(operand) {
                    inst.set_operand(index, computed);
                }
            }
        }
    }
}

/// Turns constants that hold a shared variable's address into instructions at the start of one function.
struct Rewriter<'a> {
    module: &'a Module,
    builder: Builder,
    offsets: &'a HashMap<Value, i64>,
    done: HashMap<Value, Option<Value>>,
}

impl Rewriter<'_> {
    fn computed(&mut self, value: Value) -> Option<Value> {
        if !value.is_constant() {
            return None;
        }
        if !self.done.contains_key(&value) {
            let computed = self.compute(value);
            self.done.insert(value, computed);
        }
        self.done[&value]
    }

    fn compute(&mut self, constant: Value) -> Option<Value> {
        if constant.as_global().is_some() {
            let offset = *self.offsets.get(&constant)?;
            let end = self.builder.call(Builtin::DynamicShared.declare(self.module), &[]);
            return Some(self.builder.offset(end.value(), offset));
        }
        let old = constant.operands();
        let new: Vec<_> = old.iter().map(|&operand| self.computed(operand).unwrap_or(operand)).collect();
        let builder = &self.builder;
        (new != old).then(|| match (constant.operation(), &new[..]) {
            (Some(Opcode::LLVMGetElementPtr), _) => builder.index(constant.indexed_type(), new[0], &new[1..]),
            (Some(cast), &[operand]) => builder.cast(cast, operand, constant.ty()),
            (Some(opcode), _) => builder.binary(opcode, new[0], new[1]),
            (None, _) => (0..)
                .zip(&new)
                .fold(constant.ty().poison(), |whole, (at, &part)| builder.insert_member(whole, part, at)),
        })
    }
}
