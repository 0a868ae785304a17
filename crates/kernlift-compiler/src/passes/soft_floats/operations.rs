//! Each operation on a soft float, in terms of its bits.

use kernlift_llvm::IntPredicate::*;
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Builder, Inst, Module, Opcode, Type, TypeKind, Value};

use super::Format::{self, *};
use crate::passes::ir::inputs;
use crate::passes::library_call::{Access, by_lanes, call_routine};

/// Intrinsics, and C's functions less their `l`, with the routine for `long double`.
const EXTENDED_FUNCTIONS: [(&str, &str); 13] = [
    ("sqrt", "sqrt"),
    ("log", "log"),
    ("trunc", "trunc"),
    ("floor", "floor"),
    ("ceil", "ceil"),
    ("round", "round"),
    ("rint", "rint"),
    ("nearbyint", "rint"),
    ("roundeven", "rint"),
    ("minimumnum", "minimumnum"),
    ("fmin", "minimumnum"),
    ("maximumnum", "maximumnum"),
    ("fmax", "maximumnum"),
];

/// The intrinsics whose result in `float`, rounded to 16 bits, is the right one.
const THROUGH_FLOAT: [&str; 13] = [
    "sqrt",
    "trunc",
    "floor",
    "ceil",
    "round",
    "rint",
    "nearbyint",
    "roundeven",
    "minimumnum",
    "maximumnum",
    "minimum",
    "maximum",
    "canonicalize",
];

/// Operations on `long double` in a function, over all its calls. With more, inlining the routines costs far more in
/// building than it saves in running. With fewer they may fold away, as in libstdc++'s `generate_canonical`.
const MOST_INLINED: usize = 8;

