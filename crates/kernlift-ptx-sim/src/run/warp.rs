//! A warp: how its lanes part, take turns and meet again.

use std::hash::{Hash, Hasher};

use super::calls::Frame;
use super::interpreter::{Interpreter, Pause};
use super::{Fault, LaneResult, Machine};
use crate::error::ErrorKind;
use crate::lanes::{Mask, Row, WARP_SIZE, first_lane, select};
use crate::memory::{SharedMemory, Stack};
use crate::program::{Control, Instruction, Program, Source};

/// Lanes that stand at the same instruction of the same call.
#[derive(Clone, Copy, Hash)]
pub(super) struct Group {
    pub lanes: Mask,
    pub frame: usize,
    pub pc: usize,
    pub state: State,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum State {
    Ready,
    /// Has used up its share of this turn.
    Resting,
    AtBarrier {
        id: usize,
    },
    AtCollective {
        members: Mask,
    },
}

impl Group {
    pub fn advance(&mut self) {
        (self.pc, self.state) = (self.pc + 1, State::Ready);
    }
}

/// What lanes may do before the others get a turn. This is what lets the holder of a lock run while others spin.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub branches: u32,
    /// Atomic and volatile reads that change nothing. Counting them ends a spin long before `branches` would.
    pub polls: u32,
}

impl Budget {
    pub const FULL: Self = Self { branches: 1 << 14, polls: 8 };

    /// Returns whether any is left.
    #[inline]
    pub fn spend_branch(&mut self) -> bool {
        self.branches = self.branches.saturating_sub(1);
        self.branches != 0 && self.polls != 0
    }
}

pub(super) struct Context<'c, 'm, 's> {
    pub machine: &'c mut Machine<'m>,
    pub shared: &'c mut SharedMemory<'s>,
    pub block: [u32; 3],
}

/// Why a warp hands control to its block.
pub(super) enum Stop {
    EndOfTurn,
    /// These lanes have reached a barrier, and are in none of the warp's groups.
    Barrier(Group),
    /// Lanes have exited, which may complete a barrier.
    Exit,
}

pub(super) struct Warp {
    pub index: usize,
    /// The lanes that have not exited.
    pub live: Mask,
    pub groups: Vec<Group>,
    /// Empty until its first turn, so that warps that never wait all use the same registers.
    pub frames: Vec<Frame>,
    pub free_frames: Vec<usize>,
    /// Empty until a lane needs one.
    pub stacks: Vec<Stack>,
    pub budget: Budget,
}

impl Warp {
    pub fn new(index: usize, lane_count: usize) -> Self {
        let live = Mask::MAX >> (WARP_SIZE - lane_count);
        let groups = vec![Group { lanes: live, frame: 0, pc: 0, state: State::Ready }];
        Self {
            index,
            live,
            groups,
            frames: Vec::new(),
            free_frames: Vec::new(),
            stacks: Vec::new(),
            budget: Budget::FULL,
        }
    }

    pub fn thread(&self, lane: usize) -> usize {
        self.index * WARP_SIZE + lane
    }

