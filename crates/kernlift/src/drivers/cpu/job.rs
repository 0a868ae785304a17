//! Shares one launch's items or blocks between threads.

use std::cell::UnsafeCell;
use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, RwLock};

use kernlift_bundle::LaunchNeeds;
use kernlift_bundle::abi::{CpuEntry, State};

use super::worker::Worker;
use crate::drivers::{Call, Shape};
use crate::number::zero_extended;

/// A map's ranges begin at multiples of this, which every vector width divides.
const ITEMS_IN_STEP: u64 = 64;
/// A thread takes this fraction of its fair share of what is left, so ranges shrink towards the end.
const SHARES: u64 = 16;

pub struct Job {
    pub entry: CpuEntry,
    pub needs: LaunchNeeds,
    pub shape: Shape,
    pub args: Vec<u64>,
    pub state: UnsafeCell<State>,
    /// The number of items or blocks, and what a range's start is a multiple of.
    units: u64,
    step: u64,
    threads: u64,
    next: AtomicU64,
    /// Each helper holds this for reading while it works.
    helping: RwLock<()>,
}

// SAFETY: compiled code locks `state` to write it, and the host reads it only once all work has ended.
unsafe impl Sync for Job {}

/// The calling thread works too, and does not wait for helpers that have not started by the time all work is
/// taken. That keeps a small launch cheap, and one from inside a busy pool free of deadlock.
///
/// # Safety
/// `entry` is sound to call with these parameters.
pub unsafe fn run(entry: CpuEntry, call: &Call) -> io::Result<State> {
    let (units, step) = match call.shape {
        Shape::Items { count, .. } => (count, ITEMS_IN_STEP),
        Shape::Grid(grid) => (grid.block_count(), 1),
    };
    let job = Arc::new(Job {
        entry,
        needs: call.needs,
        shape: call.shape,
        args: call.params.iter().map(|param| zero_extended(param)).collect(),
        state: UnsafeCell::new(State::CLEAR),
        units,
        step,
        threads: units.div_ceil(step).min(rayon::current_num_threads() as u64),
        next: AtomicU64::new(0),
        helping: RwLock::new(()),
    });

    let worker = Worker::new(&job)?;
    for _ in 1..job.threads {
        let job = Arc::clone(&job);
        rayon::spawn(move || {
            let _helping = job.helping.read();
            // A helper that finds no memory for its stacks leaves the work to the others.
            if job.next.load(Ordering::Relaxed) < job.units
                && let Ok(worker) = Worker::new(&job)
            {
                // SAFETY: as below. The launch cannot return while a range is held under the lock.
                unsafe { job.work(worker) }
            }
        });
    }
    // SAFETY: the caller vouches for the entry and its parameters.
    unsafe { job.work(worker) };
    drop(job.helping.write());
    // SAFETY: every range has been taken and has ended, so nothing writes the state any more.
    Ok(unsafe { *job.state.get() })
}

impl Job {
    unsafe fn work(&self, mut worker: Worker) {
        while let Some(range) = self.take_range() {
            // SAFETY: as for `run`.
            unsafe { worker.run(range) }
        }
    }

    fn take_range(&self) -> Option<Range<u64>> {
        let end = |begin: u64| {
            let left = self.units - begin;
            let share = if self.threads == 1 { left } else { left / (self.threads * SHARES) };
            begin + ((share / self.step).max(1) * self.step).min(left)
        };
        let advance = |begin| (begin < self.units).then(|| end(begin));
        self.next.fetch_update(Ordering::AcqRel, Ordering::Acquire, advance).ok().map(|begin| begin..end(begin))
    }
}
