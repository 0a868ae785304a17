//! Expressions. Each text that is returned can be an operand: it is in brackets if it needs them.

use kernlift_bundle::opencl::Need;
use kernlift_llvm::FloatPredicate::*;
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Global, Inst, Type, TypeKind, Value};

use super::body::Body;
use super::integers;
use super::pointers::{Form, Space};
use super::unit::member_count;

/// Without the brackets around the whole.
pub fn bare(text: &str) -> &str {
    let Some(inner) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) else { return text };
    let depth = inner.bytes().try_fold(0u32, |depth, byte| match byte {
        b'(' => Some(depth + 1),
        b')' => depth.checked_sub(1),
        _ => Some(depth),
    });
    if depth.is_some() { inner } else { text }
}

pub fn call(name: &str, args: impl IntoIterator<Item = String>) -> String {
    format!("{name}({})", args.into_iter().map(|arg| bare(&arg).to_owned()).collect::<Vec<_>>().join(", "))
}

impl Body<'_> {
    /// A pointer is given as a number.
    pub fn value(&self, value: Value) -> String {
        if value.ty().is_pointer() { self.pointer(value, Form::Number) } else { self.own(value) }
    }

    pub fn pointer(&self, value: Value, form: Form) -> String {
        if value.is_undefined() { "0".into() } else { self.unit.pointers.form(value).convert(self.own(value), form) }
    }

    /// In the form that `receiver` has: a phi, a parameter, or a function for its result.
    pub fn given_to(&self, receiver: Value, value: Value) -> String {
        if value.ty().is_pointer() { self.pointer(value, self.unit.pointers.form(receiver)) } else { self.own(value) }
    }

    /// A pointer is in its own form.
    pub fn own(&self, value: Value) -> String {
        match (self.names.get(&value), value.as_global()) {
            (Some(name), _) => name.clone(),
            (_, Some(variable)) => self.address(variable),
            _ if value.operation().is_some() => self.operation(value),
            _ => self.constant(value),
        }
    }

    fn address(&self, variable: Global) -> String {
        let Some(place) = self.unit.variables.places.get(&variable) else {
            return self.unit.refuse(format!("it takes the address of `{}`", variable.name()));
        };
        let (is_shared, mut uses) = (self.unit.pointers.form(*variable) == Form::In(Space::Local), self.uses.get());
        *(if is_shared { &mut uses.shared } else { &mut uses.state }) = true;
        self.uses.set(uses);
        format!("({} + {})", if is_shared { "kl_shared" } else { "kl_state" }, place.name)
    }

    /// What is undefined becomes zero.
    fn constant(&self, value: Value) -> String {
        let (ty, name) = (value.ty(), self.unit.type_name(value.ty()));
        if matches!(ty.kind(), TypeKind::Struct | TypeKind::Array(..) | TypeKind::Vector(..)) {
            if value.is_zero() || value.is_undefined() {
                return format!("({name}){{0}}");
            }
            let members = (0..member_count(ty) as u32).filter_map(|at| value.element(at));
            let members = members.map(|member| self.value(member)).collect::<Vec<_>>().join(", ");
            let members = if ty.kind() == TypeKind::Struct { members } else { format!("{{{members}}}") };
            return format!("({name}){{{members}}}");
        }
        let Some(words) = self.unit.words(value) else {
            return self.unit.refuse(format!("it has the constant `{value:?}`"));
        };
        // The shortest digits that read back as the same float are exact.
        let (bits, single, double) = (words[0], f32::from_bits(words[0] as u32), f64::from_bits(words[0]));
        let text = match ty.kind() {
            TypeKind::Float if single.is_finite() => format!("{single:?}f"),
            TypeKind::Double if double.is_finite() => format!("{double:?}"),
            TypeKind::Float => format!("as_float({bits:#x}u)"),
            TypeKind::Double => format!("as_double({bits:#x}ul)"),
            TypeKind::Int(65..) => self.wide(ty, words.into_iter().map(|word| integers::literal(word, 64))),
            _ => integers::literal(bits, ty.int_bits().unwrap_or(64)),
        };
        if text.starts_with('-') { format!("({text})") } else { text }
    }

    /// Of an instruction or a constant expression.
    pub fn operation(&self, value: Value) -> String {
        let (opcode, ty) = (value.operation().expect("it is an operation"), value.ty());
        let (operand, inst) =
            (|at| self.value(value.operand(at)), || value.as_inst().expect("no constant has this opcode"));
        let float_name = || self.unit.type_name(ty);
        match opcode {
            LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFDiv if ty == ty.scalar() => {
                self.computes_with(ty);
                if opcode == LLVMFDiv && self.must_round_exactly(inst()) {
                    return call(&self.unit.helper("kl_quotient", ""), [operand(0), operand(1)]);
                }
                let symbol = [(LLVMFAdd, '+'), (LLVMFSub, '-'), (LLVMFMul, '*')].into_iter().find(|it| it.0 == opcode);
                format!("({} {} {})", operand(0), symbol.map_or('/', |it| it.1), operand(1))
            }
            LLVMFNeg => format!("(-{})", operand(0)),
            LLVMFCmp => self.float_comparison(inst()),
            LLVMICmp => self.comparison(inst(), true),
            LLVMFPExt | LLVMFPTrunc => {
                self.unit.need(Need::Subnormals);
                format!("({}){}", float_name(), operand(0))
            }
            LLVMUIToFP => format!("({}){}", float_name(), operand(0)),
            LLVMSIToFP => format!("({}){}", float_name(), self.signed(value.operand(0))),
            LLVMFPToSI | LLVMFPToUI => self.integer_from(value.operand(0), ty, opcode == LLVMFPToSI),
            LLVMTrunc | LLVMZExt | LLVMSExt | LLVMPtrToInt | LLVMIntToPtr => {
                self.resize(value.operand(0), ty, opcode == LLVMSExt)
            }
            LLVMFreeze | LLVMAddrSpaceCast => self.given_to(value, value.operand(0)),
            LLVMBitCast if ty == ty.scalar() && value.operand(0).ty() == value.operand(0).ty().scalar() => {
                call(&format!("as_{}", self.unit.type_name(ty)), [operand(0)])
            }
            LLVMGetElementPtr => self.offset(value),
            LLVMSelect => {
                let [then, otherwise] = [1, 2].map(|at| self.given_to(value, value.operand(at)));
                match (&*then, &*otherwise) {
                    (_, "false") => format!("({} && {then})", operand(0)),
                    ("true", _) => format!("({} || {otherwise})", operand(0)),
                    _ => format!("({} ? {then} : {otherwise})", operand(0)),
                }
            }
            LLVMExtractValue | LLVMExtractElement => operand(0) + &self.member(inst()),
            LLVMLoad => self.load(inst()),
            LLVMCall => self.call(inst()),
            _ => {
                self.arithmetic(value).unwrap_or_else(|| self.unit.refuse(format!("it has the operation `{value:?}`")))
            }
        }
    }

    pub fn negation(&self, condition: Value) -> String {
        match condition.as_inst().filter(|inst| inst.is(LLVMICmp) && !self.names.contains_key(&condition)) {
            Some(comparison) => self.comparison(comparison, false),
            None => format!("!{}", self.value(condition)),
        }
    }

    pub fn computes_with(&self, ty: Type) {
        if ty.kind() == TypeKind::Float {
            self.unit.need(Need::Subnormals);
        }
    }

    /// Whether a division or a square root is of floats, and fast math does not allow it to be approximate.
    pub fn must_round_exactly(&self, inst: Inst) -> bool {
        let must = inst.ty().kind() == TypeKind::Float && !inst.fast_math().is_some_and(|flags| flags.has("afn"));
        if must {
            self.unit.need(Need::ExactDivision);
        }
        must
    }

    fn float_comparison(&self, inst: Inst) -> String {
        self.computes_with(inst.operand(0).ty());
        let [a, b] = [0, 1].map(|at| self.value(inst.operand(at)));
        let (is_negated, test) = match inst.float_predicate() {
            LLVMRealOEQ => (false, "=="),
            LLVMRealUNE => (false, "!="),
            LLVMRealOGT => (false, ">"),
            LLVMRealOGE => (false, ">="),
            LLVMRealOLT => (false, "<"),
            LLVMRealOLE => (false, "<="),
            LLVMRealULE => (true, ">"),
            LLVMRealULT => (true, ">="),
            LLVMRealUGE => (true, "<"),
            LLVMRealUGT => (true, "<="),
            LLVMRealONE => return format!("({a} < {b} || {a} > {b})"),
            LLVMRealUEQ => return format!("!({a} < {b} || {a} > {b})"),
            // This is how LLVM tests one number for NaN.
            LLVMRealORD if inst.operand(1).is_zero() => return format!("({a} == {a})"),
            LLVMRealUNO if inst.operand(1).is_zero() => return format!("({a} != {a})"),
            LLVMRealORD => return format!("({a} == {a} && {b} == {b})"),
            LLVMRealUNO => return format!("({a} != {a} || {b} != {b})"),
            LLVMRealPredicateFalse => return "false".into(),
            LLVMRealPredicateTrue => return "true".into(),
        };
        format!("{}({a} {test} {b})", if is_negated { "!" } else { "" })
    }

    /// What follows a struct's name to pick the member that `inst` extracts or inserts.
    pub fn member(&self, inst: Inst) -> String {
        let mut ty = inst.operand(0).ty();
        if let TypeKind::Vector(_, count) = ty.kind() {
            let lane = *inst.operands().last().expect("it names a lane");
            return match lane.as_uint() {
                Some(lane) => format!(".e[{}]", lane % u64::from(count)),
                None => format!(".e[{} % {count}]", self.value(lane)),
            };
        }
        let step = |at: u32| {
            let (inner, text) = match ty.kind() {
                TypeKind::Array(element, _) => (element, format!(".e[{at}]")),
                _ => (ty.fields()[at as usize], format!(".f{at}")),
            };
            ty = inner;
            text
        };
        inst.indices().into_iter().map(step).collect()
    }

    /// The distance wraps, and is signed only when it meets a C pointer.
    fn offset(&self, value: Value) -> String {
        let (form, long) = (self.unit.pointers.form(value), value.ty().context().int(64));
        let (bytes, terms) = value.offset_terms(self.unit.layout);
        let scaled = |(index, step): (Value, i64)| match (self.resize(index, long, true), step) {
            (index, 1) => index,
            (index, step) => format!("({index} * {step})"),
        };
        let mut parts: Vec<_> = terms.into_iter().map(scaled).collect();
        let base = self.pointer(value.operand(0), form);
        if parts.is_empty() && bytes != i64::MIN {
            return format!("({base} {} {})", if bytes < 0 { '-' } else { '+' }, bytes.abs());
        }
        parts.extend((bytes != 0).then(|| integers::literal(bytes as u64, 64)));
        let distance = if let [only] = &parts[..] { only.clone() } else { format!("({})", parts.join(" + ")) };
        format!("({base} + {}{distance})", if form == Form::Number { "" } else { "(long)" })
    }
}
