//! Runs a device's launches in order, on a thread of its own or on whichever thread waits for them first.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;
use std::{mem, thread};

use crate::drivers::lock;
use crate::memory::Memory;
use crate::{Error, Result};

/// Waking a thread takes longer than a small launch. So after each job the queue's thread looks again by itself.
const NAP: Duration = Duration::from_micros(200);
const NAPS_BEFORE_SLEEP: u32 = 10;

/// A job counts as this much beside its captures. Past [`MOST_WEIGHT`], a new one waits for older ones.
const JOB_WEIGHT: usize = 1 << 20;
const MOST_WEIGHT: usize = 512 * JOB_WEIGHT;

/// Why a launch failed.
pub struct Failure {
    error: Error,
    is_reported: AtomicBool,
}

pub type Outcome = std::result::Result<(), Arc<Failure>>;

impl Failure {
    pub fn new(error: Error) -> Arc<Self> {
        Arc::new(Self { error, is_reported: false.into() })
    }

    pub fn report(&self) -> Error {
        self.is_reported.store(true, Ordering::Relaxed);
        self.error.clone()
    }

    fn is_reported(&self) -> bool {
        self.is_reported.load(Ordering::Relaxed)
    }
}

/// The buffers of a launch.
#[derive(Clone, Default)]
pub struct Uses {
    pub read: Vec<Arc<Memory>>,
    pub written: Vec<Arc<Memory>>,
}

impl Uses {
    pub fn all(&self) -> impl Iterator<Item = &Arc<Memory>> {
        self.read.iter().chain(&self.written)
    }
}

pub struct Job {
    pub uses: Uses,
    pub captured_bytes: usize,
    pub run: Box<dyn FnOnce() -> Result<()> + Send>,
}

#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    /// Of the jobs that have not ended.
    weight: AtomicUsize,
    /// Held while a job is taken and run.
    turn: Mutex<()>,
    wake: Condvar,
    failures: Mutex<Vec<Arc<Failure>>>,
}

#[derive(Default)]
struct State {
    jobs: VecDeque<Job>,
    pushed: u64,
    has_thread: bool,
    is_asleep: bool,
    is_closed: bool,
}

impl Queue {
    pub fn push(self: &Arc<Self>, job: Job) {
        while self.weight.load(Ordering::Relaxed) > MOST_WEIGHT && self.run_next(u64::MAX) {}
        self.weight.fetch_add(JOB_WEIGHT + job.captured_bytes, Ordering::Relaxed);
        let mut state = lock(&self.state);
        state.jobs.push_back(job);
        state.pushed += 1;
        if !state.has_thread {
            let queue = Arc::clone(self);
            // Without the thread, jobs still run when they are waited for.
            state.has_thread = thread::Builder::new().name("kernlift".into()).spawn(move || queue.serve()).is_ok();
        } else if mem::take(&mut state.is_asleep) {
            self.wake.notify_one();
        }
    }

    /// Returns once all jobs that were pushed before have ended.
    pub fn drain(&self) {
        if self.weight.load(Ordering::Acquire) > 0 {
            let end = lock(&self.state).pushed;
            while self.run_next(end) {}
        }
    }

    /// Drains the queue, and gives the first failure that nothing has reported.
    pub fn wait(&self) -> Result<()> {
        self.drain();
        let failures = mem::take(&mut *lock(&self.failures));
        failures.iter().find(|failure| !failure.is_reported()).map_or(Ok(()), |failure| Err(failure.report()))
    }

    /// Ends the queue's thread.
    pub fn close(&self) {
        lock(&self.state).is_closed = true;
        self.wake.notify_one();
    }

    /// Runs a launch unless one of its buffers has failed. What it should have written gets the failure.
    pub fn attempt(&self, uses: &Uses, launch: impl FnOnce() -> Outcome) {
        let Err(failure) = uses.all().find_map(|memory| memory.failure()).map_or_else(launch, Err) else { return };
        // A launch that could not print has still written its results.
        if !matches!(failure.error, Error::Printing(_)) {
            uses.written.iter().for_each(|memory| memory.set_failure(Some(Arc::clone(&failure))));
        }
        let mut failures = lock(&self.failures);
        failures.retain(|earlier| !earlier.is_reported());
        // A long loop of launches may pass one failure on, and must not lengthen the list each time.
        if !failures.iter().any(|earlier| Arc::ptr_eq(earlier, &failure)) {
            failures.push(failure);
        }
    }

    /// Runs the oldest job if it is among the first `end` that were pushed.
    fn run_next(&self, end: u64) -> bool {
        let _turn = lock(&self.turn);
        let mut state = lock(&self.state);
        let is_due = state.pushed - (state.jobs.len() as u64) < end;
        let Some(Job { uses, captured_bytes, run }) = state.jobs.pop_front_if(|_| is_due) else { return false };
        drop(state);
        self.attempt(&uses, || run().map_err(Failure::new));
        drop(uses);
        self.weight.fetch_sub(JOB_WEIGHT + captured_bytes, Ordering::Release);
        true
    }

    fn serve(&self) {
        let (mut seen, mut naps) = (0, 0);
        loop {
            let mut state = lock(&self.state);
            if mem::replace(&mut seen, state.pushed) != state.pushed {
                naps = 0;
            }
            if !state.jobs.is_empty() {
                drop(state);
                self.run_next(u64::MAX);
            } else if state.is_closed {
                return;
            } else if naps < NAPS_BEFORE_SLEEP {
                naps += 1;
                drop(self.wake.wait_timeout(state, NAP).unwrap_or_else(PoisonError::into_inner));
            } else {
                state.is_asleep = true;
                drop(self.wake.wait(state).unwrap_or_else(PoisonError::into_inner));
            }
        }
    }
}
