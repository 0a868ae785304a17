// Values made on first use: `OnceLock`, `LazyLock` and `Once`, nested, and a lazy `thread_local!` that has a destructor.
// prebuilt: -Copt-level=3
use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{LazyLock, Once, OnceLock};

static RUNS: AtomicU64 = AtomicU64::new(0);
static SEED: OnceLock<u64> = OnceLock::new();
static TABLE: LazyLock<[u64; 32]> = LazyLock::new(|| {
    RUNS.fetch_add(1, Relaxed);
    std::array::from_fn(|at| seed().rotate_left(at as u32) * 3)
});
static GREETED: Once = Once::new();
static BROKEN: OnceLock<u64> = OnceLock::new();

fn seed() -> u64 {
    *SEED.get_or_init(|| RUNS.fetch_add(16, Relaxed) * 0 + 0x1234_5678)
}

struct Scratch([u64; 4]);

impl Drop for Scratch {
    fn drop(&mut self) {
        std::hint::black_box(&mut self.0);
    }
}

thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::new(Scratch([seed(); 4])));

#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernel(i: u64, input: *const u64, out: *mut u64) {
    let (selector, x) = unsafe { (*input, *input.add(i as usize)) };
    // Those that wait for an initialiser that fails must not wait for ever.
    let late = *BROKEN.get_or_init(|| {
        // fault 1, item 0: no value for selector 1
        assert!(selector != 1, "no value for selector {selector}");
        5
    });
    let mut was_poisoned = false;
    GREETED.call_once_force(|state| {
        was_poisoned = state.is_poisoned();
        RUNS.fetch_add(256, Relaxed);
    });
    SCRATCH.with_borrow_mut(|scratch| scratch.0[1] = TABLE[x as usize % 32]);
    let kept = SCRATCH.with_borrow(|scratch| scratch.0[0] ^ scratch.0[1]);
    let own = OnceLock::new();
    let local = own.get_or_init(|| x >> 3) ^ own.get_or_init(|| 9) >> 1;
    unsafe { *out.add(i as usize) = (kept ^ local) + late + RUNS.load(Relaxed) + u64::from(was_poisoned) };
}
