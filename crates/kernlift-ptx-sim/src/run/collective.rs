//! Instructions that the lanes named in a mask execute together. They need not be at the same instruction for that,
//! only at ones with the same opcode and mask.

use super::warp::{Context, Group, State, Warp};
use super::{Fault, LaneResult};
use crate::error::ErrorKind;
use crate::lanes::{Mask, Row, WARP_SIZE, copy, first_lane, lanes, select};
use crate::memory::{Clock, JUNK_WORD};
use crate::program::{Collective, CollectiveKind, Control, Operation, Program, Shuffle, Tally};

impl Tally {
    pub(super) fn of(self, true_count: u32, count: u32) -> u64 {
        match self {
            Self::All => (true_count == count).into(),
            Self::Any => (true_count != 0).into(),
            Self::Uniform => (true_count == 0 || true_count == count).into(),
            Self::Count => true_count.into(),
        }
    }
}

impl Warp {
    pub fn join_collective(&mut self, group: Group, collective: &Collective, context: &mut Context) -> LaneResult<()> {
        for (lanes, members) in self.split_by(group, collective.members, Mask::MAX.into(), context.machine.program) {
            let members = members as Mask;
            if lanes & !members != 0 {
                let lane = first_lane(lanes & !members);
                let message =
                    format!("lane {lane} runs a `.sync` instruction whose mask {members:#010x} leaves it out");
                return Err(Fault::new(lane, ErrorKind::BadMask, message));
            }
            self.groups.push(Group { lanes, state: State::AtCollective { members }, ..group });
        }
        self.complete_collectives(context);
        Ok(())
    }

    fn collective<'p>(&self, group: Group, program: &'p Program) -> &'p Collective {
        match &self.instruction(group, program).operation {
            Operation::Control(Control::Collective(collective)) => collective,
            _ => unreachable!("a waiting group stays at its instruction"),
        }
    }

    /// The lanes that wait for the same thing as `group`, its own included.
    pub fn partners(&self, group: Group, program: &Program) -> Mask {
        let opcode = self.collective(group, program).opcode;
        let is_partner =
            |other: &&Group| other.state == group.state && self.collective(**other, program).opcode == opcode;
        self.groups.iter().filter(is_partner).fold(0, |lanes, other| lanes | other.lanes)
    }

    pub fn complete_collectives(&mut self, context: &mut Context) {
        for index in 0..self.groups.len() {
            let group = self.groups[index];
            if let State::AtCollective { members } = group.state
                && self.partners(group, context.machine.program) == members & self.live
            {
                self.complete(group, members & self.live, context);
            }
        }
    }

    fn complete(&mut self, leader: Group, members: Mask, context: &mut Context) {
        let program = context.machine.program;
        // A shuffle from a lane that takes no part gets junk.
        let mut operands = [[JUNK_WORD; WARP_SIZE]; 3];
        for &group in self.groups.iter().filter(|group| group.lanes & members != 0) {
            for (operand, source) in operands.iter_mut().zip(self.collective(group, program).operands) {
                copy(operand, self.row(group, source, program), group.lanes);
            }
        }
        let kind = &self.collective(leader, program).kind;
        if let CollectiveKind::Sync = kind {
            context.shared.ordering.synchronise(lanes(members).map(|lane| self.thread(lane)), Clock::default());
        }
        let (values, predicates) = evaluate(kind, members, &operands);
        for index in 0..self.groups.len() {
            let group = self.groups[index];
            if group.lanes & members == 0 {
                continue;
            }
            let (&Collective { result, predicate, .. }, registers) =
                (self.collective(group, program), &mut self.frames[group.frame].registers);
            if let Some(result) = result {
                copy(&mut registers[result as usize], &values, group.lanes);
            }
            if let Some(predicate) = predicate {
                lanes(group.lanes).for_each(|lane| registers[predicate as usize][lane] = (predicates >> lane).into());
            }
            self.groups[index].advance();
        }
    }
}

/// Each lane's result, and the lanes whose second result, a predicate, is true.
fn evaluate(kind: &CollectiveKind, members: Mask, [a, b, c]: &[Row; 3]) -> (Row, Mask) {
    let ballot = || select(members, |lane| a[lane] & 1 == 1);
    let leader = first_lane(members);
    let (uniform, predicates) = match *kind {
        CollectiveKind::Sync => (0, 0),
        CollectiveKind::Elect => (leader as u64, 1 << leader),
        CollectiveKind::Ballot => (ballot().into(), 0),
        CollectiveKind::Vote(tally) => (tally.of(ballot().count_ones(), members.count_ones()), 0),
        CollectiveKind::Reduce(ref combine) => {
            (lanes(members).skip(1).fold(a[leader], |all, lane| combine(all, a[lane])), 0)
        }
        CollectiveKind::Match { all, mask } => {
            let equal_to = |own: usize| select(members, |lane| (a[lane] ^ a[own]) & mask == 0);
            if !all {
                return (std::array::from_fn(|lane| equal_to(lane).into()), 0);
            }
            if equal_to(leader) == members { (members.into(), members) } else { (0, 0) }
        }
        CollectiveKind::Shuffle(mode) => {
            let (mut values, mut in_range) = (*a, 0);
            for lane in lanes(members) {
                if let Some(source) = shuffle_source(mode, lane as i32, b[lane] as i32, c[lane] as i32) {
                    values[lane] = a[source];
                    in_range |= 1 << lane;
                }
            }
            return (values, in_range);
        }
    };
    ([uniform; WARP_SIZE], predicates)
}

fn shuffle_source(mode: Shuffle, lane: i32, operand: i32, bounds: i32) -> Option<usize> {
    let (operand, segment_mask) = (operand & 31, bounds >> 8 & 31);
    let segment = lane & segment_mask;
    let limit = segment | bounds & 31 & !segment_mask;
    let source = match mode {
        Shuffle::Up => return (lane - operand >= limit).then_some((lane - operand) as usize),
        Shuffle::Down => lane + operand,
        Shuffle::Butterfly => lane ^ operand,
        Shuffle::Index => segment | operand & !segment_mask,
    };
    (source <= limit).then_some(source as usize)
}
