//! The exact decimal digits of a binary float.

const WORD: u64 = 1_000_000_000;
const WORD_DIGITS: u64 = 9;

/// Enough for the 767 significant digits that a `double` can have, and the 11,514 of a `long double`.
pub const DOUBLE_WORDS: usize = 87;
pub const EXTENDED_WORDS: usize = 1281;

/// A whole number in base 10^9, low word first, times a power of ten. A *place* is the power of ten of a digit.
pub struct Decimal<'a> {
    words: &'a mut [u32],
    length: usize,
    /// The place of the lowest word's lowest digit.
    lowest: i64,
    /// Rounding has dropped the digits below this place.
    cut: i64,
}

impl<'a> Decimal<'a> {
    /// Of `mantissa` times 2 to the `exponent`.
    pub fn new(words: &'a mut [u32], mantissa: u64, exponent: i32) -> Self {
        let zeros = mantissa.trailing_zeros() % 64;
        let exponent = if mantissa == 0 { 0 } else { exponent + zeros as i32 };
        // Halving is multiplying by five, with the point moved.
        let lowest = exponent.min(0).into();
        let (base, step) = if exponent < 0 { (5u64, 13) } else { (2, 31) };
        let mut decimal = Self { words, length: 0, lowest, cut: lowest };
        decimal.scale(0, 1, mantissa >> zeros);
        let mut left = exponent.unsigned_abs();
        while left > 0 {
            decimal.scale(0, base.pow(left.min(step)), 0);
            left -= left.min(step);
        }
        decimal
    }

    /// Multiplies the words from `first` on, and adds to them.
    #[inline(never)]
    fn scale(&mut self, first: usize, factor: u64, mut carry: u64) {
        for (at, word) in self.words.iter_mut().enumerate().skip(first) {
            if at < self.length {
                carry += u64::from(*word) * factor;
            } else if carry == 0 {
                break;
            }
            (*word, carry, self.length) = ((carry % WORD) as u32, carry / WORD, self.length.max(at + 1));
        }
    }

    fn word(&self, at: usize) -> u32 {
        self.words.get(at).filter(|_| at < self.length).map_or(0, |&word| word)
    }

    /// The word that holds a place which is not below the lowest, and the place's unit in it.
    fn find(&self, place: i64) -> (usize, u32) {
        let index = place.abs_diff(self.lowest);
        ((index / WORD_DIGITS) as usize, 10u32.pow((index % WORD_DIGITS) as u32))
    }

    #[inline(never)]
    pub fn digit(&self, place: i64) -> u8 {
        let (at, unit) = self.find(place);
        if place < self.cut { 0 } else { (self.word(at) / unit.max(1) % 10) as u8 }
    }

    /// The place of the first digit, which is 0 for zero.
    pub fn highest(&self) -> i64 {
        let top = self.length.saturating_sub(1);
        self.lowest + (top as u64 * WORD_DIGITS) as i64 + i64::from(self.word(top).checked_ilog10().unwrap_or(0))
    }

    /// The place of the last digit that is not 0, or else the highest.
    #[inline(never)]
    pub fn last(&self) -> i64 {
        let highest = self.highest();
        (self.cut..highest).find(|&place| self.digit(place) != 0).unwrap_or(highest)
    }

    /// Drops the digits below `place`, with ties to even.
    pub fn round(&mut self, place: i64) {
        let first = self.digit(place - 1);
        if first > 5 || first == 5 && (self.last() < place - 1 || self.digit(place) % 2 == 1) {
            let (at, unit) = self.find(place);
            self.scale(at, 1, unit.into());
        }
        self.cut = self.cut.max(place);
    }
}