    pub fn instruction<'p>(&self, group: Group, program: &'p Program) -> &'p Instruction {
        &program.functions[self.frames[group.frame].function].code[group.pc]
    }

    pub fn row<'r>(&'r self, group: Group, source: Source, program: &'r Program) -> &'r Row {
        let frame = &self.frames[group.frame];
        super::interpreter::row(&frame.registers, &program.functions[frame.function].constants, source)
    }

    pub fn run(&mut self, context: &mut Context) -> Result<Stop, (Group, Fault)> {
        if self.frames.is_empty() {
            self.start(context.machine).map_err(|fault| (self.groups[0], fault))?;
        }
        while let Some((mut group, rank_limit)) = self.take_next(context.machine.program) {
            if let Some(stop) = self.run_group(&mut group, rank_limit, context).map_err(|fault| (group, fault))? {
                return Ok(stop);
            }
        }
        self.groups
            .iter_mut()
            .filter(|group| group.state == State::Resting)
            .for_each(|group| group.state = State::Ready);
        self.budget = Budget::FULL;
        Ok(Stop::EndOfTurn)
    }

    /// Takes the lanes that are furthest behind, and gives the rank at which they will have caught up with others.
    fn take_next(&mut self, program: &Program) -> Option<(Group, u32)> {
        let ready = self.groups.iter().filter(|group| group.state == State::Ready);
        let rank = |group: &Group| self.instruction(*group, program).rank;
        let mut next =
            *ready.clone().min_by_key(|group| (std::cmp::Reverse(self.frames[group.frame].depth), rank(group)))?;
        let ahead = ready.filter(|group| group.frame == next.frame && group.pc != next.pc);
        let rank_limit = ahead.map(rank).min().unwrap_or(u32::MAX);
        self.groups.retain(|group| {
            let joins = (group.state, group.frame, group.pc) == (State::Ready, next.frame, next.pc);
            next.lanes |= if joins { group.lanes } else { 0 };
            !joins
        });
        Some((next, rank_limit))
    }

    fn run_group(&mut self, group: &mut Group, rank_limit: u32, context: &mut Context) -> LaneResult<Option<Stop>> {
        let program = context.machine.program;
        let (active, pause) = Interpreter::new(self, group.frame, context).run(group, rank_limit)?;
        if active != group.lanes {
            self.groups.push(Group { lanes: group.lanes & !active, pc: group.pc + 1, ..*group });
            group.lanes = active;
        }
        let group = *group;
        match pause {
            Pause::Jump(pc) => self.groups.push(Group { pc, ..group }),
            Pause::Rest(pc) => {
                context.machine.has_polled |= self.budget.polls == 0;
                self.groups.push(Group { pc, state: State::Resting, ..group });
                self.budget = Budget::FULL;
            }
            Pause::Control(Control::IndexedBranch { index, targets }) => {
                let state = self.spend_branch();
                for (lanes, index) in self.split_by(group, *index, u32::MAX.into(), program) {
                    let message = || format!("a branch has the index {index}, but only {} targets", targets.len());
                    let target = targets.get(index as usize);
                    let &pc = target.ok_or_else(|| Fault::new(first_lane(lanes), ErrorKind::BadTarget, message()))?;
                    self.groups.push(Group { lanes, pc, state, ..group });
                }
            }
            Pause::Control(Control::Call(call)) => self.call(group, call, context.machine)?,
            Pause::Control(Control::Return) if self.frames[group.frame].caller.is_some() => {
                self.return_from(group, context.machine)
            }
            Pause::Control(Control::Return | Control::Exit) => {
                context.shared.is_abandoned |= self.frames[group.frame].caller.is_some();
                self.exit(group, context.machine);
                self.complete_collectives(context);
                return Ok(Some(Stop::Exit));
            }
            Pause::Control(Control::Barrier(_)) => return Ok(Some(Stop::Barrier(group))),
            Pause::Control(Control::Collective(collective)) => self.join_collective(group, collective, context)?,
        }
        Ok(None)
    }

    fn spend_branch(&mut self) -> State {
        if self.budget.spend_branch() {
            return State::Ready;
        }
        self.budget = Budget::FULL;
        State::Resting
    }

    /// Parts a group's lanes by the bits under `mask` of an operand.
    pub fn split_by(
        &self,
        group: Group,
        source: Source,
        mask: u64,
        program: &Program,
    ) -> impl Iterator<Item = (Mask, u64)> + use<> {
        let (row, mut rest) = (*self.row(group, source, program), group.lanes);
        std::iter::from_fn(move || {
            let value = (rest != 0).then(|| row[first_lane(rest)] & mask)?;
            let lanes = select(rest, |lane| row[lane] & mask == value);
            rest &= !lanes;
            Some((lanes, value))
        })
    }

    pub fn hash_state(&self, hasher: &mut impl Hasher) {
        self.groups.hash(hasher);
        self.frames.iter().for_each(|frame| (frame.function, frame.caller, &frame.registers).hash(hasher));
        self.stacks.iter().for_each(|stack| stack.contents().hash(hasher));
    }
}
