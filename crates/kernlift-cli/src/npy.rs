//! NumPy's .npy files. In memory, an array is always little-endian and in C order, as kernels expect.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use kernlift::{Element, Scalar};
use npyz::{DType, Endianness, Field, NpyHeader, Order, TypeChar, TypeStr, WriteOptions, WriterBuilder};

use crate::failure::{Failure, Result};

const DTYPES: [(&str, &str); 14] = [
    ("bool", "|b1"),
    ("int8", "|i1"),
    ("int16", "<i2"),
    ("int32", "<i4"),
    ("int64", "<i8"),
    ("uint8", "|u1"),
    ("uint16", "<u2"),
    ("uint32", "<u4"),
    ("uint64", "<u8"),
    ("float16", "<f2"),
    ("float32", "<f4"),
    ("float64", "<f8"),
    ("complex64", "<c8"),
    ("complex128", "<c16"),
];

/// NumPy itself reads no header of over 10,000 bytes unless it is told to.
const MAX_HEADER_BYTES: u64 = 1 << 20;
/// The header's parser backtracks, and may read a byte twice for each bracket around it.
const MAX_BYTES_PARSED: u64 = 16 * MAX_HEADER_BYTES;

/// An array's type and shape.
#[derive(Clone)]
pub struct Header {
    dtype: DType,
    shape: Vec<u64>,
    item_bytes: usize,
    pub bytes: usize,
}

impl Header {
    /// From such as `float32` and `4x256`.
    pub fn parse(dtype: &str, shape: &str) -> std::result::Result<Self, String> {
        let known = DTYPES.iter().find(|(name, _)| *name == dtype).and_then(|(_, code)| code.parse().ok());
        let known =
            known.ok_or_else(|| format!("`{dtype}` is not one of {}", DTYPES.map(|(name, _)| name).join(", ")))?;
        let sizes = shape.split(['x', ',']).map(|size| size.trim().parse()).collect::<std::result::Result<_, _>>();
        let sizes = sizes.map_err(|_| format!("`{shape}` is not a shape such as 1024 or 4x256"))?;
        Self::new(DType::Plain(known), sizes).ok_or_else(|| format!("the shape {shape} is too large"))
    }

    fn new(dtype: DType, shape: Vec<u64>) -> Option<Self> {
        let item_bytes = dtype.num_bytes()?;
        let bytes = shape.iter().try_fold(item_bytes, |bytes, &size| bytes.checked_mul(size.try_into().ok()?))?;
        Some(Self { dtype, shape, item_bytes, bytes })
    }

    /// Whether it has no axes, as when NumPy saves a plain number.
    pub fn is_one_number(&self) -> bool {
        self.shape.is_empty()
    }

    pub fn element(&self) -> Element {
        Element { scalar: scalar(&self.dtype), size: self.item_bytes as u64 }
    }

    /// A whole file, with room after the header for the data.
    pub fn empty_file(&self) -> std::io::Result<Vec<u8>> {
        let options = WriteOptions::new_header_only().dtype(self.dtype.clone()).shape(&self.shape);
        let mut file = options.writer(Vec::new()).write_header_only()?;
        file.try_reserve_exact(self.bytes)?;
        file.resize(file.len() + self.bytes, 0);
        Ok(file)
    }
}

impl fmt::Display for Header {
    /// The type, by NumPy's name where it has one.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let description = self.dtype.descr();
        let known = DTYPES.iter().find(|(_, code)| description.trim_matches('\'') == *code);
        f.write_str(known.map_or(&description, |(name, _)| name))
    }
}

pub fn read(path: &Path) -> Result<(Header, Vec<u8>)> {
    let file = File::open(path).map_err(|error| Failure::of_file("read", path, error))?;
    decode(file).map_err(|problem| Failure::of_file("read", path, problem))
}

/// Reads no more than the header says that there is.
pub fn decode(mut source: impl Read) -> std::result::Result<(Header, Vec<u8>), String> {
    let mut start = Vec::new();
    (&mut source).take(MAX_HEADER_BYTES).read_to_end(&mut start).map_err(|error| error.to_string())?;
    check_limits(&start)?;
    let mut rest = &start[..];
    let stored = NpyHeader::from_reader(&mut rest);
    let stored = stored.map_err(|error| format!("it is not a .npy file as numpy.save writes them ({error})"))?;
    if stored.uses_pickled_array() {
        return Err("it holds Python objects; save an array of numbers".into());
    }
    let mut header = Header::new(stored.dtype(), stored.shape().to_vec()).ok_or("its shape is impossibly large")?;
    let mut file = Vec::new();
    rest.chain(source).take(header.bytes as u64).read_to_end(&mut file).map_err(|error| error.to_string())?;
    if file.len() < header.bytes {
        return Err(format!(
            "it is cut short: its shape needs {} bytes of data, but it has {}",
            header.bytes,
            file.len()
        ));
    }

    let little_endian = little_endian(&header.dtype);
    if little_endian != header.dtype {
        file.chunks_exact_mut(header.item_bytes.max(1)).for_each(|item| swap_bytes(&header.dtype, item));
        header.dtype = little_endian;
    }
    if stored.order() == Order::Fortran && !file.is_empty() {
        file = in_c_order(&file, &header, stored.strides());
    }
    Ok((header, file))
}

