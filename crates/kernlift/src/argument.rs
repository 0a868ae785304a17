//! Checks a launch's arguments against the signature, and turns them into machine parameters.

use std::any::TypeId;

use bytemuck::Pod;
use kernlift_bundle::abi::SHARED_PARAM_ALIGN;
use kernlift_bundle::{Element, Entry, Param, ParamKind, Scalar};

use crate::memory::Memory;
use crate::number::Number;
use crate::structs::{Built, Problem, may_lead_to_struct};
use crate::{Buffer, Device, Error, Result, Struct};

/// An argument of a launch, made with `into()` from a number, a `bool`, a `&Buffer` or a [`&Struct`](Struct).
///
/// An integer fits any integer parameter whose range holds it, and a float either float type. A buffer fits a
/// pointer or slice of the same element type, whatever its sign, or of structs if its bytes divide into them.
#[derive(Clone, Copy, Debug)]
pub struct Arg<'a>(pub(crate) Value<'a>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Value<'a> {
    /// With its own type, unless it is text.
    Number(Number<'a>, Option<Scalar>),
    Bytes(&'a [u8]),
    /// With whether it stands for the one number that it holds.
    Buffer(&'a Memory, Element, bool),
    Struct(&'a Struct<'a>),
}

impl<'a> Value<'a> {
    pub fn buffer(self) -> Option<(&'a Memory, Element)> {
        if let Self::Buffer(memory, element, _) = self { Some((memory, element)) } else { None }
    }

    /// Makes a buffer ready for code that kernlift does not follow.
    pub fn settle(self) -> Result<()> {
        self.buffer().map_or(Ok(()), |(memory, _)| memory.settle().map(|()| memory.expose()))
    }
}

/// The little-endian bytes of one parameter as the code declares it. A slice takes two.
pub(crate) type MachineParam = Vec<u8>;

impl<'a> Arg<'a> {
    /// A number as people type it, read as its parameter's type: `-3`, `0xff`, `1e-3`, `inf`, `true`.
    pub fn number(text: &'a str) -> Self {
        Self(Value::Number(Number::Text(text), None))
    }

    /// A struct that PTX from another compiler takes by value.
    pub fn bytes_of<T: Pod>(value: &'a T) -> Self {
        Self(Value::Bytes(bytemuck::bytes_of(value)))
    }

    /// A buffer whose element type is known only at run time.
    pub fn buffer_of(element: Element, bytes: &'a Buffer<u8>) -> Self {
        Self(Value::Buffer(&bytes.span.memory, element, false))
    }

    /// As [`Self::buffer_of`], for one number. In a [`Struct`] of unknown type it is that number, not a pointer to it.
    #[doc(hidden)]
    pub fn number_in(element: Element, bytes: &'a Buffer<u8>) -> Self {
        Self(Value::Buffer(&bytes.span.memory, element, true))
    }
}

impl<'a> From<&'a Struct<'a>> for Arg<'a> {
    fn from(fields: &'a Struct<'a>) -> Self {
        Self(Value::Struct(fields))
    }
}

macro_rules! numbers {
    ($($type:ty => $scalar:ident, $number:ident($wide:ty);)*) => {
        $(impl From<$type> for Arg<'_> {
            fn from(value: $type) -> Self {
                Self(Value::Number(Number::$number(value as $wide), Some(Scalar::$scalar)))
            }
        })*

        fn scalar_of<T: 'static>() -> Option<Scalar> {
            let scalars = [$((TypeId::of::<$type>(), Scalar::$scalar)),*];
            scalars.into_iter().find(|(id, _)| *id == TypeId::of::<T>()).map(|(_, scalar)| scalar)
        }
    };
}

numbers! {
    bool => Bool, Integer(i128);
    i8 => I8, Integer(i128);
    i16 => I16, Integer(i128);
    i32 => I32, Integer(i128);
    i64 => I64, Integer(i128);
    isize => I64, Integer(i128);
    u8 => U8, Integer(i128);
    u16 => U16, Integer(i128);
    u32 => U32, Integer(i128);
    u64 => U64, Integer(i128);
    usize => U64, Integer(i128);
    f32 => F32, Float(f64);
    f64 => F64, Float(f64);
}

impl<'a, T: Pod> From<&'a Buffer<T>> for Arg<'a> {
    fn from(buffer: &'a Buffer<T>) -> Self {
        Self(Value::Buffer(
            &buffer.span.memory,
            Element { scalar: scalar_of::<T>(), size: size_of::<T>() as u64 },
            false,
        ))
    }
}

