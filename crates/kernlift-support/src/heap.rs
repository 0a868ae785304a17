//! The device heap. No call waits for another thread.
//!
//! A request is rounded up to one of four sizes for each power of two. A freed block goes to a stack for its size, and
//! each worker has its own set of stacks, so threads seldom meet. New blocks come from the untouched end of the
//! memory. Only when that is gone does a request search the other workers' stacks, and then split a larger block.

use core::ptr;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicU32, AtomicU64};

/// Blocks are measured in these, and aligned to them. Each has one before it, its [`Tag`].
const GRANULE: u64 = 16;
/// A stack's head holds a block's place in 32 bits.
const MOST_BYTES: u64 = GRANULE << 32;
const CLASSES: u32 = 128;
const MOST_WORKERS: u64 = 4096;
/// For each worker, so that the stacks' heads take at most a 64th of the memory.
const BYTES_FOR_A_WORKER: u64 = 64 * 8 * CLASSES as u64;

/// The start of the memory, as `kernlift_bundle::abi::Heap` describes it. The stacks' heads follow, then the blocks.
#[repr(C)]
pub struct Heap {
    bytes: u64,
    is_exhausted: AtomicU64,
    /// A bit for each class of which a block was ever made.
    classes: [AtomicU64; 2],
    /// Every call reads `bytes`, so `used` has a cache line of its own.
    _apart: [u64; 12],
    /// Granules.
    used: AtomicU64,
    _end: [u64; 15],
}

#[repr(C, align(16))]
struct Tag {
    /// The block below this one, while it is on a stack.
    below: AtomicU32,
    class: u32,
    /// Granules back to the block's own tag, where the block's start was skipped for alignment.
    skipped: u32,
}

fn class_of(granules: u64) -> u32 {
    let last = granules - 1;
    let shift = (last | 4).ilog2() - 2;
    4 * shift + (last >> shift) as u32
}

fn granules_in(class: u32) -> u64 {
    let shift = (class / 4).saturating_sub(1);
    u64::from(class - 4 * shift + 1) << shift
}

/// A heap as one worker sees it. A block is named by the granule at which its tag lies, and none lies at 0.
#[derive(Clone, Copy)]
struct View {
    heap: *mut Heap,
    workers: u64,
    worker: u64,
}

impl View {
    /// # Safety
    /// `heap` is as `kernlift_bundle::abi::Heap` asks, for as long as the view is used.
    unsafe fn new(heap: *mut Heap, worker: u64) -> Self {
        // SAFETY: the caller vouches for the heap.
        let bytes = unsafe { (*heap).bytes };
        Self { heap, workers: 1 << ((bytes / BYTES_FOR_A_WORKER) | 1).min(MOST_WORKERS).ilog2(), worker }
    }

    fn header(&self) -> &Heap {
        // SAFETY: `new` was promised this.
        unsafe { &*self.heap }
    }

    fn head(&self, worker: u64, class: u32) -> &AtomicU64 {
        let index = (worker & (self.workers - 1)) * u64::from(CLASSES) + u64::from(class);
        // SAFETY: the heads follow the header, and began as zeros.
        unsafe { &*self.heap.add(1).cast::<AtomicU64>().add(index as usize) }
    }

    fn tag(self, block: u32) -> *mut Tag {
        self.heap.cast::<Tag>().wrapping_add(block as usize)
    }

    fn below(&self, block: u32) -> &AtomicU32 {
        // SAFETY: a block's tag stays one for ever, since blocks are split but never joined.
        unsafe { &(*self.tag(block)).below }
    }

    /// The head's upper half counts its changes, so a block that was taken and given back meanwhile is noticed.
    fn moved(head: u64, top: u32) -> u64 {
        (head | u64::from(u32::MAX)).wrapping_add(1) | u64::from(top)
    }

    fn push(self, block: u32, class: u32) {
        let head = self.head(self.worker, class);
        let _ = head.fetch_update(Release, Relaxed, |old| {
            self.below(block).store(old as u32, Relaxed);
            Some(Self::moved(old, block))
        });
    }

    fn pop(self, worker: u64, class: u32) -> Option<u32> {
        let popped = |old: u64| (old as u32 != 0).then(|| Self::moved(old, self.below(old as u32).load(Relaxed)));
        self.head(worker, class).fetch_update(Acquire, Acquire, popped).ok().map(|old| old as u32)
    }

    fn classes(&self, class: u32) -> (&AtomicU64, u64) {
        (&self.header().classes[(class / 64) as usize % 2], 1 << (class % 64))
    }

    fn has_class(self, class: u32) -> bool {
        let (classes, bit) = self.classes(class);
        classes.load(Relaxed) & bit != 0
    }

    fn make(self, block: u32, class: u32) -> u32 {
        if !self.has_class(class) {
            let (classes, bit) = self.classes(class);
            classes.fetch_or(bit, Relaxed);
        }
        // SAFETY: the caller has the block to itself. Only `below` may be read by others.
        unsafe { ((*self.tag(block)).class, (*self.tag(block)).skipped) = (class, 0) };
        block
    }

