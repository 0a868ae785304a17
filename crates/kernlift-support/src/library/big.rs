//! Natural numbers of up to `N` 32-bit limbs, with just what reading a float takes.

pub struct Big<const N: usize> {
    /// The least significant first.
    limbs: [u32; N],
    /// The last of these is not zero.
    used: usize,
}

impl<const N: usize> Big<N> {
    pub fn new(value: u32) -> Self {
        let mut big = Self { limbs: [0; N], used: 0 };
        big.multiply_add(1, value);
        big
    }

    pub fn is_zero(&self) -> bool {
        self.used == 0
    }

    pub fn bits(&self) -> i32 {
        let top = self.limbs.get(self.used.wrapping_sub(1));
        top.map_or(0, |top| 32 * self.used as i32 - top.leading_zeros() as i32)
    }

    pub fn multiply_add(&mut self, factor: u32, addend: u32) {
        let mut carry = addend;
        for limb in self.limbs.iter_mut().take(self.used) {
            (*limb, carry) = limb.carrying_mul(factor, carry);
        }
        if let Some(next) = self.limbs.get_mut(self.used).filter(|_| carry != 0) {
            *next = carry;
            self.used += 1;
        }
    }

    /// `base` is at most 5. An exponent below zero counts as zero.
    pub fn multiply_by_power(&mut self, base: u32, mut exponent: i32) {
        while exponent > 0 {
            self.multiply_add(base.pow(exponent.min(13) as u32), 0);
            exponent -= 13;
        }
    }

    /// Subtracts `other` unless it is larger, and tells whether it did.
    pub fn take(&mut self, other: &Self) -> bool {
        let pairs = self.limbs.iter().zip(&other.limbs).take(self.used.max(other.used));
        if pairs.fold(false, |borrow, (own, other)| own.borrowing_sub(*other, borrow).1) {
            return false;
        }
        let (mut borrow, mut used) = (false, 0);
        for (at, (own, other)) in self.limbs.iter_mut().zip(&other.limbs).take(self.used).enumerate() {
            (*own, borrow) = own.borrowing_sub(*other, borrow);
            used = if *own == 0 { used } else { at + 1 };
        }
        self.used = used;
        true
    }
}
