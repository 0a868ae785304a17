//! Devices and their memory.

use std::ffi::OsString;

use kernlift::Buffer;
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;

use crate::kernel::Module;
use crate::{dlpack, errors};

/// Each one's name, target and description.
#[pyfunction]
pub fn devices() -> Vec<(String, String, String)> {
    kernlift::Device::list().iter().map(describe).collect()
}

fn describe(info: &kernlift::DeviceInfo) -> (String, String, String) {
    (info.name.clone(), info.target.to_string(), info.description.clone())
}

#[pyclass(frozen)]
pub struct Device(kernlift::Device);

#[pyclass(frozen)]
pub struct Memory {
    pub buffer: Buffer<u8>,
    device: kernlift::Device,
    /// Keeps another library's memory alive.
    _lender: Option<Lender>,
}

enum Lender {
    Host { _view: PyBuffer<u8> },
    Gpu { _capsule: Py<PyAny> },
}

#[pymethods]
impl Device {
    #[new]
    fn open(py: Python, name: Option<&str>) -> PyResult<Self> {
        let open = || name.map_or_else(kernlift::Device::open_default, kernlift::Device::open);
        py.detach(open).map(Self).map_err(errors::of_device)
    }

    fn info(&self) -> (String, String, String) {
        describe(self.0.info())
    }

    /// `words` are the inputs, entries and flags of a command line.
    fn compile(&self, py: Python, words: Vec<OsString>) -> PyResult<Module> {
        py.detach(|| kernlift_cli::embedded::load(words, &self.0)).map(Module).map_err(errors::of_command)
    }

    fn zeroed(&self, py: Python, bytes: usize) -> PyResult<Memory> {
        let buffer = py.detach(|| self.0.zeroed(bytes)).map_err(errors::of_device)?;
        Ok(Memory { buffer, device: self.0.clone(), _lender: None })
    }

    /// The host's own bytes, for `cpu`.
    fn share(&self, bytes: PyBuffer<u8>) -> PyResult<Memory> {
        if self.0.info().name != "cpu" || !bytes.is_c_contiguous() {
            return Err(errors::usage("only cpu shares the host's memory, and only if it is contiguous"));
        }
        self.wrap(bytes.buf_ptr().expose_provenance() as u64, bytes.len_bytes(), Lender::Host { _view: bytes })
    }

    /// The memory of a DLPack capsule, with NumPy's name for its type.
    fn borrow(&self, capsule: Bound<PyAny>) -> PyResult<(Memory, String)> {
        let tensor = dlpack::Array::of(&capsule)?;
        if tensor.device != self.0.info().name {
            return Err(errors::usage(format!("the array is on {}, not on {}", tensor.device, self.0.info().name)));
        }
        Ok((self.wrap(tensor.address, tensor.bytes, Lender::Gpu { _capsule: capsule.unbind() })?, tensor.dtype))
    }
}

impl Device {
    fn wrap(&self, address: u64, bytes: usize, lender: Lender) -> PyResult<Memory> {
        // SAFETY: the range is on this device, and stays as long as the lender, which is dropped after the buffer.
        let buffer = unsafe { self.0.wrap(address, bytes) }.map_err(errors::of_device)?;
        Ok(Memory { buffer, device: self.0.clone(), _lender: Some(lender) })
    }
}

#[pymethods]
impl Memory {
    fn address(&self) -> u64 {
        self.buffer.address()
    }

    fn write(&self, py: Python, from: PyBuffer<u8>) -> PyResult<()> {
        let start = start_of(&from)?;
        // SAFETY: `from` keeps these bytes alive.
        let bytes = unsafe { std::slice::from_raw_parts(start, from.len_bytes()) };
        // SAFETY: the view is of this buffer. As with NumPy's arrays, Python's threads must keep out of each other's way.
        let view = unsafe { self.device.wrap(self.buffer.address(), self.buffer.len()) };
        py.detach(|| view?.write(bytes)).map_err(errors::of_device)
    }

    fn read(&self, py: Python, to: PyBuffer<u8>) -> PyResult<()> {
        if to.readonly() {
            return Err(errors::usage("the array is read-only"));
        }
        // SAFETY: `to` keeps these bytes alive, and they are writable.
        let bytes = unsafe { std::slice::from_raw_parts_mut(start_of(&to)?, to.len_bytes()) };
        py.detach(|| self.buffer.read(bytes)).map_err(errors::of_device)
    }
}

fn start_of(bytes: &PyBuffer<u8>) -> PyResult<*mut u8> {
    match bytes.len_bytes() {
        0 => Ok(std::ptr::dangling_mut()),
        _ if bytes.is_c_contiguous() => Ok(bytes.buf_ptr().cast()),
        _ => Err(errors::usage("the array is not contiguous")),
    }
}
