//! Loads PTX through the driver's compiler, and launches it.

use std::ffi::{CStr, c_int, c_uint, c_void};
use std::ptr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use kernlift_bundle::abi::STATE_GLOBAL;

use super::Gpu;
use super::api::{self, Handle, Status};
use super::context::{Context, Owned};
use crate::argument::MachineParam;
use crate::drivers::foreign::c_string;
use crate::drivers::gpu_abi::{self, FaultRecord};
use crate::drivers::{Call, LoadedCode, Outcome, lock};
use crate::{Error, Grid, Result};

const JIT_LOG_BYTES: usize = 16 << 10;
/// `CU_EVENT_DEFAULT`, which records times.
const EVENT_FLAGS: c_uint = 0;

pub struct Code {
    gpu: Arc<Gpu>,
    module: Owned,
    start: Owned,
    end: Owned,
    /// Locked for a whole launch, which so has the events to itself too.
    record: Mutex<FaultRecord>,
}

impl Code {
    pub fn load(gpu: Arc<Gpu>, ptx: &[u8]) -> Result<Self> {
        let (context, api) = (&gpu.context, gpu.context.api);
        let ptx = c_string(ptx)?;
        // SAFETY: `compile` makes a module.
        let module = unsafe { Owned::new(context, |module| compile(context, &ptx, module), api.cuModuleUnload) }?;
        // SAFETY: the two calls make and destroy an event.
        let event = || unsafe {
            let create = |event: &mut _| context.check((api.cuEventCreate)(event, EVENT_FLAGS), "an event");
            Owned::new(context, create, api.cuEventDestroy_v2)
        };
        let (start, end) = (event()?, event()?);

        let global = find_global(context, &module, STATE_GLOBAL)?;
        // SAFETY: the global is the new module's.
        let record = Mutex::new(unsafe { FaultRecord::attach(gpu.clone(), global) }?);
        Ok(Self { gpu, module, start, end, record })
    }

    fn function(&self, symbol: &str) -> Result<Function<'_>> {
        let (context, name, mut handle) = (&*self.gpu.context, c_string(symbol)?, Handle::NULL);
        // SAFETY: the module is loaded, and the pointers are to locals.
        let status = unsafe { (context.api.cuModuleGetFunction)(&mut handle, self.module.handle, name.as_ptr()) };
        context.check(status, &format!("the entry `{symbol}`")).map(|()| Function { context, handle })
    }

    /// Puts the launch on the stream.
    ///
    /// # Safety
    /// The context is current, and the function is sound to run with these parameters until the stream is waited for.
    unsafe fn enqueue(&self, function: &Function, grid: Grid, params: &mut [MachineParam]) -> Result<()> {
        let (context, api, stream) = (function.context, function.context.api, self.gpu.stream);
        let Grid { blocks: [gx, gy, gz], threads: [bx, by, bz], shared_bytes } = grid;
        let mut params: Vec<*mut c_void> = params.iter_mut().map(|param| param.as_mut_ptr().cast()).collect();
        let params = if params.is_empty() { ptr::null_mut() } else { params.as_mut_ptr() };
        let (handle, extra) = (function.handle, ptr::null_mut());
        // SAFETY: the handles live as long as `self`, and there is a pointer for each parameter.
        match unsafe { (api.cuLaunchKernel)(handle, gx, gy, gz, bx, by, bz, shared_bytes, stream, params, extra) } {
            status @ (Status::INVALID_VALUE | Status::LAUNCH_OUT_OF_RESOURCES) => Err(Error::Usage(format!(
                "{} refuses blocks of {bx}x{by}x{bz} threads for this kernel, which can have {} in all: {}",
                context.info.name,
                function.attribute(api::FUNCTION_MAX_THREADS_PER_BLOCK)?,
                api.describe(status)
            ))),
            status => context.check(status, "the launch"),
        }
    }

    /// Between the two events, which have happened. The context is current.
    fn elapsed(&self) -> Result<Duration> {
        let (context, mut milliseconds) = (&self.gpu.context, 0.0);
        // SAFETY: the events live as long as `self`, and the pointer is to a local.
        let status = unsafe { (context.api.cuEventElapsedTime)(&mut milliseconds, self.start.handle, self.end.handle) };
        context.check(status, "the timing")?;
        Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1000.0).unwrap_or_default())
    }
}

/// Its address and size.
fn find_global(context: &Context, module: &Owned, name: &str) -> Result<Option<(u64, usize)>> {
    let (api, name, mut address, mut size) = (context.api, c_string(name)?, 0, 0);
    // SAFETY: the module is loaded, and the pointers are to locals.
    let find = |_: &_| Ok(unsafe { (api.cuModuleGetGlobal_v2)(&mut address, &mut size, module.handle, name.as_ptr()) });
    match context.enter(find)? {
        Status::NOT_FOUND => Ok(None),
        status => context.check(status, "the code's globals").map(|()| Some((address, size))),
    }
}