/// Leaves every other fault of the header to its parser.
fn check_limits(start: &[u8]) -> std::result::Result<(), String> {
    let (length, text) = match *start {
        [0x93, _, _, _, _, _, 1, _, a, b, ref text @ ..] => (u32::from_le_bytes([a, b, 0, 0]), text),
        [0x93, _, _, _, _, _, _, _, a, b, c, d, ref text @ ..] => (u32::from_le_bytes([a, b, c, d]), text),
        _ => return Ok(()),
    };
    if u64::from(length) > MAX_HEADER_BYTES {
        return Err(format!("its header is over the limit of {} MiB", MAX_HEADER_BYTES >> 20));
    }
    let (mut depth, mut parsed, mut quote, mut is_escaped) = (0u32, 0, None, false);
    for &byte in text.iter().take(length as usize) {
        parsed += 1 << depth;
        if parsed > MAX_BYTES_PARSED {
            return Err("its header nests too deeply for its size".into());
        }
        match (quote, byte) {
            (Some(_), _) if is_escaped || byte == b'\\' => is_escaped = !is_escaped,
            (Some(open), _) => quote = Some(open).filter(|&open| open != byte),
            (None, b'\'' | b'"') => quote = Some(byte),
            (None, b'{') if depth > 0 => return Err("its header has braces within brackets".into()),
            (None, b'(' | b'[' | b'{') => depth += 1,
            (None, b')' | b']' | b'}') => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

/// The size of the numbers that make up a value, which is also what byte order applies to.
fn word_bytes(plain: &TypeStr) -> usize {
    match plain.type_char() {
        TypeChar::ByteStr | TypeChar::RawData => 1,
        TypeChar::UnicodeStr => 4,
        TypeChar::Complex => plain.size_field() as usize / 2,
        _ => plain.size_field() as usize,
    }
}

/// The one kind of number that the type is made of. Half floats have no such kind, and pass as their bits.
fn scalar(dtype: &DType) -> Option<Scalar> {
    match dtype {
        DType::Array(_, item) => scalar(item),
        DType::Record(fields) => {
            let first = scalar(&fields.first()?.dtype);
            first.filter(|_| fields.iter().all(|field| scalar(&field.dtype) == first))
        }
        DType::Plain(plain) => {
            let kinds: &[Scalar] = match plain.type_char() {
                TypeChar::Bool => &[Scalar::Bool],
                TypeChar::Float | TypeChar::Complex => &[Scalar::U16, Scalar::F32, Scalar::F64],
                TypeChar::Int | TypeChar::DateTime | TypeChar::TimeDelta => {
                    &[Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64]
                }
                _ => &[Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64],
            };
            kinds.iter().copied().find(|kind| kind.size() == word_bytes(plain))
        }
    }
}

fn little_endian(dtype: &DType) -> DType {
    match dtype {
        DType::Plain(plain) => {
            DType::Plain(plain.to_string().replace('>', "<").parse().unwrap_or_else(|_| plain.clone()))
        }
        DType::Array(length, item) => DType::Array(*length, Box::new(little_endian(item))),
        DType::Record(fields) => {
            let field = |field: &Field| Field { name: field.name.clone(), dtype: little_endian(&field.dtype) };
            DType::Record(fields.iter().map(field).collect())
        }
    }
}

/// Reverses each big-endian number in one value.
fn swap_bytes(dtype: &DType, mut value: &mut [u8]) {
    let size = |dtype: &DType| dtype.num_bytes().unwrap_or(0);
    match dtype {
        DType::Plain(plain) if plain.endianness() == Endianness::Big => {
            value.chunks_exact_mut(word_bytes(plain).max(1)).for_each(<[u8]>::reverse);
        }
        DType::Plain(_) => {}
        DType::Array(_, item) => value.chunks_exact_mut(size(item).max(1)).for_each(|value| swap_bytes(item, value)),
        DType::Record(fields) => {
            for Field { dtype, .. } in fields {
                swap_bytes(dtype, value.split_off_mut(..size(dtype)).unwrap_or_default());
            }
        }
    }
}

fn in_c_order(data: &[u8], header: &Header, strides: &[u64]) -> Vec<u8> {
    let mut ordered = Vec::with_capacity(data.len());
    for index in 0..(data.len() / header.item_bytes) as u64 {
        let axes = header.shape.iter().zip(strides).rev();
        let (_, stored) =
            axes.fold((index, 0), |(rest, stored), (size, stride)| (rest / size, stored + rest % size * stride));
        ordered.extend_from_slice(&data[stored as usize * header.item_bytes..][..header.item_bytes]);
    }
    ordered
}
