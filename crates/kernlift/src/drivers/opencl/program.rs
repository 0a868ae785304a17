//! Builds OpenCL C into programs, and finds their kernels.

use std::ptr::{null, null_mut};

use super::api::{self, Owned, checked};
use super::cache;
use super::context::Context;
use super::hardware::Hardware;
use crate::drivers::foreign::c_string;
use crate::{Error, Result};

impl Context {
    /// From the cache if it is there.
    pub fn build(&self, source: &str, options: &str) -> Result<Owned> {
        let Hardware { api, device, identity, info, .. } = self.hardware;
        // OpenCL 3.0 may default to a later language, and the older runtimes know no such option.
        let options = format!("-w {options}{}", if self.hardware.is_older_than_1_2 { "" } else { " -cl-std=CL1.2" });
        let (entry, options) = (cache::Entry::of(&[identity, &options, source]), c_string(&*options)?);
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
        let (api, terminated) = (self.hardware.api, c_string(name)?);
        // SAFETY: the program is live, and the name ends with a NUL.
        let kernel = unsafe {
            Owned::new(|status| (api.clCreateKernel)(program.object, terminated.as_ptr(), status), api.clReleaseKernel)
        };
        kernel.map_err(|status| self.hardware.error(status, &format!("the kernel `{name}`")))
    }
}
