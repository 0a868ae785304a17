//! `std::hash` of bytes, and how unordered containers grow. Both decide the order in which those are iterated.

/// The numbers of buckets that libstdc++ chooses among.
static PRIMES: [u32; 256] = [
    2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89, 97, 103, 109, 113, 127,
    137, 139, 149, 157, 167, 179, 193, 199, 211, 227, 241, 257, 277, 293, 313, 337, 359, 383, 409, 439, 467, 503, 541,
    577, 619, 661, 709, 761, 823, 887, 953, 1031, 1109, 1193, 1289, 1381, 1493, 1613, 1741, 1879, 2029, 2179, 2357,
    2549, 2753, 2971, 3209, 3469, 3739, 4027, 4349, 4703, 5087, 5503, 5953, 6427, 6949, 7517, 8123, 8783, 9497, 10273,
    11113, 12011, 12983, 14033, 15173, 16411, 17749, 19183, 20753, 22447, 24281, 26267, 28411, 30727, 33223, 35933,
    38873, 42043, 45481, 49201, 53201, 57557, 62233, 67307, 72817, 78779, 85229, 92203, 99733, 107897, 116731, 126271,
    136607, 147793, 159871, 172933, 187091, 202409, 218971, 236897, 256279, 277261, 299951, 324503, 351061, 379787,
    410857, 444487, 480881, 520241, 562841, 608903, 658753, 712697, 771049, 834181, 902483, 976369, 1056323, 1142821,
    1236397, 1337629, 1447153, 1565659, 1693859, 1832561, 1982627, 2144977, 2320627, 2510653, 2716249, 2938679,
    3179303, 3439651, 3721303, 4026031, 4355707, 4712381, 5098259, 5515729, 5967347, 6456007, 6984629, 7556579,
    8175383, 8844859, 9569143, 10352717, 11200489, 12117689, 13109983, 14183539, 15345007, 16601593, 17961079,
    19431899, 21023161, 22744717, 24607243, 26622317, 28802401, 31160981, 33712729, 36473443, 39460231, 42691603,
    46187573, 49969847, 54061849, 58488943, 63278561, 68460391, 74066549, 80131819, 86693767, 93793069, 101473717,
    109783337, 118773397, 128499677, 139022417, 150406843, 162723577, 176048909, 190465427, 206062531, 222936881,
    241193053, 260944219, 282312799, 305431229, 330442829, 357502601, 386778277, 418451333, 452718089, 489790921,
    529899637, 573292817, 620239453, 671030513, 725980837, 785430967, 849749479, 919334987, 994618837, 1076067617,
    1164186217, 1259520799, 1362662261, 1474249943, 1594975441, 1725587117, 1866894511, 2019773507, 2185171673,
    2364114217, 2557710269, 2767159799, 2993761039, 3238918481, 3504151727, 3791104843, 4101556399, 4294967291,
];

/// A container's first insertion makes room for this many elements.
const FIRST_CAPACITY: usize = 11;

#[repr(C)]
struct Policy {
    max_load_factor: f32,
    /// How many elements the buckets take.
    capacity: usize,
}

#[repr(C)]
struct Growth {
    is_needed: bool,
    buckets: usize,
}

impl Policy {
    fn settle_on(&mut self, buckets: usize) -> usize {
        self.capacity = (buckets as f64 * f64::from(self.max_load_factor)) as usize;
        buckets
    }
}

#[unsafe(export_name = "__kernlift_lib__ZNKSt8__detail20_Prime_rehash_policy11_M_next_bktEm")]
extern "C" fn choose_buckets(policy: &mut Policy, least: usize) -> usize {
    let prime = PRIMES.get(PRIMES.partition_point(|&prime| (prime as usize) < least));
    if least == 0 { 1 } else { policy.settle_on(prime.map_or(least, |&prime| prime as usize)) }
}

#[unsafe(export_name = "__kernlift_lib__ZNKSt8__detail20_Prime_rehash_policy14_M_need_rehashEmmm")]
extern "C" fn plan_growth(policy: &mut Policy, buckets: usize, present: usize, added: usize) -> Growth {
    let elements = present + added;
    if elements > policy.capacity {
        let room = if policy.capacity == 0 { elements.max(FIRST_CAPACITY) } else { elements };
        let needed = room as f64 / f64::from(policy.max_load_factor);
        if needed >= buckets as f64 {
            return Growth { is_needed: true, buckets: choose_buckets(policy, (needed as usize + 1).max(2 * buckets)) };
        }
        policy.settle_on(buckets);
    }
    Growth { is_needed: false, buckets: 0 }
}

/// MurmurHash64A.
#[unsafe(export_name = "__kernlift_lib__ZSt11_Hash_bytesPKvmm")]
unsafe extern "C" fn hash_bytes(start: *const u8, len: usize, seed: u64) -> u64 {
    // SAFETY: `start` leads to `len` bytes.
    let bytes = if len == 0 { &[] } else { unsafe { core::slice::from_raw_parts(start, len) } };
    let (spread, fold) = (|word: u64| word.wrapping_mul(0xc6a4_a793_5bd1_e995), |word: u64| word ^ word >> 47);
    let (words, rest) = bytes.as_chunks();
    let mut hash = seed ^ spread(len as u64);
    for &word in words {
        hash = spread(hash ^ spread(fold(spread(u64::from_le_bytes(word)))));
    }
    if !rest.is_empty() {
        hash = spread(hash ^ rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)));
    }
    fold(spread(fold(hash)))
}
