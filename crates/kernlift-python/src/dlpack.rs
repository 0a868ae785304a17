//! Reads the description of another library's array, as `dlpack.h` lays it out.

use std::slice;

use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::errors;

/// `DLTensor`, with which a `DLManagedTensor` starts.
#[repr(C)]
struct Tensor {
    data: u64,
    device_type: i32,
    device_id: i32,
    dimensions: i32,
    type_code: u8,
    bits: u8,
    lanes: u16,
    shape: *const i64,
    /// In elements. Null means C's order.
    strides: *const i64,
    byte_offset: u64,
}

pub struct Array {
    /// As kernlift names it.
    pub device: String,
    pub address: u64,
    pub bytes: usize,
    pub dtype: String,
}

impl Array {
    /// The capsule keeps its name, and so frees the array's handle itself.
    pub fn of(capsule: &Bound<PyAny>) -> PyResult<Self> {
        let pointer = capsule.cast::<PyCapsule>()?.pointer_checked(Some(c"dltensor"))?;
        // SAFETY: a capsule of that name holds a `DLManagedTensor`.
        let tensor = unsafe { pointer.cast::<Tensor>().as_ref() };
        let per_axis = |start: *const i64| match start.is_null() {
            true => &[][..],
            // SAFETY: the shape and the strides have a number for each dimension.
            false => unsafe { slice::from_raw_parts(start, tensor.dimensions as usize) },
        };
        let (shape, strides) = (per_axis(tensor.shape), per_axis(tensor.strides));
        let elements_after = |axis: usize| shape[axis..].iter().product::<i64>();
        let is_in_order = |(axis, &stride): (usize, &i64)| shape[axis] == 1 || stride == elements_after(axis + 1);
        if elements_after(0) > 0 && !strides.iter().enumerate().all(is_in_order) {
            return Err(errors::usage("an array on a GPU must be contiguous, in C's order"));
        }
        let device = match tensor.device_type {
            2 | 13 => format!("cuda:{}", tensor.device_id),
            10 => format!("hip:{}", tensor.device_id),
            other => format!("a device of DLPack's type {other}"),
        };
        let size = usize::from(tensor.bits) * usize::from(tensor.lanes) / 8;
        let kind = match (tensor.type_code, tensor.lanes) {
            (0, 1) => 'i',
            (1, 1) => 'u',
            (2, 1) => 'f',
            (5, 1) => 'c',
            (6, 1) => 'b',
            _ => 'V',
        };
        let (address, bytes) = (tensor.data + tensor.byte_offset, elements_after(0) as usize * size);
        Ok(Self { device, address, bytes, dtype: format!("{kind}{size}") })
    }
}
