//! What every case needs: an entry, inputs that differ by item, and results as words.

use std::array;
use std::hash::{Hash, Hasher};

/// Exports the entry, over a `fn(&mut Input) -> [u64; N]`. Only two warps of items run it, to save time.
#[macro_export]
macro_rules! kernel {
    ($run:path) => {
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn kernel(i: usize, input: *const u64, out: *mut u64) {
            if i >= 64 {
                return;
            }
            // SAFETY: the runner passes a word of input for each item, and room for the words that the case names.
            unsafe {
                let words = $run(&mut $crate::Input(*input.add(i)));
                out.add(i * words.len()).copy_from(words.as_ptr(), words.len());
            }
        }
    };
}

/// A stream of numbers from the item's word.
pub struct Input(pub u64);

impl Input {
    #[inline(never)]
    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed ^ mixed >> 27
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.word() >> 32) as usize % limit
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * (self.word() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn bytes<const N: usize>(&mut self) -> [u8; N] {
        array::from_fn(|_| self.word() as u8)
    }

    /// Up to `most` bytes of `alphabet`.
    pub fn text(&mut self, alphabet: &str, most: usize) -> String {
        (0..self.below(most + 1)).map(|_| char::from(alphabet.as_bytes()[self.below(alphabet.len())])).collect()
    }
}

struct Digest(u64);

impl Hasher for Digest {
    #[inline(never)]
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |sum, &byte| (sum ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

pub fn digest(value: impl Hash) -> u64 {
    let mut digest = Digest(1);
    value.hash(&mut digest);
    digest.finish()
}

/// Changes with any bit of any of the numbers.
pub fn floats<'a, F: Copy + Into<f64> + 'a>(numbers: impl IntoIterator<Item = &'a F>) -> u64 {
    let mut digest = Digest(1);
    numbers.into_iter().for_each(|&number| digest.write_u64(number.into().to_bits()));
    digest.finish()
}
