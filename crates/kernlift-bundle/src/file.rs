//! Reading a bundle from disk.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::limits::FILE_BYTES;
use crate::{Bundle, ReadError};

impl Bundle {
    /// Reads a .klb file, or PTX if the name ends in `.ptx`. A file that is too large is refused before it is read.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, ReadError> {
        let (path, failed) = (path.as_ref(), |error: io::Error| ReadError::Io(error.to_string()));
        let file = File::open(path).map_err(failed)?;
        let length = file.metadata().map_err(failed)?.len() as usize;
        FILE_BYTES.check(length)?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length).map_err(|error| failed(error.into()))?;
        // A pipe has no length, and may have no end.
        file.take(FILE_BYTES.most as u64 + 1).read_to_end(&mut bytes).map_err(failed)?;
        let is_ptx = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ptx"));
        if is_ptx { Self::from_ptx(&bytes) } else { Self::from_bytes(&bytes) }
    }
}
