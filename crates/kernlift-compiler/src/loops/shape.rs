//! Works out how often a loop runs, and what its counters are in each iteration.

use indexmap::IndexSet;
use kernlift_llvm::IntPredicate::{self, *};
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Block, Builder, Inst, Module, Value};

use super::Obstacle;
use super::flow::{Blocks, dominators_of, exits, leads_only_to_faults};
use crate::passes::ir::replace_operand;
use crate::passes::source_names;

const COUNT_IT: &str = "write it as `for (i = first; i < end; i += step)`, and change neither `i` nor `end` inside";

/// A value that grows by the same step in each iteration. Both parts are computed before the loop.
#[derive(Clone, Copy)]
pub struct Induction {
    pub phi: Inst,
    pub start: Value,
    /// In bytes for a pointer.
    pub step: Value,
}

pub struct Counted {
    pub blocks: Blocks,
    pub before: Block,
    pub header: Block,
    pub latch: Block,
    /// The branch that ends the loop, and where it then goes.
    pub test: Inst,
    pub exit: Block,
    pub inductions: Vec<Induction>,
    /// How often `test` lets the loop go on, as an `i64`.
    pub passes: Value,
    /// The blocks that each iteration runs.
    pub unconditional: Blocks,
    /// Whether it starts where the loop before it stopped, as the rest of a vectorised loop does.
    pub continues: bool,
}

/// Moves the loop's bound, and whatever else must be known beforehand, out of it.
pub fn counted(module: &Module, blocks: Blocks) -> Result<Counted, Obstacle> {
    let uncounted = |at| Obstacle::at(at, "the number of its iterations is not known when the loop starts", COUNT_IT);
    let is_entered = |block: &&Block| block.predecessors().iter().any(|from| !blocks.contains(from));
    let [&header] = blocks.iter().filter(is_entered).collect::<Vec<_>>()[..] else {
        return Err(uncounted(blocks[0].terminator()));
    };
    let (inside, outside): (Vec<_>, Vec<_>) = header.predecessors().into_iter().partition(|it| blocks.contains(it));
    let (&[latch], &[before]) = (&inside[..], &outside[..]) else { return Err(uncounted(header.terminator())) };
    let (test, exit) = match exits(&blocks)[..] {
        [only] => only,
        [_, (second, _), ..] => {
            let help = "skip the rest of an iteration with `if` or `continue`; each thread runs its own";
            return Err(Obstacle::at(second, "it may leave the loop early", help));
        }
        [] => return Err(uncounted(header.terminator())),
    };
    exit.phis().into_iter().for_each(|phi| phi.replace_with(phi.operand(0)));
    let unconditional: Blocks = dominators_of(latch).into_iter().filter(|block| blocks.contains(block)).collect();

    let outer = Outer { blocks: &blocks, builder: Builder::before(before.terminator()), module };
    let inductions = header.phis().into_iter().map(|phi| outer.induction(phi, before, latch).ok_or(phi));
    let inductions: Vec<_> = inductions.collect();
    let known: Vec<_> = inductions.iter().flatten().copied().collect();
    let passes = outer.passes(test, exit, &known, latch).filter(|_| unconditional.contains(&test.block()));
    let passes = passes.ok_or_else(|| uncounted(test))?;
    if let Some(&Err(phi)) = inductions.iter().find(|induction| induction.is_err()) {
        let next = incoming(phi, latch);
        let name = [*phi, next].into_iter().find_map(source_names::of).map(|name| format!("`{name}`"));
        let reason = format!("each iteration needs {} from the one before", name.as_deref().unwrap_or("a value"));
        let help = "compute it from the index; for a sum, add to a zeroed buffer, as in `*total += x`";
        return Err(Obstacle::at(next.as_inst().filter(|it| it.location().is_some()).unwrap_or(test), reason, help));
    }
    outer.replace_later_uses(&known, latch, passes)?;
    let continues = known.iter().any(|it| is_final_value(it.start));
    Ok(Counted { blocks, before, header, latch, test, exit, inductions: known, passes, unconditional, continues })
}

const FINAL: &str = "after_loop";

fn is_final_value(value: Value) -> bool {
    let is_merged = |phi: Inst| phi.is(LLVMPHI) && phi.operands().iter().any(|it| it.name().starts_with(FINAL));
    value.name().starts_with(FINAL) || value.as_inst().is_some_and(is_merged)
}

fn incoming(phi: Inst, from: Block) -> Value {
    phi.incoming().into_iter().find(|&(_, block)| block == from).expect("a phi has a value for each edge").0
}

