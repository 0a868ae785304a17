//! `rand`, `random`, `rand_r` and the `rand48` family, with glibc's sequences.

/// Each word is the sum of those 31 and 3 before it.
struct Additive {
    words: [u32; 31],
    next: usize,
    is_seeded: bool,
}

/// 48 bits, the lowest first.
type Congruential = [u16; 3];

#[unsafe(export_name = "__kernlift_item_random")]
static mut RANDOM: Additive = Additive { words: [0; 31], next: 0, is_seeded: false };
#[unsafe(export_name = "__kernlift_item_rand48")]
static mut RAND48: Congruential = [0; 3];
#[unsafe(export_name = "__kernlift_item_seed48")]
static mut REPLACED48: Congruential = [0; 3];

stand_in! {
    rand() -> u32 = Additive::draw(&raw mut RANDOM);
    srand(seed: u32) = Additive::seed(&raw mut RANDOM, seed);
    random() -> u64 = rand().into();
    srandom(seed: u32) = srand(seed);
    rand_r(state: &mut u32) -> u32 = [11, 10, 10].into_iter().fold(0, |so_far, bits| {
        *state = state.wrapping_mul(1_103_515_245).wrapping_add(12345);
        so_far << bits | *state >> 16 & ((1 << bits) - 1)
    });

    erand48(state: *mut Congruential) -> f64 = step48(&mut *state) as f64 / (1u64 << 48) as f64;
    nrand48(state: *mut Congruential) -> u64 = step48(&mut *state) >> 17;
    jrand48(state: *mut Congruential) -> i64 = ((step48(&mut *state) >> 16) as i32).into();
    drand48() -> f64 = erand48(&raw mut RAND48);
    lrand48() -> u64 = nrand48(&raw mut RAND48);
    mrand48() -> i64 = jrand48(&raw mut RAND48);
    srand48(seed: u64) = RAND48 = [0x330e, seed as u16, (seed >> 16) as u16];
    seed48(state: *const Congruential) -> *mut Congruential = {
        (REPLACED48, RAND48) = (RAND48, *state);
        &raw mut REPLACED48
    };
}

impl Additive {
    #[inline(never)]
    unsafe fn seed(state: *mut Self, seed: u32) {
        // SAFETY: each item has its own, and no other reference to it is alive.
        let state = unsafe { &mut *state };
        let mut word = seed.max(1);
        for place in &mut state.words {
            *place = word;
            word = (16807 * i64::from(word as i32)).rem_euclid(i32::MAX.into()) as u32;
        }
        (state.next, state.is_seeded) = (0, true);
        for _ in 0..310 {
            state.step();
        }
    }

    unsafe fn draw(state: *mut Self) -> u32 {
        // SAFETY: each item has its own, and no other reference to it is alive.
        unsafe {
            if !(*state).is_seeded {
                Self::seed(state, 1);
            }
            (*state).step()
        }
    }

    fn step(&mut self) -> u32 {
        let rear = self.next.min(30);
        let front = if rear < 28 { rear + 3 } else { rear - 28 };
        self.words[front] = self.words[front].wrapping_add(self.words[rear]);
        self.next = if rear < 30 { rear + 1 } else { 0 };
        self.words[front] >> 1
    }
}

fn step48(state: &mut Congruential) -> u64 {
    let old = state.iter().rev().fold(0, |so_far, &part| so_far << 16 | u64::from(part));
    let new = old.wrapping_mul(0x5_deec_e66d).wrapping_add(11) & ((1 << 48) - 1);
    *state = [0, 16, 32].map(|shift| (new >> shift) as u16);
    new
}
