//! A block's sixteen barriers. A warp has arrived once all of its lanes that have not exited have.

use super::warp::{Context, Group, State, Warp};
use super::{Fault, LaneResult};
use crate::error::ErrorKind;
use crate::lanes::{Mask, WARP_SIZE, first_lane, lanes, select};
use crate::memory::Clock;
use crate::program::{Barrier, Control, Instruction, Operation, Program};

const BARRIER_COUNT: u64 = 16;

/// The barriers that some thread has arrived at.
#[derive(Default)]
pub(super) struct Barriers(Vec<Pending>);

struct Pending {
    id: usize,
    thread_count: Option<u32>,
    /// The function and instruction of the first arrival, its line, and whether it is `.aligned`.
    site: (usize, usize),
    ptx_line: u32,
    is_aligned: bool,
    /// By warp.
    arrived: [Mask; 32],
    /// The lanes with a true predicate, by warp.
    votes: [Mask; 32],
    /// What the threads that went on without waiting had done.
    passed: Clock,
}

fn barrier(instruction: &Instruction) -> &Barrier {
    match &instruction.operation {
        Operation::Control(Control::Barrier(barrier)) => barrier,
        _ => unreachable!("a waiting group stays at its instruction"),
    }
}

impl Barriers {
    pub fn arrive(&mut self, warp: &mut Warp, mut group: Group, context: &mut Context) -> LaneResult<()> {
        let (program, lane) = (context.machine.program, first_lane(group.lanes));
        let instruction = warp.instruction(group, program);
        let &Barrier { id, thread_count, is_aligned, waits, ref reduction } = barrier(instruction);
        let uniform = |source| match warp.split_by(group, source, u32::MAX.into(), program).next() {
            Some((lanes, value)) if lanes == group.lanes => Ok(value),
            _ => Err(Fault::new(
                lane,
                ErrorKind::DivergentBarrier,
                "divergent barrier: its operands differ within a warp",
            )),
        };
        let (id, thread_count) = (uniform(id)?, thread_count.map(uniform).transpose()?.map(|count| count as u32));
        if id >= BARRIER_COUNT || thread_count.is_some_and(|count| count == 0 || !count.is_multiple_of(32)) {
            let message = "a barrier needs a number below 16, and a thread count that is a positive multiple of 32";
            return Err(Fault::new(lane, ErrorKind::BadTarget, message));
        }
        let (id, site, ptx_line) = (id as usize, site(warp, group), instruction.ptx_line);
        let index = self.0.iter().position(|pending| pending.id == id).unwrap_or_else(|| {
            let (arrived, votes, passed) = Default::default();
            self.0.push(Pending { id, thread_count, site, ptx_line, is_aligned, arrived, votes, passed });
            self.0.len() - 1
        });
        let pending = &mut self.0[index];
        if let Some(other_line) = pending.disagrees(warp, group, thread_count, program) {
            let message = format!("divergent barrier: other threads wait at the one on PTX line {other_line}");
            return Err(Fault::new(lane, ErrorKind::DivergentBarrier, message));
        }
        pending.arrived[warp.index] |= group.lanes;
        if let Some(reduction) = reduction {
            let predicates = warp.row(group, reduction.predicate, program);
            pending.votes[warp.index] |= select(group.lanes, |lane| predicates[lane] & 1 == 1);
        }
        if waits {
            group.state = State::AtBarrier { id };
        } else {
            context.shared.ordering.publish(lanes(group.lanes).map(|lane| warp.thread(lane)), &mut pending.passed);
            group.advance();
        }
        warp.groups.push(group);
        Ok(())
    }

    pub fn release_complete(&mut self, warps: &mut [Warp], context: &mut Context) {
        for pending in self.0.extract_if(.., |pending| pending.is_complete(warps)).collect::<Vec<_>>() {
            if let Some(rest) = pending.release(warps, context) {
                self.0.push(rest);
            }
        }
    }
}

fn site(warp: &Warp, group: Group) -> (usize, usize) {
    (warp.frames[group.frame].function, group.pc)
}

impl Pending {
    /// The line of a barrier that others wait at, where `group` should be too. `.aligned` promises that all lanes of
    /// a warp run the same instruction, and all threads of the block unless it has a thread count.
    fn disagrees(&self, warp: &Warp, group: Group, thread_count: Option<u32>, program: &Program) -> Option<u32> {
        let is_aligned = barrier(warp.instruction(group, program)).is_aligned;
        let is_elsewhere =
            |other_site, other_is_aligned| other_site != site(warp, group) && (is_aligned || other_is_aligned);
        let within_warp =
            warp.groups.iter().filter(|other| matches!(other.state, State::AtBarrier { .. })).find_map(|&other| {
                let instruction = warp.instruction(other, program);
                is_elsewhere(site(warp, other), barrier(instruction).is_aligned).then_some(instruction.ptx_line)
            });
        let within_block = match (self.thread_count, thread_count) {
            (None, None) => is_elsewhere(self.site, self.is_aligned),
            (Some(first), Some(second)) => first != second,
            _ => false,
        };
        within_warp.or(within_block.then_some(self.ptx_line))
    }

    fn has_arrived(&self, warp: &Warp) -> bool {
        self.arrived[warp.index] != 0 && warp.live & !self.arrived[warp.index] == 0
    }

    fn has_whole_block(&self, warps: &[Warp]) -> bool {
        warps.iter().all(|warp| warp.live & !self.arrived[warp.index] == 0)
    }

    fn is_complete(&self, warps: &[Warp]) -> bool {
        let arrived = || warps.iter().filter(|warp| self.has_arrived(warp)).count() * WARP_SIZE;
        self.has_whole_block(warps) || self.thread_count.is_some_and(|count| arrived() >= count as usize)
    }

    /// Returns what is left for the next use: lanes of warps that have not arrived in full.
    fn release(mut self, warps: &mut [Warp], context: &mut Context) -> Option<Self> {
        let (program, waiting) = (context.machine.program, State::AtBarrier { id: self.id });
        let released = select(Mask::MAX >> (32 - warps.len()), |index| self.has_arrived(&warps[index]));
        let waiters = lanes(released).flat_map(|index| warps[index].groups.iter().map(move |group| (index, group)));
        let waiters = waiters.filter(|(_, group)| group.state == waiting);
        if warps.iter().flat_map(|warp| &warp.groups).all(|group| group.state == waiting) {
            context.shared.ordering.synchronise_block();
        } else {
            let threads =
                waiters.flat_map(|(index, group)| lanes(group.lanes).map(move |lane| index * WARP_SIZE + lane));
            context.shared.ordering.synchronise(threads, self.passed.clone());
        }
        let take_count =
            |masks: &mut [Mask; 32]| lanes(released).map(|index| std::mem::take(&mut masks[index]).count_ones()).sum();
        let (true_count, count) = (take_count(&mut self.votes), take_count(&mut self.arrived));
        for index in lanes(released) {
            let Warp { groups, frames, .. } = &mut warps[index];
            for group in groups.iter_mut().filter(|group| group.state == waiting) {
                let frame = &mut frames[group.frame];
                if let Some(reduction) = &barrier(&program.functions[frame.function].code[group.pc]).reduction {
                    let value = reduction.kind.of(true_count, count);
                    lanes(group.lanes).for_each(|lane| frame.registers[reduction.result as usize][lane] = value);
                }
                group.advance();
            }
        }
        self.arrived.iter().any(|&lanes| lanes != 0).then_some(self)
    }
}
