//! Calls compiled code on one thread. It always runs on stacks of our own, whose size and limit are known.

use std::arch::x86_64::__cpuid;
use std::cell::RefCell;
use std::ffi::c_void;
use std::ops::Range;
use std::sync::LazyLock;
use std::{io, mem, ptr};

use corosensei::stack::{DefaultStack, Stack, StackPointer};
use corosensei::{Coroutine, Yielder};
use kernlift_bundle::abi::{CPU_SHARED_ALIGN, CpuContext};

use super::job::Job;
use crate::Grid;
use crate::drivers::Shape;

/// Only the pages that get used take memory.
const STACK_BYTES: usize = 64 << 20;
/// A fiber's stack has this much for each lane: all the local memory that CUDA allows a thread.
const FIBER_BYTES_PER_LANE: usize = 512 << 10;
/// Left below the limit, for frames that do not check it.
const HEADROOM_BYTES: usize = 512 << 10;

/// Asking takes microseconds in a virtual machine.
static IS_AMD: LazyLock<bool> = LazyLock::new(|| __cpuid(0).ebx == u32::from_le_bytes(*b"Auth"));

thread_local! {
    /// Kept for the thread's next launch.
    static SPARE_STACKS: RefCell<Vec<DefaultStack>> = const { RefCell::new(Vec::new()) };
}

#[derive(Clone, Copy)]
#[repr(align(128))]
struct SharedLine {
    _bytes: [u8; CPU_SHARED_ALIGN],
}

const _: () = assert!(align_of::<SharedLine>() == CPU_SHARED_ALIGN);

pub struct Worker<'a> {
    job: &'a Job,
    shared: Vec<SharedLine>,
    /// One for each group of a kernel with barriers; otherwise one.
    stacks: Vec<DefaultStack>,
}

impl<'a> Worker<'a> {
    pub fn new(job: &'a Job) -> io::Result<Self> {
        let lanes = job.needs.lanes.max(1) as usize;
        let (stack_count, stack_bytes) = match job.shape {
            Shape::Grid(grid) if job.needs.barriers => {
                ((grid.threads_in_block() as usize).div_ceil(lanes), lanes * FIBER_BYTES_PER_LANE + HEADROOM_BYTES)
            }
            _ => (1, STACK_BYTES),
        };
        let lines = (job.needs.shared_bytes as usize + grid_of(job).shared_bytes as usize).div_ceil(CPU_SHARED_ALIGN);
        let mut shared = Vec::new();
        shared.try_reserve_exact(lines)?;
        shared.resize(lines, SharedLine { _bytes: [0; CPU_SHARED_ALIGN] });
        let stacks = (0..stack_count).map(|_| take_stack(stack_bytes)).collect::<io::Result<_>>()?;
        Ok(Self { job, shared, stacks })
    }

    /// Runs a map's items, or a kernel's blocks by linear index.
    ///
    /// # Safety
    /// The job's entry is sound to call with its arguments, and no other call is given these units.
    pub unsafe fn run(&mut self, units: Range<u64>) {
        let (job, grid) = (self.job, grid_of(self.job));
        let shared = self.shared.as_mut_ptr().cast();
        let context = |block: u64, stack_limit: usize| {
            let [width, height, _] = grid.blocks.map(u64::from);
            CpuContext {
                state: job.state.get(),
                args: job.args.as_ptr(),
                shared,
                barrier: Some(barrier),
                barrier_data: ptr::null_mut(),
                stack_limit,
                grid_dim: grid.blocks,
                block_dim: grid.threads,
                block_index: [block % width, block / width % height, block / width / height].map(|index| index as u32),
                stopped: 0,
                items: if let Shape::Items { count, .. } = job.shape { count } else { 0 },
                has_quick_divider: (*IS_AMD).into(),
            }
        };
        // SAFETY: the context is filled in as the ABI asks, and the caller vouches for the rest.
        let call =
            |mut context: CpuContext, range: Range<u64>| unsafe { (job.entry)(&mut context, range.start, range.end) };

        let (limit, threads) = (stack_limit(&self.stacks[0]), grid.threads_in_block());
        match job.shape {
            Shape::Items { .. } => corosensei::on_stack(&mut self.stacks[0], || call(context(0, limit), units)),
            Shape::Grid(_) if !job.needs.barriers => corosensei::on_stack(&mut self.stacks[0], || {
                units.for_each(|block| call(context(block, limit), 0..threads));
            }),
            Shape::Grid(_) => {
                let lanes = u64::from(job.needs.lanes.max(1));
                for block in units {
                    run_in_turns(&mut self.stacks, &|group, limit, barrier_data| {
                        let begin = group as u64 * lanes;
                        call(CpuContext { barrier_data, ..context(block, limit) }, begin..threads.min(begin + lanes));
                    });
                }
            }
        }
    }
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        // A thread that is ending has no store left, and the stacks are freed instead.
        let _ = SPARE_STACKS.try_with(|spare| spare.borrow_mut().extend(mem::take(&mut self.stacks)));
    }
}

