//! Integers of any width. They are held unsigned, so that overflow wraps, and are signed only where that matters.
//! OpenCL C takes a shift's count modulo the width, so no shift is undefined.

use kernlift_llvm::IntPredicate::*;
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Inst, Type, Value};

use super::body::Body;
use super::pointers::Form;
use super::values::{bare, call};

pub fn literal(value: u64, bits: u32) -> String {
    let suffix = if bits > 32 { "ul" } else { "u" };
    match value {
        _ if bits == 1 => (value != 0).to_string(),
        ..4096 => format!("{value}{suffix}"),
        _ => format!("{value:#x}{suffix}"),
    }
}

/// Clears what lies above the lowest `bits`, of up to 64.
pub fn masked(text: String, bits: u32) -> String {
    match bits {
        32 | 64 => text,
        _ => format!("({text} & {:#x}{})", (1u64 << bits) - 1, if bits > 32 { "ul" } else { "u" }),
    }
}

/// Reads the lowest `bits`, of up to 64, as a signed number.
pub fn as_signed(text: String, bits: u32) -> String {
    match bits {
        1 => format!("(-(int){text})"),
        8 => format!("(char){text}"),
        16 => format!("(short){text}"),
        32 => format!("(int){text}"),
        64 => format!("(long){text}"),
        ..32 => format!("((int)({text} << {0}) >> {0})", 32 - bits),
        _ => format!("((long)({text} << {0}) >> {0})", 64 - bits),
    }
}

fn bits_of(ty: Type) -> u32 {
    ty.int_bits().unwrap_or(64)
}

fn holder(bits: u32) -> &'static str {
    if bits > 32 { "ulong" } else { "uint" }
}

