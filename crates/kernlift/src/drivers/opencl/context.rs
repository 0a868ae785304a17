//! A device's context and queue, and running kernels there.

use std::ptr::{null, null_mut};
use std::time::Duration;

use super::api::{self, Object, Owned, Status, checked};
use super::hardware::Hardware;
use crate::Result;

pub struct Context {
    pub hardware: &'static Hardware,
    pub queue: Owned,
    pub context: Owned,
}

pub enum Arg<'a> {
    Bytes(&'a [u8]),
    Buffer(Object),
    /// So many bytes of local memory.
    Local(usize),
}

impl Context {
    pub fn new(hardware: &'static Hardware) -> Result<Self> {
        let (api, device) = (hardware.api, hardware.device);
        // SAFETY: each call makes what is released by the function beside it.
        let made = unsafe {
            let create = |status: &mut _| (api.clCreateContext)(null(), 1, &device, null(), null_mut(), status);
            Owned::new(create, api.clReleaseContext).and_then(|context| {
                let create = |status: &mut _| {
                    (api.clCreateCommandQueue)(context.object, device, api::QUEUE_PROFILING_ENABLE, status)
                };
                Ok(Self { hardware, queue: Owned::new(create, api.clReleaseCommandQueue)?, context })
            })
        };
        made.map_err(|status| hardware.error(status, "a context"))
    }

    /// Waits for the command that `enqueue` puts on the queue, given that and the place for an event. Returns the event.
    pub fn complete(&self, what: &str, enqueue: impl FnOnce(Object, *mut Object) -> Status) -> Result<Owned> {
        let (api, mut event) = (self.hardware.api, Object::NULL);
        let start = |status: &mut _| {
            *status = enqueue(self.queue.object, &mut event);
            event
        };
        // SAFETY: a command that was enqueued has an event.
        let ended = unsafe {
            Owned::new(start, api.clReleaseEvent)
                .and_then(|event| checked((api.clWaitForEvents)(1, &event.object)).map(|()| event))
        };
        ended.map_err(|status| self.hardware.error(status, what))
    }

    /// In a group.
    pub fn most_threads(&self, kernel: &Owned) -> usize {
        let Hardware { api, device, .. } = self.hardware;
        // SAFETY: `value` gives a valid place.
        api::value(|(room, to, size)| unsafe {
            (api.clGetKernelWorkGroupInfo)(kernel.object, *device, api::KERNEL_WORK_GROUP_SIZE, room, to, size)
        })
    }

    /// Returns the time that it took on the device.
    ///
    /// # Safety
    /// The kernel is sound to run with these arguments.
    pub unsafe fn run(
        &self,
        kernel: &mut Owned,
        args: &[Arg],
        groups: [u32; 3],
        threads: [u32; 3],
    ) -> Result<Duration> {
        let api = self.hardware.api;
        for (at, arg) in (0..).zip(args) {
            let (size, value) = match arg {
                Arg::Bytes(bytes) => (bytes.len(), bytes.as_ptr().cast()),
                Arg::Buffer(buffer) => (size_of::<Object>(), (&raw const *buffer).cast()),
                Arg::Local(bytes) => (*bytes, null()),
            };
            // SAFETY: the value has that size, and the kernel is borrowed exclusively.
            let status = unsafe { (api.clSetKernelArg)(kernel.object, at, size, value) };
            checked(status).map_err(|status| self.hardware.error(status, &format!("argument {}", at + 1)))?;
        }
        let local = threads.map(|count| count as usize);
        let global = [0, 1, 2].map(|axis| groups[axis] as usize * local[axis]);
        // SAFETY: the sizes have three axes, and the caller vouches for the rest.
        let event = self.complete("a launch", |queue, event| unsafe {
            (api.clEnqueueNDRangeKernel)(
                queue,
                kernel.object,
                3,
                null(),
                global.as_ptr(),
                local.as_ptr(),
                0,
                null(),
                event,
            )
        })?;
        let [start, end] = [api::PROFILING_COMMAND_START, api::PROFILING_COMMAND_END].map(|name| {
            // SAFETY: `value` gives a valid place.
            api::value::<u64>(|(room, to, size)| unsafe {
                (api.clGetEventProfilingInfo)(event.object, name, room, to, size)
            })
        });
        Ok(Duration::from_nanos(end.saturating_sub(start)))
    }
}
