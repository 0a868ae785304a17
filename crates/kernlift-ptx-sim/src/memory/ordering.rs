//! Which earlier accesses each thread of a block is ordered after: the happens-before of PTX's memory model.

use std::collections::HashMap;
use std::rc::Rc;

/// For each thread of the block, the time before which its accesses are known. The default knows nothing.
#[derive(Clone, Default)]
pub(crate) struct Clock(Option<Rc<[u64]>>);

impl Clock {
    fn is(&self, other: &Self) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }

    fn join(&mut self, other: &Self) {
        match (&mut self.0, &other.0) {
            (Some(own), Some(other)) if !Rc::ptr_eq(own, other) => {
                Rc::make_mut(own).iter_mut().zip(other.iter()).for_each(|(own, other)| *own = (*own).max(*other));
            }
            (None, _) => *self = other.clone(),
            _ => {}
        }
    }
}

#[derive(Clone, Default)]
struct Thread {
    known: Clock,
    /// What it knew at its last fence, which its relaxed writes pass on.
    fenced: Clock,
    /// What its relaxed reads were passed, which it learns at its next fence.
    observed: Clock,
    /// Spares a thread that spins on a lock from joining the same clock over and over.
    last_observed: Clock,
}

pub(crate) struct Ordering {
    /// 0 if there is no shared memory, and so nothing to order.
    thread_count: usize,
    now: u64,
    /// The time of the last barrier of the whole block. Most kernels need nothing else.
    floor: u64,
    /// Empty until something finer than such a barrier happens.
    threads: Vec<Thread>,
    /// What was released to each word, by generic address.
    words: HashMap<u64, Clock>,
}

impl Ordering {
    pub fn new(thread_count: usize) -> Self {
        Self { thread_count, now: 1, floor: 1, threads: Vec::new(), words: HashMap::new() }
    }

    #[inline]
    pub fn now(&self) -> u64 {
        self.now
    }

    #[inline]
    pub fn precedes_all(&self, time: u64) -> bool {
        time < self.floor
    }

    /// Whether what `other` did at `time` happens before what `thread` does now.
    #[inline]
    pub fn precedes(&self, other: usize, time: u64, thread: usize) -> bool {
        self.precedes_all(time)
            || other == thread
            || self
                .threads
                .get(thread)
                .and_then(|state| state.known.0.as_ref())
                .is_some_and(|known| time < known[other])
    }

    pub fn synchronise_block(&mut self) {
        self.now += 1;
        self.floor = self.now;
        self.threads.clear();
        self.words.clear();
    }

    /// Orders `threads` after each other, and after `earlier`.
    pub fn synchronise(&mut self, threads: impl Iterator<Item = usize> + Clone, mut earlier: Clock) {
        if self.thread_count != 0 {
            self.publish(threads.clone(), &mut earlier);
            threads.for_each(|thread| self.threads[thread].known = earlier.clone());
        }
    }

    /// Adds to `clock` all that `threads` have done and know.
    pub fn publish(&mut self, threads: impl Iterator<Item = usize> + Clone, clock: &mut Clock) {
        if self.thread_count == 0 {
            return;
        }
        let mut previous = Clock::default();
        for thread in threads.clone() {
            let known = &self.thread(thread).known;
            if !known.is(&previous) {
                clock.join(known);
                previous = known.clone();
            }
        }
        self.now += 1;
        let times = Rc::make_mut(clock.0.get_or_insert_with(|| vec![0; self.thread_count].into()));
        threads.for_each(|thread| times[thread] = self.now);
    }

    pub fn fence(&mut self, thread: usize, acquires: bool, releases: bool) {
        if self.thread_count == 0 {
            return;
        }
        if acquires {
            let state = self.thread(thread);
            state.known.join(&std::mem::take(&mut state.observed));
        }
        if releases {
            let mut clock = Clock::default();
            self.publish([thread].into_iter(), &mut clock);
            self.threads[thread].fenced = clock;
        }
    }

    /// An atomic or volatile read.
    #[inline]
    pub fn observe(&mut self, thread: usize, address: u64, acquires: bool) {
        let (Some(state), Some(clock)) = (self.threads.get_mut(thread), self.words.get(&(address / 4))) else { return };
        if !state.last_observed.is(clock) {
            state.observed.join(clock);
            state.last_observed = clock.clone();
        }
        if acquires {
            state.known.join(clock);
        }
    }

    /// An atomic or volatile write.
    #[inline]
    pub fn announce(&mut self, thread: usize, address: u64, releases: bool) {
        let mut clock = self.threads.get(thread).map(|state| state.fenced.clone()).unwrap_or_default();
        if releases {
            self.publish([thread].into_iter(), &mut clock);
        }
        if clock.0.is_some() {
            self.words.entry(address / 4).or_default().join(&clock);
        }
    }

    fn thread(&mut self, thread: usize) -> &mut Thread {
        self.threads.resize_with(self.thread_count, Thread::default);
        &mut self.threads[thread]
    }
}
