//! The C functions, under the names that `cuda.h` selects. Callers keep that header's rules for pointers.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::{ptr, slice};

use kernlift_ptx_sim::Launch;

use crate::driver::{self, Handle, with_context, with_gpu, with_gpus};
use crate::modules::max_block_threads;
use crate::status::{self, Result, Status, require};
use crate::streams::Event;

const COMPUTE_CAPABILITY_MAJOR: c_uint = 75;
const COMPUTE_CAPABILITY_MINOR: c_uint = 76;
const MAX_THREADS_PER_BLOCK: c_uint = 0;
const MAX_DYNAMIC_SHARED_SIZE_BYTES: c_uint = 8;
const ERROR_LOG_BUFFER: c_uint = 5;
const ERROR_LOG_BUFFER_SIZE_BYTES: c_uint = 6;
const LIMIT_STACK_SIZE: c_uint = 0;
const STREAM_NON_BLOCKING: c_uint = 1;

/// A pointer through which a result is returned.
type Out<'a, T> = Option<&'a mut T>;

fn put<T>(out: Out<T>, value: T) -> Result {
    out.map(|out| *out = value).ok_or(Status::InvalidValue)
}

/// Cuts `text` to fit, with its terminator, into `room` bytes.
unsafe fn put_text(out: *mut c_char, room: usize, text: &str) -> Result {
    require(!out.is_null() && room > 0, Status::InvalidValue)?;
    let text = [&text.as_bytes()[..text.len().min(room - 1)], b"\0"].concat();
    // SAFETY: the caller has that much room.
    unsafe { ptr::copy_nonoverlapping(text.as_ptr(), out.cast(), text.len()) };
    Ok(())
}

unsafe fn text(pointer: *const c_char) -> Result<String> {
    require(!pointer.is_null(), Status::InvalidValue)?;
    // SAFETY: the caller passes a C string.
    Ok(unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned())
}

macro_rules! exports {
    ($(fn $name:ident($($param:ident: $type:ty),* $(,)?) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($param: $type),*) -> c_uint {
            let call = move || -> Result { $body };
            call().map_or_else(|status| status as c_uint, |()| 0)
        }
    )*};
}

