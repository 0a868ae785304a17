//! Makes numbers of the distances between variables, which optimised code keeps in tables and no GPU's loader fills in.
//! The variables move into one, where their distances are known. Runs after `function_values`, which tells them apart.

use indexmap::{IndexMap, IndexSet};
use kernlift_llvm::{Builder, Global, Layout, Linkage, Module, Opcode, Value};

use crate::builtins::SHARED_SECTION;

/// A variable, and an offset in it.
type Address = (Global, i64);

pub fn run(module: &Module) {
    expand_loads(module);
    let (context, layout) = (module.context(), module.layout());
    let mut distances = IndexMap::new();
    module.variables().into_iter().filter_map(Global::initializer).for_each(|it| collect(layout, it, &mut distances));
    let members: IndexSet<_> = distances.values().flatten().map(|&(variable, _)| variable).collect();
    let Some(function) = module.definitions().into_iter().next().filter(|_| !members.is_empty()) else { return };

    let align = |member: Global| member.align().max(layout.align(member.value_type()));
    let (mut offsets, mut paddings, mut end) = (IndexMap::new(), Vec::new(), 0u64);
    for &member in &members {
        let offset = end.next_multiple_of(align(member).into());
        offsets.insert(member, offset as i64);
        paddings.push(context.int(8).array(offset - end).zero());
        end = offset + layout.size(member.value_type());
    }
    for (distance, ends) in distances {
        let [to, from] = ends.map(|(variable, offset)| offsets[&variable] + offset);
        distance.replace_uses_with(distance.ty().const_int(to - from));
    }
    let parts = paddings.into_iter().zip(&members).flat_map(|(padding, member)| [Some(padding), member.initializer()]);
    let value = context.const_packed_struct(&parts.flatten().collect::<Vec<_>>());
    let whole = module.add_variable("kernlift.relative", value.ty(), 0);
    whole.set_initializer(value);
    whole.set_linkage(Linkage::LLVMInternalLinkage);
    whole.set_read_only(members.iter().all(|member| member.is_read_only()));
    whole.set_align(members.iter().map(|&member| align(member)).fold(1, u32::max));
    // It only folds constants, so it can stand anywhere.
    let builder = Builder::at_start(function.entry_block());
    for (member, offset) in offsets {
        member.replace_uses_with(builder.offset(*whole, offset));
        member.erase();
    }
}

fn expand_loads(module: &Module) {
    let (byte, distance) = (module.context().int(8), module.context().int(32));
    let is_load =
        |function: &kernlift_llvm::Function| function.intrinsic_name().as_deref() == Some("llvm.load.relative");
    for function in module.functions().into_iter().filter(is_load) {
        for call in function.calls() {
            let (builder, table) = (Builder::before(call), call.operand(0));
            let entry = builder.load(distance, builder.index(byte, table, &[call.operand(1)]));
            call.replace_with(builder.index(byte, table, &[*entry]));
        }
        function.erase();
    }
}

fn collect(layout: Layout, constant: Value, distances: &mut IndexMap<Value, [Address; 2]>) {
    if constant.operation() == Some(Opcode::LLVMSub)
        && let [Some(to), Some(from)] = [0, 1].map(|side| address(layout, constant.operand(side)))
    {
        distances.insert(constant, [to, from]);
    } else if constant.as_global().is_none() {
        constant.operands().into_iter().for_each(|part| collect(layout, part, distances));
    }
}

fn address(layout: Layout, constant: Value) -> Option<Address> {
    let can_move = |it: &Global| {
        it.is_variable() && !it.is_declaration() && !it.is_thread_local() && it.section() != SHARED_SECTION
    };
    match constant.operation() {
        None => Some((constant.as_global().filter(can_move)?, 0)),
        Some(Opcode::LLVMPtrToInt) => address(layout, constant.operand(0)),
        Some(Opcode::LLVMGetElementPtr) => {
            let ((variable, offset), (step, others)) =
                (address(layout, constant.operand(0))?, constant.offset_terms(layout));
            others.is_empty().then_some((variable, offset + step))
        }
        Some(_) => None,
    }
}
