//! `qsort` and `bsearch`. The sort is stable, as glibc's is, but merges in place, so it needs no heap.

use core::mem::MaybeUninit;
use core::ptr::null;

type Compare = unsafe extern "C" fn(*const u8, *const u8) -> i32;
type CompareWith = unsafe extern "C" fn(*const u8, *const u8, *mut u8) -> i32;

stand_in! {
    qsort(start: *mut u8, count: usize, size: usize, compare: Compare) =
        Array { start, size, is_less: |a, b| compare(b, a) > 0 }.sort(count);
    qsort_r(start: *mut u8, count: usize, size: usize, compare: CompareWith, context: *mut u8) =
        Array { start, size, is_less: |a, b| compare(b, a, context) > 0 }.sort(count);
    bsearch(key: *const u8, start: *const u8, count: usize, size: usize, compare: Compare) -> *const u8 = {
        let (mut low, mut high) = (0, count);
        while low < high {
            let middle = (low + high) / 2;
            match compare(key, start.add(middle * size)) {
                0 => return start.add(middle * size),
                ..0 => high = middle,
                1.. => low = middle + 1,
            }
        }
        null()
    };
}

/// `start` leads to as many elements of `size` bytes as are sorted.
struct Array<F> {
    start: *mut u8,
    size: usize,
    is_less: F,
}

/// Two sorted runs, side by side: their start, where they meet, and their end.
type Runs = [usize; 3];

impl<F: Fn(*const u8, *const u8) -> bool> Array<F> {
    fn sort(&self, count: usize) {
        let mut width = 1;
        while width < count {
            let mut start = 0;
            while start + width < count {
                self.merge([start, start + width, count.min(start + 2 * width)]);
                start += 2 * width;
            }
            width *= 2;
        }
    }

    /// Swaps the end of the first run with the start of the second, which leaves two merges of half the size.
    fn merge(&self, mut runs: Runs) {
        let (mut waiting, mut depth) = ([MaybeUninit::<Runs>::uninit(); 64], 0);
        loop {
            let [start, meeting, end] = runs;
            if start < meeting && meeting < end && self.is_before(meeting, meeting - 1) {
                let middle = (start + end) / 2;
                let (mut cut, mut limit) = (start.max((middle + meeting).saturating_sub(end)), meeting.min(middle));
                while cut < limit {
                    let probe = (cut + limit) / 2;
                    if self.is_before(middle + meeting - 1 - probe, probe) { limit = probe } else { cut = probe + 1 }
                }
                let other_cut = middle + meeting - cut;
                self.rotate([cut, meeting, other_cut]);
                waiting[depth % 64].write([middle, other_cut, end]);
                (runs, depth) = ([start, cut, middle], depth + 1);
            } else if depth > 0 {
                depth -= 1;
                // SAFETY: it was written when `depth` grew past it.
                runs = unsafe { waiting[depth % 64].assume_init() };
            } else {
                return;
            }
        }
    }

    fn rotate(&self, [mut start, mut meeting, end]: Runs) {
        let mut next = meeting;
        while start < meeting && meeting < end {
            self.swap(start, next);
            (start, next) = (start + 1, next + 1);
            if next == end {
                next = meeting;
            } else if start == meeting {
                meeting = next;
            }
        }
    }

    fn is_before(&self, a: usize, b: usize) -> bool {
        (self.is_less)(self.element(a), self.element(b))
    }

    fn element(&self, at: usize) -> *mut u8 {
        self.start.wrapping_add(at * self.size)
    }

    fn swap(&self, a: usize, b: usize) {
        if (self.start.addr() | self.size).is_multiple_of(4) {
            self.swap_as::<u32>(a, b)
        } else {
            self.swap_as::<u8>(a, b)
        }
    }

    fn swap_as<T>(&self, a: usize, b: usize) {
        let [a, b] = [a, b].map(|at| self.element(at).cast::<MaybeUninit<T>>());
        for part in 0..self.size / size_of::<T>() {
            // SAFETY: both are elements of the array, and are aligned for `T`.
            unsafe { a.add(part).swap(b.add(part)) }
        }
    }
}
