//! A kernel's source on an OpenCL runtime for CPUs, which works in the workload's own memory.

use std::ptr;

use anyhow::{Context as _, Result, anyhow};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_CPU, Device};
use opencl3::kernel::Kernel;
use opencl3::memory::{Buffer, CL_MEM_USE_HOST_PTR, ClMem};
use opencl3::platform::get_platforms;
use opencl3::program::Program;

use super::{Side, by_the_clock};
use crate::builds::{kernel_source, source};
use crate::workloads::{Shape, Workload};

/// The runtime's own choice, and a usual one.
const GROUP_SIZES: [Option<usize>; 2] = [None, Some(256)];

pub struct Runtime {
    context: Context,
    queue: CommandQueue,
}

impl Runtime {
    /// The one whose platform's name starts with `name`.
    pub fn open(name: &str) -> Result<Self> {
        let found = get_platforms()?.into_iter().find(|it| it.name().is_ok_and(|own| own.starts_with(name)));
        let devices = found.with_context(|| format!("no platform is `{name}`"))?.get_devices(CL_DEVICE_TYPE_CPU)?;
        let context = Context::from_device(&Device::new(devices[0]))?;
        Ok(Self { queue: CommandQueue::create_default(&context, 0)?, context })
    }

    /// One for each of [`GROUP_SIZES`].
    pub fn sides(&self, name: &str, workload: &Workload) -> Result<Vec<Side<'_>>> {
        let header = std::fs::read_to_string(source("kernels/portable.h"))?;
        let text = std::fs::read_to_string(kernel_source(name))?.replace("#include \"portable.h\"", &header);
        let program = Program::create_and_build_from_source(&self.context, &text, "").map_err(|log| anyhow!(log))?;
        GROUP_SIZES.into_iter().map(|group| self.side(Kernel::create(&program, name)?, workload, group)).collect()
    }

    fn side(&self, kernel: Kernel, workload: &Workload, group: Option<usize>) -> Result<Side<'_>> {
        let mut buffers = Vec::new();
        for (index, value) in (0..).zip(&workload.values) {
            let (word, bytes) = value.word();
            // SAFETY: each argument has its parameter's size, and the workload outlives this side.
            unsafe {
                if !value.is_number() {
                    let start = ptr::with_exposed_provenance_mut(word as usize);
                    let buffer = Buffer::<u8>::create(&self.context, CL_MEM_USE_HOST_PTR, bytes, start)?;
                    kernel.set_arg(index, &buffer.get())?;
                    buffers.push(buffer);
                } else if bytes == 4 {
                    kernel.set_arg(index, &(word as u32))?;
                } else {
                    kernel.set_arg(index, &word)?;
                }
            }
        }
        let (global, local) = match workload.shape {
            Shape::Items(items) => (vec![items], group.map(|size| vec![size])),
            Shape::Grid(grid) => (
                (0..2).map(|axis| (grid.blocks[axis] * grid.threads[axis]) as usize).collect(),
                Some((0..2).map(|axis| grid.threads[axis] as usize).collect()),
            ),
        };
        Ok(by_the_clock(move |_| {
            let (_kept, local) = (&buffers, local.as_ref().map_or(ptr::null(), Vec::as_ptr));
            let axes = global.len() as u32;
            // SAFETY: the buffers have the sizes that the kernel counts on.
            unsafe {
                self.queue.enqueue_nd_range_kernel(kernel.get(), axes, ptr::null(), global.as_ptr(), local, &[])
            }?;
            Ok(self.queue.finish()?)
        }))
    }
}
