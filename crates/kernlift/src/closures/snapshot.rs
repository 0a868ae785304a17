//! Copies a closure and all that it points to into one piece of memory, as they are at the launch.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;
use std::{ptr, slice};

use kernlift_bundle::closures::{Choice, Family, Layout, Part, Slot};

use super::embedded::Program;
use crate::buffer::Span;
use crate::host_bytes::HostBytes;
use crate::memory::Memory;
use crate::{Error, Result};

const WORD: usize = size_of::<usize>();
/// In a vtable, after the destructor.
const VTABLE_SIZE_AT: usize = WORD;

pub struct Snapshot {
    bytes: HostBytes,
    closure_at: usize,
    /// The offset of each pointer. They get their values last, since some devices do not tell the host of addresses.
    pointers: Vec<(usize, Pointee)>,
}

enum Pointee {
    Within(usize),
    Buffer(Arc<Memory>),
}

/// Tells what the host's functions and vtables are on one device.
pub struct Chooser<'a> {
    pub program: &'a Program,
    pub slots: &'a [Slot],
    pub values: &'a [u64],
}

/// What a word of the host's must become.
enum Patch {
    Host(usize),
    Buffer(Arc<Memory>),
    Value(u64),
}

/// Values of one type, next to each other.
#[derive(Clone, Copy)]
struct Run<'a> {
    start: usize,
    count: usize,
    shape: &'a [Layout],
    layout: usize,
}

struct Walk<'a> {
    chooser: &'a Chooser<'a>,
    /// Each with its alignment.
    ranges: Vec<(Range<usize>, usize)>,
    /// By the word's address.
    patches: Vec<(usize, Patch)>,
    pending: Vec<Run<'a>>,
    /// References may form a cycle.
    seen: HashSet<(usize, usize, *const Layout)>,
}

impl Snapshot {
    /// # Safety
    /// `closure` points to a value of this shape.
    pub unsafe fn take(closure: *const u8, shape: &[Layout], chooser: &Chooser) -> Result<Self> {
        let root = Run { start: closure.expose_provenance(), count: 1, shape, layout: 0 };
        let (ranges, patches, pending, seen) = Default::default();
        let mut walk = Walk { chooser, ranges, patches, pending, seen };
        walk.ranges.push((root.range(), shape[0].align));
        let mut next = Some(root);
        while let Some(run) = next {
            // SAFETY: the caller vouches for the first, and each other is what a reference in one of them points to.
            unsafe { walk.visit(run) }?;
            next = walk.pending.pop();
        }

        let (pieces, length) = arrange(walk.ranges, root.start);
        let offset_of = |address: usize| {
            let (range, offset) = &pieces[pieces.partition_point(|(range, _)| range.start <= address) - 1];
            offset + (address - range.start)
        };
        let (mut bytes, mut pointers) = (HostBytes::new(length), Vec::new());
        for (range, offset) in &pieces {
            // SAFETY: the range holds values that the closure borrows, none of which has a cell.
            bytes.write(*offset, unsafe {
                slice::from_raw_parts(ptr::with_exposed_provenance(range.start), range.len())
            });
        }
        for (word, patch) in walk.patches {
            match patch {
                Patch::Host(address) => pointers.push((offset_of(word), Pointee::Within(offset_of(address)))),
                Patch::Buffer(memory) => pointers.push((offset_of(word), Pointee::Buffer(memory))),
                Patch::Value(value) => bytes.write(offset_of(word), &value.to_le_bytes()),
            }
        }
        Ok(Self { bytes, closure_at: if root.range().is_empty() { 0 } else { offset_of(root.start) }, pointers })
    }

    pub fn len(&self) -> usize {
        self.bytes.as_slice().len()
    }

    pub fn buffers(&self) -> impl Iterator<Item = &Arc<Memory>> {
        self.pointers.iter().filter_map(|(_, to)| if let Pointee::Buffer(memory) = to { Some(memory) } else { None })
    }

    /// Makes it usable where it is, and returns the closure's address.
    pub fn place_on_host(&mut self) -> u64 {
        let base = self.bytes.as_mut_ptr().expose_provenance();
        self.move_to(base as u64)
    }

    /// Copies it to `memory`, which no launch is using, and calls `launch` with the closure's address.
    pub fn launch_in(&mut self, memory: &mut Memory, launch: impl FnOnce(u64) -> Result<()>) -> Result<()> {
        assert!(self.len() <= memory.bytes);
        let closure = self.move_to(memory.address);
        if self.len() > 0 {
            // SAFETY: it fits, the memory is borrowed exclusively, and the copy ends before this function does.
            unsafe { memory.driver.start_write(memory.address, self.bytes.as_slice()) }?;
        }
        launch(closure).inspect_err(|_| drop(memory.driver.finish()))
    }

    fn move_to(&mut self, base: u64) -> u64 {
        for (at, pointee) in &self.pointers {
            let address = match pointee {
                Pointee::Within(offset) => base + *offset as u64,
                Pointee::Buffer(memory) => memory.address,
            };
            self.bytes.write(*at, &address.to_le_bytes());
        }
        base + self.closure_at as u64
    }
}

