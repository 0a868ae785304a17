//! Loaded code, and launching it.

use std::io;

use kernlift::{Arg, Element, EntryKind, Grid, ParamKind, Scalar, Stream, Struct};
use pyo3::prelude::*;

use crate::device::Memory;
use crate::errors;

#[pyclass(frozen)]
pub struct Module(pub kernlift::Module);

#[pyclass(frozen)]
pub struct Kernel(kernlift::Kernel);

#[derive(FromPyObject)]
enum Value {
    Bool(bool),
    /// As text, which suits a parameter of any type.
    Integer(String),
    Float(f64),
    /// With NumPy's letter for the kind of element, and the element's size.
    Array(Py<Memory>, char, u64),
    /// Each field's path and value, and whether that is an array which stands for its one number.
    Struct(Vec<(String, Value, bool)>),
}

#[derive(FromPyObject)]
enum Shape {
    Items(u64),
    /// Blocks, threads, and bytes of dynamic shared memory.
    Grid([u32; 3], [u32; 3], u32),
}

#[pymethods]
impl Module {
    fn names(&self) -> Vec<String> {
        self.0.entries().iter().map(|entry| entry.name.clone()).collect()
    }

    fn kernel(&self, name: &str) -> PyResult<Kernel> {
        Ok(Kernel(self.0.kernel(name).map_err(errors::of_device)?.printing_to(print)))
    }
}

#[pymethods]
impl Kernel {
    fn name(&self) -> &str {
        &self.0.entry().name
    }

    /// Each one's name, and whether the code may write through it.
    fn params(&self) -> Vec<(String, bool)> {
        let is_read_only = |kind| {
            matches!(kind, ParamKind::Pointer { writable: false, .. } | ParamKind::Slice { writable: false, .. })
        };
        self.0.entry().params.iter().map(|param| (param.name.clone(), !is_read_only(param.kind))).collect()
    }

    /// Returns the seconds that it took on the device.
    fn launch(&self, py: Python, values: Vec<Value>, shape: Option<Shape>) -> PyResult<f64> {
        if shape.is_none() && self.0.entry().kind != EntryKind::Loop {
            return Err(errors::usage("a map needs `items`, and a kernel needs `grid` and `block`"));
        }
        let launch = || {
            let empty = Struct::new();
            let structs: Vec<_> = values.iter().map(|value| value.fields(&empty)).collect();
            let args: Vec<_> = values.iter().zip(&structs).map(|(value, fields)| value.arg(fields, false)).collect();
            // SAFETY: Python's caller vouches for the code and the sizes, as with `ctypes`. The values keep the memory.
            unsafe {
                match shape {
                    Some(Shape::Items(count)) => self.0.launch_map(count, &args),
                    Some(Shape::Grid(blocks, threads, shared)) => {
                        self.0.launch_grid(Grid::new(blocks, threads).with_shared_bytes(shared), &args)
                    }
                    None => self.0.launch_loop(&args),
                }
            }
        };
        py.detach(launch).map(|time| time.as_secs_f64()).map_err(errors::of_device)
    }
}

impl Value {
    /// None, unless it is a struct. Paths lead into further structs, so one that is itself a field is `empty`.
    fn fields<'a>(&'a self, empty: &'a Struct<'a>) -> Struct<'a> {
        let Self::Struct(fields) = self else { return Struct::new() };
        fields.iter().fold(Struct::new(), |all, (path, value, is_number)| all.with(path, value.arg(empty, *is_number)))
    }

    /// `fields` are its own.
    fn arg<'a>(&'a self, fields: &'a Struct<'a>, is_number: bool) -> Arg<'a> {
        match *self {
            Self::Bool(number) => number.into(),
            Self::Integer(ref digits) => Arg::number(digits),
            Self::Float(number) => number.into(),
            Self::Array(ref memory, kind, size) => {
                let of = if is_number { Arg::number_in } else { Arg::buffer_of };
                of(Element { scalar: scalar(kind, size), size }, &memory.get().buffer)
            }
            Self::Struct(_) => fields.into(),
        }
    }
}

fn scalar(kind: char, size: u64) -> Option<Scalar> {
    use Scalar::*;
    let of_kind: &[Scalar] = match kind {
        'b' => &[Bool],
        'i' => &[I8, I16, I32, I64],
        'u' => &[U8, U16, U32, U64],
        'f' => &[F32, F64],
        _ => &[],
    };
    of_kind.iter().copied().find(|scalar| scalar.size() as u64 == size)
}

/// Through `sys`, so that a notebook shows it and it keeps its order with Python's own text.
fn print(stream: Stream, text: &[u8]) -> io::Result<()> {
    let name = if stream == Stream::Output { "stdout" } else { "stderr" };
    let write =
        |py: Python| py.import("sys")?.getattr(name)?.call_method1("write", (String::from_utf8_lossy(text),)).map(drop);
    Ok(Python::attach(write)?)
}