/// Also gives the structs that it built, which must outlive the launch.
pub(crate) fn bind<'a>(
    entry: &'a Entry,
    device: &'a Device,
    args: &[Arg<'a>],
) -> Result<(Vec<MachineParam>, Built<'a>)> {
    let Entry { name, params, .. } = entry;
    if args.len() != params.len() {
        let signature = params.iter().map(declaration).collect::<Vec<_>>().join(", ");
        let plural = if params.len() == 1 { "" } else { "s" };
        let (wanted, given) = (params.len(), args.len());
        let message = format!("`{name}` takes {wanted} argument{plural} ({signature}), but got {given}");
        return Err(Error::ArgumentCount(message));
    }
    let (mut bound, mut built) = (Vec::with_capacity(args.len()), Built::new(device, &entry.structs.types));
    for (index, (param, Arg(value))) in params.iter().zip(args).enumerate() {
        value.settle()?;
        let pointee = entry.structs.of_params.get(index).copied().flatten();
        let words = match value {
            Value::Struct(fields) if may_lead_to_struct(param.kind, pointee) => match built.add(fields, pointee) {
                Ok(address) => Ok(vec![address.to_le_bytes().to_vec()]),
                Err(Problem::Unfit(problem)) => Err(problem),
                Err(Problem::Device(error)) => return Err(error),
            },
            _ => bind_one(param.kind, *value, device),
        };
        bound.extend(words.map_err(|problem| {
            let message = format!("argument {} of `{name}` is `{}`, but {problem}", index + 1, declaration(param));
            Error::Argument { index, message }
        })?);
    }
    Ok((bound, built))
}

/// The dynamic shared memory that the arguments ask for. Those that [`bind`] refuses count as none.
pub(crate) fn shared_bytes(entry: &Entry, args: &[Arg]) -> u32 {
    let size = |(param, Arg(value)): (&Param, &Arg)| match (param.kind, value) {
        (ParamKind::SharedBytes, Value::Number(number, _)) => number.encode(param.kind).ok()?.try_into().ok(),
        _ => None,
    };
    let sizes = entry.params.iter().zip(args).filter_map(size).map(u32::from_le_bytes);
    sizes
        .map(|bytes| bytes.div_ceil(SHARED_PARAM_ALIGN).saturating_mul(SHARED_PARAM_ALIGN))
        .fold(0, u32::saturating_add)
}

pub(crate) fn bind_one(
    kind: ParamKind,
    value: Value,
    device: &Device,
) -> std::result::Result<Vec<MachineParam>, String> {
    let word = |value: u64| value.to_le_bytes().to_vec();
    match (value, kind) {
        (Value::Struct(_), _) => Err("it got a struct".into()),
        (Value::Number(number, _), _) => Ok(vec![number.encode(kind)?]),
        (Value::Bytes(bytes), ParamKind::Bytes(size)) if bytes.len() == size as usize => Ok(vec![bytes.to_vec()]),
        (Value::Bytes(bytes), _) => Err(format!("it got a struct of {} bytes", bytes.len())),
        (Value::Buffer(memory, ..), _) if !memory.is_on(&*device.driver) => {
            Err(format!("the buffer belongs to another device ({})", memory.driver.info().name))
        }
        // Where the input has no types, an address looks like any other 64 bits.
        (Value::Buffer(memory, ..), ParamKind::Bits(64) | ParamKind::Bytes(8)) => Ok(vec![word(memory.address)]),
        (Value::Buffer(memory, given, _), ParamKind::Pointer { element, .. }) => {
            element_count(element, given, memory).map(|_| vec![word(memory.address)])
        }
        (Value::Buffer(memory, given, _), ParamKind::Slice { element, .. }) => {
            element_count(element, given, memory).map(|count| vec![word(memory.address), word(count)])
        }
        (Value::Buffer(..), _) => Err("it got a buffer".into()),
    }
}

/// How many elements the code will see in `memory`.
fn element_count(wanted: Element, given: Element, memory: &Memory) -> std::result::Result<u64, String> {
    let layout = |scalar: Scalar| (scalar.size(), matches!(scalar, Scalar::F32 | Scalar::F64));
    let fits = match (wanted.scalar, given.scalar) {
        (None, _) => true,
        (Some(wanted), Some(given)) => layout(wanted) == layout(given),
        (Some(_), None) => wanted.size == given.size,
    };
    let bytes = memory.bytes as u64;
    let size = if wanted.size == 0 { given.size.max(1) } else { wanted.size };
    if !fits {
        Err(format!("the buffer holds {}", element_name(given)))
    } else if !bytes.is_multiple_of(size) {
        Err(format!("the buffer's {bytes} bytes do not divide into elements of {size}"))
    } else {
        Ok(bytes / size)
    }
}

/// The parameter as Rust would write it.
fn declaration(Param { name, kind, .. }: &Param) -> String {
    if name.is_empty() { type_name(*kind) } else { format!("{name}: {}", type_name(*kind)) }
}

pub(crate) fn type_name(kind: ParamKind) -> String {
    match kind {
        ParamKind::Scalar(scalar) => scalar.to_string(),
        ParamKind::Bits(bits) => format!("{bits}-bit integer"),
        ParamKind::SharedBytes => "bytes of local memory".into(),
        ParamKind::Bytes(size) => format!("{size} bytes"),
        ParamKind::Pointer { element, writable } => {
            format!("*{} {}", if writable { "mut" } else { "const" }, element_name(element))
        }
        ParamKind::Slice { element, writable } => {
            format!("&{}[{}]", if writable { "mut " } else { "" }, element_name(element))
        }
        _ => format!("{kind:?}"),
    }
}

pub(crate) fn element_name(Element { scalar, size }: Element) -> String {
    match scalar {
        Some(scalar) if size > scalar.size() as u64 => format!("[{scalar}; {}]", size / scalar.size() as u64),
        Some(scalar) => scalar.to_string(),
        None if size == 0 => "_".into(),
        None => format!("{size}-byte struct"),
    }
}
