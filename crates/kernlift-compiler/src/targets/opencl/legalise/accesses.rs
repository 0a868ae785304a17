//! Splits loads and stores into those of single numbers. Each part keeps the alignment that is known of it.

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Builder, Inst, Layout, Type, TypeKind, Value};

pub fn split(layout: Layout, inst: Inst) {
    let (ty, pointer) = match inst.opcode() {
        LLVMLoad if inst.ordering().is_none() => (inst.ty(), inst.operand(0)),
        LLVMStore if inst.ordering().is_none() => (inst.operand(0).ty(), inst.operand(1)),
        _ => return,
    };
    if matches!(Parts::of(layout, ty), Parts::One) {
        return;
    }
    let access = Access { layout, builder: Builder::before(inst), whole: inst, pointer };
    if inst.is(LLVMLoad) {
        inst.replace_uses_with(access.load(ty, 0));
    } else {
        access.store(inst.operand(0), 0);
    }
    inst.erase();
}

/// Each part comes with its offset.
enum Parts {
    One,
    Members(Vec<(Type, u64)>),
    /// Of an integer.
    Pieces(Vec<(Type, u64)>),
    /// A vector whose lanes are not whole numbers in memory is this integer.
    Bits(Type),
}

impl Parts {
    fn of(layout: Layout, ty: Type) -> Self {
        match ty.kind() {
            TypeKind::Struct | TypeKind::Array(..) => Self::Members(layout.members(ty)),
            TypeKind::Vector(lane, count) if layout.bits(lane) == 8 * layout.size(lane) => {
                Self::Members(layout.members(lane.array(count.into())))
            }
            TypeKind::Vector(..) => Self::Bits(ty.context().int(layout.bits(ty) as u32)),
            TypeKind::Int(bits) if ![1, 2, 4, 8].contains(&bits.div_ceil(8)) => {
                let (mut pieces, mut offset) = (Vec::new(), 0);
                while offset < bits.div_ceil(8) {
                    let bytes = 1 << (bits.div_ceil(8) - offset).min(8).ilog2();
                    pieces.push((ty.context().int(8 * bytes), offset.into()));
                    offset += bytes;
                }
                Self::Pieces(pieces)
            }
            _ => Self::One,
        }
    }
}

struct Access {
    layout: Layout,
    builder: Builder,
    whole: Inst,
    pointer: Value,
}

impl Access {
    fn load(&self, ty: Type, offset: u64) -> Value {
        let builder = &self.builder;
        match Parts::of(self.layout, ty) {
            Parts::One => self.part(offset, |pointer| builder.load(ty, pointer)),
            Parts::Members(members) => (0..).zip(members).fold(ty.poison(), |all, (at, (member, start))| {
                builder.insert_member(all, self.load(member, offset + start), at)
            }),
            Parts::Pieces(pieces) => pieces.into_iter().fold(ty.zero(), |all, (piece, start)| {
                let piece = builder.resize(self.load(piece, offset + start), ty, false);
                builder.or(all, builder.binary(LLVMShl, piece, ty.const_int(8 * start as i64)))
            }),
            Parts::Bits(bits) => builder.bitcast(self.load(bits, offset), ty),
        }
    }

    fn store(&self, value: Value, offset: u64) {
        let builder = &self.builder;
        match Parts::of(self.layout, value.ty()) {
            _ if value.is_undefined() => {}
            Parts::One => drop(self.part(offset, |pointer| builder.store(value, pointer))),
            Parts::Members(members) => {
                for (at, (_, start)) in (0..).zip(members) {
                    self.store(builder.extract_member(value, at), offset + start);
                }
            }
            Parts::Pieces(pieces) => {
                for (piece, start) in pieces {
                    let shifted = builder.binary(LLVMLShr, value, value.ty().const_int(8 * start as i64));
                    self.store(builder.resize(shifted, piece, false), offset + start);
                }
            }
            Parts::Bits(bits) => self.store(builder.bitcast(value, bits), offset),
        }
    }

    fn part(&self, offset: u64, access: impl Fn(Value) -> Inst) -> Value {
        let part = access(self.builder.offset_within(self.pointer, offset));
        part.set_align(1 << (offset | u64::from(self.whole.align())).trailing_zeros());
        part.set_volatile(self.whole.is_volatile());
        *part
    }
}
