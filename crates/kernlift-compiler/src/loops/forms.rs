//! Addresses and integers as polynomials, in which the iteration's number is one of the unknowns.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Inst, Layout, Type, Value};

use super::shape::{Induction, sum_of};

/// A product with more terms is an unknown of its own.
const MOST_TERMS: usize = 16;

/// Nothing is known of a value that lies more operations than this behind the one that is asked for.
const DEEPEST: usize = 256;

/// The number of an unknown in [`Unknowns`].
type Unknown = usize;
const ITERATION: Unknown = 0;

/// Each product of unknowns, with its factor, which is not 0.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Form(BTreeMap<Vec<Unknown>, i64>);

impl Form {
    pub fn of_number(number: i64) -> Self {
        Self::default().plus(&Self([(Vec::new(), 1)].into()), number)
    }

    fn of_unknown(unknown: Unknown) -> Self {
        Self([(vec![unknown], 1)].into())
    }

    /// `self + other * factor`.
    pub fn plus(mut self, other: &Self, factor: i64) -> Self {
        for (term, own) in &other.0 {
            let sum = self.0.entry(term.clone()).or_default();
            *sum = sum.wrapping_add(own.wrapping_mul(factor));
        }
        self.0.retain(|_, factor| *factor != 0);
        self
    }

    fn times(&self, other: &Self) -> Self {
        let pairs = self.0.iter().flat_map(|left| other.0.iter().map(move |right| (left, right)));
        pairs.fold(Self::default(), |sum, ((left, first), (right, second))| {
            let mut term = [&left[..], right].concat();
            term.sort_unstable();
            sum.plus(&Self([(term, *first)].into()), *second)
        })
    }

    pub fn as_number(&self) -> Option<i64> {
        self.0.keys().all(Vec::is_empty).then(|| self.0.values().sum())
    }

    /// What each iteration adds, and the value in the first.
    pub fn stride_and_start(&self) -> (Self, Self) {
        let (moving, fixed): (BTreeMap<_, _>, _) =
            self.0.clone().into_iter().partition(|(it, _)| it.contains(&ITERATION));
        (Self(moving.into_iter().map(|(term, factor)| (term[1..].to_vec(), factor)).collect()), Self(fixed))
    }

    fn unknowns(&self) -> impl Iterator<Item = Unknown> {
        self.0.keys().flatten().copied()
    }
}

/// How an unknown changes, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Never,
    /// With an inner loop, but alike in each iteration.
    WithinIteration,
    /// It is the iteration's number, or depends on that in a way that is not known.
    ByIteration,
}

#[derive(Clone, Copy)]
pub struct Base {
    pub unknown: Unknown,
    pub change: Change,
    /// Whether it is memory of the thread's own.
    pub is_private: bool,
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Iteration,
    /// In the call of this number.
    Value(usize, Value),
    /// Equal operations on equal forms give equal values.
    Operation(String, Type, Vec<Form>),
}

#[derive(Clone, Copy)]
struct Traits {
    change: Change,
    is_pointer: bool,
    is_private: bool,
}

pub struct Unknowns {
    layout: Layout,
    all: IndexMap<Key, Traits>,
    depth: usize,
}

/// The forms of one call's values.
pub struct Scope {
    pub number: usize,
    pub known: HashMap<Value, Form>,
}

impl Unknowns {
    pub fn new(layout: Layout) -> Self {
        let traits = Traits { change: Change::ByIteration, is_pointer: false, is_private: false };
        Self { layout, all: [(Key::Iteration, traits)].into(), depth: 0 }
    }

    pub fn change(&self, form: &Form) -> Change {
        form.unknowns().map(|unknown| self.all[unknown].change).max().unwrap_or(Change::Never)
    }

    /// The pointer that an address is an offset from.
    pub fn base(&self, address: &Form) -> Option<Base> {
        let is_base =
            |(term, factor): &(&Vec<Unknown>, &i64)| **factor == 1 && term.len() == 1 && self.all[term[0]].is_pointer;
        let unknown = address.0.iter().find(is_base)?.0[0];
        Some(Base { unknown, change: self.all[unknown].change, is_private: self.all[unknown].is_private })
    }

    pub fn define(&mut self, scope: &mut Scope, Induction { phi, start, step }: Induction) {
        let distance = self.of(scope, step).times(&Form::of_unknown(ITERATION));
        let form = self.of(scope, start).plus(&distance, 1);
        scope.known.insert(*phi, form);
    }

    /// Makes `value` stand for new memory of the thread's own.
    pub fn define_private(&mut self, scope: &mut Scope, value: Value) {
        let traits = Traits { change: Change::Never, is_pointer: true, is_private: true };
        let form = self.unknown(Key::Value(scope.number, value), traits);
        scope.known.insert(value, form);
    }

