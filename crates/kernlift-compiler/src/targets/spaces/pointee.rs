//! What a value may point to.

use super::{GLOBAL, LOCAL, SHARED};

/// A set of address spaces. Null, and any other address that is never accessed, is in none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Spaces(u8);

impl Spaces {
    const EACH: [u32; 3] = [GLOBAL, SHARED, LOCAL];
    pub const ANY: Self = Self(1 << GLOBAL | 1 << SHARED | 1 << LOCAL);

    pub fn contains(self, space: u32) -> bool {
        self.0 & 1 << space != 0
    }

    pub fn names(self) -> Vec<&'static str> {
        let named = Self::EACH.into_iter().zip(["global", "shared", "local"]);
        named.filter(|&(space, _)| self.contains(space)).map(|(_, name)| name).collect()
    }

    pub fn single(self) -> Option<u32> {
        self.0.is_power_of_two().then(|| self.0.trailing_zeros())
    }
}

/// Places in memory. A record is a local variable that is told apart from the rest of local memory, by its number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pointee {
    /// Anywhere in these, but for the records.
    spaces: Spaces,
    /// A bit for each.
    records: u64,
    /// Into each of the records, if there are any and it is known.
    offset: Option<i64>,
}

impl Pointee {
    pub const MAX_RECORDS: usize = u64::BITS as usize;
    pub const ANY: Self = Self { spaces: Spaces::ANY, records: u64::MAX, offset: None };

    pub fn in_space(space: u32) -> Self {
        match Spaces::EACH.contains(&space) {
            true => Self { spaces: Spaces(1 << space), ..Self::default() },
            false => Self::ANY,
        }
    }

    pub fn record(number: usize) -> Self {
        Self { spaces: Spaces::default(), records: 1 << number, offset: Some(0) }
    }

    pub fn or(self, other: Self) -> Self {
        let offset = match (self.records, other.records) {
            (0, _) => other.offset,
            (_, 0) => self.offset,
            _ => self.offset.filter(|_| self.offset == other.offset),
        };
        Self { spaces: Spaces(self.spaces.0 | other.spaces.0), records: self.records | other.records, offset }
    }

    /// Returns whether that changed it.
    pub fn grow(&mut self, other: Self) -> bool {
        std::mem::replace(self, self.or(other)) != *self
    }

    /// `None` is any distance.
    pub fn moved(self, bytes: Option<i64>) -> Self {
        Self { offset: self.offset.zip(bytes).and_then(|(offset, bytes)| offset.checked_add(bytes)), ..self }
    }

    /// In the same spaces, without saying which record.
    pub fn blurred(self) -> Self {
        if self.spaces().contains(LOCAL) { self.or(Self { spaces: Spaces(1 << LOCAL), ..Self::ANY }) } else { self }
    }

    pub fn spaces(self) -> Spaces {
        Spaces(self.spaces.0 | u8::from(self.records != 0) << LOCAL)
    }

    fn whole_spaces(self) -> impl Iterator<Item = usize> {
        Spaces::EACH.into_iter().filter(move |&space| self.spaces.contains(space)).map(|space| space as usize)
    }

    fn records(self) -> impl Iterator<Item = usize> {
        let without_lowest = std::iter::successors(Some(self.records), |left| Some(left & left.checked_sub(1)?));
        without_lowest.take_while(|&left| left != 0).map(|left| left.trailing_zeros() as usize)
    }

    /// Which bytes of a record an access covers.
    fn bytes(self, size: Option<u64>) -> [i64; 2] {
        match self.offset.zip(size) {
            Some((start, size)) => [start, start.saturating_add_unsigned(size)],
            None => [i64::MIN, i64::MAX],
        }
    }
}

/// What the values in memory may point to: one summary for each space, and one for each field of a record.
pub struct Memory {
    spaces: [Pointee; LOCAL as usize + 1],
    records: [Vec<([i64; 2], Pointee)>; Pointee::MAX_RECORDS],
    /// For each record, of all its fields.
    wholes: [Pointee; Pointee::MAX_RECORDS],
}

impl Memory {
    pub fn new() -> Self {
        let wholes = [Pointee::default(); Pointee::MAX_RECORDS];
        Self { spaces: Default::default(), records: std::array::from_fn(|_| Vec::new()), wholes }
    }

    /// `None` is any size.
    pub fn load(&self, from: Pointee, size: Option<u64>) -> Pointee {
        let mut found = from.whole_spaces().map(|space| self.spaces[space]).fold(Pointee::default(), Pointee::or);
        let [start, end] = from.bytes(size);
        for record in from.records() {
            if start == i64::MIN {
                found.grow(self.wholes[record]);
            } else {
                let read = self.records[record].iter().filter(|(bytes, _)| bytes[0] < end && start < bytes[1]);
                found = read.fold(found, |found, &(_, value)| found.or(value));
            }
        }
        found
    }

    /// Returns whether that changed anything.
    pub fn store(&mut self, to: Pointee, size: Option<u64>, value: Pointee) -> bool {
        let (bytes, mut changed) = (to.bytes(size), false);
        for space in to.whole_spaces() {
            changed |= self.spaces[space].grow(value);
        }
        for record in to.records().filter(|_| value != Pointee::default()) {
            self.wholes[record].grow(value);
            let fields = &mut self.records[record];
            match fields.iter_mut().find(|field| field.0 == bytes) {
                Some((_, held)) => changed |= held.grow(value),
                None => {
                    fields.push((bytes, value));
                    changed = true;
                }
            }
        }
        changed
    }
}
