//! Frames: how lanes enter functions and leave them.

use super::warp::{Group, State, Warp};
use super::{Fault, LaneResult, Machine};
use crate::error::ErrorKind;
use crate::lanes::{Mask, Row, WARP_SIZE, copy, first_lane, lanes};
use crate::limits;
use crate::memory::{FUNCTION_BASE, FUNCTION_STRIDE, JUNK_WORD, Stack, from_bytes};
use crate::program::{CALL_STACK_BYTES, Call, Callee, Control, Operation, Program, Signature};

/// The registers of one chain of calls may take as much of the host's memory as those of one function.
const MAX_ROWS: usize = limits::REGISTERS.most;

/// One call, by the lanes that made it together.
#[derive(Default)]
pub(super) struct Frame {
    pub function: usize,
    pub registers: Vec<Row>,
    /// The frame and the instruction that called it.
    pub caller: Option<(usize, usize)>,
    pub depth: usize,
    /// Its own and its callers'.
    total_rows: usize,
    /// The lanes that have not left it.
    lanes: Mask,
}

fn overflow(lane: usize, limit: usize) -> Fault {
    Fault::new(lane, ErrorKind::StackOverflow, format!("stack overflow: the thread needs more than its {limit} bytes"))
}

pub(super) fn allocate_local(
    stacks: &mut [Stack],
    lane: usize,
    size: usize,
    align: usize,
    depth: usize,
    limit: usize,
) -> LaneResult<(u64, &mut [u8])> {
    let stack = &mut stacks[lane];
    let fits = size.saturating_add(stack.contents().len() + depth * CALL_STACK_BYTES) <= limit;
    fits.then(|| stack.push(size, align)).flatten().ok_or_else(|| overflow(lane, limit))
}

impl Warp {
    pub fn start(&mut self, machine: &mut Machine) -> LaneResult<()> {
        let mut frame = Frame::new(machine.kernel.function, self.live, machine);
        let parameters = machine.entry.parameters.iter();
        let words = parameters.flat_map(|parameter| machine.parameters[parameter.offset..][..parameter.size].chunks(8));
        for (register, bytes) in frame.registers.iter_mut().zip(words) {
            *register = [from_bytes(bytes); WARP_SIZE];
        }
        self.frames.push(frame);
        self.allocate_locals(0, machine)
    }

    pub fn call(&mut self, group: Group, call: &Call, machine: &mut Machine) -> LaneResult<()> {
        match &call.callee {
            Callee::Direct(function) => self.enter(group, *function, call, machine),
            Callee::Indirect { address, signature } => {
                self.split_by(group, *address, u64::MAX, machine.program).try_for_each(|(lanes, address)| {
                    let function = function_at(address, signature, machine.program);
                    let function =
                        function.map_err(|message| Fault::new(first_lane(lanes), ErrorKind::BadTarget, message))?;
                    self.enter(Group { lanes, ..group }, function, call, machine)
                })
            }
        }
    }

    fn enter(&mut self, group: Group, function: usize, call: &Call, machine: &mut Machine) -> LaneResult<()> {
        let (mut frame, caller) = (Frame::new(function, group.lanes, machine), &self.frames[group.frame]);
        frame.caller = Some((group.frame, group.pc));
        frame.depth = caller.depth + 1;
        frame.total_rows += caller.total_rows;
        let used = |lane: usize| {
            self.stacks.get(lane).map_or(0, |stack| stack.contents().len()) + frame.depth * CALL_STACK_BYTES
        };
        if let Some(lane) =
            lanes(group.lanes).find(|&lane| used(lane) > machine.stack_limit || frame.total_rows > MAX_ROWS)
        {
            return Err(overflow(lane, machine.stack_limit));
        }
        for (register, &argument) in frame.registers.iter_mut().zip(&call.arguments) {
            *register = *self.row(group, argument, machine.program);
        }
        let index = self.free_frames.pop().unwrap_or_else(|| {
            self.frames.push(Frame::default());
            self.frames.len() - 1
        });
        self.frames[index] = frame;
        self.groups.push(Group { lanes: group.lanes, frame: index, pc: 0, state: State::Ready });
        self.allocate_locals(index, machine)
    }

