//! Restates the intrinsics of SSE and SSE2, and addition with carry, in plain operations. Every x86-64 program may
//! use them without a test. `rcp` and `rsqrt` are left, since their results differ between processors.

use kernlift_llvm::FloatPredicate::{self, *};
use kernlift_llvm::IntPredicate::*;
use kernlift_llvm::Opcode::{self, *};
use kernlift_llvm::{Builder, Module, Ordering, Type, TypeKind, Value};

/// In the order of `cmpps`'s immediate.
const PREDICATES: [FloatPredicate; 8] =
    [LLVMRealOEQ, LLVMRealOLT, LLVMRealOLE, LLVMRealUNO, LLVMRealUNE, LLVMRealUGE, LLVMRealUGT, LLVMRealORD];

pub fn run(module: &Module) {
    for function in module.functions() {
        let name = function.name();
        let Some(name) = name.strip_prefix("llvm.x86.") else { continue };
        let name = name.strip_prefix("sse.").or(name.strip_prefix("sse2.")).unwrap_or(name);
        let (operation, form) = name.split_once('.').unwrap_or((name, ""));
        for call in function.calls().into_iter().filter(|call| call.is(LLVMCall)) {
            let sse = Sse { builder: Builder::before(call), args: call.args(), ty: call.ty() };
            if let Some(result) = sse.on_floats(operation, form).or_else(|| sse.on_integers(operation)) {
                call.replace_with(result);
            }
        }
    }
}

struct Sse {
    builder: Builder,
    args: Vec<Value>,
    ty: Type,
}

impl Sse {
    fn on_floats(&self, operation: &str, form: &str) -> Option<Value> {
        let Self { builder, args, ty } = self;
        let compare = |predicate| builder.float_compare(predicate, args[0], args[1]);
        // The forms for one number keep the other lanes of the first argument.
        let formed = |all| if form.starts_with('s') { self.with_first(args[0], self.first(all)) } else { all };
        let flag = |predicate| builder.resize(self.first(compare(predicate)), *ty, false);
        Some(match operation.strip_prefix('u').unwrap_or(operation) {
            "min" => formed(builder.select(compare(LLVMRealOLT), args[0], args[1])),
            "max" => formed(builder.select(compare(LLVMRealOGT), args[0], args[1])),
            "cmp" => {
                let holds = compare(*PREDICATES.get(args[2].as_uint()? as usize)?);
                formed(builder.bitcast(builder.resize(holds, as_integers(*ty), true), *ty))
            }
            "comieq" => flag(LLVMRealOEQ),
            "comilt" => flag(LLVMRealOLT),
            "comile" => flag(LLVMRealOLE),
            "comigt" => flag(LLVMRealOGT),
            "comige" => flag(LLVMRealOGE),
            "comineq" => flag(LLVMRealUNE),
            "cvtss2si" | "cvtss2si64" | "cvtsd2si" | "cvtsd2si64" => self.whole(self.first(args[0]), "llvm.rint", *ty),
            "cvttss2si" | "cvttss2si64" | "cvttsd2si" | "cvttsd2si64" => {
                self.whole(self.first(args[0]), "llvm.trunc", *ty)
            }
            "cvtps2dq" | "cvtpd2dq" => self.padded(self.whole(args[0], "llvm.rint", self.narrowed())),
            "cvttps2dq" | "cvttpd2dq" => self.padded(self.whole(args[0], "llvm.trunc", self.narrowed())),
            "cvtpd2ps" => self.padded(builder.cast(LLVMFPTrunc, args[0], self.narrowed())),
            "cvtsd2ss" => self.with_first(args[0], builder.cast(LLVMFPTrunc, self.first(args[1]), ty.scalar())),
            _ => return None,
        })
    }

    fn on_integers(&self, operation: &str) -> Option<Value> {
        let Self { builder, args, ty } = self;
        let int = |bits| builder.context().int(bits);
        let wide = |at: usize, signed| builder.resize(args[at], int(32).vector(lanes(args[at].ty())), signed);
        let product = |signed| builder.mul(wide(0, signed), wide(1, signed));
        let high = |value: Value, shift| {
            builder.resize(builder.binary(LLVMLShr, value, value.ty().const_int(shift)), *ty, false)
        };
        Some(match operation {
            "movmsk" | "pmovmskb" => sign_mask(builder, args[0], *ty),
            "packssdw" => self.pack(i16::MIN.into(), i16::MAX.into()),
            "packsswb" => self.pack(i8::MIN.into(), i8::MAX.into()),
            "packuswb" => self.pack(0, u8::MAX.into()),
            "pavg" => {
                let sum = builder.add(wide(0, false), wide(1, false));
                high(builder.add(sum, sum.ty().const_int(1)), 1)
            }
            "pmulh" => high(product(true), 16),
            "pmulhu" => high(product(false), 16),
            "pmadd" => self.sums_of_neighbours(product(true)),
            "psad" => {
                let [most, least] =
                    ["llvm.umax", "llvm.umin"].map(|name| self.intrinsic(name, wide(0, false), wide(1, false)));
                let sums = (0..3).fold(builder.sub(most, least), |sums, _| self.sums_of_neighbours(sums));
                builder.resize(sums, *ty, false)
            }
            "psll" | "pslli" => self.shift(LLVMShl),
            "psrl" | "psrli" => self.shift(LLVMLShr),
            "psra" | "psrai" => self.shift(LLVMAShr),
            "addcarry" => self.with_carry("llvm.uadd.with.overflow"),
            "subborrow" => self.with_carry("llvm.usub.with.overflow"),
            "lfence" | "mfence" | "sfence" => *builder.fence(Ordering::LLVMAtomicOrderingSequentiallyConsistent),
            _ => return None,
        })
    }