    /// An unknown that may differ in each iteration.
    pub fn changing(&mut self, scope: &Scope, value: Value) -> Form {
        let traits = Traits { change: Change::ByIteration, is_pointer: value.ty().is_pointer(), is_private: false };
        self.unknown(Key::Value(scope.number, value), traits)
    }

    pub fn of(&mut self, scope: &mut Scope, value: Value) -> Form {
        if let Some(form) = scope.known.get(&value) {
            return form.clone();
        }
        if self.depth >= DEEPEST && value.as_inst().is_some() {
            return self.changing(scope, value);
        }
        self.depth += 1;
        let form = self.arithmetic(scope, value).unwrap_or_else(|| self.opaque(scope, value));
        self.depth -= 1;
        scope.known.insert(value, form.clone());
        form
    }

    fn unknown(&mut self, key: Key, traits: Traits) -> Form {
        Form::of_unknown(self.all.insert_full(key, traits).0)
    }

    /// Integers of 32 bits or more are taken not to wrap.
    fn arithmetic(&mut self, scope: &mut Scope, value: Value) -> Option<Form> {
        if let Some(number) = value.as_int() {
            return Some(Form::of_number(number));
        }
        (value.ty().is_pointer() || value.ty().int_bits()? >= 32).then_some(())?;
        if let Some((left, right, subtracts)) = sum_of(value) {
            return Some(self.of(scope, left).plus(&self.of(scope, right), if subtracts { -1 } else { 1 }));
        }
        Some(match value.operation()? {
            LLVMSExt | LLVMZExt | LLVMTrunc | LLVMPtrToInt | LLVMIntToPtr | LLVMAddrSpaceCast | LLVMFreeze => {
                self.of(scope, value.operand(0))
            }
            LLVMMul => {
                let product = self.of(scope, value.operand(0)).times(&self.of(scope, value.operand(1)));
                Some(product).filter(|it| it.0.len() <= MOST_TERMS && it.0.keys().all(|term| term.len() <= 4))?
            }
            LLVMShl => {
                let factor = 1i64.checked_shl(value.operand(1).as_uint()?.try_into().ok()?)?;
                Form::default().plus(&self.of(scope, value.operand(0)), factor)
            }
            LLVMXor if value.operand(1).as_int() == Some(-1) => {
                Form::of_number(-1).plus(&self.of(scope, value.operand(0)), -1)
            }
            LLVMGetElementPtr => {
                let (bytes, terms) = value.offset_terms(self.layout);
                let start = self.of(scope, value.operand(0)).plus(&Form::of_number(bytes), 1);
                terms.into_iter().fold(start, |sum, (index, size)| sum.plus(&self.of(scope, index), size))
            }
            LLVMPHI => self.inner_counter(scope, value.as_inst()?)?,
            _ => return None,
        })
    }

    /// Its start, plus a distance that changes as its step does.
    fn inner_counter(&mut self, scope: &mut Scope, phi: Inst) -> Option<Form> {
        let is_next = |value: Value| match sum_of(value) {
            Some((left, right, _)) => left == *phi && right.is_constant(),
            None => {
                value.operation() == Some(LLVMGetElementPtr)
                    && value.operand(0) == *phi
                    && value.operands()[1..].iter().all(|it| it.is_constant())
            }
        };
        let start = match phi.operands()[..] {
            [start, next] | [next, start] if is_next(next) && !is_next(start) => start,
            _ => return None,
        };
        let traits = Traits { change: Change::WithinIteration, is_pointer: false, is_private: false };
        let distance = self.unknown(Key::Value(scope.number, *phi), traits);
        Some(self.of(scope, start).plus(&distance, 1))
    }

    fn opaque(&mut self, scope: &mut Scope, value: Value) -> Form {
        let traits = |change| Traits { change, is_pointer: value.ty().is_pointer(), is_private: false };
        let Some(inst) = value.as_inst() else { return self.unknown(Key::Value(0, value), traits(Change::Never)) };
        let operation = match inst.opcode() {
            LLVMPHI | LLVMAtomicRMW | LLVMAtomicCmpXchg => None,
            LLVMCall => inst.called_function().filter(|callee| callee.is_declaration()).map(|callee| callee.name()),
            LLVMICmp => Some(format!("{:?}", inst.int_predicate())),
            LLVMFCmp => Some(format!("{:?}", inst.float_predicate())),
            LLVMExtractValue => Some(format!("{:?}", inst.indices())),
            opcode => Some(format!("{opcode:?}")),
        };
        let operands = operation.iter().flat_map(|_| inst.operands()).map(|it| self.of(scope, it)).collect::<Vec<_>>();
        let reads_local = inst.is(LLVMLoad) && self.base(&operands[0]).is_some_and(|base| base.is_private);
        match operation.filter(|_| !reads_local) {
            Some(operation) => {
                let change = operands.iter().map(|operand| self.change(operand)).max().unwrap_or(Change::Never);
                self.unknown(Key::Operation(operation, value.ty(), operands), traits(change))
            }
            None => self.changing(scope, value),
        }
    }
}