/// Joins the ranges that overlap, so that references which alias still do, and gives each an offset that keeps its
/// alignment. Also returns the length of the whole. The closure comes first, since OpenCL's kernels take whole buffers.
fn arrange(mut ranges: Vec<(Range<usize>, usize)>, closure: usize) -> (Vec<(Range<usize>, usize)>, usize) {
    ranges.sort_unstable_by_key(|(range, _)| range.start);
    ranges.dedup_by(|(next, next_align), (joined, align)| {
        let overlaps = next.start < joined.end || next.start == joined.start;
        if overlaps {
            (joined.end, *align) = (joined.end.max(next.end), *next_align.max(align));
        }
        overlaps
    });
    let mut end = 0;
    let mut place = |(range, align): (Range<usize>, usize)| {
        let offset = end + range.start.wrapping_sub(end) % align;
        end = offset + range.len();
        (range, offset)
    };
    let first = ranges.partition_point(|(range, _)| range.start <= closure) - 1;
    ranges.rotate_left(first);
    let mut pieces: Vec<_> = ranges.into_iter().map(&mut place).collect();
    pieces.rotate_right(first);
    (pieces, end)
}

/// # Safety
/// There is a word at `address`.
unsafe fn word_at(address: usize) -> usize {
    // SAFETY: as the caller says. A packed struct's fields are not aligned.
    unsafe { ptr::with_exposed_provenance::<usize>(address).read_unaligned() }
}

impl Run<'_> {
    fn range(self) -> Range<usize> {
        self.start..self.start + self.count * self.shape[self.layout].size
    }
}

impl<'a> Walk<'a> {
    unsafe fn visit(&mut self, run: Run<'a>) -> Result<()> {
        let layout = &run.shape[run.layout];
        for start in run.range().step_by(layout.size.max(1)) {
            for (offset, part) in &layout.parts {
                // SAFETY: the layout has this part there.
                unsafe { self.visit_part(start + offset, part, run.shape) }?;
            }
        }
        Ok(())
    }

    unsafe fn visit_part(&mut self, at: usize, part: &Part, shape: &'a [Layout]) -> Result<()> {
        // SAFETY: each read is of what the part says is at `at`.
        unsafe {
            match *part {
                Part::Reference { to } => self.follow(at, 1, shape, to),
                Part::Slice { of, length_at } => self.follow(at, word_at(at.wrapping_add_signed(length_at)), shape, of),
                Part::Values { of, count } => self.pending.push(Run { start: at, count, shape, layout: of }),
                Part::Variants { tag_at, tag_size, ref variants } => {
                    let mut tag = [0; size_of::<u128>()];
                    let held = slice::from_raw_parts(ptr::with_exposed_provenance(at + tag_at), tag_size);
                    tag[..tag_size].copy_from_slice(held);
                    let tagged = |tag| variants.iter().find(|variant| variant.0 == tag);
                    let variant = tagged(Some(u128::from_le_bytes(tag))).or_else(|| tagged(None));
                    self.pending.extend(variant.map(|&(_, layout)| Run { start: at, count: 1, shape, layout }));
                }
                Part::Buffer => {
                    let memory = &(*ptr::with_exposed_provenance::<Span<u8>>(at)).memory;
                    self.patches.push((at, Patch::Buffer(Arc::clone(memory))));
                }
                Part::Function(family) => {
                    let number = self.chooser.program.function_at(word_at(at));
                    let (_, value) = self.chooser.find(family, |choice| Some(choice.functions[0].1) == number)?;
                    self.patches.push((at, Patch::Value(value)));
                }
                Part::Object(family) => {
                    let vtable = word_at(at + WORD);
                    let has = |&(offset, number): &(usize, u64)| {
                        self.chooser.program.function_at(word_at(vtable + offset)) == Some(number)
                    };
                    let has_size = |object: &Vec<Layout>| object[0].size == word_at(vtable + VTABLE_SIZE_AT);
                    let is_it = |it: &Choice| it.object.as_ref().is_none_or(has_size) && it.functions.iter().all(has);
                    let (choice, value) = self.chooser.find(family, is_it)?;
                    self.patches.push((at + WORD, Patch::Value(value)));
                    self.follow(at, 1, choice.object.as_ref().expect("one without a shape is refused"), 0);
                }
            }
        }
        Ok(())
    }

    /// # Safety
    /// There is a pointer at `at`.
    unsafe fn follow(&mut self, at: usize, count: usize, shape: &'a [Layout], layout: usize) {
        // SAFETY: as the caller says.
        let (run, layout) = (Run { start: unsafe { word_at(at) }, count, shape, layout }, &shape[layout]);
        // A pointer to nothing is never followed, and is well aligned as it is.
        if run.range().is_empty() {
            return;
        }
        self.patches.push((at, Patch::Host(run.start)));
        self.ranges.push((run.range(), layout.align));
        if !layout.parts.is_empty() && self.seen.insert((run.start, count, layout)) {
            self.pending.push(run);
        }
    }
}

impl<'a> Chooser<'a> {
    fn find(&self, family: Family, is_it: impl Fn(&Choice) -> bool) -> Result<(&'a Choice, u64)> {
        let mut choices = self.program.table.choices.iter().zip(self.slots);
        match choices.find(|(choice, _)| choice.family == family && is_it(choice)) {
            Some((choice, &Slot::At(item))) => Ok((choice, self.values[item])),
            Some((_, Slot::Refused(refusal))) => {
                Err(Error::Usage(format!("the closure captures something that cannot run on a device\n{refusal}")))
            }
            _ => Err(Error::Usage(
                "the closure captures a function or a `dyn` object that `cargo kernlift` did not compile, such as one \
                 that the standard library made, that was cast from another trait, or that launches closures itself\n  \
                 = help: wrap it in a closure or a type of your own"
                    .into(),
            )),
        }
    }
}