/// The operands of an addition or a subtraction of integers, checked or not, and whether it subtracts.
pub fn sum_of(value: Value) -> Option<(Value, Value, bool)> {
    let inst = value.as_inst()?;
    let (inst, subtracts) = match inst.opcode() {
        LLVMAdd | LLVMSub => (inst, inst.is(LLVMSub)),
        LLVMOr if inst.is_disjoint_or() => (inst, false),
        LLVMExtractValue if inst.indices() == [0] => {
            let call = inst.operand(0).as_inst()?;
            let name = call.called_function()?.intrinsic_name()?;
            let operation = name.strip_suffix(".with.overflow").filter(|it| !it.ends_with("mul"))?;
            (call, operation.ends_with("sub"))
        }
        _ => return None,
    };
    Some((inst.operand(0), inst.operand(1), subtracts))
}

impl Induction {
    /// Its value after so many `steps`, which is an `i64`.
    pub fn after(self, builder: &Builder, steps: Value) -> Value {
        let distance = builder.mul(builder.resize(steps, self.step.ty(), false), self.step);
        match self.start.ty().is_pointer() {
            true => builder.index(builder.context().int(8), self.start, &[distance]),
            false => builder.add(self.start, distance),
        }
    }
}

/// The place just before a loop.
struct Outer<'a> {
    blocks: &'a Blocks,
    builder: Builder,
    module: &'a Module,
}

