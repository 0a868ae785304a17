// Rust's allocator: vectors, boxes, over-aligned values, and a table that outlives the item that built it.
// words: 4
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::OnceLock;

/// Only the host uses it.
struct Wrapper;

unsafe impl GlobalAlloc for Wrapper {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Wrapper = Wrapper;

#[derive(Clone, Copy)]
#[repr(align(256))]
struct Page(u64);

static SQUARES: OnceLock<Vec<u64>> = OnceLock::new();

#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernel(i: usize, input: *const u64, out: *mut u64) {
    let seed = unsafe { *input.add(i) };
    let mut grown = Vec::new();
    (0..seed % 100).for_each(|n| grown.push(seed.rotate_left(n as u32)));
    grown.retain(|value| value % 3 == 0);
    grown.shrink_to_fit();

    let mut counts = vec![0u32; 1 + seed as usize % 50];
    for value in &grown {
        let at = *value as usize % counts.len();
        counts[at] += 1;
    }

    let mut pages = Vec::new();
    (0..seed % 6 + 1).for_each(|n| pages.push(Page(seed ^ n)));
    let steps: Vec<Box<dyn Fn(u64) -> u64>> = vec![Box::new(move |x| x ^ seed), Box::new(|x| x.wrapping_mul(pages[0].0))];

    let words = [
        grown.iter().fold(0u64, |sum, value| sum.wrapping_mul(31) ^ value),
        counts.iter().fold(0u64, |sum, &count| sum.wrapping_mul(31) + u64::from(count)),
        steps.iter().fold(pages.as_ptr() as u64 % 256 + 1, |value, step| step(value)),
        SQUARES.get_or_init(|| (0..64).map(|n| n * n).collect())[seed as usize % 64],
    ];
    unsafe { out.add(i * 4).cast::<[u64; 4]>().write(words) }
}
