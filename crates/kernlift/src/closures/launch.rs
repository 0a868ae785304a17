//! What every launch of a closure goes through: the mark that the compiler looks for, and the choice of code.

use std::hash::{Hash, Hasher};
use std::hint::black_box;
use std::ptr;
use std::sync::Arc;

use kernlift_bundle::closures::SITE_MAGIC;

use super::{embedded, host, on_device};
use crate::buffer::Span;
use crate::memory::Memory;
use crate::queue::Uses;
use crate::{Buffer, Device, Error, Grid, Plain, Result};

/// A launch whose buffers are being gathered.
#[derive(Clone)]
pub struct Launch<'a> {
    pub(super) device: &'a Device,
    uses: Uses,
    /// The host's slices that were uploaded to be changed. They stay borrowed until the launch returns.
    write_backs: Vec<(Arc<Memory>, *mut u8)>,
}

#[derive(Clone, Copy)]
pub enum Extent {
    Items(usize),
    Blocks(Grid),
}

/// There is one such constant for each type of closure that is launched.
#[repr(C)]
struct Site {
    magic: [u8; 16],
    key: fn() -> u64,
    entry: *const (),
}

fn item_entry<W: Fn(usize)>(item: usize, work: &W) {
    work(item);
}

fn block_entry<W: Fn(usize)>(work: &W) {
    work(on_device::block_index_x() as usize);
}

/// The compiler evaluates this, so both sides know a closure by the same number.
fn key<W>() -> u64 {
    struct Word(u64);

    impl Hasher for Word {
        fn write(&mut self, bytes: &[u8]) {
            bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
        }

        fn write_u64(&mut self, word: u64) {
            self.0 = self.0.rotate_left(8) ^ word;
        }

        fn finish(&self) -> u64 {
            self.0
        }
    }

    let mut word = Word(0);
    typeid::of::<W>().hash(&mut word);
    word.finish()
}

impl<'a> Launch<'a> {
    pub(super) fn on(device: &'a Device) -> Self {
        Self { device, uses: Uses::default(), write_backs: Vec::new() }
    }

    pub(super) fn read<T>(&mut self, buffer: &Buffer<T>) -> Span<T> {
        self.uses.read.push(Arc::clone(&buffer.span.memory));
        buffer.span.clone()
    }

    pub(super) fn write<T>(&mut self, buffer: &mut Buffer<T>) -> Span<T> {
        // SAFETY: the buffer is borrowed exclusively.
        unsafe { buffer.span.memory.forget_mirror() };
        self.uses.written.push(Arc::clone(&buffer.span.memory));
        buffer.span.clone()
    }

    /// # Safety
    /// `values` stays borrowed for as long as `self` lives.
    pub(super) unsafe fn write_back<T: Plain>(&mut self, values: &mut [T]) -> Result<Span<T>> {
        let span = self.write(&mut self.device.upload(values)?);
        self.write_backs.push((Arc::clone(&span.memory), values.as_mut_ptr().cast()));
        Ok(span)
    }

    /// Calls `work` once with each index below `count`.
    pub(super) fn items<W: Fn(usize) + Sync>(self, count: usize, work: W) -> Result<()> {
        let site = const { &Site { magic: SITE_MAGIC, key: key::<W>, entry: item_entry::<W> as *const () } };
        self.run(black_box(site), Extent::Items(count), &work)
    }

    /// Calls `work` with each block's index: on a device in each of its threads, on host threads only once.
    pub(super) fn blocks<W: Fn(usize) + Sync>(self, grid: Grid, work: W) -> Result<()> {
        let site = const { &Site { magic: SITE_MAGIC, key: key::<W>, entry: block_entry::<W> as *const () } };
        self.run(black_box(site), Extent::Blocks(grid), &work)
    }

    fn run(self, site: &Site, extent: Extent, work: &(dyn Fn(usize) + Sync)) -> Result<()> {
        let Self { device, uses, write_backs } = self;
        match embedded::program()? {
            // SAFETY: the site is that of `work`'s type.
            Some(program) => unsafe { device.submit(program, (site.key)(), extent, ptr::from_ref(work).cast(), uses) }?,
            None => {
                device.check_closures_run()?;
                device.check_owns(&uses)?;
                device.queue().attempt(&uses, || host::run(extent, work));
            }
        }
        // SAFETY: each slice is as long as its memory, and is still borrowed.
        write_backs.into_iter().try_for_each(|(memory, slice)| unsafe { memory.read(slice) })
    }
}

impl Extent {
    /// Of items or blocks.
    pub fn count(self) -> usize {
        match self {
            Self::Items(count) => count,
            Self::Blocks(grid) => grid.block_count() as usize,
        }
    }
}

impl Device {
    pub(super) fn check_owns(&self, uses: &Uses) -> Result<()> {
        match uses.all().find(|memory| !memory.is_on(&*self.driver)) {
            None => Ok(()),
            Some(memory) => Err(Error::Usage(format!(
                "a launch on {} uses a buffer that belongs to another device ({})",
                self.info().name,
                memory.driver.info().name
            ))),
        }
    }

    fn check_closures_run(&self) -> Result<()> {
        if self.driver.is_host_memory() { Ok(()) } else { Err(embedded::not_built_for(&self.info().name)) }
    }
}
