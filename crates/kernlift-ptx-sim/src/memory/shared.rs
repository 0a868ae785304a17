//! A block's shared memory, which remembers who used each part of it.

use std::ops::Range;

use super::{Extent, JUNK, Ordering, Space, find};
use crate::error::{Error, ErrorKind, Result};

/// Who makes an access, and how.
#[derive(Clone, Copy, Default)]
pub(crate) struct Accessor {
    pub thread: u16,
    pub ptx_line: u32,
    /// Atomic or volatile. Two such accesses never race.
    pub is_strong: bool,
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
}

pub(crate) struct SharedMemory<'a> {
    extents: &'a [Extent],
    /// Made on first use, since a module's kernels each use only some.
    variables: Vec<Option<Variable>>,
    pub ordering: Ordering,
}

impl<'a> SharedMemory<'a> {
    pub fn new(extents: &'a [Extent], thread_count: usize) -> Self {
        let ordering = Ordering::new(if extents.is_empty() { 0 } else { thread_count });
        Self { extents, variables: extents.iter().map(|_| None).collect(), ordering }
    }

    /// Reading some unwritten bytes is allowed, since they may be padding.
    #[inline]
    pub fn read(&mut self, address: u64, size: usize, accessor: Accessor) -> Result<&[u8]> {
        let (variable, range, ordering) = self.find(address, size)?;
        if !variable.written[range.clone()].contains(&true) {
            let message = format!("is of shared memory that no thread has written, at offset {}", range.start);
            return Err(Error::new(ErrorKind::UnwrittenShared, message));
        }
        variable.access(range.clone(), accessor, 0, false, ordering)?;
        Ok(&variable.bytes[range])
    }

    /// Returns the bytes to overwrite. `is_same` tells whether they hold the new value already.
    #[inline]
    pub fn write(
        &mut self,
        address: u64,
        size: usize,
        accessor: Accessor,
        is_same: impl Fn(&[u8]) -> bool,
    ) -> Result<&mut [u8]> {
        let (variable, range, ordering) = self.find(address, size)?;
        variable.access(range.clone(), accessor, WRITE, is_same(&variable.bytes[range.clone()]), ordering)?;
        variable.written[range.clone()].fill(true);
        Ok(&mut variable.bytes[range])
    }

    #[inline]
    fn find(&mut self, address: u64, size: usize) -> Result<(&mut Variable, Range<usize>, &Ordering)> {
        let (index, range) = find(self.extents, Space::Shared, address, size)?;
        let variable = self.variables[index].get_or_insert_with(|| Variable::new(self.extents[index].size));
        Ok((variable, range, &self.ordering))
    }
}

impl Variable {
    #[cold]
    fn new(size: usize) -> Self {
        Self { bytes: vec![JUNK; size], written: vec![false; size], cell_shift: 2, history: Default::default() }
    }

    /// `is_repeat` marks a write of the value that is already there. Threads commonly all set one flag so.
    #[inline]
    fn access(
        &mut self,
        range: Range<usize>,
        by: Accessor,
        write: usize,
        is_repeat: bool,
        ordering: &Ordering,
    ) -> Result<()> {
        if range.len() < 1 << self.cell_shift {
            self.split_cells();
        }
        let cells = range.start >> self.cell_shift..range.end >> self.cell_shift;
        let kind = write | if by.is_strong { STRONG } else { 0 };
        let is_ordered = |record: &Record| ordering.precedes(record.thread.into(), record.time, by.thread.into());
        for (other, history) in self.history.iter().enumerate() {
            let conflicts = (kind | other) & WRITE != 0 && kind & other & STRONG == 0;
            if history.is_empty() || !conflicts || (is_repeat && kind == other) {
                continue;
            }
            if let Some(record) = history[cells.clone()].as_flattened().iter().find(|record| !is_ordered(record)) {
                return Err(race(record, other, range.start));
            }
        }
        let history = &mut self.history[kind];
        if history.is_empty() {
            history.resize(self.bytes.len().next_multiple_of(4) >> self.cell_shift, Default::default());
        }
        for records in &mut history[cells] {
            let replaced = usize::from(!is_ordered(&records[0]));
            records[replaced] = Record { time: ordering.now(), ptx_line: by.ptx_line, thread: by.thread };
        }
        Ok(())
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
