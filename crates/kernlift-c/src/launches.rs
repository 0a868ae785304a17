//! Launches, and their arguments.

use std::ffi::c_char;
use std::time::Duration;

use kernlift::{Arg, Element, Error, Grid, Kernel, Module, ParamKind, Result};

use crate::buffers::Bytes;
use crate::pointers::{array, given, text};
use crate::status::{Status, status_of};

#[repr(C)]
pub struct Argument {
    kind: u32,
    value: Value,
}

#[repr(C)]
union Value {
    signed: i64,
    unsigned: u64,
    real: f64,
    buffer: *const Bytes,
}

impl Argument {
    /// A buffer holds whatever its parameter takes.
    unsafe fn for_param(&self, param: Option<ParamKind>) -> Result<Arg<'_>> {
        let element = match param {
            Some(ParamKind::Pointer { element, .. } | ParamKind::Slice { element, .. }) => element,
            _ => Element { scalar: None, size: 1 },
        };
        // SAFETY: the kind says which member was set.
        Ok(unsafe {
            match self.kind {
                1 => self.value.signed.into(),
                2 => self.value.unsigned.into(),
                3 => self.value.real.into(),
                4 => Arg::buffer_of(element, &given(self.value.buffer.as_ref(), "as_buffer")?.whole),
                kind => return Err(Error::Usage(format!("{kind} is not a kind of argument"))),
            }
        })
    }
}

unsafe fn launch(
    module: Option<&Module>,
    entry: *const c_char,
    (args, count): (*const Argument, usize),
    start: impl FnOnce(&Kernel, &[Arg]) -> Result<Duration>,
) -> Status {
    // SAFETY: the caller vouches for the name and the arguments.
    status_of(|| unsafe {
        let kernel = given(module, "module")?.kernel(&given(text(entry), "entry")?.to_string_lossy())?;
        let param = |at: usize| kernel.entry().params.get(at).map(|param| param.kind);
        let args = array(args, count, "args")?.iter().enumerate().map(|(at, arg)| arg.for_param(param(at)));
        start(&kernel, &args.collect::<Result<Vec<_>>>()?).map(drop)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernlift_launch_map(
    module: Option<&Module>,
    entry: *const c_char,
    items: u64,
    args: *const Argument,
    count: usize,
) -> Status {
    // SAFETY: the caller vouches for the launch.
    unsafe { launch(module, entry, (args, count), |kernel, args| kernel.launch_map(items, args)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernlift_launch_loop(
    module: Option<&Module>,
    entry: *const c_char,
    args: *const Argument,
    count: usize,
) -> Status {
    // SAFETY: the caller vouches for the launch.
    unsafe { launch(module, entry, (args, count), |kernel, args| kernel.launch_loop(args)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernlift_launch_grid(
    module: Option<&Module>,
    entry: *const c_char,
    blocks: Option<&[u32; 3]>,
    threads: Option<&[u32; 3]>,
    shared_bytes: u32,
    args: *const Argument,
    count: usize,
) -> Status {
    let grid = || Ok::<_, Error>(Grid::new(*given(blocks, "blocks")?, *given(threads, "threads")?));
    // SAFETY: the caller vouches for the launch.
    unsafe {
        launch(module, entry, (args, count), |kernel, args| {
            kernel.launch_grid(grid()?.with_shared_bytes(shared_bytes), args)
        })
    }
}
