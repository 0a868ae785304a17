//! Stores such as `sums[at] += x`, whose order does not matter, and which can therefore be made atomic.

mod atomic;

use std::collections::HashSet;

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Inst, Value};

pub use atomic::make_atomic;

use super::flow::leads_only_to_faults;
use super::forms::Form;
use super::shape::sum_of;

const LONGEST_CHAIN: usize = 12;

/// Each function of two values that picks one, by how its name ends.
const PICKS: [&str; 12] =
    ["smin", "smax", "umin", "umax", "minnum", "maxnum", "minimumnum", "maximumnum", "fmin", "fmax", "fminf", "fmaxf"];

#[derive(Clone)]
pub struct Update {
    pub store: Inst,
    /// What the memory held: a load, or what the same iteration stored there before.
    pub old: Value,
    /// The steps from that to the stored value, in order.
    chain: Vec<Inst>,
    /// In `if (x > *p) *p = x`, the comparison, and its result under which the store runs.
    guard: Option<(Inst, bool)>,
}

/// Steps of one kind can be reordered.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Sum,
    Product,
    Bits(u32),
    Pick { takes_less: bool, is_unsigned: bool },
}

pub fn of(store: Inst, form: &mut dyn FnMut(Value) -> Form) -> Option<Update> {
    let (value, ty) = (store.operand(0), store.operand(0).ty());
    let is_number = ty.int_bits().is_some_and(|bits| [8, 16, 32, 64].contains(&bits));
    (is_number || [ty.context().float(), ty.context().double()].contains(&ty)).then_some(())?;
    let mut search = Search { store, address: form(store.operand(1)), form };
    match search.chain(value, None, LONGEST_CHAIN) {
        Some((old, chain)) if !chain.is_empty() => Some(Update { store, old, chain, guard: None }),
        _ => search.guarded(),
    }
}

struct Search<'a> {
    store: Inst,
    address: Form,
    form: &'a mut dyn FnMut(Value) -> Form,
}

impl Search<'_> {
    fn is_old(&mut self, value: Value) -> bool {
        let load = value.as_inst().filter(|it| it.is(LLVMLoad) && it.ordering().is_none()).map(|it| it.operand(0));
        let is_other_store = |it: &Inst| it.is(LLVMStore) && *it != self.store && it.operand(0) == value;
        let stores =
            value.as_inst().into_iter().flat_map(|it| it.users()).filter_map(Value::as_inst).filter(is_other_store);
        let mut addresses =
            load.into_iter().chain(stores.map(|store| store.operand(1))).collect::<Vec<_>>().into_iter();
        value.ty() == self.store.operand(0).ty() && addresses.any(|address| (self.form)(address) == self.address)
    }

    fn uses_old(&mut self, value: Value, depth: usize) -> bool {
        let operands =
            value.as_inst().filter(|it| depth > 0 && !it.is(LLVMPHI) && !it.is(LLVMLoad)).map(|it| it.operands());
        self.is_old(value) || operands.into_iter().flatten().any(|operand| self.uses_old(operand, depth - 1))
    }

    fn chain(&mut self, value: Value, kind: Option<Kind>, depth: usize) -> Option<(Value, Vec<Inst>)> {
        if depth < LONGEST_CHAIN && self.is_old(value) {
            return Some((value, Vec::new()));
        }
        let (own, sides, steps) = step(value.as_inst().filter(|_| depth > 0)?)?;
        let kind = match (kind, own) {
            (Some(kind), Some(own)) if kind != own || matches!(own, Kind::Pick { .. }) => return None,
            _ => kind.or(own),
        };
        sides.iter().find_map(|&(from, other)| {
            let (old, chain) = self.chain(from, kind, depth - 1)?;
            (!other.is_some_and(|other| self.uses_old(other, 6))).then(|| (old, [chain, steps.clone()].concat()))
        })
    }

    fn guarded(&mut self) -> Option<Update> {
        let (store, block) = (self.store, self.store.block());
        let [from] = block.predecessors()[..] else { return None };
        let compare = from.terminator().condition()?.as_inst().filter(|&it| is_order(it))?;
        let at = (0..2).find(|&at| self.is_old(compare.operand(at)))?;
        let is_alone = block.insts().into_iter().all(|it| it == store || !it.is(LLVMStore) && !it.is_call());
        let guard = Some((compare, from.successors()[0] == block));
        (is_alone && (self.form)(compare.operand(1 - at)) == (self.form)(store.operand(0))).then(|| Update {
            store,
            old: compare.operand(at),
            chain: Vec::new(),
            guard,
        })
    }
}

fn predicate(compare: Inst) -> String {
    match compare.opcode() {
        LLVMICmp => format!("{:?}", compare.int_predicate()),
        LLVMFCmp => format!("{:?}", compare.float_predicate()),
        _ => String::new(),
    }
}

fn is_order(compare: Inst) -> bool {
    let predicate = predicate(compare);
    ["LT", "LE", "GT", "GE"].iter().any(|order| predicate.ends_with(order))
}

