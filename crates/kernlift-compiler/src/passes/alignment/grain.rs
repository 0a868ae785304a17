//! How many low bits of each address and integer are zero. An address of unknown origin is taken to be aligned, so
//! only what the program visibly adds to it counts.

use std::collections::HashMap;

use indexmap::IndexSet;
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Function, Inst, Layout, Linkage, Module, Place, Type, TypeKind, Value};

use super::memory::Cell;
use crate::passes::constants::leaves;

/// clang's names for the byte offsets that keep alignment: to virtual bases, to members, and among variadic arguments.
const TRUSTED_OFFSETS: [&str; 6] =
    ["vbase.offset", "offset.to.top", "memptr.", "gp_offset", "fp_offset", "this.adjusted"];

#[derive(Clone, Copy, PartialEq, Eq)]
struct Grain {
    zeros: u32,
    /// It is a packed member's address, which C lets pass for an ordinary pointer.
    is_packed_member: bool,
}

impl Grain {
    const ALIGNED: Self = Self::new(16);

    const fn new(zeros: u32) -> Self {
        Self { zeros: if zeros < 16 { zeros } else { 16 }, is_packed_member: false }
    }

    fn meet(self, other: Self) -> Self {
        Self { zeros: self.zeros.min(other.zeros), is_packed_member: self.is_packed_member || other.is_packed_member }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Value(Value),
    Result(Function),
    Memory(Cell),
}

pub struct Grains {
    layout: Layout,
    /// What is absent is aligned, as far as is known.
    known: HashMap<Holder, Grain>,
    readers: HashMap<Cell, Vec<Inst>>,
    waiting: IndexSet<Inst>,
}

impl Grains {
    pub fn of(module: &Module) -> Self {
        let insts = crate::call_graph::instructions(module);
        let mut readers = HashMap::<_, Vec<_>>::new();
        for &load in insts.iter().filter(|inst| inst.is(LLVMLoad) && inst.ty().is_pointer()) {
            Cell::read_by(module.layout(), load)
                .into_iter()
                .for_each(|cell| readers.entry(cell).or_default().push(load));
        }
        let waiting = insts.into_iter().rev().collect();
        let mut grains = Self { layout: module.layout(), known: HashMap::new(), readers, waiting };
        for entry in module.definitions().into_iter().filter(|it| it.linkage() == Linkage::LLVMExternalLinkage) {
            entry.params().into_iter().for_each(|param| grains.lower(Holder::Value(param), unknown(param)));
        }
        for variable in module.variables() {
            let parts = variable.initializer().into_iter().flat_map(|value| leaves(module.layout(), value));
            for (offset, pointer) in parts.filter(|(_, part)| part.ty().is_pointer()) {
                grains.store(Cell::written_at(*variable, Some(offset as i64)), grains.get(pointer));
            }
        }
        while let Some(inst) = grains.waiting.pop() {
            grains.visit(inst);
        }
        grains
    }

    pub fn alignment(&self, pointer: Value) -> u32 {
        1 << self.get(pointer).zeros
    }

    fn visit(&mut self, inst: Inst) {
        match inst.opcode() {
            LLVMStore if inst.operand(0).ty().is_pointer() => {
                self.store(Cell::written_by(self.layout, inst), self.get(inst.operand(0)));
            }
            LLVMRet => {
                inst.operands().into_iter().for_each(|it| self.lower(Holder::Result(inst.function()), self.get(it)));
            }
            LLVMCall => {
                let params = inst.called_function().filter(|it| !it.is_declaration()).map(Function::params);
                for (at, (param, arg)) in params.into_iter().flatten().zip(inst.args()).enumerate() {
                    if inst.attributes().get(Place::Param(at), "byval").is_none() {
                        self.lower(Holder::Value(param), self.get(arg));
                    }
                }
            }
            _ => {}
        }
        if !inst.ty().is_void() {
            self.lower(Holder::Value(*inst), self.compute(*inst));
        }
    }

    fn store(&mut self, mut cells: Vec<Cell>, grain: Grain) {
        cells.extend(grain.is_packed_member.then_some(Cell::Any));
        cells.into_iter().for_each(|cell| self.lower(Holder::Memory(cell), grain));
    }

    fn lower(&mut self, holder: Holder, grain: Grain) {
        let grain = promised(holder).filter(|promised| promised.zeros > grain.zeros).unwrap_or(grain);
        let (old, new) = (self.held(holder), self.held(holder).meet(grain));
        if new != old {
            self.known.insert(holder, new);
            match holder {
                Holder::Value(value) => self.waiting.extend(value.users().into_iter().filter_map(Value::as_inst)),
                Holder::Result(function) => self.waiting.extend(function.calls()),
                Holder::Memory(cell) => self.waiting.extend(self.readers.get(&cell).into_iter().flatten()),
            }
        }
    }

    fn held(&self, holder: Holder) -> Grain {
        self.known.get(&holder).copied().unwrap_or(Grain::ALIGNED)
    }

    fn get(&self, value: Value) -> Grain {
        if value.is_constant() { self.compute(value) } else { self.held(Holder::Value(value)) }
    }