enum Operation {
    Arithmetic(Opcode, &'static str),
    Negate,
    Absolute,
    CopySign,
    Compare,
    Classify,
    Convert,
    FromInteger {
        is_signed: bool,
    },
    ToInteger,
    /// A routine of `long double`.
    Routine(&'static str),
    /// An intrinsic of 16-bit floats.
    Widened(String),
}

pub fn run(module: &Module) {
    for function in module.definitions() {
        let plan = |inst: Inst| {
            let format = Format::of(inputs(inst).first()?.ty()).or(Format::of(inst.ty()))?;
            Some((inst, format, Operation::of(inst, format)?))
        };
        let plans: Vec<_> = function.insts().into_iter().filter_map(plan).collect();
        let count = plans.iter().filter(|(_, format, _)| *format == Extended).count();
        let may_inline = count * function.calls().len().max(1) <= MOST_INLINED;
        for (inst, format, operation) in plans {
            let lowering = Lowering { module, builder: Builder::before(inst), inst, format, may_inline };
            let lower = |args: &[Value]| vec![lowering.lower(&operation, args)];
            inst.replace_with(by_lanes(&lowering.builder, inst.ty(), &inputs(inst), lower));
        }
    }
}

impl Operation {
    fn of(inst: Inst, format: Format) -> Option<Self> {
        let (from, to) = (inst.operand(0).ty().scalar(), inst.ty().scalar());
        let is_plain = |ty: Type| ty.kind() != TypeKind::Quad && ty.int_bits().is_none_or(|bits| bits <= 128);
        if !is_plain(from) || !is_plain(to) {
            return None;
        }
        Some(match inst.opcode() {
            LLVMFAdd => Self::Arithmetic(LLVMFAdd, "add"),
            LLVMFSub => Self::Arithmetic(LLVMFSub, "sub"),
            LLVMFMul => Self::Arithmetic(LLVMFMul, "mul"),
            LLVMFDiv => Self::Arithmetic(LLVMFDiv, "div"),
            LLVMFNeg => Self::Negate,
            LLVMFCmp => Self::Compare,
            // From 80 bits to 16 would round twice.
            LLVMFPTrunc if format == Extended && Format::of(to).is_some() => return None,
            LLVMFPExt | LLVMFPTrunc => Self::Convert,
            LLVMSIToFP | LLVMUIToFP => Self::FromInteger { is_signed: inst.is(LLVMSIToFP) },
            LLVMFPToSI | LLVMFPToUI => Self::ToInteger,
            LLVMCall => return Self::of_call(inst, format),
            _ => return None,
        })
    }

    fn of_call(call: Inst, format: Format) -> Option<Self> {
        let callee = call.called_function().filter(|callee| callee.is_declaration())?;
        let symbol = callee.intrinsic_name().unwrap_or(callee.name());
        let is_uniform = call.args().iter().all(|arg| arg.ty() == call.ty());
        let name =
            symbol.strip_prefix("llvm.").or(symbol.strip_suffix('l').filter(|_| format == Extended && is_uniform))?;
        Some(match name {
            "fabs" => Self::Absolute,
            "copysign" => Self::CopySign,
            "is.fpclass" => Self::Classify,
            _ if format == Extended => Self::Routine(EXTENDED_FUNCTIONS.iter().find(|(known, _)| *known == name)?.1),
            "fptosi.sat" | "fptoui.sat" => Self::Widened(symbol),
            "fma" | "fmuladd" if format == Half => Self::Widened("llvm.fma".into()),
            _ => THROUGH_FLOAT.contains(&name).then(|| Self::Widened(symbol.clone()))?,
        })
    }
}

struct Lowering<'a> {
    module: &'a Module,
    builder: Builder,
    inst: Inst,
    /// Of the first operand, or else of the result.
    format: Format,
    may_inline: bool,
}

impl Lowering<'_> {
    /// One lane.
    fn lower(&self, operation: &Operation, args: &[Value]) -> Value {
        let (builder, context, ty) = (&self.builder, self.module.context(), self.inst.ty().scalar());
        let (is_extended, single) = (self.format == Extended, |at: usize| self.convert(args[at], context.float()));
        let sign = || self.shifted(1, self.format.bits() - 1);
        let magnitude = || builder.and(self.bits(args[0]), builder.not(sign()));
        match *operation {
            Operation::Negate => builder.bitcast(builder.binary(LLVMXor, self.bits(args[0]), sign()), ty),
            Operation::Absolute => builder.bitcast(magnitude(), ty),
            Operation::CopySign => {
                builder.bitcast(builder.or(magnitude(), builder.and(self.bits(args[1]), sign())), ty)
            }
            Operation::Classify => {
                let is_negative = builder.is_nonzero(builder.and(self.bits(args[0]), sign()));
                builder.is_nonzero(builder.and(self.class(magnitude(), is_negative), args[1]))
            }
            Operation::Convert => self.convert(args[0], ty),
            Operation::Routine(name) | Operation::Arithmetic(_, name) if is_extended => {
                self.call(&format!("f80_{name}"), ty, args)
            }
            Operation::Compare if is_extended => {
                let holding = context.int(32).const_int(self.inst.float_predicate() as i64);
                builder.is_nonzero(builder.and(self.call("f80_compare", holding.ty(), args), holding))
            }
            Operation::FromInteger { is_signed } if is_extended => {
                let name = if is_signed { "i128_to_f80" } else { "u128_to_f80" };
                self.call(name, ty, &[builder.resize(args[0], context.int(128), is_signed)])
            }
            Operation::ToInteger if is_extended => {
                builder.resize(self.call("f80_to_integer", context.int(128), args), ty, false)
            }
            Operation::Routine(_) => unreachable!("only `long double` has such routines"),
            Operation::Arithmetic(opcode, _) => self.convert(builder.binary(opcode, single(0), single(1)), ty),
            Operation::Compare => builder.float_compare(self.inst.float_predicate(), single(0), single(1)),
            Operation::FromInteger { .. } => {
                self.convert(builder.cast(self.inst.opcode(), args[0], context.float()), ty)
            }
            Operation::ToInteger => builder.cast(self.inst.opcode(), single(0), ty),
            Operation::Widened(ref name) if ty.int_bits().is_some() => {
                *builder.intrinsic(name, &[ty, context.float()], &[single(0)])
            }
            Operation::Widened(ref name) => {
                let wide = if name == "llvm.fma" { context.double() } else { context.float() };
                let args: Vec<_> = args.iter().map(|&arg| self.convert(arg, wide)).collect();
                self.convert(*builder.intrinsic(name, &[wide], &args), ty)
            }
        }
    }

