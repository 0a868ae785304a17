//! The `cpu` device: vectorised code on rayon's threads.

mod job;
mod library;
mod worker;

use std::alloc::{self, Layout};
use std::ptr;
use std::sync::Arc;
use std::time::Instant;

use kernlift_bundle::{CpuLevel, Target};

use super::{Call, Driver, LoadedCode, Outcome};
use crate::memory::ALIGN;
use crate::{DeviceInfo, Result};
use library::Library;

pub const NAME: &str = "cpu";

pub fn info() -> DeviceInfo {
    let threads = rayon::current_num_threads();
    let description = format!("this processor, {threads} thread{}", if threads == 1 { "" } else { "s" });
    DeviceInfo { name: NAME.into(), description, target: Target::Cpu(CpuLevel::of_this_machine()) }
}

pub struct Cpu(DeviceInfo);

impl Cpu {
    pub fn new() -> Self {
        Self(info())
    }
}

fn pointer(address: u64) -> *mut u8 {
    ptr::with_exposed_provenance_mut(address as usize)
}

/// A kernel walks through several large buffers at once, and would miss the TLB at every small page.
fn prefer_huge_pages(memory: *mut u8, bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    let skipped = memory.align_offset(HUGE_PAGE);
    if let whole @ 1.. = bytes.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE {
        // SAFETY: the range lies in the allocation, and the advice changes none of its contents.
        unsafe { libc::madvise(memory.add(skipped).cast(), whole, libc::MADV_HUGEPAGE) };
    }
}

impl Driver for Cpu {
    fn info(&self) -> &DeviceInfo {
        &self.0
    }

    fn address_space(&self) -> usize {
        0
    }

    fn is_host_memory(&self) -> bool {
        true
    }

    fn runs(&self, target: Target) -> bool {
        target.runs_on(self.0.target)
    }

    fn allocate(&self, bytes: usize) -> Result<u64> {
        // SAFETY: no size is zero.
        let memory = Layout::from_size_align(bytes, ALIGN).map(|layout| unsafe { alloc::alloc(layout) });
        match memory {
            Ok(memory) if !memory.is_null() => {
                prefer_huge_pages(memory, bytes);
                Ok(memory.expose_provenance() as u64)
            }
            _ => Err(self.0.out_of_memory(format!("{bytes} bytes"))),
        }
    }

    unsafe fn free(&self, address: u64, bytes: usize) {
        // SAFETY: `allocate` made it with this layout.
        unsafe { alloc::dealloc(pointer(address), Layout::from_size_align_unchecked(bytes, ALIGN)) }
    }

    unsafe fn read(&self, address: u64, bytes: &mut [u8]) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        unsafe { ptr::copy(pointer(address), bytes.as_mut_ptr(), bytes.len()) };
        Ok(())
    }

    unsafe fn write(&self, address: u64, bytes: &[u8]) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        unsafe { ptr::copy(bytes.as_ptr(), pointer(address), bytes.len()) };
        Ok(())
    }

    unsafe fn copy(&self, to: u64, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for both ranges.
        unsafe { ptr::copy(pointer(from), pointer(to), bytes) };
        Ok(())
    }

    unsafe fn zero(&self, address: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        unsafe { pointer(address).write_bytes(0, bytes) };
        Ok(())
    }

    unsafe fn load(self: Arc<Self>, code: &[u8]) -> Result<Box<dyn LoadedCode>> {
        // SAFETY: the caller vouches for the code.
        Ok(Box::new(unsafe { Library::load(code) }?))
    }
}

impl LoadedCode for Library {
    fn pointer_global(&self, name: &str) -> Result<Option<u64>> {
        Ok(self.address_of(name))
    }

    unsafe fn launch(&self, call: &Call) -> Result<Outcome> {
        let entry = self.entry(call.symbol)?;
        let start = Instant::now();
        // SAFETY: the caller vouches for the call, and the library stays loaded until it has ended.
        let state = unsafe { job::run(entry, call) };
        let state = state.map_err(|error| info().out_of_memory(format!("stacks and shared memory ({error})")))?;
        Ok(Outcome { time: start.elapsed(), state })
    }
}