    fn first(&self, vector: Value) -> Value {
        self.builder.extract_member(vector, 0)
    }

    fn with_first(&self, vector: Value, first: Value) -> Value {
        self.builder.insert_member(vector, first, 0)
    }

    fn intrinsic(&self, name: &str, left: Value, right: Value) -> Value {
        *self.builder.intrinsic(name, &[left.ty()], &[left, right])
    }

    /// The result's type, with only as many lanes as the argument.
    fn narrowed(&self) -> Type {
        self.ty.scalar().vector(lanes(self.args[0].ty()))
    }

    fn padded(&self, vector: Value) -> Value {
        self.builder.shuffle(vector, vector.ty().zero(), (0..lanes(self.ty)).map(Some))
    }

    /// NaN, and what does not fit, gives the least integer.
    fn whole(&self, float: Value, rounding: &str, to: Type) -> Value {
        let (builder, least) = (&self.builder, -1i64 << (to.scalar().int_bits().expect("an integer") - 1));
        let rounded = *builder.intrinsic(rounding, &[float.ty()], &[float]);
        let size = *builder.intrinsic("llvm.fabs", &[float.ty()], &[rounded]);
        let fits = builder.float_compare(LLVMRealOLT, size, float.ty().const_float(-(least as f64)));
        builder.select(fits, builder.cast(LLVMFPToSI, rounded, to), to.const_int(least))
    }

    /// Takes and gives the carry as a byte, before the numbers.
    fn with_carry(&self, step: &str) -> Value {
        let Self { builder, args, ty } = self;
        let first = self.intrinsic(step, args[1], args[2]);
        let carry = builder.resize(builder.is_nonzero(args[0]), args[1].ty(), false);
        let second = self.intrinsic(step, builder.extract_value(first, 0), carry);
        let carry = builder.or(builder.extract_value(first, 1), builder.extract_value(second, 1));
        let result = builder.insert_value(ty.poison(), builder.resize(carry, args[0].ty(), false), 0);
        builder.insert_value(result, builder.extract_value(second, 0), 1)
    }

    fn pack(&self, least: i64, most: i64) -> Value {
        let both = self.builder.shuffle(self.args[0], self.args[1], (0..lanes(self.ty)).map(Some));
        let raised = self.intrinsic("llvm.smax", both, both.ty().const_int(least));
        self.builder.resize(self.intrinsic("llvm.smin", raised, both.ty().const_int(most)), self.ty, true)
    }

    fn sums_of_neighbours(&self, vector: Value) -> Value {
        let from = |first| self.builder.shuffle(vector, vector, (first..lanes(vector.ty())).step_by(2).map(Some));
        self.builder.add(from(0), from(1))
    }

    /// All lanes shift by one count, which may exceed their width.
    fn shift(&self, opcode: Opcode) -> Value {
        let Self { builder, args, ty } = self;
        let count = match args[1].ty().kind() {
            TypeKind::Vector(..) => self.first(builder.bitcast(args[1], builder.context().int(64).vector(2))),
            _ => args[1],
        };
        let most = count.ty().const_int(i64::from(ty.scalar().int_bits().expect("integers")) - 1);
        let limited = builder.resize(self.intrinsic("llvm.umin", count, most), ty.scalar(), false);
        let shifted = builder.binary(opcode, args[0], builder.splat(limited, lanes(*ty)));
        match opcode {
            LLVMAShr => shifted,
            _ => builder.select(builder.compare(LLVMIntUGT, count, most), ty.zero(), shifted),
        }
    }
}

/// A bit for each lane of `vector`.
pub fn sign_mask(builder: &Builder, vector: Value, ty: Type) -> Value {
    let integers = builder.bitcast(vector, as_integers(vector.ty()));
    let signs = builder.compare(LLVMIntSLT, integers, integers.ty().zero());
    let insert = |mask, lane: u32| {
        let bit = builder.resize(builder.extract_member(signs, lane), ty, false);
        builder.or(mask, builder.binary(LLVMShl, bit, ty.const_int(lane.into())))
    };
    (0..lanes(signs.ty())).fold(ty.zero(), insert)
}

fn lanes(ty: Type) -> u32 {
    if let TypeKind::Vector(_, lanes) = ty.kind() { lanes } else { 1 }
}

/// For a vector of 128 bits.
fn as_integers(ty: Type) -> Type {
    ty.context().int(128 / lanes(ty)).vector(lanes(ty))
}