    fn take_untouched(self, class: u32) -> Option<u32> {
        let first = (size_of::<Heap>() as u64 + self.workers * 8 * u64::from(CLASSES)) / GRANULE;
        let (needed, all) = (granules_in(class) + 1, self.header().bytes.min(MOST_BYTES) / GRANULE);
        let fits = |used: &u64| first + used + needed <= all;
        // Looking first keeps a request that is too large from using up the rest.
        Some(self.header().used.load(Relaxed)).filter(fits)?;
        let used = Some(self.header().used.fetch_add(needed, Relaxed)).filter(fits)?;
        Some(self.make((first + used) as u32, class))
    }

    fn take_from_anyone(self, class: u32) -> Option<u32> {
        for larger in (class..CLASSES).filter(|&larger| self.has_class(larger)) {
            // The launch has failed by then, and the search is long.
            if self.header().is_exhausted.load(Relaxed) != 0 {
                break;
            }
            if let Some(block) = (0..self.workers).find_map(|step| self.pop(self.worker.wrapping_add(step), larger)) {
                return Some(self.split(block, larger, class));
            }
        }
        None
    }

    /// Cuts a block down to the class `wanted`, and frees the rest.
    fn split(self, block: u32, class: u32, wanted: u32) -> u32 {
        let end = u64::from(block) + 1 + granules_in(class);
        let mut next = u64::from(block) + 1 + granules_in(wanted);
        while end - next > 1 {
            let largest = class_of(end - next) - 1;
            self.push(self.make(next as u32, largest), largest);
            next += 1 + granules_in(largest);
        }
        self.make(block, wanted)
    }

    fn take(self, bytes: u64, align: u64) -> Option<*mut u8> {
        let align = align.max(GRANULE);
        let padded = bytes.max(1).checked_add(align - GRANULE).filter(|&padded| padded < MOST_BYTES)?;
        let class = class_of(padded.div_ceil(GRANULE));
        let block = self.pop(self.worker, class).or_else(|| self.take_untouched(class));
        let tag = self.tag(block.or_else(|| self.take_from_anyone(class))?);
        let skipped = ((tag.wrapping_add(1).addr() as u64).wrapping_neg() & (align - 1)) / GRANULE;
        let last = tag.wrapping_add(skipped as usize);
        // SAFETY: the block is ours now, and was padded by as much.
        unsafe { (*last).skipped = skipped as u32 };
        Some(last.wrapping_add(1).cast())
    }
}

/// The tag of the block that holds `memory`, and the bytes from `memory` to the block's end.
unsafe fn block_of(memory: *mut u8) -> (*mut Tag, u64) {
    // SAFETY: the caller vouches that the heap gave out `memory`, so a tag lies before it.
    unsafe {
        let last = memory.cast::<Tag>().sub(1);
        let tag = last.sub((*last).skipped as usize);
        (tag, (granules_in((*tag).class) - u64::from((*last).skipped)) * GRANULE)
    }
}

/// Gives null, and marks the heap as exhausted, if there is no room. `align` is a power of two.
///
/// # Safety
/// `heap` is null, or as `kernlift_bundle::abi::Heap` asks.
#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn __kernlift_heap_allocate(heap: *mut Heap, worker: u64, bytes: u64, align: u64) -> *mut u8 {
    if heap.is_null() {
        return ptr::null_mut();
    }
    // SAFETY: the caller vouches for the heap.
    let view = unsafe { View::new(heap, worker) };
    view.take(bytes, align).unwrap_or_else(|| {
        view.header().is_exhausted.store(1, Relaxed);
        ptr::null_mut()
    })
}

/// # Safety
/// `memory` is null, or came from `heap` and was not freed since.
#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn __kernlift_heap_free(heap: *mut Heap, worker: u64, memory: *mut u8) {
    if !memory.is_null() {
        // SAFETY: the caller vouches for both.
        unsafe {
            let (tag, _) = block_of(memory);
            View::new(heap, worker).push(((tag.addr() - heap.addr()) as u64 / GRANULE) as u32, (*tag).class);
        }
    }
}

/// Like `realloc`, but a size of 0 is one like any other.
///
/// # Safety
/// As for the two above, and `memory` has the alignment `align`.
#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn __kernlift_heap_resize(
    heap: *mut Heap,
    worker: u64,
    memory: *mut u8,
    bytes: u64,
    align: u64,
) -> *mut u8 {
    // SAFETY: the caller vouches for both. Each block ends on a granule, so the copy stays inside them.
    unsafe {
        let room = if memory.is_null() { 0 } else { block_of(memory).1 };
        if room != 0 && (room / 2..=room).contains(&bytes) {
            return memory;
        }
        let new = __kernlift_heap_allocate(heap, worker, bytes, align);
        if !new.is_null() && room != 0 {
            ptr::copy_nonoverlapping(memory.cast::<u128>(), new.cast(), room.min(bytes).div_ceil(GRANULE) as usize);
            __kernlift_heap_free(heap, worker, memory);
        }
        new
    }
}
