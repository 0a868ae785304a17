//! How much a reader takes. `docs/bundle.md` lists these.

use crate::ReadError;

/// A count that must not be passed.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// The highest count that is taken.
    pub most: usize,
    unit: &'static str,
}

/// Of a .klb or PTX file.
pub const FILE_BYTES: Limit = Limit { most: 1 << 30, unit: "bytes" };
/// Of a table of contents, or of the JSON in a comment line.
pub const MANIFEST_BYTES: Limit = Limit { most: 64 << 20, unit: "bytes of manifest" };
/// Of that JSON's arrays and objects.
pub const MANIFEST_DEPTH: Limit = Limit { most: 32, unit: "levels of nesting in a manifest" };
/// In PTX without a manifest.
pub const PTX_KERNELS: Limit = Limit { most: 1 << 16, unit: "kernels" };
/// The names, numbers and signs of all those kernels' signatures.
pub const PTX_SIGNATURE_WORDS: Limit = Limit { most: 1 << 22, unit: "words in the signatures of kernels" };

impl Limit {
    pub(crate) fn check(self, count: usize) -> Result<(), ReadError> {
        if count > self.most { Err(ReadError::TooLarge(format!("{} {}", self.most, self.unit))) } else { Ok(()) }
    }
}
