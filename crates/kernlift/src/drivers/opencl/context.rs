//! A device's context and queue: building programs, and running their kernels.

use std::ffi::CString;
use std::ptr::{null, null_mut};
use std::time::Duration;

use super::api::{self, Object, Owned, Status, checked};
use super::cache;
use super::hardware::Hardware;
use crate::{Error, Result};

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

impl Hardware {
    /// `what` names what was wanted.
    pub fn error(&self, status: Status, what: &str) -> Error {
        match status {
            api::MEM_OBJECT_ALLOCATION_FAILURE | api::OUT_OF_HOST_MEMORY | api::INVALID_BUFFER_SIZE => {
                self.info.out_of_memory(what.into())
            }
            _ => Error::Driver(format!("{}: OpenCL gave error {status} for {what}", self.info.name)),
        }
    }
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

    /// From the cache if it is there.
    pub fn build(&self, source: &str, options: &str) -> Result<Owned> {
        let Hardware { api, device, identity, info, .. } = self.hardware;
        // OpenCL 3.0 may default to a later language, and the older runtimes know no such option.
        let options = format!("-w {options}{}", if self.hardware.is_older_than_1_2 { "" } else { " -cl-std=CL1.2" });
        let (entry, options) = (cache::Entry::of(&[identity, &options, source]), c_string(&options));
        let compile = |program: &Owned| {
            // SAFETY: the program is live, and the options end with a NUL.
            checked(unsafe { (api.clBuildProgram)(program.object, 1, device, options.as_ptr(), null(), null_mut()) })
        };
        let from_binary = |binary: Vec<u8>| {
            // SAFETY: this runtime wrote the bytes, which come with their length.
            unsafe {
                let create = |status: &mut _| {
                    (api.clCreateProgramWithBinary)(
                        self.context.object,
                        1,
                        device,
                        &binary.len(),
                        &binary.as_ptr(),
                        null_mut(),
                        status,
                    )
                };
                Owned::new(create, api.clReleaseProgram).ok()
            }
        };
        if let Some(program) =
            entry.as_ref().and_then(cache::Entry::read).and_then(from_binary).filter(|it| compile(it).is_ok())
        {
            return Ok(program);
        }

        // SAFETY: the text comes with its length.
        let program = unsafe {
            let create = |status: &mut _| {
                (api.clCreateProgramWithSource)(self.context.object, 1, &source.as_ptr(), &source.len(), status)
            };
            Owned::new(create, api.clReleaseProgram).map_err(|status| self.hardware.error(status, "a program"))?
        };
        if let Err(status) = compile(&program) {
            // SAFETY: `text` gives valid places.
            let log = api::text(|(room, to, size)| unsafe {
                (api.clGetProgramBuildInfo)(program.object, *device, api::PROGRAM_BUILD_LOG, room, to, size)
            });
            return Err(Error::Load(format!("{} cannot build the code (error {status}):\n{log}", info.name)));
        }
        entry.and_then(|entry| entry.write(&self.binary(&program)?));
        Ok(program)
    }

    fn binary(&self, program: &Owned) -> Option<Vec<u8>> {
        // SAFETY: the program has one device, so each answer is one word, and the second points to room for the binary.
        let query = |name, (room, to, size): api::Answer| unsafe {
            (self.hardware.api.clGetProgramInfo)(program.object, name, room, to, size)
        };
        let mut binary = vec![0; api::value(|answer| query(api::PROGRAM_BINARY_SIZES, answer))];
        let mut start = binary.as_mut_ptr();
        let answer = (size_of_val(&start), (&raw mut start).cast(), null_mut());
        (!binary.is_empty() && query(api::PROGRAM_BINARIES, answer) == api::SUCCESS).then_some(binary)
    }

    pub fn kernel(&self, program: &Owned, name: &str) -> Result<Owned> {
        let (api, terminated) = (self.hardware.api, c_string(name));
        // SAFETY: the program is live, and the name ends with a NUL.
        let kernel = unsafe {
            Owned::new(|status| (api.clCreateKernel)(program.object, terminated.as_ptr(), status), api.clReleaseKernel)
        };
        kernel.map_err(|status| self.hardware.error(status, &format!("the kernel `{name}`")))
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

fn c_string(text: &str) -> CString {
    CString::new(text).unwrap_or_default()
}