fn grid_of(job: &Job) -> Grid {
    match job.shape {
        Shape::Grid(grid) => grid,
        Shape::Items { .. } => Grid::new([1; 3], [1; 3]),
    }
}

/// Runs `group` once on each stack, giving it its number, its stack's limit and the data for [`barrier`].
/// Each runs up to its next barrier or its end before any goes on.
fn run_in_turns(stacks: &mut [DefaultStack], group: &dyn Fn(usize, usize, *mut c_void)) {
    let mut fibers = Vec::with_capacity(stacks.len());
    for (index, stack) in stacks.iter_mut().enumerate() {
        let limit = stack_limit(stack);
        let body = move |yielder: &Yielder<(), ()>, ()| group(index, limit, ptr::from_ref(yielder).cast_mut().cast());
        // SAFETY: every fiber runs to its end below, while what it borrows still lives.
        fibers.push(unsafe { Coroutine::with_stack_unchecked(Staggered { stack, index }, body) });
    }
    while !fibers.is_empty() {
        fibers.retain_mut(|fiber| fiber.resume(()).as_yield().is_some());
    }
}

/// Stacks begin on page boundaries, so all fibers' frames would compete for the same few sets of the cache.
struct Staggered<'a> {
    stack: &'a mut DefaultStack,
    index: usize,
}

// SAFETY: it is the same guarded stack, begun less than a page lower and as well aligned.
unsafe impl Stack for Staggered<'_> {
    fn base(&self) -> StackPointer {
        // Five cache lines apart, which visits all 64 lines of a page.
        let offset = self.index * 5 % 64 * 64;
        StackPointer::new(self.stack.base().get() - offset).unwrap_or(self.stack.base())
    }

    fn limit(&self) -> StackPointer {
        self.stack.limit()
    }
}

unsafe extern "C" fn barrier(data: *mut c_void) {
    // SAFETY: the data is the running fiber's yielder, or null where there are no fibers to wait for.
    if let Some(yielder) = unsafe { data.cast::<Yielder<(), ()>>().as_ref() } {
        yielder.suspend(());
    }
}

fn stack_limit(stack: &DefaultStack) -> usize {
    stack.limit().get() + HEADROOM_BYTES
}

fn take_stack(bytes: usize) -> io::Result<DefaultStack> {
    let size = |stack: &DefaultStack| stack.base().get() - stack.limit().get();
    let spare = SPARE_STACKS.try_with(|spare| {
        let mut spare = spare.borrow_mut();
        let index = spare.iter().rposition(|stack| size(stack) >= bytes)?;
        Some(spare.swap_remove(index))
    });
    if let Ok(Some(stack)) = spare {
        return Ok(stack);
    }
    let stack = DefaultStack::new(bytes)?;
    // With huge pages, each of a block's hundreds of stacks would take 2 MiB at its first use.
    // SAFETY: the range is the stack's own mapping, and the advice changes none of its contents.
    unsafe { libc::madvise(ptr::without_provenance_mut(stack.limit().get()), size(&stack), libc::MADV_NOHUGEPAGE) };
    Ok(stack)
}
