//! The built-ins and shared memory, in terms of the context.
//!
//! Three are left for later steps. Stopping and the barrier become calls of [`STOP`] and [`BARRIER`], which take
//! the context, and the vectoriser turns warp operations into operations across lanes.

use std::collections::HashMap;

use kernlift_bundle::abi::{CONSOLE_GLOBAL, HEAP_GLOBAL};
use kernlift_llvm::{Builder, Function, Inst, Module, Opcode, Value};

use super::context::{self, field};
use crate::builtins::Builtin;
use crate::passes::relocation;
use crate::targets::{Launch, entry_function, hidden_params, load_launchers_pointer, shared_memory};

pub const STOP: &str = "kernlift.stop";
pub const BARRIER: &str = "kernlift.barrier";

/// The context, the item, and the thread's index in its block along each axis.
pub const HIDDEN_PARAMS: usize = 5;

const GOLDEN_RATIO: i64 = 0x9e37_79b9_7f4a_7c15_u64 as i64;

pub fn lower(module: &Module, entries: &mut [Launch]) {
    let types = module.context();
    let plan = shared_memory::Plan::of(module, &module.definitions().into_iter().collect());
    entries.iter_mut().for_each(|launch| launch.needs.shared_bytes = plan.bytes);
    address_shared_variables(module, &plan);

    let lowered: Vec<_> = Builtin::all().filter(|builtin| !is_warp_operation(*builtin)).collect();
    let roots = lowered.iter().filter_map(|builtin| builtin.used_in(module));
    let roots = roots.chain(entries.iter().map(|launch| entry_function(module, launch.entry)));
    let long = types.int(64);
    for function in hidden_params::add(module, roots, &[types.pointer(), long, long, long, long]) {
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
    let [launch, item, x, y, z] = hidden_params::of(call.function(), HIDDEN_PARAMS)[..] else { unreachable!() };
    let along = |field: usize, axis: usize, least: i64| {
        let load = context::read(&builder, types.int(32), launch, field + 4 * axis);
        load.set_metadata("range", Some(types.node(None, &[least, 1 << 31].map(|end| load.ty().const_int(end)))));
        load.set_metadata("noundef", Some(types.node(None, &[])));
        load.value()
    };
    let with_context = |name, attributes: &[&str]| {
        let function = module.declare(name, types.void().function(&[types.pointer()]));
        function.attributes().set(attributes);
        context::mark(function, 0);
        builder.call(function, &[launch]).value()
    };
    match builtin {
        Builtin::Item => item,
        Builtin::State => context::read(&builder, types.pointer(), launch, field!(state)).value(),
        Builtin::Heap => load_launchers_pointer(module, &builder, HEAP_GLOBAL, 0),
        Builtin::Console => load_launchers_pointer(module, &builder, CONSOLE_GLOBAL, 0),
        // Each thread's context is on its own stack. Those are far apart, so their addresses are hashed.
        Builtin::Worker => {
            let address = builder.cast(Opcode::LLVMPtrToInt, launch, call.ty());
            let mixed = builder.mul(address, call.ty().const_int(GOLDEN_RATIO));
            builder.binary(Opcode::LLVMLShr, mixed, call.ty().const_int(32))
        }
        Builtin::Stop => with_context(STOP, &["noreturn", "nounwind", "cold"]),
        Builtin::Trap => builder.intrinsic("llvm.trap", &[], &[]).value(),
        Builtin::TakesPtx => call.ty().zero(),
        Builtin::StackLeft => {
            let top = builder.intrinsic("llvm.stacksave", &[types.pointer()], &[]).value();
            let limit = context::read(&builder, call.ty(), launch, field!(stack_limit)).value();
            builder
                .intrinsic("llvm.usub.sat", &[call.ty()], &[builder.cast(Opcode::LLVMPtrToInt, top, call.ty()), limit])
                .value()
        }
        Builtin::ThreadIndex(axis) => builder.resize([x, y, z][axis], call.ty(), false),
        Builtin::BlockIndex(axis) => along(field!(block_index), axis, 0),
        Builtin::BlockDim(axis) => along(field!(block_dim), axis, 1),
        Builtin::GridDim(axis) => along(field!(grid_dim), axis, 1),
        Builtin::Barrier => with_context(BARRIER, &["convergent", "nounwind"]),
        Builtin::DynamicShared => builder
            .offset(context::read(&builder, types.pointer(), launch, field!(shared)).value(), shared_bytes.into()),
        Builtin::WarpShuffle | Builtin::WarpBallot | Builtin::WarpBarrier => unreachable!("left to the vectoriser"),
    }
}

/// For those that are not [phases](super::phases). Runs after the vectoriser, so that a group of lanes waits once.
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
    let offsets: HashMap<_, _> = plan.offsets.iter().copied().collect();
    for function in module.definitions() {
        let builder = Builder::at_start(function.entry_block());
        relocation::run(function, &builder, |variable| {
            let offset = *offsets.get(&variable)? as i64 - i64::from(plan.bytes);
            Some(builder.offset(builder.call(Builtin::DynamicShared.declare(module), &[]).value(), offset))
        });
    }
}
