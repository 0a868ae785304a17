//! The files that builds keep. Each is replaced in one step, since links run side by side and may be interrupted. Each
//! has a digest, in its name or on its first line, and a file that does not match it counts as missing.

use std::fs;
use std::io::Write;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

pub fn digest(bytes: impl AsRef<[u8]>) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytes.as_ref())
}

fn digest_text(bytes: &[u8]) -> String {
    format!("{:016x}", digest(bytes))
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_vec(value).map_err(|error| unwritable(path, error))?;
    write_whole(path, &[digest_text(&json).as_bytes(), b"\n", &json].concat())
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let bytes = fs::read(path).ok()?;
    let (digest, json) = bytes.split_at(memchr::memchr(b'\n', &bytes)?);
    (digest == digest_text(&json[1..]).as_bytes()).then(|| serde_json::from_slice(json).ok())?
}

/// Keeps `bytes` under the name of their digest, which is returned with its `extension`.
pub fn write_by_digest(folder: &Path, extension: &str, bytes: &[u8]) -> Result<String> {
    let name = format!("{}.{extension}", digest_text(bytes));
    let path = folder.join(&name);
    if read_by_digest(&path).is_none() {
        write_whole(&path, bytes)?;
    }
    Ok(name)
}

pub fn read_by_digest(path: &Path) -> Option<Vec<u8>> {
    fs::read(path).ok().filter(|bytes| path.file_stem() == Some(digest_text(bytes).as_ref()))
}

pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let folder = path.parent().expect("a file is in a folder");
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|error| unwritable(path, error))
}

pub fn unwritable(path: &Path, error: impl std::fmt::Display) -> Error {
    Error::Input(format!("cannot write {}: {error}", path.display()))
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    /// Each way to cut the file short, and to flip one of its bits.
    fn assert_damage_is_seen(path: &Path, is_read: impl Fn() -> bool) {
        assert!(is_read());
        let whole = fs::read(path).unwrap();
        let flipped = |bit: usize| {
            let mut bytes = whole.clone();
            bytes[bit / 8] ^= 1 << (bit % 8);
            bytes
        };
        for damaged in (0..whole.len()).map(|length| whole[..length].to_vec()).chain((0..8 * whole.len()).map(flipped))
        {
            fs::write(path, &damaged).unwrap();
            assert!(!is_read(), "{}", damaged.escape_ascii());
        }
    }

    #[test]
    fn a_damaged_file_counts_as_missing_and_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("number");
        write_json(&path, &1234).unwrap();
        assert_damage_is_seen(&path, || read_json::<u32>(&path).is_some());

        let keep = || folder.path().join(write_by_digest(folder.path(), "bc", b"code").unwrap());
        let path = keep();
        assert_damage_is_seen(&path, || read_by_digest(&path).is_some());
        assert_eq!(read_by_digest(&keep()).unwrap(), b"code");
    }

    #[test]
    fn a_file_is_always_whole_while_others_write_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("shared");
        thread::scope(|scope| {
            for letter in ["a", "bb", "ccc"] {
                scope.spawn(move || {
                    for _ in 0..100 {
                        write_json(path, &letter.repeat(10_000)).unwrap();
                        assert!(read_json::<String>(path).is_some());
                    }
                });
            }
        });
    }
}
