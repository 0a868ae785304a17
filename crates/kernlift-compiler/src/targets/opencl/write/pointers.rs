//! How each pointer is held. One that is certain to come from an object in one space is a C pointer. Any other is a
//! number with a tag, as all are in memory: it may be null, or hold an integer, and must keep its bits.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Function, Inst, Module, Value};

use crate::builtins::SHARED_SECTION;
use crate::targets::opencl::is_entry;
use crate::targets::shared_memory;
use crate::targets::spaces::{GLOBAL, LOCAL, SHARED, Spaces, is_variable};

/// As OpenCL calls them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Private,
    Local,
    Global,
}

impl Space {
    pub fn name(self) -> &'static str {
        match self {
            Self::Private => "private",
            Self::Local => "local",
            Self::Global => "global",
        }
    }

    pub fn tag(self) -> Option<String> {
        (self != Self::Global).then(|| format!("KL_{}", self.name().to_uppercase()))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    In(Space),
    Number,
}

impl Form {
    /// Ready for a name to follow.
    pub fn type_name(self) -> String {
        match self {
            Self::In(space) => format!("__{} uchar *", space.name()),
            Self::Number => "ulong ".into(),
        }
    }

    pub fn convert(self, text: String, to: Self) -> String {
        match (self, to) {
            (Self::Number, Self::Number) => text,
            (Self::In(from), Self::In(to)) if from == to => text,
            (Self::In(space), Self::Number) => {
                space.tag().map_or_else(|| format!("(ulong){text}"), |tag| format!("((ulong){text} | {tag})"))
            }
            (_, Self::In(space)) => {
                let number = self.convert(text, Self::Number);
                format!("({}){}", to.type_name(), Self::Number.untagged(number, space))
            }
        }
    }

    /// What can be cast to a pointer into `space`.
    pub fn untagged(self, text: String, space: Space) -> String {
        if self == Self::Number && space != Space::Global { format!("({text} & KL_ADDRESS)") } else { text }
    }
}

pub struct Pointers {
    /// A function stands for its result.
    forms: HashMap<Value, Form>,
    accesses: HashMap<(Inst, usize), Spaces>,
    has_shared_memory: bool,
    /// The locals that are written as C variables. Each has the form of what it holds.
    variables: HashSet<Value>,
}

impl Pointers {
    pub fn of(module: &Module, functions: &IndexSet<Function>, accesses: Vec<(Inst, Vec<(usize, Spaces)>)>) -> Self {
        let each = |(inst, all): (Inst, Vec<(usize, Spaces)>)| all.into_iter().map(move |it| ((inst, it.0), it.1));
        let insts = functions.iter().flat_map(|function| function.insts());
        let mut pointers = Self {
            forms: HashMap::new(),
            accesses: accesses.into_iter().flat_map(each).collect(),
            has_shared_memory: !shared_memory::variables(module).is_empty(),
            variables: insts.filter(|&inst| is_variable(inst)).map(|inst| *inst).collect(),
        };
        let mut sources: Vec<(Value, Value)> = Vec::new();
        for &function in functions {
            if is_entry(function) {
                pointers.forms.extend(function.params().into_iter().map(|param| (param, Form::In(Space::Global))));
            }
            function.insts().into_iter().for_each(|inst| pointers.note(inst, &mut sources));
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &(value, source) in &sources {
                let Some(given) = pointers.known(source).map(|form| stepped(value, form)) else { continue };
                let met =
                    pointers.forms.get(&value).map_or(given, |&own| if own == given { own } else { Form::Number });
                changed |= pointers.forms.insert(value, met) != Some(met);
            }
        }
        pointers
    }

    /// Adds to `sources` each pointer that `inst` gives a value, with that value.
    fn note(&mut self, inst: Inst, sources: &mut Vec<(Value, Value)>) {
        let mut add = |to: Value, from: Value| sources.extend(from.ty().is_pointer().then_some((to, from)));
        match (inst.opcode(), inst.called_function().filter(|callee| !callee.is_declaration())) {
            (LLVMRet, _) => inst.operands().into_iter().for_each(|result| add(inst.function().value(), result)),
            (_, Some(callee)) => {
                callee.params().into_iter().zip(inst.args()).for_each(|(param, arg)| add(param, arg));
                add(*inst, callee.value());
            }
            (LLVMStore, _) if self.is_variable(inst.operand(1)) => add(inst.operand(1), inst.operand(0)),
            _ if !inst.ty().is_pointer() || self.is_variable(*inst) => {}
            (LLVMLoad, _) if self.is_variable(inst.operand(0)) => add(*inst, inst.operand(0)),
            (LLVMAlloca, _) => drop(self.forms.insert(*inst, Form::In(Space::Private))),
            (LLVMGetElementPtr | LLVMAddrSpaceCast | LLVMBitCast | LLVMFreeze | LLVMPHI | LLVMSelect, _) => {
                inst.operands().into_iter().for_each(|operand| add(*inst, operand));
            }
            _ => drop(self.forms.insert(*inst, Form::Number)),
        }
    }

    pub fn is_variable(&self, local: Value) -> bool {
        self.variables.contains(&local)
    }

    /// `None` while any form would serve.
    fn known(&self, value: Value) -> Option<Form> {
        if !value.is_constant() || value.is_undefined() || value.as_function().is_some() {
            return self.forms.get(&value).copied();
        }
        match (value.as_global(), value.operation()) {
            (Some(variable), _) if variable.section() == SHARED_SECTION => Some(Form::In(Space::Local)),
            (Some(_), _) => Some(Form::In(Space::Global)),
            (_, Some(LLVMGetElementPtr | LLVMAddrSpaceCast)) => self.known(value.operand(0)),
            _ => Some(Form::Number),
        }
    }

    pub fn form(&self, value: Value) -> Form {
        self.known(value).unwrap_or(Form::Number)
    }

    /// Where the operand `at` of an access may point. Global memory comes last, since it has no tag to test.
    pub fn spaces(&self, inst: Inst, at: usize) -> Vec<Space> {
        if let Form::In(space) = self.form(inst.operand(at)) {
            return vec![space];
        }
        let possible = self.accesses.get(&(inst, at)).copied().unwrap_or(Spaces::ANY);
        let all = [(LOCAL, Space::Private), (SHARED, Space::Local), (GLOBAL, Space::Global)];
        let existing = all.into_iter().filter(|it| it.0 != SHARED || self.has_shared_memory);
        let spaces: Vec<_> = existing.filter(|it| possible.contains(it.0)).map(|it| it.1).collect();
        if spaces.is_empty() { vec![Space::Global] } else { spaces }
    }
}

/// C may assume that a pointer stays in an array whose size it knows, so one that may leave becomes a number.
fn stepped(value: Value, from: Form) -> Form {
    let may_leave = value.operation() == Some(LLVMGetElementPtr) && !value.is_in_bounds();
    if may_leave && from == Form::In(Space::Private) { Form::Number } else { from }
}
