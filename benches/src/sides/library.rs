//! A library that a file of `peers` was built into, on rayon's threads.

use std::path::Path;

use anyhow::Result;
use libloading::Library;
use rayon::prelude::*;

use super::{Side, by_the_clock};
use crate::workloads::Shape;

/// Enough to balance uneven items.
const RANGES_PER_THREAD: usize = 64;
/// Every vector width divides it.
const ITEMS_IN_STEP: usize = 64;

type Run = unsafe extern "C" fn(words: *const u64, begin: i32, end: i32);

pub fn side(file: &Path) -> Result<Side<'static>> {
    // SAFETY: it was built from the benchmark's sources.
    let library = unsafe { Library::new(file) }?;
    Ok(by_the_clock(move |workload| {
        // SAFETY: `words.hpp` defines it with this type.
        let run = unsafe { *library.get::<Run>(b"run")? };
        let words: Vec<_> = workload.values.iter().map(|value| value.word().0).collect();
        let (units, step) = match workload.shape {
            Shape::Items(items) => (items, ITEMS_IN_STEP),
            Shape::Grid(grid) => (grid.blocks.iter().product::<u32>() as usize, 1),
        };
        let length = units.div_ceil(RANGES_PER_THREAD * rayon::current_num_threads()).next_multiple_of(step);
        // SAFETY: the buffers have the sizes that the kernel counts on, and each item writes only its own part.
        let run_range = |begin: usize| unsafe { run(words.as_ptr(), begin as i32, units.min(begin + length) as i32) };
        (0..units).into_par_iter().step_by(length).with_max_len(1).for_each(run_range);
        Ok(())
    }))
}
