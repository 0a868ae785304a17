//! Built programs on disk. The cache is only a shortcut, so whatever goes wrong with it is a miss.

use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::PathBuf;
use std::{env, fs};

const VARIABLE: &str = "KERNLIFT_OPENCL_CACHE";

/// A file holds the whole key, then the program, then a checksum. So no other key can be taken for it, and no
/// runtime is given a damaged program.
pub struct Entry {
    folder: PathBuf,
    key: Vec<u8>,
}

impl Entry {
    /// `None` if there is no folder that only this user can write to, since a CPU's programs run in this process.
    pub fn of(parts: &[&str]) -> Option<Self> {
        let usual = || {
            env::var_os("XDG_CACHE_HOME")
                .filter(|it| !it.is_empty())
                .map(PathBuf::from)
                .or_else(|| Some(env::home_dir()?.join(".cache")))
        };
        let folder = env::var_os(VARIABLE).map(PathBuf::from).or_else(|| Some(usual()?.join("kernlift/opencl")))?;
        fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder).ok()?;
        let facts = fs::metadata(&folder).ok()?;
        // SAFETY: it has no preconditions.
        let is_private = facts.uid() == unsafe { libc::geteuid() } && facts.mode() & 0o022 == 0;
        let key = parts.iter().flat_map(|part| [&part.len().to_le_bytes(), part.as_bytes()].concat()).collect();
        is_private.then_some(Self { folder, key })
    }

    fn path(&self) -> PathBuf {
        self.folder.join(format!("{:08x}-{}", crc32fast::hash(&self.key), self.key.len()))
    }

    pub fn read(&self) -> Option<Vec<u8>> {
        let bytes = fs::read(self.path()).ok()?;
        let (program, checksum) = bytes.strip_prefix(&self.key[..])?.split_last_chunk()?;
        (crc32fast::hash(program) == u32::from_le_bytes(*checksum)).then(|| program.to_vec())
    }

    /// Others see the old file or the whole new one.
    pub fn write(&self, program: &[u8]) -> Option<()> {
        let mut file = tempfile::NamedTempFile::new_in(&self.folder).ok()?;
        file.write_all(&[&self.key, program, &crc32fast::hash(program).to_le_bytes()].concat()).ok()?;
        file.persist(self.path()).ok().map(drop)
    }
}
