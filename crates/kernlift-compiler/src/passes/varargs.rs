//! Gives a variadic function a ready `va_list` in place of its `...`.
//!
//! Compilers have already lowered `va_arg` to reads of x86-64's list, so each caller lays its arguments out as that
//! ABI would. Runs after `function_values`, when calls are direct.

use kernlift_llvm::{Builder, Function, Inst, Layout, Module, Opcode, Place, Type, TypeKind, Value};

use super::hidden_params;
use super::ir::transfer;

// A caller's frame holds the list, then the saved registers, then what would be on the stack.
const LIST_BYTES: u64 = 24;
const REGISTERS: u64 = 32;
const INTEGER_BYTES: u64 = 6 * 8;
const REGISTER_BYTES: u64 = INTEGER_BYTES + 8 * 16;
const STACK: u64 = 256;

pub fn run(module: &Module) {
    let context = module.context();
    let list_bytes = context.int(64).const_int(LIST_BYTES as i64);
    let is_lowerable = |function: &Function| {
        let fits = |call: &Inst| call.is(Opcode::LLVMCall) && call.called_signature() == function.signature();
        function.signature().is_variadic()
            && function.calls().iter().filter(|call| fits(call)).count() == function.users().len()
    };
    let variadic = module.definitions().into_iter().filter(is_lowerable);
    for old in variadic.filter(|it| !super::runtime::entries(module).contains(it)).collect::<Vec<_>>() {
        let new = hidden_params::lengthen(module, old, &[context.pointer()]);
        let starts: Vec<_> = new.insts().into_iter().filter(|&inst| is_call_of(inst, "llvm.va_start")).collect();
        for &start in &starts {
            let list = hidden_params::of(new, 1)[0];
            transfer(&Builder::before(start), "llvm.memcpy", start.operand(0), list, list_bytes);
            start.erase();
        }
        for call in old.calls() {
            let named = old.params().len();
            // C++ declares `(...)` to ignore arguments, as in `std::visit`.
            let list = if starts.is_empty() { context.pointer().zero() } else { build_list(module, call, named) };
            let args = [&call.args()[..named], &[list]].concat();
            let lowered = Builder::before(call).call(new, &args);
            lowered.attributes().copy_from(call.attributes(), named);
            lowered.attributes().remove(Place::Function, &["memory"]);
            call.replace_with(*lowered);
        }
        old.erase();
    }
    for inst in crate::call_graph::instructions(module) {
        if is_call_of(inst, "llvm.va_copy") {
            transfer(&Builder::before(inst), "llvm.memcpy", inst.operand(0), inst.operand(1), list_bytes);
            inst.erase();
        } else if is_call_of(inst, "llvm.va_end") {
            inst.erase();
        }
    }
}

fn is_call_of(inst: Inst, intrinsic: &str) -> bool {
    inst.called_function().and_then(Function::intrinsic_name).is_some_and(|name| name == intrinsic)
}

fn build_list(module: &Module, call: Inst, named: usize) -> Value {
    let (context, layout, builder) = (module.context(), module.layout(), Builder::before(call));
    let mut places = Places { layout, integer: 0, vector: INTEGER_BYTES, stack: 0, align: 16 };
    let mut first = None;
    // Each value with its offset, and with its size if it points to what is passed.
    let mut passed = Vec::new();
    for (at, arg) in call.args().into_iter().enumerate() {
        if at == named {
            (first, places.stack) = (Some([places.integer, places.vector]), 0);
            passed.clear();
        }
        let attribute = |name| call.attributes().get(Place::Param(at), name);
        match attribute("byval").and_then(|byval| byval.ty()) {
            Some(ty) => {
                let align = attribute("align").and_then(|align| align.number()).unwrap_or(layout.align(ty).into());
                passed.push((arg, places.on_stack(layout.size(ty), align), Some(layout.size(ty))));
            }
            None => passed.extend(scalars(&builder, arg).into_iter().map(|it| (it, places.next(it.ty()), None))),
        }
    }
    if first.is_none() {
        passed.clear();
    }

    let frame = Builder::at_start(call.function().entry_block()).alloca(context.int(8).array(places.end()));
    frame.set_align(places.align as u32);
    let at = |offset: u64| builder.offset(*frame, offset as i64);
    for (value, offset, bytes) in passed {
        match bytes {
            Some(bytes) => {
                _ = transfer(&builder, "llvm.memcpy", at(offset), value, context.int(64).const_int(bytes as i64))
            }
            None => builder.store(value, at(offset)).set_align(8),
        }
    }
    let [integer, vector] =
        first.unwrap_or([places.integer, places.vector]).map(|it| context.int(32).const_int(it as i64));
    for (field, offset) in [(integer, 0), (vector, 4), (at(STACK), 8), (at(REGISTERS), 16)] {
        builder.store(field, at(offset));
    }
    *frame
}

fn scalars(builder: &Builder, value: Value) -> Vec<Value> {
    let count = match value.ty().kind() {
        TypeKind::Struct => value.ty().fields().len() as u32,
        TypeKind::Array(_, length) => length as u32,
        _ => return vec![value],
    };
    (0..count).flat_map(|at| scalars(builder, builder.extract_value(value, at))).collect()
}

/// How much of each area the arguments have taken.
struct Places {
    layout: Layout,
    integer: u64,
    vector: u64,
    stack: u64,
    align: u64,
}

impl Places {
    /// The offset in the frame of the next argument.
    fn next(&mut self, ty: Type) -> u64 {
        let size = self.layout.size(ty);
        let (taken, needed, limit) = match ty.kind() {
            TypeKind::Int(_) | TypeKind::Pointer { .. } => (&mut self.integer, size.next_multiple_of(8), INTEGER_BYTES),
            _ => (&mut self.vector, 16, REGISTER_BYTES),
        };
        if size > 16 || ty.kind() == TypeKind::Extended || *taken + needed > limit {
            return self.on_stack(size, self.layout.align(ty).into());
        }
        *taken += needed;
        REGISTERS + *taken - needed
    }

    fn on_stack(&mut self, size: u64, align: u64) -> u64 {
        let offset = (STACK + self.stack).next_multiple_of(align.max(8));
        (self.stack, self.align) = (offset - STACK + size.next_multiple_of(8), self.align.max(align));
        offset
    }

    fn end(&self) -> u64 {
        STACK + self.stack
    }
}