/// The choice between the operands of `compare` that takes the first, or else the second, where it holds.
fn pick(compare: Inst, takes_first: bool) -> Kind {
    let predicate = predicate(compare);
    let is_less = predicate.ends_with("LT") || predicate.ends_with("LE");
    Kind::Pick { takes_less: is_less == takes_first, is_unsigned: predicate.starts_with("LLVMIntU") }
}

/// The operands through which the old value may come, each with the other one.
type Sides = Vec<(Value, Option<Value>)>;

/// Its kind, which a conversion lacks, and the instructions that it takes.
fn step(inst: Inst) -> Option<(Option<Kind>, Sides, Vec<Inst>)> {
    let either = |left, right| vec![(left, Some(right)), (right, Some(left))];
    if let Some((left, right, subtracts)) = sum_of(*inst).filter(|_| !inst.is(LLVMOr)) {
        let checked = inst.operand(0).as_inst().filter(|_| inst.is(LLVMExtractValue));
        let sides = if subtracts { vec![(left, Some(right))] } else { either(left, right) };
        return Some((Some(Kind::Sum), sides, checked.into_iter().chain([inst]).collect()));
    }
    let (name, operands) = (inst.called_function().map(|it| it.intrinsic_name().unwrap_or(it.name())), inst.operands());
    let (kind, sides) = match (inst.opcode(), &operands[..]) {
        (LLVMSExt | LLVMZExt | LLVMTrunc | LLVMFPExt | LLVMFPTrunc, &[from]) => (None, vec![(from, None)]),
        (LLVMFAdd, &[left, right]) => (Some(Kind::Sum), either(left, right)),
        (LLVMFSub, &[left, right]) => (Some(Kind::Sum), vec![(left, Some(right))]),
        (LLVMMul | LLVMFMul, &[left, right]) => (Some(Kind::Product), either(left, right)),
        (LLVMShl | LLVMFDiv, &[left, right]) => (Some(Kind::Product), vec![(left, Some(right))]),
        (opcode @ (LLVMAnd | LLVMOr | LLVMXor), &[left, right]) => {
            (Some(Kind::Bits(opcode as u32)), either(left, right))
        }
        (LLVMCall, &[left, right, _])
            if let Some(pick) = PICKS.iter().find(|pick| name.as_ref().is_some_and(|it| it.ends_with(*pick))) =>
        {
            let kind = Kind::Pick { takes_less: pick.contains("min"), is_unsigned: pick.starts_with('u') };
            (Some(kind), either(left, right))
        }
        (LLVMCall, &[_, _, sum, _])
            if name.is_some_and(|it| ["fma", "fmaf", "fmuladd"].iter().any(|end| it.ends_with(end))) =>
        {
            (Some(Kind::Sum), vec![(sum, None)])
        }
        (LLVMSelect, &[condition, left, right]) => {
            let compare = condition.as_inst().filter(|&it| is_order(it))?;
            [[left, right], [right, left]].iter().any(|pair| compare.operands() == pair).then_some(())?;
            return Some((Some(pick(compare, compare.operand(0) == left)), either(left, right), vec![compare, inst]));
        }
        _ => return None,
    };
    Some((kind, sides, vec![inst]))
}

impl Update {
    fn steps(&self) -> impl Iterator<Item = Inst> {
        self.chain.iter().copied().chain(self.guard.map(|(compare, _)| compare))
    }

    fn kind(&self) -> Option<Kind> {
        let guarded =
            self.guard.map(|(compare, stores_if)| pick(compare, stores_if == (compare.operand(1) == self.old)));
        guarded.or_else(|| self.chain.iter().find_map(|&inst| step(inst)?.0))
    }

    pub fn commutes_with(&self, other: &Self) -> bool {
        self.kind() == other.kind()
    }

    /// Whether anything but `all` the updates of its address, or an overflow check, uses the old or the new value.
    pub fn is_observed(&self, all: &[&Update]) -> bool {
        let own: HashSet<_> = all.iter().flat_map(|it| it.steps().chain([it.store])).map(|inst| *inst).collect();
        let values = self.chain.iter().map(|inst| **inst).chain([self.old]);
        values.flat_map(Value::users).any(|user| !own.contains(&user) && !only_checks(user, LONGEST_CHAIN))
    }
}

/// Whether all that comes of `value` is a fault, or the choice to have none.
fn only_checks(value: Value, depth: usize) -> bool {
    value.as_inst().is_some_and(|inst| match inst.opcode() {
        _ if leads_only_to_faults(inst.block()) => true,
        LLVMBr => inst.block().successors().into_iter().any(leads_only_to_faults),
        LLVMStore | LLVMCall | LLVMPHI | LLVMRet | LLVMSwitch | LLVMAtomicRMW | LLVMAtomicCmpXchg => false,
        _ => depth > 0 && inst.users().into_iter().all(|user| only_checks(user, depth - 1)),
    })
}
