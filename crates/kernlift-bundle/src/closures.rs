//! What `cargo kernlift` adds to a program: its closures' bundles, and what the runtime needs to launch them.
//!
//! Only the same version of kernlift reads it, so unlike a .klb file it may change freely, along with [`SITE_MAGIC`].

use serde::{Deserialize, Serialize};

use crate::ReadError;
use crate::container::take;
use crate::json::{from_json, to_json};

/// The section of the program that holds the table, after zeros.
pub const SECTION: &str = "kernlift_closures";

/// Starts the constant by which the compiler finds a launch. Its key function and its entry follow.
pub const SITE_MAGIC: [u8; 16] = *b"kernlift site 01";

/// The map that writes the device's value of each choice of a bundle to a buffer of words.
pub const CHOICES_ENTRY: &str = "kernlift_choices";

const WORD: usize = size_of::<u64>();

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub launches: Vec<Launch>,
    pub choices: Vec<Choice>,
    pub bundles: Vec<Packed>,
    /// Each GPU thread's stack, where its need is not known.
    pub stack_bytes: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    /// A hash of the closure's `TypeId`.
    pub key: u64,
    pub bundle: usize,
    pub entry: usize,
    pub captures: Shape,
}

/// A function or a vtable that the host may put in a capture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub family: Family,
    /// A function's number among [`Embedded::functions`], or those of a vtable's methods, with their offsets.
    pub functions: Vec<(usize, u64)>,
    /// Of the type that a vtable is for.
    pub object: Option<Shape>,
}

/// A hash of a function pointer's type, or of a trait.
pub type Family = u64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Packed {
    pub length: usize,
    /// For each of [`Table::choices`].
    pub slots: Vec<Slot>,
    /// Each line that edits have moved since the bundle was compiled, with its number now.
    pub moved: Vec<(Line, u32)>,
}

/// A checksum of a file's name, and a line's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Line(u32, pub u32);

impl Line {
    pub fn new(file: &str, number: u32) -> Self {
        Self(crc32fast::hash(file.as_bytes()), number)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Slot {
    /// No launch of the bundle captures one of its family.
    Absent,
    /// Its item in [`CHOICES_ENTRY`].
    At(usize),
    /// Why it cannot run on a device.
    Refused(String),
}

/// Where a type holds pointers. The first layout is its own, and the parts refer to others by index.
pub type Shape = Vec<Layout>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub size: usize,
    pub align: usize,
    /// Each with its offset. Plain data has none.
    pub parts: Vec<(usize, Part)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Part {
    Reference {
        to: usize,
    },
    /// A pointer, whose length is so many bytes further on.
    Slice {
        of: usize,
        length_at: isize,
    },
    /// `count` values in place.
    Values {
        of: usize,
        count: usize,
    },
    /// An enum in place. The variant with no tag is the default.
    Variants {
        tag_at: usize,
        tag_size: usize,
        variants: Vec<(Option<u128>, usize)>,
    },
    /// A device address, at the start of the runtime's record of a buffer.
    Buffer,
    Function(Family),
    /// A pointer, then a vtable.
    Object(Family),
}

/// A table as it lies in a program.
pub struct Embedded<'a> {
    pub table: Table,
    /// Each function's distance from the table's first byte, and its number. A function may have several copies.
    pub functions: Vec<(i64, u64)>,
    pub bundles: Vec<&'a [u8]>,
}

impl Table {
    /// The start of [`Self::to_bytes`], with room for `room` functions. Their addresses are known only after linking.
    pub fn header(functions: &[(i64, u64)], room: usize) -> Vec<u8> {
        let pairs = functions.iter().flat_map(|&(distance, number)| [distance.cast_unsigned(), number]);
        let words = [room as u64, functions.len() as u64].into_iter().chain(pairs);
        let mut bytes: Vec<u8> = SITE_MAGIC.into_iter().chain(words.flat_map(u64::to_le_bytes)).collect();
        bytes.resize(SITE_MAGIC.len() + 2 * WORD * (1 + room), 0);
        bytes
    }

    pub fn to_bytes(&self, header: &[u8], bundles: &[Vec<u8>]) -> Vec<u8> {
        let json = to_json(self);
        [header, &(json.len() as u64).to_le_bytes(), json.as_bytes(), &bundles.concat()].concat()
    }
}

impl<'a> Embedded<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, ReadError> {
        let mut rest = bytes.strip_prefix(&SITE_MAGIC).ok_or(ReadError::NotABundle)?;
        let (room, count) = (word(&mut rest)? as usize, word(&mut rest)? as usize);
        let mut pairs = take(&mut rest, room.saturating_mul(2 * WORD))?;
        let mut pair = || Ok((word(&mut pairs)?.cast_signed(), word(&mut pairs)?));
        let functions = (0..count).map(|_| pair()).collect::<Result<_, ReadError>>()?;
        let json_length = word(&mut rest)? as usize;
        let table: Table = from_json(take(&mut rest, json_length)?)?;
        let bundles = table.bundles.iter().map(|packed| take(&mut rest, packed.length)).collect::<Result<_, _>>()?;
        Ok(Self { table, functions, bundles })
    }
}

fn word(rest: &mut &[u8]) -> Result<u64, ReadError> {
    Ok(u64::from_le_bytes(take(rest, WORD)?.try_into().expect("it is a word long")))
}
