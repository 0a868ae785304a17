//! NumPy's .npz files: zip archives of .npy files.

use std::fs::File;
use std::io::{self, Cursor, Read, Write};
use std::path::Path;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::failure::{Failure, Result};
use crate::npy::{self, Header};

const SUFFIX: &str = ".npy";

pub fn is_named_so(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npz"))
}

/// Each array with its name, in the file's order.
pub fn read(path: &Path) -> Result<Vec<(String, Header, Vec<u8>)>> {
    let unreadable = |problem: String| Failure::of_file("read", path, problem);
    let damaged = |error: io::Error| unreadable(format!("it is not a .npz file as numpy.savez writes them ({error})"));
    let file = File::open(path).map_err(|error| unreadable(error.to_string()))?;
    let mut archive = ZipArchive::new(file).map_err(|error| damaged(error.into()))?;
    let count = archive.len();
    let array = |at| {
        let mut member = archive.by_index(at).map_err(|error| damaged(error.into()))?;
        let name = String::from_utf8_lossy(member.name_raw());
        let name = name.strip_suffix(SUFFIX).unwrap_or(&name).to_owned();
        let (header, data) =
            npy::decode(&mut member).map_err(|problem| unreadable(format!("of `{name}`, {problem}")))?;
        // The checksum is compared only at the member's end.
        if member.read(&mut [0]).map_err(damaged)? > 0 {
            return Err(unreadable(format!("`{name}` is longer than its shape")));
        }
        Ok((name, header, data))
    };
    (0..count).map(array).collect()
}

/// `files` has each array's name and its whole .npy file.
pub fn encode(files: &[(&str, Vec<u8>)]) -> io::Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
    for (name, file) in files {
        archive.start_file(format!("{name}{SUFFIX}"), options)?;
        archive.write_all(file)?;
    }
    Ok(archive.finish()?.into_inner())
}
