//! Loads a code object, and launches its kernels.

use std::ffi::{c_uint, c_void};
use std::ptr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use kernlift_bundle::abi::STATE_GLOBAL;

use super::Hip;
use super::api::{self, Handle, Status};
use super::gpu::{Gpu, Object};
use crate::argument::MachineParam;
use crate::drivers::foreign::c_string;
use crate::drivers::gpu_abi::{self, FaultRecord};
use crate::drivers::{Call, LoadedCode, Outcome, Shape, lock};
use crate::{Error, Grid, Result};

pub struct Code {
    hip: Arc<Hip>,
    module: Object,
    /// The runtime keeps a pointer to it, so it is dropped after the module.
    _image: Vec<u8>,
    /// Before and after a launch.
    events: [Object; 2],
    /// Locked for a whole launch, which so has the events to itself too.
    record: Mutex<FaultRecord>,
}

impl Code {
    /// # Safety
    /// `bytes` is a whole code object. The runtime takes its length from its headers.
    pub unsafe fn load(hip: Arc<Hip>, bytes: &[u8]) -> Result<Self> {
        let (gpu, api, image) = (&hip.gpu, hip.gpu.api, bytes.to_vec());
        // SAFETY: the two calls load and unload a module, and the image outlives it.
        let module =
            unsafe { gpu.own("the code", |out| (api.hipModuleLoadData)(out, image.as_ptr()), api.hipModuleUnload) };
        let module = module.map_err(|error| if let Error::Driver(text) = error { Error::Load(text) } else { error })?;
        // SAFETY: the two calls make and destroy an event.
        let event = || unsafe { gpu.own("an event", |out| (api.hipEventCreate)(out), api.hipEventDestroy) };
        let events = [event()?, event()?];
        // SAFETY: the global is the new module's.
        let record = unsafe { FaultRecord::attach(hip.clone(), find_global(gpu, &module, STATE_GLOBAL)?) }?;
        Ok(Self { hip, module, _image: image, events, record: Mutex::new(record) })
    }

    fn function(&self, symbol: &str) -> Result<Handle> {
        let (name, module, mut function) = (c_string(symbol)?, self.module.handle, Handle::default());
        // SAFETY: the module is loaded, and the pointers are to locals.
        let find = |api: &api::Api| unsafe { (api.hipModuleGetFunction)(&mut function, module, name.as_ptr()) };
        self.hip.gpu.call(&format!("the entry `{symbol}`"), find).map(|()| function)
    }

    fn attribute(&self, function: Handle, attribute: c_uint) -> Result<u32> {
        let mut value = 0;
        // SAFETY: the function's module is loaded, and the pointer is to a local.
        let get = |api: &api::Api| unsafe { (api.hipFuncGetAttribute)(&mut value, attribute, function) };
        self.hip.gpu.call("the kernel's attributes", get).map(|()| value.max(0).cast_unsigned())
    }

    /// The runtime's errors do not say which limit was passed, and it lets too much shared memory through.
    fn shape(&self, function: Handle, call: &Call) -> Result<(Grid, Vec<MachineParam>)> {
        let refusal = |problem: String| Err(Error::Usage(format!("{} cannot {problem}", self.hip.gpu.info.name)));
        let most_threads = self.attribute(function, api::FUNCTION_MAX_THREADS_PER_BLOCK)?;
        let most_shared = self.attribute(function, api::FUNCTION_MAX_DYNAMIC_SHARED_SIZE_BYTES)?;
        let (mut grid, params) = gpu_abi::grid_and_params(call, most_threads);
        let most_blocks = u32::MAX / grid.threads[0];
        if let Shape::Items { .. } = call.shape {
            grid.blocks[0] = grid.blocks[0].min(most_blocks);
        }
        if grid.blocks[0] > most_blocks {
            refusal(format!("run more than {} threads along x", u32::MAX))
        } else if grid.threads_in_block() > most_threads.into() {
            refusal(format!("give a block of this kernel more than {most_threads} threads"))
        } else if grid.shared_bytes > most_shared {
            refusal(format!(
                "give a block {} bytes of dynamic shared memory; {most_shared} are left",
                grid.shared_bytes
            ))
        } else {
            Ok((grid, params))
        }
    }

    /// The limit is the whole device's, so one that another library has set higher is left alone.
    fn raise_stack_limit(&self, function: Handle, call: &Call) -> Result<()> {
        // The code's own check sets its fixed frames aside twice, above those in use.
        let fixed = self.attribute(function, api::FUNCTION_LOCAL_SIZE_BYTES)? as usize;
        let (bytes, mut limit) = (gpu_abi::unbounded_stack_bytes(call)?.saturating_add(3 * fixed), 0);
        let subject = format!("a stack of {bytes} bytes for each thread, which {} can change", gpu_abi::STACK_VARIABLE);
        // SAFETY: the pointer is to a local.
        self.hip.gpu.call(&subject, |api| unsafe {
            match (api.hipDeviceGetLimit)(&mut limit, api::LIMIT_STACK_SIZE) {
                Status::SUCCESS if limit < bytes => (api.hipDeviceSetLimit)(api::LIMIT_STACK_SIZE, bytes),
                status => status,
            }
        })
    }
}

impl LoadedCode for Code {
    fn pointer_global(&self, name: &str) -> Result<Option<u64>> {
        gpu_abi::pointer_global(name, find_global(&self.hip.gpu, &self.module, name)?)
    }

    unsafe fn launch(&self, call: &Call) -> Result<Outcome> {
        let (mut record, function) = (lock(&self.record), self.function(call.symbol)?);
        let (Grid { blocks: [x, y, z], threads, shared_bytes }, mut params) = self.shape(function, call)?;
        if call.needs.unbounded_stack {
            self.raise_stack_limit(function, call)?;
        }
        let mut params: Vec<*mut c_void> = params.iter_mut().map(|param| param.as_mut_ptr().cast()).collect();
        let ([start, end], [width, height, depth]) = (self.events.each_ref().map(|event| event.handle), threads);
        let (params, extra) = (params.as_mut_ptr(), ptr::null_mut());
        // SAFETY: the handles live as long as `self`, each parameter has a pointer, and the caller vouches for them.
        self.hip.complete("the launch", |api, stream| unsafe {
            let mut status = (api.hipEventRecord)(start, stream);
            if status == Status::SUCCESS {
                let launch = api.hipModuleLaunchKernel;
                status = launch(function, x, y, z, width, height, depth, shared_bytes, stream, params, extra);
            }
            if status == Status::SUCCESS { (api.hipEventRecord)(end, stream) } else { status }
        })?;
        let (state, mut milliseconds) = (record.take()?, 0.0);
        // SAFETY: both events have happened, and the pointer is to a local.
        self.hip.gpu.call("the timing", |api| unsafe { (api.hipEventElapsedTime)(&mut milliseconds, start, end) })?;
        Ok(Outcome { time: Duration::try_from_secs_f32(milliseconds / 1000.0).unwrap_or_default(), state })
    }
}

/// Its address and size.
fn find_global(gpu: &Gpu, module: &Object, name: &str) -> Result<Option<(u64, usize)>> {
    let (name, mut found) = (c_string(name)?, (0, 0));
    gpu.enter(|api| {
        // SAFETY: the module is loaded, and the pointers are to locals.
        let status = unsafe { (api.hipModuleGetGlobal)(&mut found.0, &mut found.1, module.handle, name.as_ptr()) };
        match gpu.check(status, "the code's globals") {
            Err(_) if status == Status::NOT_FOUND => Ok(None),
            checked => checked.map(|()| Some(found)),
        }
    })
}