    fn compute(&self, value: Value) -> Grain {
        let of = |at| self.get(value.operand(at));
        let meet = |values: &[Value]| values.iter().map(|&it| self.get(it)).fold(Grain::ALIGNED, Grain::meet);
        let Some(operation) = value.operation() else { return self.of_plain_constant(value) };
        match operation {
            LLVMGetElementPtr => self.of_step(value),
            LLVMAlloca => {
                let local = value.as_inst().expect("it is an instruction");
                self.of_object(local.allocated_type(), local.align())
            }
            LLVMLoad if value.ty().is_pointer() => {
                let cells = Cell::read_by(self.layout, value.as_inst().expect("it is an instruction"));
                cells.into_iter().map(|cell| self.held(Holder::Memory(cell))).fold(Grain::ALIGNED, Grain::meet)
            }
            LLVMCall => match value.as_inst().and_then(Inst::called_function) {
                Some(callee) if !callee.is_declaration() => self.held(Holder::Result(callee)),
                // `memchr` and its kin, by what they return.
                Some(callee) if value.ty().is_pointer() && finds_a_byte(callee) => Grain::new(0),
                _ => unknown(value),
            },
            LLVMAdd | LLVMSub | LLVMOr | LLVMXor | LLVMPHI => meet(&value.operands()),
            LLVMSelect => meet(&value.operands()[1..]),
            LLVMAnd => Grain::new(of(0).zeros.max(of(1).zeros)),
            LLVMMul => Grain::new(of(0).zeros + of(1).zeros),
            LLVMShl => Grain::new(of(0).zeros + value.operand(1).as_uint().map_or(0, |shift| shift.min(64) as u32)),
            LLVMIntToPtr if !comes_from_address(value.operand(0), 4) => Grain::ALIGNED,
            LLVMIntToPtr | LLVMPtrToInt | LLVMZExt | LLVMSExt | LLVMTrunc | LLVMFreeze | LLVMAddrSpaceCast => of(0),
            _ => unknown(value),
        }
    }

    fn of_plain_constant(&self, constant: Value) -> Grain {
        match constant.as_global() {
            Some(variable) if variable.is_variable() && variable.align() > 0 => {
                self.of_object(variable.value_type(), variable.align())
            }
            _ => constant.as_uint().map_or(Grain::ALIGNED, |number| Grain::new(number.trailing_zeros())),
        }
    }

    fn of_object(&self, ty: Type, align: u32) -> Grain {
        self.of_member(Grain::new(align.trailing_zeros()), ty, 0)
    }

    fn of_step(&self, step: Value) -> Grain {
        let (base, (offset, terms)) = (step.operand(0), step.offset_terms(self.layout));
        let is_trusted = |value: Value| TRUSTED_OFFSETS.iter().any(|start| value.name().starts_with(start));
        let terms = terms.into_iter().filter(|&(index, size)| size > 1 || !is_trusted(index) && !is_trusted(step));
        let zeros = terms.map(|(index, size)| self.get(index).zeros + size.trailing_zeros());
        let own = Grain::new(zeros.fold(offset.trailing_zeros(), u32::min));
        let zeros = own.zeros.min(self.get(base).zeros);
        // Constant addresses count bytes, not fields.
        let whole = base.as_global().map_or(step.indexed_type(), |variable| variable.value_type());
        // An ordinary struct's member is not packed just because the pointer to that struct is suspect.
        let is_object = base.as_global().is_some() || base.operation() == Some(LLVMAlloca);
        let blamed = if is_object || self.layout.align(whole) == 1 { Grain::new(zeros) } else { own };
        let within = offset.rem_euclid(self.layout.size(whole).max(1) as i64) as u64;
        Grain { zeros, ..self.of_member(blamed, whole, within) }
    }

    /// Notes whether `grain` is too fine for the number that starts at `offset` in `ty`.
    fn of_member(&self, grain: Grain, ty: Type, offset: u64) -> Grain {
        match ty.kind() {
            TypeKind::Array(element, _) => self.of_member(grain, element, offset % self.layout.size(element).max(1)),
            TypeKind::Struct => {
                let starts = (0..ty.fields().len()).map(|field| self.layout.field_offset(ty, field));
                let field = starts.zip(ty.fields()).take_while(|&(start, _)| start <= offset).last();
                field.map_or(grain, |(start, field)| self.of_member(grain, field, offset - start))
            }
            TypeKind::Vector(element, _) => self.of_member(grain, element, 0),
            _ => Grain { is_packed_member: offset == 0 && 1 << grain.zeros < self.layout.align(ty), ..grain },
        }
    }
}

/// What `__builtin_assume_aligned` says of a pointer, if it does so right where the pointer is made.
fn promised(holder: Holder) -> Option<Grain> {
    let Holder::Value(pointer) = holder else { return None };
    let home = pointer.as_inst().map(Inst::block).or_else(|| Some(pointer.argument_of()?.entry_block()))?;
    let mut calls = pointer.users().into_iter().filter_map(Value::as_inst).filter(|user| user.block() == home);
    calls.find_map(|call| match call.operands()[..] {
        [_, subject, align, callee] if subject == pointer && callee.name() == "llvm.assume" => {
            Some(Grain::new(align.as_uint()?.trailing_zeros()))
        }
        _ => None,
    })
}

fn unknown(value: Value) -> Grain {
    if value.ty().is_pointer() { Grain::ALIGNED } else { Grain::new(0) }
}

fn finds_a_byte(function: Function) -> bool {
    let name = function.name();
    name.strip_prefix(crate::support::PREFIX).is_some_and(|name| name.starts_with("mem") || name.starts_with("str"))
}

/// An integer that was only loaded or passed is a pointer of unknown origin.
fn comes_from_address(integer: Value, steps: u32) -> bool {
    match integer.operation() {
        Some(LLVMPtrToInt) => true,
        Some(LLVMAdd | LLVMSub | LLVMAnd | LLVMOr | LLVMPHI | LLVMSelect) if steps > 0 => {
            integer.operands().into_iter().any(|operand| comes_from_address(operand, steps - 1))
        }
        _ => false,
    }
}
