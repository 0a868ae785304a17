//! Buffers, by their addresses on the device. Closures and the heap keep pointers in memory, but OpenCL 1.2 tells the
//! host no address, so a small kernel reports that of each new buffer.

use std::collections::BTreeMap;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use super::api::{self, Object, Owned};
use super::context::{Arg, Context};
use crate::memory::ALIGN;
use crate::{Error, Result};

/// Atomics on bytes use the whole word.
const WORD_BYTES: usize = 4;

const PROBE: &str = "__kernel void probe(__global void *buffer, __global ulong *addresses) {
    addresses[0] = (ulong)buffer;
    addresses[1] = (ulong)addresses;
}
";

pub struct Buffers {
    probe: Owned,
    answers: Owned,
    /// Of `answers`, once it is known. If that moves, so may any buffer.
    answers_address: Option<u64>,
    by_address: BTreeMap<u64, Place>,
}

/// A range of a buffer.
#[derive(Clone)]
pub struct Place {
    pub buffer: Arc<Owned>,
    pub offset: usize,
    bytes: usize,
}

fn new_buffer(context: &Context, bytes: usize) -> Result<Owned> {
    let api = context.hardware.api;
    // SAFETY: the call makes a buffer, over no memory of the host.
    let buffer = unsafe {
        let create = |status: &mut _| {
            (api.clCreateBuffer)(context.context.object, api::MEM_READ_WRITE, bytes, null_mut(), status)
        };
        Owned::new(create, api.clReleaseMemObject)
    };
    buffer.map_err(|status| context.hardware.error(status, &format!("{bytes} bytes")))
}

pub fn read(context: &Context, buffer: Object, offset: usize, bytes: &mut [u8]) -> Result<()> {
    let (api, length, to) = (context.hardware.api, bytes.len(), bytes.as_mut_ptr());
    // SAFETY: the call blocks, and OpenCL checks the range of the buffer.
    context
        .complete("a copy", |queue, event| unsafe {
            (api.clEnqueueReadBuffer)(queue, buffer, 1, offset, length, to, 0, null(), event)
        })
        .map(drop)
}

impl Buffers {
    pub fn new(context: &Context) -> Result<Self> {
        let probe = context.kernel(&context.build(PROBE, "")?, "probe")?;
        Ok(Self { probe, answers: new_buffer(context, 16)?, answers_address: None, by_address: BTreeMap::new() })
    }

    pub fn allocate(&mut self, context: &Context, bytes: usize) -> Result<u64> {
        let bytes = bytes.min(isize::MAX as usize).next_multiple_of(WORD_BYTES);
        // Without padding where the runtime allows it, so that a checker sees every access out of bounds.
        let (mut buffer, mut start) = self.locate(context, bytes)?;
        if !start.is_multiple_of(ALIGN as u64) {
            drop(buffer);
            (buffer, start) = self.locate(context, bytes + ALIGN)?;
        }
        let address = start.next_multiple_of(ALIGN as u64);
        self.by_address.insert(address, Place { buffer: Arc::new(buffer), offset: (address - start) as usize, bytes });
        Ok(address)
    }

    fn locate(&mut self, context: &Context, bytes: usize) -> Result<(Owned, u64)> {
        let (buffer, mut addresses) = (new_buffer(context, bytes)?, [0u64; 2]);
        let args = [Arg::Buffer(buffer.object), Arg::Buffer(self.answers.object)];
        // SAFETY: the kernel writes only the two answers.
        unsafe { context.run(&mut self.probe, &args, [1; 3], [1; 3]) }?;
        read(context, self.answers.object, 0, bytemuck::cast_slice_mut(&mut addresses))?;
        if *self.answers_address.get_or_insert(addresses[1]) != addresses[1] || self.find(addresses[0]).is_some() {
            let name = &context.hardware.info.name;
            return Err(Error::Unavailable(format!("{name} cannot be used: its buffers move between launches")));
        }
        Ok((buffer, addresses[0]))
    }

    pub fn free(&mut self, address: u64) {
        self.by_address.remove(&address);
    }

    /// The rest of the buffer in which `address` lies.
    pub fn find(&self, address: u64) -> Option<Place> {
        let (start, place) = self.by_address.range(..=address).next_back()?;
        let skipped = Some((address - start) as usize).filter(|&skipped| skipped < place.bytes)?;
        Some(Place { buffer: Arc::clone(&place.buffer), offset: place.offset + skipped, bytes: place.bytes - skipped })
    }
}

impl Place {
    /// A buffer that starts here, as a kernel's argument must.
    pub fn as_argument(&self, context: &Context) -> Result<Arc<Owned>> {
        if self.offset == 0 {
            return Ok(Arc::clone(&self.buffer));
        }
        let (api, region) = (context.hardware.api, [self.offset, self.bytes]);
        // SAFETY: the call makes a buffer, and reads one region.
        let part = unsafe {
            let create = |status: &mut _| {
                (api.clCreateSubBuffer)(self.buffer.object, 0, api::BUFFER_CREATE_TYPE_REGION, &region, status)
            };
            Owned::new(create, api.clReleaseMemObject)
        };
        part.map(Arc::new).map_err(|status| context.hardware.error(status, "an argument that starts inside a buffer"))
    }
}
