//! Standard output and output files. A file is replaced whole, or left as it was.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::failure::{Failure, Result};
use crate::interrupt;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// To standard output. A reader that has gone, such as `head`, is no failure.
pub fn print(text: &(impl AsRef<[u8]> + ?Sized)) -> Result<()> {
    match io::stdout().write_all(text.as_ref()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::Error(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Whether `path` is a device, a pipe or an open descriptor, which must be written in place.
pub fn is_stream(path: &Path) -> bool {
    // /dev/stdout may lead to a plain file, which the shell holds open.
    let names_descriptor =
        path.parent().is_some_and(|folder| ["/dev", "/dev/fd", "/proc/self/fd"].map(Path::new).contains(&folder));
    fs::metadata(path).is_ok_and(|file| !file.is_dir() && (names_descriptor || !file.is_file()))
}

/// No file is replaced until all have been written beside their places.
pub fn write_files(files: &[(&Path, Vec<u8>)]) -> Result<()> {
    let failed = |path, error| Failure::of_file("write", path, error);
    let (streams, files): (Vec<_>, Vec<_>) = files.iter().partition(|(path, _)| is_stream(path));
    let mut staged = Vec::new();
    for (path, bytes) in files {
        let place = followed(path);
        staged.push((stage(&place, bytes).map_err(|error| failed(path, error))?, place, path));
    }
    for (path, bytes) in streams {
        let stream = File::options().append(true).open(path);
        stream.and_then(|mut stream| stream.write_all(bytes)).map_err(|error| failed(path, error))?;
    }
    let _all_or_none = interrupt::hold_back();
    for (file, place, path) in staged {
        file.persist(place).map_err(|error| failed(path, error.error))?;
    }
    Ok(())
}

/// Where `path` really is, so that a symbolic link stays one. The file need not exist yet.
pub fn followed(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path = folder_of(&path).join(target);
    }
    match (fs::canonicalize(folder_of(&path)), path.file_name()) {
        (Ok(folder), Some(name)) => folder.join(name),
        _ => path,
    }
}

fn stage(place: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let existing = fs::metadata(place).ok();
    if existing.as_ref().is_some_and(fs::Metadata::is_dir) {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    let file = tempfile::Builder::new().prefix(".kernlift-").make_in(folder_of(place), |path| {
        let mut leftovers = interrupt::hold_back();
        // Opened as any new file is, so that it gets the usual permissions.
        File::create_new(path).inspect(|_| leftovers.push(path.to_owned()))
    })?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.as_file().write_all(bytes)?;
    Ok(file)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