    fn allocate_locals(&mut self, frame: usize, machine: &Machine) -> LaneResult<()> {
        let Frame { function, registers, depth, lanes: entering, .. } = &mut self.frames[frame];
        let function = &machine.program.functions[*function];
        let Some(mark) = function.stack_mark else { return Ok(()) };
        self.stacks.resize_with(WARP_SIZE, Stack::default);
        for lane in lanes(*entering) {
            registers[mark as usize][lane] = self.stacks[lane].top();
            for local in &function.locals {
                let (address, bytes) =
                    allocate_local(&mut self.stacks, lane, local.size, local.align, *depth, machine.stack_limit)?;
                registers[local.pointer as usize][lane] = address;
                if let Some(first) = local.initial {
                    for (word, row) in bytes.chunks_mut(8).zip(&registers[first as usize..]) {
                        word.copy_from_slice(&row[lane].to_le_bytes()[..word.len()]);
                    }
                }
            }
        }
        Ok(())
    }

    pub fn return_from(&mut self, group: Group, machine: &mut Machine) {
        let (frame, pc) = self.frames[group.frame].caller.expect("an entry exits instead");
        let mut resumed = Group { frame, pc, ..group };
        let Operation::Control(Control::Call(call)) = &self.instruction(resumed, machine.program).operation else {
            unreachable!("only a call makes a frame")
        };
        let [callee, caller] =
            self.frames.get_disjoint_mut([group.frame, frame]).expect("a frame is not its own caller");
        let function = &machine.program.functions[callee.function];
        for (&result, row) in call.results.iter().zip(&callee.registers[function.first_result as usize..]) {
            copy(&mut caller.registers[result as usize], row, group.lanes);
        }
        if let Some(mark) = function.stack_mark {
            lanes(group.lanes).for_each(|lane| self.stacks[lane].restore(callee.registers[mark as usize][lane]));
        }
        self.leave(group.frame, group.lanes, machine);
        resumed.advance();
        self.groups.push(resumed);
    }

    pub fn exit(&mut self, group: Group, machine: &mut Machine) {
        let mut next = Some(group.frame);
        while let Some(frame) = next {
            next = self.frames[frame].caller.map(|(caller, _)| caller);
            self.leave(frame, group.lanes, machine);
        }
        self.live &= !group.lanes;
        machine.has_changed = true;
    }

    fn leave(&mut self, index: usize, leaving: Mask, machine: &mut Machine) {
        let frame = &mut self.frames[index];
        frame.lanes &= !leaving;
        if frame.lanes == 0 {
            machine.spare_registers[frame.function].push(std::mem::take(&mut frame.registers));
            self.free_frames.push(index);
        }
    }
}

impl Frame {
    fn new(index: usize, lanes: Mask, machine: &mut Machine) -> Self {
        const JUNK_ROW: Row = [JUNK_WORD; WARP_SIZE];
        let function = &machine.program.functions[index];
        let mut registers =
            machine.spare_registers[index].pop().unwrap_or_else(|| vec![JUNK_ROW; function.register_count]);
        function.junk_registers.iter().for_each(|&register| registers[register as usize] = JUNK_ROW);
        Self { function: index, registers, caller: None, depth: 0, total_rows: function.register_count, lanes }
    }
}

fn function_at(address: u64, signature: &Signature, program: &Program) -> Result<usize, String> {
    let offset = address.wrapping_sub(FUNCTION_BASE);
    let index = (offset / FUNCTION_STRIDE) as usize;
    match program.functions.get(index).filter(|function| offset.is_multiple_of(FUNCTION_STRIDE) && !function.is_entry) {
        Some(function) if function.signature == *signature => Ok(index),
        Some(function) => {
            Err(format!("an indirect call reaches `{}`, which does not fit its prototype", function.name))
        }
        None => Err(format!("an indirect call goes to {address:#x}, which is not a function of this module")),
    }
}
