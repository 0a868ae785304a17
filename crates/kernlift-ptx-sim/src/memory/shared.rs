//! A block's shared memory, which remembers who used each part of it.

use std::ops::Range;

use super::{Extent, JUNK, Ordering, Space, from_bytes, nearest, to_bytes};
use crate::error::{Error, ErrorKind, Result};
use crate::lanes::{lanes, select};

#[derive(Clone, Copy)]
pub(crate) struct SharedAccess {
    /// Up to 8 bytes.
    pub size: usize,
    pub writes: bool,
    /// Atomic or volatile. Two such accesses never race.
    pub is_strong: bool,
    pub ptx_line: u32,
}

/// The default is ordered before everything.
#[derive(Clone, Copy, Default)]
struct Record {
    time: u64,
    ptx_line: u32,
    thread: u16,
}

// The kinds of access are the combinations of these bits.
const WRITE: usize = 1;
const STRONG: usize = 2;

struct Variable {
    bytes: Vec<u8>,
    written: Vec<bool>,
    /// A cell is 4 bytes until a smaller access makes it 1.
    cell_shift: u32,
    /// For each kind of access that has occurred, two records for each cell. Two are enough that one of them is by
    /// another thread than whichever comes next.
    history: [Vec<[Record; 2]>; 4],
    /// When each kind last occurred anywhere in the variable.
    latest: [u64; 4],
}

pub(crate) struct SharedMemory<'a> {
    extents: &'a [Extent],
    /// Made on first use, since a module's kernels each use only some.
    variables: Vec<Option<Variable>>,
    pub ordering: Ordering,
    /// Whether a thread has given up, and so left unwritten what the others count on.
    pub is_abandoned: bool,
}

impl<'a> SharedMemory<'a> {
    pub fn new(extents: &'a [Extent], thread_count: usize) -> Self {
        let ordering = Ordering::new(if extents.is_empty() { 0 } else { thread_count });
        Self { extents, variables: extents.iter().map(|_| None).collect(), ordering, is_abandoned: false }
    }

    /// The variable that `address` is in or near.
    #[inline]
    pub fn open(&mut self, address: u64, access: SharedAccess) -> Result<SharedView<'_>> {
        let index = nearest(self.extents, Space::Shared, address)?;
        let extent = self.extents[index];
        let variable = self.variables[index].get_or_insert_with(|| Variable::new(extent.size));
        let kind = if access.writes { WRITE } else { 0 } | if access.is_strong { STRONG } else { 0 };
        variable.prepare(kind, access.size);
        variable.latest[kind] = self.ordering.now();
        let may_race = |other: usize| {
            (kind | other) & WRITE != 0
                && kind & other & STRONG == 0
                && !self.ordering.precedes_all(variable.latest[other])
        };
        let rivals = select(0b1111, may_race);
        Ok(SharedView {
            extent,
            variable,
            ordering: &self.ordering,
            access,
            kind,
            rivals,
            is_abandoned: self.is_abandoned,
        })
    }
}

/// A variable, opened for one instruction's accesses.
pub(crate) struct SharedView<'a> {
    pub extent: Extent,
    variable: &'a mut Variable,
    ordering: &'a Ordering,
    access: SharedAccess,
    kind: usize,
    /// One bit for each kind of access that this one may race with.
    rivals: u32,
    is_abandoned: bool,
}

impl SharedView<'_> {
    /// Reading some unwritten bytes is allowed, since they may be padding.
    #[inline(always)]
    pub fn read(&mut self, address: u64, thread: usize) -> Result<u64> {
        let range = self.extent.range(Space::Shared, address, self.access.size)?;
        if !self.variable.written[range.clone()].iter().any(|&written| written) && !self.is_abandoned {
            return Err(unwritten(range.start));
        }
        self.record(range.clone(), thread, self.rivals)?;
        Ok(from_bytes(&self.variable.bytes[range]))
    }

    #[inline(always)]
    pub fn write(&mut self, address: u64, thread: usize, value: u64) -> Result<()> {
        let range = self.extent.range(Space::Shared, address, self.access.size)?;
        // Threads commonly all set one flag to the same value, which does no harm.
        let is_repeat = (from_bytes(&self.variable.bytes[range.clone()]) ^ value) << (64 - 8 * range.len()) == 0;
        self.record(range.clone(), thread, self.rivals & !(u32::from(is_repeat) << self.kind))?;
        to_bytes(&mut self.variable.bytes[range.clone()], value);
        if self.variable.written[range.clone()].iter().any(|&written| !written) {
            self.variable.written[range].fill(true);
        }
        Ok(())
    }

    #[inline(always)]
    fn record(&mut self, range: Range<usize>, thread: usize, rivals: u32) -> Result<()> {
        let (Variable { history, cell_shift, .. }, ordering) = (&mut *self.variable, self.ordering);
        let is_ordered = |record: &Record| ordering.precedes(record.thread.into(), record.time, thread);
        let cells = range.start >> *cell_shift..range.end >> *cell_shift;
        for rival in lanes(rivals) {
            if let Some(record) = history[rival][cells.clone()].as_flattened().iter().find(|record| !is_ordered(record))
            {
                return Err(race(record, rival, range.start));
            }
        }
        for records in &mut history[self.kind][cells] {
            let replaced = usize::from(!is_ordered(&records[0]));
            records[replaced] = Record { time: ordering.now(), ptx_line: self.access.ptx_line, thread: thread as u16 };
        }
        Ok(())
    }
}

impl Variable {
    #[cold]
    fn new(size: usize) -> Self {
        let (history, latest) = Default::default();
        Self { bytes: vec![JUNK; size], written: vec![false; size], cell_shift: 2, history, latest }
    }

    #[inline]
    fn prepare(&mut self, kind: usize, size: usize) {
        if size < 1 << self.cell_shift {
            self.split_cells();
        }
        if self.history[kind].is_empty() {
            self.history[kind].resize(self.bytes.len().next_multiple_of(4) >> self.cell_shift, Default::default());
        }
    }

    #[cold]
    fn split_cells(&mut self) {
        self.cell_shift = 0;
        for history in &mut self.history {
            *history = history.iter().flat_map(|&records| [records; 4]).collect();
        }
    }
}

#[cold]
fn race(&Record { ptx_line, thread, .. }: &Record, kind: usize, offset: usize) -> Error {
    let access = ["a read", "a write", "an atomic read", "an atomic write"][kind];
    let message =
        format!("races with {access} by thread {thread} on PTX line {ptx_line}, at offset {offset} of shared memory");
    Error::new(ErrorKind::Race, message)
}

#[cold]
fn unwritten(offset: usize) -> Error {
    Error::new(
        ErrorKind::UnwrittenShared,
        format!("is of shared memory that no thread has written, at offset {offset}"),
    )
}
