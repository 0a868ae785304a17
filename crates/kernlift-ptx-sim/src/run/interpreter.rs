//! The inner loop: runs one group of lanes for as long as they stay together and are furthest behind.

use super::calls::allocate_local;
use super::warp::{Budget, Context, Group, Warp};
use super::{Fault, LaneResult};

use crate::lanes::{Lanewise, Mask, Row, WARP_SIZE, copy, first_lane, lanes, select};
use crate::memory::Stack;
use crate::program::{Control, Function, Guard, Operation, Register, Source, Special};

/// Where the lanes that ran the last instruction go next.
pub(super) enum Pause<'p> {
    Jump(usize),
    Rest(usize),
    Control(&'p Control),
}

pub(super) struct Interpreter<'i, 'c, 'm, 's> {
    pub context: &'i mut Context<'c, 'm, 's>,
    pub registers: &'i mut [Row],
    pub function: &'m Function,
    pub stacks: &'i mut Vec<Stack>,
    pub budget: &'i mut Budget,
    pub warp: usize,
    depth: usize,
}

#[inline]
pub(super) fn row<'r>(registers: &'r [Row], constants: &'r [Row], source: Source) -> &'r Row {
    match source {
        Source::Register(index) => &registers[index as usize],
        Source::Constant(index) => &constants[index as usize],
    }
}

impl<'i, 'c, 'm, 's> Interpreter<'i, 'c, 'm, 's> {
    pub fn new(warp: &'i mut Warp, frame: usize, context: &'i mut Context<'c, 'm, 's>) -> Self {
        let frame = &mut warp.frames[frame];
        Self {
            function: &context.machine.program.functions[frame.function],
            context,
            registers: &mut frame.registers,
            stacks: &mut warp.stacks,
            budget: &mut warp.budget,
            warp: warp.index,
            depth: frame.depth,
        }
    }

    #[inline]
    pub fn row(&self, source: Source) -> &Row {
        row(self.registers, &self.function.constants, source)
    }

    #[inline]
    pub fn set(&mut self, register: Register, lane: usize, value: u64) {
        self.registers[register as usize][lane] = value;
    }

    /// Leaves `group` at the last instruction that it ran. Returns the lanes that the pause is for; the others go on
    /// to the next instruction.
    pub fn run(&mut self, group: &mut Group, rank_limit: u32) -> LaneResult<(Mask, Pause<'m>)> {
        let (code, all) = (&self.function.code[..], group.lanes);
        let (all_count, mut scratch) = (all.count_ones(), [0; WARP_SIZE]);
        loop {
            let instruction = &code[group.pc];
            let active = instruction.guard.map_or(all, |guard| self.passing(guard, all));
            self.context.machine.clock += 1;
            if let Some(opcode) = instruction.opcode {
                let count = if active == all { all_count } else { active.count_ones() };
                self.context.machine.opcode_counts[opcode as usize] += u64::from(count);
            }
            let mut next = group.pc + 1;
            match &instruction.operation {
                _ if active == 0 => {}
                Operation::Compute { result, operands, function } => {
                    self.compute(*result, operands, function, active, &mut scratch)
                }
                &Operation::Branch(target) if !self.budget.spend_branch() => return Ok((active, Pause::Rest(target))),
                &Operation::Branch(target) if active != all => return Ok((active, Pause::Jump(target))),
                &Operation::Branch(target) => next = target,
                Operation::Control(control) => return Ok((active, Pause::Control(control))),
                operation => self.execute(operation, active, instruction.ptx_line)?,
            }
            if code[next].rank >= rank_limit {
                return Ok((all, Pause::Jump(next)));
            }
            group.pc = next;
        }
    }

