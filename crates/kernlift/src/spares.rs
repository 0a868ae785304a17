//! Keeps the memory of dropped buffers for the next ones. Each `map` makes a buffer, and to allocate and free one takes
//! longer than to fill it.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use crate::drivers::{Driver, lock};

/// Other programs and libraries cannot use what is kept.
const MOST_BYTES: usize = 1 << 30;
const MOST_ALLOCATIONS: usize = 32;

/// The oldest comes first.
#[derive(Default)]
pub struct Spares(Mutex<VecDeque<Allocation>>);

/// It is freed when dropped.
pub struct Allocation {
    driver: Arc<dyn Driver>,
    pub address: u64,
    bytes: usize,
}

impl Allocation {
    pub fn new(driver: &Arc<dyn Driver>, bytes: usize) -> crate::Result<Self> {
        Ok(Self { address: driver.allocate(bytes)?, driver: Arc::clone(driver), bytes })
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this size, and every launch that uses it holds or borrows it.
        unsafe { self.driver.free(self.address, self.bytes) }
    }
}

impl Spares {
    pub fn take(&self, bytes: usize) -> Option<Allocation> {
        let mut kept = lock(&self.0);
        let newest = kept.iter().rposition(|spare| spare.bytes == bytes)?;
        kept.remove(newest)
    }

    pub fn keep(&self, allocation: Allocation) {
        if allocation.bytes > MOST_BYTES || allocation.driver.finds_use_after_free() {
            return;
        }
        let mut kept = lock(&self.0);
        kept.push_back(allocation);
        while kept.len() > MOST_ALLOCATIONS || kept.iter().map(|spare| spare.bytes).sum::<usize>() > MOST_BYTES {
            kept.pop_front();
        }
    }

    pub fn free_all(&self) {
        lock(&self.0).clear();
    }
}