exports! {
    // Not in CUDA: how many references to contexts, allocations, modules, streams and events are alive.
    fn kernliftStandInLiveObjects(count: Out<usize>) {
        with_gpus(|gpus| put(count, gpus.iter().map(driver::Gpu::live_objects).sum()))
    }

    fn cuDriverGetVersion(version: Out<u32>) { put(version, driver::version()) }
    fn cuGetErrorName(code: c_uint, name: Out<*const c_char>) { put(name, status::texts(code)?.0.as_ptr()) }
    fn cuGetErrorString(code: c_uint, text: Out<*const c_char>) { put(text, status::texts(code)?.1.as_ptr()) }
    fn cuInit(flags: c_uint) { require(flags == 0, Status::InvalidValue).and_then(|()| driver::initialise()) }

    fn cuDeviceGetCount(count: Out<c_int>) { with_gpus(|gpus| put(count, gpus.len() as c_int)) }
    fn cuDeviceGet(device: Out<c_int>, ordinal: c_int) { with_gpu(ordinal, |_| put(device, ordinal)) }
    fn cuDeviceTotalMem_v2(bytes: Out<usize>, device: c_int) { with_gpu(device, |_| put(bytes, driver::memory_bytes())) }
    fn cuDeviceGetName(name: *mut c_char, room: c_int, device: c_int) {
        // SAFETY: the caller has the room that it states.
        with_gpu(device, |_| unsafe { put_text(name, room.max(0) as usize, "Stand-in GPU") })
    }
    fn cuDeviceGetAttribute(value: Out<u32>, attribute: c_uint, device: c_int) {
        with_gpu(device, |gpu| match attribute {
            COMPUTE_CAPABILITY_MAJOR => put(value, gpu.capability / 10),
            COMPUTE_CAPABILITY_MINOR => put(value, gpu.capability % 10),
            _ => Err(Status::InvalidValue),
        })
    }

    fn cuDevicePrimaryCtxRetain(context: Out<Handle>, device: c_int) { with_gpu(device, |gpu| put(context, gpu.retain())) }
    fn cuDevicePrimaryCtxRelease_v2(device: c_int) { with_gpu(device, driver::Gpu::release) }
    fn cuCtxPushCurrent_v2(context: Handle) { driver::push(context) }
    fn cuCtxPopCurrent_v2(context: Out<Handle>) { put(context, driver::pop()?) }
    fn cuCtxGetCurrent(context: Out<Handle>) { with_gpus(|_| put(context, driver::current())) }
    fn cuCtxGetLimit(value: Out<usize>, limit: c_uint) {
        require(limit == LIMIT_STACK_SIZE, Status::InvalidValue)?;
        with_context(|context| put(value, context.simulator.stack_limit()))
    }
    fn cuCtxSetLimit(limit: c_uint, value: usize) {
        require(limit == LIMIT_STACK_SIZE, Status::InvalidValue)?;
        with_context(|context| context.set_stack_limit(value))
    }

    fn cuMemAlloc_v2(address: Out<u64>, bytes: usize) { with_context(|context| put(address, context.allocate(bytes)?)) }
    fn cuMemFree_v2(address: u64) { with_context(|context| context.free(address)) }
    fn cuMemcpyHtoDAsync_v2(to: u64, from: *const u8, bytes: usize, stream: Handle) {
        let from = from.expose_provenance();
        // SAFETY: the caller keeps the memory until it has waited for the stream.
        let host = move || unsafe { slice::from_raw_parts(ptr::with_exposed_provenance(from), bytes) };
        with_context(|context| {
            context.check_range(to, bytes)?;
            context.enqueue(stream, Box::new(move |context| context.simulator.write(to, host())))
        })
    }
    fn cuMemcpyDtoHAsync_v2(to: *mut u8, from: u64, bytes: usize, stream: Handle) {
        let to = to.expose_provenance();
        // SAFETY: the caller keeps the memory until it has waited for the stream.
        let host = move || unsafe { slice::from_raw_parts_mut(ptr::with_exposed_provenance_mut(to), bytes) };
        with_context(|context| {
            context.check_range(from, bytes)?;
            context.enqueue(stream, Box::new(move |context| context.simulator.read(from, host())))
        })
    }
    fn cuMemcpyDtoDAsync_v2(to: u64, from: u64, bytes: usize, stream: Handle) {
        with_context(|context| {
            context.check_range(to, bytes).and(context.check_range(from, bytes))?;
            context.enqueue(stream, Box::new(move |context| {
                let mut copy = vec![0; bytes];
                context.simulator.read(from, &mut copy).and_then(|()| context.simulator.write(to, &copy))
            }))
        })
    }
    fn cuMemsetD8Async(address: u64, value: u8, count: usize, stream: Handle) {
        with_context(|context| {
            context.check_range(address, count)?;
            context.enqueue(stream, Box::new(move |context| context.simulator.write(address, &vec![value; count])))
        })
    }

    fn cuStreamCreate(stream: Out<Handle>, flags: c_uint) {
        require(flags <= STREAM_NON_BLOCKING, Status::InvalidValue)?;
        let handle = driver::new_handle();
        with_context(|context| put(stream, handle).map(|()| _ = context.streams.insert(handle, flags == 0)))
    }
    fn cuStreamSynchronize(stream: Handle) { with_context(|context| context.synchronize(stream)) }
    fn cuStreamDestroy_v2(stream: Handle) {
        with_context(|context| {
            context.synchronize(stream)?;
            require(context.streams.remove(&stream).is_some(), Status::InvalidHandle)
        })
    }

    fn cuEventCreate(event: Out<Handle>, flags: c_uint) {
        require(flags == 0, Status::InvalidValue)?;
        let handle = driver::new_handle();
        with_context(|context| put(event, handle).map(|()| _ = context.events.insert(handle, Event::Unrecorded)))
    }
    fn cuEventRecord(event: Handle, stream: Handle) { with_context(|context| context.record(event, stream)) }
    fn cuEventElapsedTime(milliseconds: Out<f32>, start: Handle, end: Handle) {
        with_context(|context| put(milliseconds, context.milliseconds_between(start, end)?))
    }
    fn cuEventDestroy_v2(event: Handle) {
        with_context(|context| require(context.events.remove(&event).is_some(), Status::InvalidHandle))
    }

    fn cuModuleLoadDataEx(
        module: Out<Handle>, image: *const c_char, count: c_uint, options: *const c_uint, values: *const *mut c_void,
    ) {
        let (mut log, mut room) = (ptr::null_mut(), 0);
        for index in 0..count as usize {
            // SAFETY: both arrays have `count` elements.
            match unsafe { (*options.add(index), *values.add(index)) } {
                (ERROR_LOG_BUFFER, value) => log = value.cast(),
                (ERROR_LOG_BUFFER_SIZE_BYTES, value) => room = value.addr(),
                _ => return Err(Status::InvalidValue),
            }
        }
        // SAFETY: PTX is passed as a C string.
        let ptx = unsafe { text(image) }?;
        with_context(|context| match context.load(&ptx) {
            Ok(handle) => put(module, handle),
            Err((status, message)) => {
                // SAFETY: the log, if there is one, has the room that its option states.
                let _ = unsafe { put_text(log, room, &message) };
                Err(status)
            }
        })
    }
    fn cuModuleUnload(module: Handle) { with_context(|context| context.unload(module)) }
    fn cuModuleGetFunction(function: Out<Handle>, module: Handle, name: *const c_char) {
        // SAFETY: the name is a C string.
        let name = unsafe { text(name) }?;
        with_context(|context| put(function, context.find_function(module, &name)?))
    }
    fn cuModuleGetGlobal_v2(address: Out<u64>, bytes: Out<usize>, module: Handle, name: *const c_char) {
        // SAFETY: the name is a C string.
        let name = unsafe { text(name) }?;
        let global = with_context(|context| context.module(module)?.global(&name).ok_or(Status::NotFound))?;
        put(address, global.address).or(put(bytes, global.size))
    }

    fn cuFuncGetAttribute(value: Out<u32>, attribute: c_uint, function: Handle) {
        with_context(|context| match (context.function(function)?, attribute) {
            (_, MAX_THREADS_PER_BLOCK) => put(value, max_block_threads()),
            (function, MAX_DYNAMIC_SHARED_SIZE_BYTES) => put(value, function.dynamic_shared_bytes),
            _ => Err(Status::InvalidValue),
        })
    }
    fn cuFuncSetAttribute(function: Handle, attribute: c_uint, value: u32) {
        require(attribute == MAX_DYNAMIC_SHARED_SIZE_BYTES, Status::InvalidValue)?;
        with_context(|context| context.allow_shared_bytes(function, value))
    }
    fn cuLaunchKernel(
        function: Handle, grid_x: u32, grid_y: u32, grid_z: u32, block_x: u32, block_y: u32, block_z: u32,
        shared_bytes: u32, stream: Handle, params: *const *const u8, extra: *const c_void,
    ) {
        with_context(|context| {
            let entry = &context.function(function)?.entry;
            require(extra.is_null() && (entry.parameters.is_empty() || !params.is_null()), Status::InvalidValue)?;
            let mut block = vec![0; entry.parameter_bytes];
            for (index, param) in entry.parameters.iter().enumerate() {
                // SAFETY: there is a pointer for each parameter, to as many bytes as it has.
                let value = unsafe { slice::from_raw_parts(*params.add(index), param.size) };
                block[param.offset..][..param.size].copy_from_slice(value);
            }
            let launch = Launch { grid: [grid_x, grid_y, grid_z], block: [block_x, block_y, block_z], shared_bytes };
            context.launch(function, launch, stream, block)
        })
    }
}