impl LoadedCode for Code {
    fn pointer_global(&self, name: &str) -> Result<Option<u64>> {
        gpu_abi::pointer_global(name, find_global(&self.gpu.context, &self.module, name)?)
    }

    unsafe fn launch(&self, call: &Call) -> Result<Outcome> {
        let mut record = lock(&self.record);
        let (context, stream) = (&self.gpu.context, self.gpu.stream);
        context.enter(|api| {
            let function = self.function(call.symbol)?;
            let (grid, mut params) =
                gpu_abi::grid_and_params(call, function.attribute(api::FUNCTION_MAX_THREADS_PER_BLOCK)?);
            function.allow_shared_bytes(grid.shared_bytes)?;
            if call.needs.unbounded_stack {
                raise_stack_limit(context, gpu_abi::unbounded_stack_bytes(call)?)?;
            }
            let mark = |event: &Owned| match call.is_timed {
                // SAFETY: the handles live as long as `self`.
                true => context.check(unsafe { (api.cuEventRecord)(event.handle, stream) }, "the timing"),
                false => Ok(()),
            };
            mark(&self.start)?;
            // SAFETY: the context is current, and the caller vouches for the call.
            unsafe { self.enqueue(&function, grid, &mut params) }?;
            // The record's copy is behind the kernel on the stream, so the host waits only once.
            let state = mark(&self.end).and_then(|()| record.take());
            // SAFETY: as in `mark`. The kernel must have ended before its buffers are given back, whatever has failed.
            context.check(unsafe { (api.cuStreamSynchronize)(stream) }, "the launch")?;
            Ok(Outcome { state: state?, time: if call.is_timed { self.elapsed()? } else { Duration::ZERO } })
        })
    }
}

/// An entry of a loaded module, while its context is current.
struct Function<'a> {
    context: &'a Context,
    handle: Handle,
}

impl Function<'_> {
    fn attribute(&self, attribute: c_uint) -> Result<u32> {
        let mut value = 0;
        // SAFETY: the function's module is loaded, and the pointer is to a local.
        let status = unsafe { (self.context.api.cuFuncGetAttribute)(&mut value, attribute, self.handle) };
        self.context.check(status, "the kernel's attributes").map(|()| value.cast_unsigned())
    }

    /// A kernel must ask before its shared memory, declared and dynamic together, passes 48 KiB.
    fn allow_shared_bytes(&self, bytes: u32) -> Result<()> {
        let attribute = api::FUNCTION_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        if bytes == 0 || bytes <= self.attribute(attribute)? {
            return Ok(());
        }
        let value = c_int::try_from(bytes).unwrap_or(c_int::MAX);
        // SAFETY: the function's module is loaded.
        match unsafe { (self.context.api.cuFuncSetAttribute)(self.handle, attribute, value) } {
            Status::INVALID_VALUE => Err(Error::Usage(format!(
                "{} cannot give a block {bytes} bytes of shared memory",
                self.context.info.name
            ))),
            status => self.context.check(status, "shared memory"),
        }
    }
}

/// The limit is the whole context's, so one that another library has set higher is left alone.
fn raise_stack_limit(context: &Context, bytes: usize) -> Result<()> {
    let subject = format!("a stack of {bytes} bytes for each thread, which {} can change", gpu_abi::STACK_VARIABLE);
    let mut limit = 0;
    // SAFETY: the pointer is to a local.
    unsafe {
        context.check((context.api.cuCtxGetLimit)(&mut limit, api::LIMIT_STACK_SIZE), &subject)?;
        if limit < bytes {
            context.check((context.api.cuCtxSetLimit)(api::LIMIT_STACK_SIZE, bytes), &subject)
        } else {
            Ok(())
        }
    }
}

fn compile(context: &Context, ptx: &CStr, module: &mut Handle) -> Result<()> {
    let (api, name) = (context.api, &context.info.name);
    let mut log = vec![0u8; JIT_LOG_BYTES];
    let mut options = [api::JIT_ERROR_LOG_BUFFER, api::JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values = [log.as_mut_ptr().cast(), ptr::without_provenance_mut(log.len())];
    // SAFETY: the text ends in a zero, each option has a value, and the log is as long as its option says.
    let status = unsafe {
        (api.cuModuleLoadDataEx)(
            module,
            ptx.as_ptr().cast(),
            options.len() as c_uint,
            options.as_mut_ptr(),
            values.as_mut_ptr(),
        )
    };
    let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
    let with_log = |message: String| format!("{message}\n{log}").trim_end().to_owned();
    match status {
        Status::UNSUPPORTED_PTX_VERSION => Err(Error::Unavailable(with_log(format!(
            "the NVIDIA driver is too old for this PTX: it supports {}; update it, or build for an older target",
            api::version_name(api.version())
        )))),
        Status::SUCCESS | Status::OUT_OF_MEMORY => context.check(status, "the code"),
        _ if status.is_crash() => context.check(status, "the code"),
        _ => Err(Error::Load(with_log(format!("{name} cannot load the code: {}", api.describe(status))))),
    }
}