impl Outer<'_> {
    fn inside(&self, value: Value) -> Option<Inst> {
        value.as_inst().filter(|inst| self.blocks.contains(&inst.block()))
    }

    /// The loop's instructions that compute `value`, each after its operands. `None` if iterations may differ in it.
    fn fixed_steps(&self, value: Value) -> Option<IndexSet<Inst>> {
        let (mut steps, mut pending) = (IndexSet::new(), Vec::from_iter(self.inside(value)));
        while let Some(&inst) = pending.last() {
            is_pure(inst).then_some(())?;
            match inst.operands().into_iter().filter_map(|it| self.inside(it)).find(|it| !steps.contains(it)) {
                Some(operand) => pending.push(operand),
                None => steps.extend(pending.pop()),
            }
        }
        Some(steps)
    }

    fn hoist(&self, value: Value) -> Option<Value> {
        self.fixed_steps(value)?.into_iter().for_each(|inst| self.builder.adopt(inst));
        Some(value)
    }

    fn induction(&self, phi: Inst, before: Block, latch: Block) -> Option<Induction> {
        let (next, builder, long) = (incoming(phi, latch), &self.builder, self.module.context().int(64));
        let step =
            match sum_of(next) {
                Some((left, right, true)) if left == *phi => builder.sub(right.ty().zero(), self.hoist(right)?),
                Some((left, right, false)) if left == *phi || right == *phi => {
                    self.hoist(if left == *phi { right } else { left })?
                }
                _ if next.operation() == Some(LLVMGetElementPtr) && next.operand(0) == *phi => {
                    let (bytes, terms) = next.offset_terms(self.module.layout());
                    terms.into_iter().try_fold(long.const_int(bytes), |sum, (index, size)| {
                        Some(builder.add(
                            sum,
                            builder.mul(builder.resize(self.hoist(index)?, long, true), long.const_int(size)),
                        ))
                    })?
                }
                _ => return None,
            };
        step.ty().int_bits().map(|_| Induction { phi, start: incoming(phi, before), step })
    }

    fn passes(&self, test: Inst, exit: Block, inductions: &[Induction], latch: Block) -> Option<Value> {
        let compare = test.condition()?.as_inst().filter(|inst| inst.is(LLVMICmp))?;
        let (builder, long) = (&self.builder, self.module.context().int(64));
        let at = usize::from(self.fixed_steps(compare.operand(0)).is_some());
        let (moving, bound) = (compare.operand(at), self.hoist(compare.operand(1 - at))?);
        let widening = moving.as_inst().filter(|inst| matches!(inst.opcode(), LLVMSExt | LLVMZExt | LLVMTrunc));
        let narrow = widening.map_or(moving, |cast| cast.operand(0));
        let (induction, first) = inductions.iter().find_map(|&it| match sum_of(narrow) {
            _ if narrow == *it.phi => Some((it, it.start)),
            _ if narrow == incoming(it.phi, latch) => Some((it, it.after(builder, long.const_int(1)))),
            // As in `i + 1 < n`.
            Some((left, right, false)) if left == *it.phi => Some((it, builder.add(it.start, self.hoist(right)?))),
            _ => None,
        })?;
        let first = widening.map_or(first, |cast| builder.cast(cast.opcode(), first, cast.ty()));
        let as_number =
            |value: Value| if value.ty().is_pointer() { builder.cast(LLVMPtrToInt, value, long) } else { value };
        let (first, bound) = (as_number(first), as_number(bound));

        let predicate = goes_on_while(compare.int_predicate(), at == 1, test.block().successors()[0] == exit)?;
        let rises = match (predicate, induction.step.as_int()) {
            (LLVMIntNE, step) => step? > 0,
            _ => matches!(predicate, LLVMIntSLT | LLVMIntSLE | LLVMIntULT | LLVMIntULE),
        };
        induction.step.as_int().is_none_or(|step| step != 0 && rises == (step > 0)).then_some(())?;
        let (one, step) = (long.const_int(1), builder.resize(induction.step, long, true));
        let step = if rises { step } else { builder.sub(long.zero(), step) };
        let step = builder.select(builder.is_nonzero(step), step, one);
        let distance =
            builder.resize(if rises { builder.sub(bound, first) } else { builder.sub(first, bound) }, long, false);
        let is_inclusive = matches!(predicate, LLVMIntSLE | LLVMIntULE | LLVMIntSGE | LLVMIntUGE);
        let distance = if is_inclusive { distance } else { builder.sub(distance, one) };
        let passes = builder.add(builder.binary(LLVMUDiv, distance, step), one);
        Some(builder.select(builder.compare(predicate, first, bound), passes, long.zero()))
    }

    /// After the loop, only a counter's last value is the same in every thread.
    fn replace_later_uses(&self, inductions: &[Induction], latch: Block, passes: Value) -> Result<(), Obstacle> {
        for inst in self.blocks.iter().flat_map(|block| block.insts()) {
            let is_later = |user: &Inst| !self.blocks.contains(&user.block()) && !self.ends_an_iteration(user.block());
            let users: Vec<_> = inst.users().into_iter().filter_map(Value::as_inst).filter(is_later).collect();
            if users.is_empty() || self.hoist(*inst).is_some() {
                continue;
            }
            let last = inductions.iter().find_map(|&it| match *inst {
                value if value == *it.phi => Some(it.after(&self.builder, passes)),
                value if value == incoming(it.phi, latch) => {
                    Some(it.after(&self.builder, self.builder.add(passes, passes.ty().const_int(1))))
                }
                _ => None,
            });
            let help = "store it in a buffer, and use it in another launch";
            let last =
                last.ok_or_else(|| Obstacle::at(users[0], "it uses a value of the last iteration afterwards", help))?;
            last.set_name(FINAL);
            users.into_iter().for_each(|user| replace_operand(user, *inst, last));
        }
        Ok(())
    }

    /// Whether it is a fault that the loop's own code leads to.
    fn ends_an_iteration(&self, block: Block) -> bool {
        let (mut faulting, mut next) = (Blocks::from([block]), 0);
        while let Some(&block) = faulting.get_index(next) {
            if block.predecessors().iter().any(|from| self.blocks.contains(from)) && leads_only_to_faults(block) {
                return true;
            }
            faulting.extend(block.predecessors().into_iter().filter(|&from| leads_only_to_faults(from)));
            next += 1;
        }
        false
    }
}

/// Loads count too: whether the loop writes what they read is checked later.
fn is_pure(inst: Inst) -> bool {
    match inst.opcode() {
        LLVMLoad => !inst.is_volatile() && inst.ordering().is_none(),
        LLVMCall => inst.called_function().is_some_and(|callee| callee.attributes().has("speculatable")),
        opcode => !matches!(opcode, LLVMPHI | LLVMAlloca | LLVMAtomicRMW | LLVMAtomicCmpXchg),
    }
}

/// The comparison of the counter with its bound under which the loop goes on.
fn goes_on_while(predicate: IntPredicate, is_swapped: bool, is_negated: bool) -> Option<IntPredicate> {
    // Swapping the sides flips the lowest bit of a position here, and negating flips the two lowest.
    const ORDERS: [IntPredicate; 8] =
        [LLVMIntSLT, LLVMIntSGT, LLVMIntSLE, LLVMIntSGE, LLVMIntULT, LLVMIntUGT, LLVMIntULE, LLVMIntUGE];
    match ORDERS.iter().position(|&it| it == predicate) {
        Some(at) => Some(ORDERS[at ^ usize::from(is_swapped) ^ (3 * usize::from(is_negated))]),
        None => ((predicate == LLVMIntEQ) == is_negated).then_some(LLVMIntNE),
    }
}
