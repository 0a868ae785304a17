//! Starts blocks, and notices when those that are running will never end.

use std::hash::{DefaultHasher, Hasher};

use super::block::Block;
use super::{Machine, coordinates, volume};
use crate::error::Result;
use crate::memory::Extent;
use crate::program::dynamic_shared_address;

/// How many blocks may wait for each other. As on a GPU, a block that waits for one beyond these is deadlocked.
const MAX_RESIDENT_BLOCKS: u64 = 256;
const MAX_RESIDENT_THREADS: u64 = 1 << 15;
/// After this many instructions more blocks start anyway, since a wait that also writes looks like work.
const PATIENCE: u64 = 1 << 24;

pub(crate) fn run_grid(machine: &mut Machine) -> Result<()> {
    let launch = machine.launch;
    let dynamic = Extent { address: dynamic_shared_address(), size: launch.shared_bytes as usize };
    let shared: Vec<_> =
        machine.program.shared.iter().copied().chain(machine.program.has_dynamic_shared.then_some(dynamic)).collect();
    let capacity = MAX_RESIDENT_BLOCKS.min(MAX_RESIDENT_THREADS / volume(launch.block)) as usize;
    let mut waiting =
        (0..volume(launch.grid)).map(|index| Block::new(coordinates(index, launch.grid), launch, &shared));
    let (mut resident, mut watchdog, mut last_start) = (Vec::new(), Watchdog::default(), 0);
    loop {
        let is_stalled = (machine.has_polled && !machine.has_changed) || machine.clock - last_start > PATIENCE;
        if resident.is_empty() || (is_stalled && resident.len() < capacity) {
            // Doubling keeps the time that the early blocks spend spinning in proportion.
            let before = resident.len();
            last_start = machine.clock;
            resident.extend(waiting.by_ref().take(before.clamp(1, capacity - before)));
            machine.has_changed |= resident.len() > before;
        }
        if resident.is_empty() {
            return Ok(());
        }
        if machine.has_changed {
            watchdog = Watchdog { last_look: machine.clock, ..Watchdog::default() };
        } else if watchdog.sees_repeat(machine.clock, &resident) {
            return Err(resident[0].endless_loop(machine));
        }
        (machine.has_changed, machine.has_polled) = (false, false);
        resident.iter_mut().try_for_each(|block| block.run_round(machine))?;
        resident.retain(|block| !block.is_finished());
    }
}

/// While memory stays the same, what threads do next depends only on their own state. If that state comes round
/// again, it always will. This is Brent's search for a cycle, on occasional hashes of the state.
#[derive(Default)]
struct Watchdog {
    last_look: u64,
    looks: u64,
    remembered: Option<u64>,
}

impl Watchdog {
    const INSTRUCTIONS_BETWEEN_LOOKS: u64 = 1 << 18;

    fn sees_repeat(&mut self, clock: u64, blocks: &[Block]) -> bool {
        if clock - self.last_look < Self::INSTRUCTIONS_BETWEEN_LOOKS {
            return false;
        }
        let mut hasher = DefaultHasher::new();
        blocks.iter().flat_map(|block| &block.warps).for_each(|warp| warp.hash_state(&mut hasher));
        let state = Some(hasher.finish());
        let repeats = state == self.remembered;
        (self.last_look, self.looks) = (clock, self.looks + 1);
        if self.looks.is_power_of_two() {
            self.remembered = state;
        }
        repeats
    }
}