impl Body<'_> {
    /// One of more than 64 bits has its sign copied to the top of its last word.
    pub fn signed(&self, value: Value) -> String {
        let bits = bits_of(value.ty());
        let suffix = if bits > 32 { "l" } else { "" };
        match value.as_int() {
            Some(number @ 0..4096) => format!("{number}{suffix}"),
            Some(number @ -4096..0) => format!("({number}{suffix})"),
            _ if bits > 64 => self.extended(self.value(value), value.ty(), bits, true),
            _ => as_signed(self.value(value), bits),
        }
    }

    pub fn wide(&self, ty: Type, words: impl Iterator<Item = String>) -> String {
        let words: Vec<_> = words.map(|word| bare(&word).to_owned()).collect();
        format!("({}){{{{{}}}}}", self.unit.type_name(ty), words.join(", "))
    }

    /// Fills a value of the wide type `ty` above its lowest `bits`.
    fn extended(&self, text: String, ty: Type, bits: u32, is_signed: bool) -> String {
        match bits as usize == 64 * self.unit.word_count(ty) {
            true => text,
            false => call(&self.unit.wide_helper("extend", ty), [text, bits.to_string(), is_signed.to_string()]),
        }
    }

    fn word(&self, value: Value, at: usize) -> String {
        match (self.unit.words(value), bits_of(value.ty())) {
            _ if at >= self.unit.word_count(value.ty()) => "0".into(),
            (_, ..=64) => self.value(value),
            (Some(words), _) => literal(words[at], 64),
            (None, _) => format!("{}.w[{at}]", self.value(value)),
        }
    }

    pub fn resize(&self, value: Value, to: Type, is_signed: bool) -> String {
        let (from_bits, to_bits) = (bits_of(value.ty()), bits_of(to));
        let fills = is_signed && from_bits < to_bits;
        if to_bits > 64 {
            let text = self.wide(to, (0..self.unit.word_count(to)).map(|at| self.word(value, at)));
            let text = if fills { self.extended(text, to, from_bits, true) } else { text };
            return if fills || from_bits > to_bits { self.extended(text, to, to_bits, false) } else { text };
        }
        let text = if fills { self.signed(value) } else { self.word(value, 0) };
        let is_held_alike = !fills && from_bits > 1 && holder(from_bits) == holder(to_bits);
        let text = if is_held_alike { text } else { format!("({}){text}", holder(to_bits)) };
        if fills || from_bits > to_bits { masked(text, to_bits) } else { text }
    }

    /// Saturates at 32 or 64 bits, since C leaves a conversion out of range undefined.
    pub fn integer_from(&self, float: Value, to: Type, is_signed: bool) -> String {
        let name = format!("kl_{}_from_$", &holder(bits_of(to))[usize::from(is_signed)..]);
        masked(call(&self.unit.helper(&name, &self.unit.type_name(float.ty())), [self.value(float)]), bits_of(to))
    }

    /// `None` for anything but an operation on two integers.
    pub fn arithmetic(&self, value: Value) -> Option<String> {
        let (opcode, bits) = (value.operation()?, value.ty().int_bits()?);
        let &[a, b] = &value.operands()[..] else { return None };
        let (symbol, may_overflow) = match opcode {
            LLVMAnd => ("&", false),
            LLVMOr => ("|", false),
            LLVMXor => ("^", false),
            _ if bits > 64 => return self.wide_arithmetic(value, a, b),
            LLVMAdd => ("+", true),
            LLVMSub => ("-", true),
            LLVMMul => ("*", true),
            LLVMShl => ("<<", true),
            LLVMLShr | LLVMAShr => (">>", false),
            LLVMUDiv | LLVMSDiv => ("/", false),
            LLVMURem | LLVMSRem => ("%", false),
            _ => return None,
        };
        if bits > 64 {
            let word = |at| format!("{} {symbol} {}", self.word(a, at), self.word(b, at));
            return Some(self.wide(value.ty(), (0..self.unit.word_count(value.ty())).map(word)));
        }
        let left = self.value(a);
        let text = match (opcode, b.as_int()) {
            (LLVMXor, Some(-1)) if bits == 1 => self.negation(a),
            (LLVMXor, Some(-1)) => return Some(masked(format!("~{left}"), bits)),
            (LLVMAdd, Some(number @ -4096..0)) if bits > 1 => format!("({left} - {})", literal(-number as u64, bits)),
            (LLVMShl | LLVMLShr, Some(count @ 0..64)) => format!("({left} {symbol} {count})"),
            (LLVMAShr | LLVMSDiv | LLVMSRem, _) => {
                return Some(masked(
                    format!("({})({} {symbol} {})", holder(bits), self.signed(a), self.signed(b)),
                    bits,
                ));
            }
            _ => format!("({left} {symbol} {})", self.value(b)),
        };
        Some(if may_overflow { masked(text, bits) } else { text })
    }

    fn wide_arithmetic(&self, value: Value, a: Value, b: Value) -> Option<String> {
        let (opcode, ty, [left, right]) = (value.operation()?, value.ty(), [a, b].map(|it| self.value(it)));
        let (name, args) = match opcode {
            LLVMAdd => ("add", vec![left, right]),
            LLVMSub => ("sub", vec![left, right]),
            LLVMMul => ("mul", vec![left, right]),
            LLVMShl => ("shl", vec![left, self.word(b, 0)]),
            LLVMLShr => ("shr", vec![left, self.word(b, 0), "false".into()]),
            LLVMAShr => ("shr", vec![self.signed(a), self.word(b, 0), "true".into()]),
            LLVMUDiv | LLVMURem => ("divide", vec![left, right, (opcode == LLVMURem).to_string()]),
            _ => return None,
        };
        Some(self.extended(call(&self.unit.wide_helper(name, ty), args), ty, bits_of(ty), false))
    }

    /// Whether the comparison gives `outcome`.
    pub fn comparison(&self, inst: Inst, outcome: bool) -> String {
        let (predicate, a, b) = (inst.int_predicate(), inst.operand(0), inst.operand(1));
        let is_signed = matches!(predicate, LLVMIntSLT | LLVMIntSLE | LLVMIntSGT | LLVMIntSGE);
        let (symbol, opposite) = match predicate {
            LLVMIntEQ => ("==", "!="),
            LLVMIntNE => ("!=", "=="),
            LLVMIntULT | LLVMIntSLT => ("<", ">="),
            LLVMIntULE | LLVMIntSLE => ("<=", ">"),
            LLVMIntUGT | LLVMIntSGT => (">", "<="),
            LLVMIntUGE | LLVMIntSGE => (">=", "<"),
        };
        let (symbol, is_equality) =
            (if outcome { symbol } else { opposite }, matches!(predicate, LLVMIntEQ | LLVMIntNE));
        let form = self.unit.pointers.form(a);
        let [left, right] = [a, b].map(|side| match form {
            Form::In(_) if is_equality && a.ty().is_pointer() && self.unit.pointers.form(b) == form => self.own(side),
            _ if is_signed => self.signed(side),
            _ => self.value(side),
        });
        if bits_of(a.ty()) <= 64 {
            return format!("({left} {symbol} {right})");
        }
        let name = if is_equality { "equal" } else { if is_signed { "less_signed" } else { "less" } };
        let args = if matches!(symbol, ">" | "<=") { [right, left] } else { [left, right] };
        let not = if matches!(symbol, "!=" | "<=" | ">=") { "!" } else { "" };
        format!("{not}{}", call(&self.unit.wide_helper(name, a.ty()), args))
    }
}
