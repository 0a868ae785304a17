//! Runs closures on rayon's threads, in a program that plain cargo built. A panic becomes a fault, as on a device.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Once};
use std::thread;

use rayon::prelude::*;

use super::launch::Extent;
use crate::buffer::Span;
use crate::drivers::lock;
use crate::queue::{Failure, Outcome};
use crate::{Fault, SourceLocation};

thread_local! {
    /// The item that this thread is running, numbered as a fault numbers it.
    static ITEM: Cell<Option<u64>> = const { Cell::new(None) };
    static PANICKED_AT: RefCell<Option<SourceLocation>> = const { RefCell::new(None) };
}

pub fn run(extent: Extent, work: &(dyn Fn(usize) + Sync)) -> Outcome {
    catch_panics_quietly();
    let items_in_unit = match extent {
        Extent::Items(_) => 1,
        Extent::Blocks(grid) => grid.threads_in_block(),
    };
    let (lowest, outcome) = (AtomicUsize::new(usize::MAX), Mutex::new(Ok(())));
    (0..extent.count()).into_par_iter().filter(|&unit| unit < lowest.load(Ordering::Relaxed)).for_each(|unit| {
        let outer = ITEM.replace(Some(unit as u64 * items_in_unit));
        let result = panic::catch_unwind(AssertUnwindSafe(|| work(unit)));
        let item = ITEM.replace(outer).unwrap_or_default();
        if let Err(payload) = result {
            let mut outcome = lock(&outcome);
            if lowest.fetch_min(unit, Ordering::Relaxed) > unit {
                *outcome = Err(failure(item, payload));
            }
        }
    });
    lock(&outcome).clone()
}

/// Runs `work` as a thread of the block that this host thread is running.
pub fn as_thread<R>(index: usize, work: impl FnOnce() -> R) -> R {
    let first = ITEM.get();
    ITEM.set(first.map(|first| first + index as u64));
    let result = work();
    ITEM.set(first);
    result
}

/// Where the host can read a buffer.
pub fn elements<T>(span: &Span<T>) -> *mut T {
    if let Some(failure) = span.memory.failure().filter(|_| is_caught()) {
        panic::resume_unwind(Box::new(failure));
    }
    match span.memory.settle().and_then(|()| span.memory.on_host()) {
        Ok(start) => NonNull::new(start.cast_mut().cast()).unwrap_or(NonNull::dangling()).as_ptr(),
        Err(error) => panic!("cannot read a buffer: {error}"),
    }
}

fn is_caught() -> bool {
    cfg!(panic = "unwind") && ITEM.get().is_some()
}

/// Only a hook learns where a panic was. Those outside launches go to the hook that was there before.
fn catch_panics_quietly() {
    static HOOK: Once = Once::new();
    if thread::panicking() {
        return;
    }
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| match panic.location().filter(|_| is_caught()) {
            Some(at) => {
                PANICKED_AT.set(Some(SourceLocation { file: at.file().into(), line: at.line(), column: at.column() }));
            }
            None => usual(panic),
        }));
    });
}

fn failure(item: u64, payload: Box<dyn Any + Send>) -> Arc<Failure> {
    payload.downcast().map_or_else(
        |payload| {
            let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
            Failure::new(Fault::new(item, PANICKED_AT.take(), text.unwrap_or("Box<dyn Any>").into()).into())
        },
        |earlier| *earlier,
    )
}
