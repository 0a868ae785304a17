//! Gives the module AMDGPU's data layout. That aligns integers of over 64 bits to 8 bytes, and x86's to 16, so whatever
//! depends on a type that would change is first spelled out in bytes.

use std::collections::HashSet;

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Builder, Inst, Layout, Module, TargetMachine, Type, TypeKind, Value};

use crate::call_graph::instructions;
use crate::targets::gpu::padding;

#[derive(Clone, Copy)]
struct Layouts {
    host: Layout,
    device: Layout,
}

pub fn run(module: &Module, machine: &TargetMachine) {
    let model = Module::new(module.session(), "layout");
    machine.adopt(&model);
    let layouts = Layouts { host: module.layout(), device: model.layout() };
    for variable in module.variables().into_iter().filter(|variable| !variable.is_declaration()) {
        variable.set_align(variable.align().max(layouts.host.align(variable.value_type())));
        padding::spell_out(module, variable, &|ty| layouts.differ(ty));
    }
    instructions(module).into_iter().for_each(|inst| layouts.rewrite(inst));
    // It only folds constants, so it can stand anywhere.
    let builder = module.definitions().first().map(|function| Builder::at_start(function.entry_block()));
    while let Some((builder, address)) = builder.as_ref().zip(layouts.constant_that_differs(module)) {
        address.replace_uses_with(layouts.in_bytes(builder, address));
    }
    machine.adopt(module);
}

impl Layouts {
    fn differ(self, ty: Type) -> bool {
        let moves =
            |(at, field)| self.host.field_offset(ty, at) != self.device.field_offset(ty, at) || self.differ(field);
        self.host.size(ty) != self.device.size(ty)
            || match ty.kind() {
                TypeKind::Struct => ty.fields().into_iter().enumerate().any(moves),
                TypeKind::Array(element, _) => self.differ(element),
                _ => false,
            }
    }

    fn rewrite(self, inst: Inst) {
        match inst.opcode() {
            LLVMGetElementPtr if self.differ(inst.indexed_type()) => {
                inst.replace_with(self.in_bytes(&Builder::before(inst), *inst));
            }
            LLVMAlloca if self.differ(inst.allocated_type()) => {
                let bytes = inst.ty().context().int(8).array(self.host.size(inst.allocated_type()));
                let local = Builder::before(inst).alloca(bytes);
                local.set_operand(0, inst.operand(0));
                local.set_align(inst.align());
                inst.replace_with(*local);
            }
            LLVMLoad if self.differ(inst.ty()) && !self.host.members(inst.ty()).is_empty() => {
                let (builder, mut whole) = (Builder::before(inst), inst.ty().poison());
                for (at, (ty, offset)) in (0..).zip(self.host.members(inst.ty())) {
                    let load = builder.load(ty, builder.offset(inst.operand(0), offset as i64));
                    whole = builder.insert_value(whole, *load, at);
                    self.make_part(load, inst, offset);
                }
                inst.replace_with(whole);
            }
            LLVMStore if self.differ(inst.operand(0).ty()) && !self.host.members(inst.operand(0).ty()).is_empty() => {
                let (builder, whole) = (Builder::before(inst), inst.operand(0));
                for (at, (_, offset)) in (0..).zip(self.host.members(whole.ty())) {
                    let place = builder.offset(inst.operand(1), offset as i64);
                    self.make_part(builder.store(builder.extract_value(whole, at), place), inst, offset);
                }
                inst.erase();
            }
            _ => {}
        }
    }

    /// Makes `part` the access to what lies at `offset` in that of `whole`.
    fn make_part(self, part: Inst, whole: Inst, offset: u64) {
        part.set_align(1 << (offset | u64::from(whole.align())).trailing_zeros());
        part.set_volatile(whole.is_volatile());
        self.rewrite(part);
    }

    fn in_bytes(self, builder: &Builder, address: Value) -> Value {
        let (constant, terms) = address.offset_terms(self.host);
        let step = |pointer, (index, bytes): (Value, i64)| {
            builder.index(builder.context().int(8).array(bytes as u64), pointer, &[index])
        };
        builder.offset(terms.into_iter().fold(address.operand(0), step), constant)
    }

    /// Replacing one remakes the constants that hold it, so each search starts afresh.
    fn constant_that_differs(self, module: &Module) -> Option<Value> {
        let mut work: Vec<_> = module.variables().into_iter().filter_map(|variable| variable.initializer()).collect();
        work.extend(instructions(module).into_iter().flat_map(|inst| inst.operands()));
        let mut seen = HashSet::new();
        while let Some(value) = work.pop() {
            if value.is_constant() && value.as_global().is_none() && seen.insert(value) {
                if value.operation() == Some(LLVMGetElementPtr) && self.differ(value.indexed_type()) {
                    return Some(value);
                }
                work.extend(value.operands());
            }
        }
        None
    }
}
