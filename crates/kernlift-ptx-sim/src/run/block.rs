//! A block: its warps, which take turns, and its shared memory.

use super::barrier::Barriers;
use super::warp::{Context, Group, State, Stop, Warp};
use super::{Fault, Machine, coordinates, volume};
use crate::device::Launch;
use crate::error::{Error, ErrorKind, Result};
use crate::lanes::{WARP_SIZE, first_lane};
use crate::memory::{Extent, SharedMemory};
use crate::program::MAX_SOURCES;

pub(super) struct Block<'a> {
    index: [u32; 3],
    pub warps: Vec<Warp>,
    shared: SharedMemory<'a>,
    barriers: Barriers,
}

impl<'a> Block<'a> {
    pub fn new(index: [u32; 3], launch: Launch, shared: &'a [Extent]) -> Self {
        let threads = volume(launch.block) as usize;
        let warp = |index| Warp::new(index, (threads - index * WARP_SIZE).min(WARP_SIZE));
        let warps = (0..threads.div_ceil(WARP_SIZE)).map(warp).collect();
        Self { index, warps, shared: SharedMemory::new(shared, threads), barriers: Barriers::default() }
    }

    pub fn is_finished(&self) -> bool {
        self.warps.iter().all(|warp| warp.live == 0)
    }

    /// Gives each warp a turn.
    pub fn run_round(&mut self, machine: &mut Machine) -> Result<()> {
        for index in 0..self.warps.len() {
            if let Err((group, fault)) = self.run_turn(index, machine) {
                return Err(self.locate(machine, &self.warps[index], group, fault));
            }
        }
        let can_move = |warp: &Warp| warp.groups.iter().any(|group| group.state == State::Ready);
        if self.is_finished() || self.warps.iter().any(can_move) { Ok(()) } else { Err(self.stuck(machine)) }
    }

    fn run_turn(&mut self, index: usize, machine: &mut Machine) -> std::result::Result<(), (Group, Fault)> {
        loop {
            let mut context = Context { machine, shared: &mut self.shared, block: self.index };
            match self.warps[index].run(&mut context)? {
                Stop::EndOfTurn => return Ok(()),
                Stop::Exit => {}
                Stop::Barrier(group) => {
                    let arrival = self.barriers.arrive(&mut self.warps[index], group, &mut context);
                    arrival.map_err(|fault| (group, fault))?;
                }
            }
            self.barriers.release_complete(&mut self.warps, &mut context);
        }
    }

    fn groups(&self) -> impl Iterator<Item = (&Warp, Group)> {
        self.warps.iter().flat_map(|warp| warp.groups.iter().map(move |&group| (warp, group)))
    }

    /// Why no thread can move. A wait within a warp is blamed first, since it also holds up any barrier.
    fn stuck(&self, machine: &Machine) -> Error {
        let blamed = self.groups().min_by_key(|(_, group)| !matches!(group.state, State::AtCollective { .. }));
        let (warp, group) = blamed.expect("a block that is not finished has a thread");
        let lane = first_lane(group.lanes);
        let fault = if let State::AtCollective { members } = group.state {
            let missing = members & warp.live & !warp.partners(group, machine.program);
            let message = format!(
                "the mask {members:#010x} names lanes {missing:#010x}, which wait elsewhere or with another mask"
            );
            Fault::new(lane, ErrorKind::BadMask, message)
        } else {
            Fault::new(lane, ErrorKind::Deadlock, "deadlock: the threads that this barrier waits for will never arrive")
        };
        self.locate(machine, warp, group, fault)
    }

    pub fn endless_loop(&self, machine: &Machine) -> Error {
        let (warp, group) =
            self.groups().find(|(_, group)| group.state == State::Ready).expect("a block that is not stuck can move");
        let message = "deadlock: this loop never ends, since no running thread changes anything";
        self.locate(machine, warp, group, Fault::new(first_lane(group.lanes), ErrorKind::Deadlock, message))
    }

    fn locate(&self, machine: &Machine, warp: &Warp, group: Group, Fault { lane, error }: Fault) -> Error {
        let program = machine.program;
        let instruction = |(frame, pc): (usize, usize)| &program.functions[warp.frames[frame].function].code[pc];
        let here = (group.frame, group.pc);
        let calls = std::iter::successors(Some(here), |&(frame, _)| warp.frames[frame].caller);
        let sources = calls.flat_map(|site| program.lines.sources(instruction(site).position)).take(MAX_SOURCES);
        let thread = coordinates(warp.thread(lane) as u64, machine.launch.block);
        error.at_line(instruction(here).ptx_line).with_sources(sources.collect()).in_thread(self.index, thread)
    }
}