    #[inline(always)]
    fn compute(
        &mut self,
        result: Register,
        operands: &[Source; 4],
        function: &Lanewise,
        active: Mask,
        scratch: &mut Row,
    ) {
        let (below, rest) = self.registers.split_at_mut(result as usize);
        let (target, above) = rest.split_first_mut().expect("the frame has every register");
        if operands.contains(&Source::Register(result)) {
            copy(scratch, target, active);
        }
        let operand = |index: usize| match operands[index] {
            Source::Constant(index) => &self.function.constants[index as usize],
            Source::Register(index) if index < result => &below[index as usize],
            Source::Register(index) if index > result => &above[(index - result - 1) as usize],
            Source::Register(_) => &*scratch,
        };
        function(target, &[operand(0), operand(1), operand(2), operand(3)], active);
    }

    #[inline]
    fn passing(&self, Guard { predicate, negated }: Guard, all: Mask) -> Mask {
        let row = self.row(predicate);
        let set = if all == Mask::MAX {
            row.iter().rev().fold(0, |set, &value| set << 1 | value as Mask & 1)
        } else {
            select(all, |lane| row[lane] & 1 == 1)
        };
        if negated { all & !set } else { set }
    }

    #[inline(never)]
    fn execute(&mut self, operation: &Operation, active: Mask, ptx_line: u32) -> LaneResult<()> {
        match *operation {
            Operation::Special { result, register } => {
                let values = self.special(register, active);
                copy(&mut self.registers[result as usize], &values, active);
            }
            Operation::Load { ref access, ref results, sign } => self.load(access, results, sign, active, ptx_line)?,
            Operation::Store { ref access, ref values } => self.store(access, values, active, ptx_line)?,
            Operation::Atomic(ref atomic) => self.atomic(atomic, active, ptx_line)?,
            Operation::Fence { acquires, releases } => {
                lanes(active).for_each(|lane| {
                    self.context.shared.ordering.fence(self.warp * WARP_SIZE + lane, acquires, releases)
                });
            }
            Operation::Alloca { result, size, align } => {
                for lane in lanes(active) {
                    let (size, limit) = (self.row(size)[lane] as usize, self.context.machine.stack_limit);
                    let (address, _) = allocate_local(self.stacks, lane, size, align, self.depth, limit)?;
                    self.set(result, lane, address);
                }
            }
            Operation::StackSave(result) => {
                lanes(active).for_each(|lane| self.set(result, lane, self.stacks[lane].top()))
            }
            Operation::StackRestore(top) => {
                let tops = *self.row(top);
                lanes(active).for_each(|lane| self.stacks[lane].restore(tops[lane]));
            }
            Operation::Builtin { builtin, ref arguments, result } => {
                for lane in lanes(active) {
                    let arguments: Vec<_> = arguments.iter().map(|&argument| self.row(argument)[lane]).collect();
                    let value = self.builtin(builtin, &arguments).map_err(|error| Fault { lane, error })?;
                    result.into_iter().for_each(|result| self.set(result, lane, value));
                }
            }
            Operation::Fail(ref error) => return Err(Fault { lane: first_lane(active), error: error.clone() }),
            // All but the first are the business of `run`.
            Operation::Nothing | Operation::Compute { .. } | Operation::Branch(_) | Operation::Control(_) => {}
        }
        Ok(())
    }

    fn special(&mut self, register: Special, active: Mask) -> Row {
        let machine = &mut *self.context.machine;
        let value = match register {
            Special::Thread(axis) => return machine.thread_indices[self.warp][axis],
            Special::BlockSize(axis) => machine.launch.block[axis].into(),
            Special::Block(axis) => self.context.block[axis].into(),
            Special::GridSize(axis) => machine.launch.grid[axis].into(),
            Special::Warp => self.warp as u64,
            Special::DynamicSharedBytes => machine.launch.shared_bytes.into(),
            Special::ActiveMask => active.into(),
            Special::Clock => {
                // A loop that watches the clock is not endless.
                machine.has_changed = true;
                machine.clock
            }
        };
        [value; WARP_SIZE]
    }
}