    fn convert(&self, value: Value, to: Type) -> Value {
        let (float, double) = (to.context().float(), to.context().double());
        match (Format::of(value.ty()), Format::of(to)) {
            (None, None) => self.builder.cast(LLVMFPExt, value, to),
            (Some(Extended), _) => self.call(if to == float { "f80_to_f32" } else { "f80_to_f64" }, to, &[value]),
            (Some(from), _) => self.convert(self.call(&format!("{}_to_f32", from.name()), float, &[value]), to),
            (None, Some(Extended)) => self.call("f64_to_f80", to, &[self.convert(value, double)]),
            (None, Some(_)) if value.ty() == double => self.convert(self.call("f64_to_odd_f32", float, &[value]), to),
            (None, Some(format)) => self.call(&format!("f32_to_{}", format.name()), to, &[value]),
        }
    }

    /// Routines take and give a soft float as an integer of 32 or 128 bits.
    fn call(&self, name: &str, result: Type, args: &[Value]) -> Value {
        let (builder, context) = (&self.builder, self.module.context());
        let carrier = |format: Format| context.int(if format == Extended { 128 } else { 32 });
        let pass =
            |&arg: &Value| Format::of(arg.ty()).map_or(arg, |it| builder.resize(self.bits(arg), carrier(it), false));
        let args: Vec<_> = args.iter().map(pass).collect();
        let format = Format::of(result);
        let value = call_routine(self.module, builder, name, format.map_or(result, carrier), &args, Access::None);
        if let Some(call) = value.as_inst().filter(|_| self.format == Extended && !self.may_inline) {
            call.attributes().set(&["noinline"]);
        }
        format.map_or(value, |it| builder.bitcast(builder.resize(value, context.int(it.bits()), false), result))
    }

    fn bits(&self, value: Value) -> Value {
        self.builder.bitcast(value, self.module.context().int(self.module.layout().bits(value.ty()) as u32))
    }

    fn shifted(&self, number: i64, shift: u32) -> Value {
        let ty = self.module.context().int(self.format.bits());
        self.builder.binary(LLVMShl, ty.const_int(number), ty.const_int(shift.into()))
    }

    /// The bit of `llvm.is.fpclass`'s mask that a number has.
    fn class(&self, magnitude: Value, is_negative: Value) -> Value {
        let (builder, bit) = (&self.builder, |at: i64| self.module.context().int(32).const_int(1 << at));
        let (fraction_bits, infinity) = match self.format {
            Half => (10, 0x1f),
            BFloat => (7, 0xff),
            Extended => (63, 0xffff),
        };
        let (normal, infinity) = (self.shifted(1, fraction_bits), self.shifted(infinity, fraction_bits));
        let (one, quiet) = (self.shifted(1, 0), self.shifted(1, fraction_bits - 1));
        let signed = |step: i64| builder.select(is_negative, bit(5 - step), bit(6 + step));
        let starts = [
            (one, signed(1)),
            (normal, signed(2)),
            (infinity, signed(3)),
            (builder.add(infinity, one), bit(0)),
            (builder.add(infinity, quiet), bit(1)),
        ];
        let pick = |lower, (start, class)| builder.select(builder.compare(LLVMIntUGE, magnitude, start), class, lower);
        starts.into_iter().fold(signed(0), pick)
    }
}
