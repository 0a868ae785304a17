//! Atomics. OpenCL 1.2 has a few for whole words, and the others are loops around its compare-and-exchange. A load or a
//! store is one too, since a plain access need not reach past a cache.

use kernlift_bundle::opencl::Need;
use kernlift_llvm::AtomicOp::*;
use kernlift_llvm::Opcode::*;
use kernlift_llvm::Ordering::*;
use kernlift_llvm::{Inst, Type, TypeKind, Value};

use super::body::Body;
use super::integers::{as_signed, masked};
use super::memory::{narrow_type, typedef};
use super::pointers::Space;
use super::routines::Routine;
use super::values::{bare, call};

/// What OpenCL has for 32 bits. `cl_khr_int64_base_atomics` has the first four for 64.
const NATIVE: [&str; 9] = ["add", "sub", "xchg", "cmpxchg", "and", "or", "xor", "min", "max"];

fn is_float(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Float | TypeKind::Double)
}

impl Body<'_> {
    pub fn atomic(&self, inst: Inst, lines: &mut Vec<String>) {
        let fence = || self.unit.helper("kl_fence", "") + "();";
        if inst.is(LLVMFence) {
            return lines.push(fence());
        }
        let (at, operands) = match inst.opcode() {
            LLVMLoad => (0, vec![inst.ty().zero()]),
            LLVMStore => (1, vec![inst.operand(0)]),
            _ => (0, inst.operands()[1..].to_vec()),
        };
        let ty = operands[0].ty();
        let old = self
            .update(inst, at, &operands)
            .unwrap_or_else(|| self.unit.refuse(format!("it has the atomic `{inst:?}`")));
        let old = if is_float(ty) { call(&format!("as_{}", self.unit.type_name(ty)), [old]) } else { old };

        let ordering = inst.ordering();
        let fence_unless =
            |weaker| (![Some(LLVMAtomicOrderingMonotonic), Some(weaker)].contains(&ordering)).then(fence);
        lines.extend(fence_unless(LLVMAtomicOrderingAcquire));
        if !inst.is_used() {
            lines.push(old + ";");
        } else if inst.is(LLVMAtomicCmpXchg) {
            let name = &self.names[&*inst];
            lines.push(format!("{} = ({}){{{old}}};", self.target(inst), self.unit.type_name(inst.ty())));
            lines.push(format!("{name}.f1 = {name}.f0 == {};", self.value(operands[0])));
        } else {
            lines.push(format!("{} = {};", self.target(inst), bare(&old)));
        }
        lines.extend(fence_unless(LLVMAtomicOrderingRelease));
    }

    /// A call that gives the old bits.
    fn update(&self, inst: Inst, at: usize, operands: &[Value]) -> Option<String> {
        let ty = operands[0].ty();
        let bits = Some(self.unit.layout.bits(ty) as u32).filter(|bits| [8, 16, 32, 64].contains(bits))?;
        let (word, prefix) = if bits == 64 { ("ulong", "atom") } else { ("uint", "atomic") };
        let (name, new) = self.formula(inst, ty, bits)?;
        let params = &["expected", "value"][2 - operands.len()..];
        let is_native = bits >= 32 && NATIVE[..if bits == 64 { 4 } else { NATIVE.len() }].contains(&name);
        let body = |spaces: &[Space]| {
            let shared = format!("volatile __{} {word} *", spaces[0].name());
            if spaces[0] == Space::Private {
                let (base, size) = (narrow_type(self.unit, ty.context().int(bits)), u64::from(bits / 8));
                let place = format!("*(__private {} *)at", typedef(self.unit, &base, size, size));
                return vec![format!("{word} old = {place};"), format!("{place} = {new};"), "return old;".into()];
            }
            if bits == 64 {
                self.unit.need(Need::LongAtomics);
            }
            if is_native {
                return vec![format!("return {prefix}_{name}(({shared})at, {});", params.join(", "))];
            }
            let (start, old, whole) = match bits {
                32.. => (format!("{shared}word = ({shared})at;"), "seen".into(), new.clone()),
                _ => (
                    format!("uint shift = (ulong)at % 4 * 8; {shared}word = ({shared})(at - shift / 8);"),
                    masked("seen >> shift".into(), bits),
                    format!("seen ^ {} << shift", masked(format!("(old ^ ({new}))"), bits)),
                ),
            };
            vec![
                start,
                format!("for ({word} seen = {prefix}_add(word, 0), found;; seen = found) {{"),
                format!("    {word} old = {};", bare(&old)),
                format!("    found = {prefix}_cmpxchg(word, seen, {whole});"),
                "    if (found == seen) return old;".into(),
                "}".into(),
            ]
        };
        let bits_of = |&value: &Value| {
            if is_float(ty) { call(&format!("as_{word}"), [self.value(value)]) } else { self.value(value) }
        };
        let others = params.iter().zip(operands).map(|(&name, value)| (word, name, bits_of(value))).collect();
        let name = format!("kl_atomic_{name}{bits}");
        Some(self.call_routine(inst, &Routine { name, result: word, pointers: &[(at, "at")], others, body: &body }))
    }

    /// The operation's name, and the new bits in terms of `old` and `value`.
    fn formula(&self, inst: Inst, ty: Type, bits: u32) -> Option<(&'static str, String)> {
        let op = match inst.opcode() {
            LLVMLoad => LLVMAtomicRMWBinOpAdd,
            LLVMStore => LLVMAtomicRMWBinOpXchg,
            LLVMAtomicRMW => inst.atomic_op(),
            _ => return Some(("cmpxchg", "old == expected ? value : old".into())),
        };
        let signed = |symbol| {
            format!("{} {symbol} {} ? old : value", as_signed("old".into(), bits), as_signed("value".into(), bits))
        };
        let on_floats = |combine: &dyn Fn([String; 2]) -> String| {
            self.computes_with(ty);
            let floats = ["old", "value"].map(|name| format!("as_{}({name})", self.unit.type_name(ty)));
            format!("as_{}({})", if bits == 64 { "ulong" } else { "uint" }, combine(floats))
        };
        let choose = |helper| on_floats(&|floats| call(&self.unit.helper(helper, &self.unit.type_name(ty)), floats));
        Some(match op {
            _ if ty != ty.scalar() => return None,
            LLVMAtomicRMWBinOpXchg => ("xchg", "value".into()),
            LLVMAtomicRMWBinOpAdd => ("add", "old + value".into()),
            LLVMAtomicRMWBinOpSub => ("sub", "old - value".into()),
            LLVMAtomicRMWBinOpAnd => ("and", "old & value".into()),
            LLVMAtomicRMWBinOpNand => ("nand", "~(old & value)".into()),
            LLVMAtomicRMWBinOpOr => ("or", "old | value".into()),
            LLVMAtomicRMWBinOpXor => ("xor", "old ^ value".into()),
            LLVMAtomicRMWBinOpUMin => ("min", "min(old, value)".into()),
            LLVMAtomicRMWBinOpUMax => ("max", "max(old, value)".into()),
            LLVMAtomicRMWBinOpMin => ("signed_min", signed('<')),
            LLVMAtomicRMWBinOpMax => ("signed_max", signed('>')),
            LLVMAtomicRMWBinOpUIncWrap => ("inc", "old >= value ? 0 : old + 1".into()),
            LLVMAtomicRMWBinOpUDecWrap => ("dec", "old == 0 || old > value ? value : old - 1".into()),
            LLVMAtomicRMWBinOpFAdd => ("float_add", on_floats(&|floats| floats.join(" + "))),
            LLVMAtomicRMWBinOpFSub => ("float_sub", on_floats(&|floats| floats.join(" - "))),
            LLVMAtomicRMWBinOpFMin => ("float_min", choose("kl_minimumnum_$")),
            LLVMAtomicRMWBinOpFMax => ("float_max", choose("kl_maximumnum_$")),
            _ => return None,
        })
    }
}
