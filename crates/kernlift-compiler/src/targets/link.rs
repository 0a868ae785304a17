//! Makes a shared object of the back end's object file.

use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;

use object::{Object, ObjectSymbol};

use crate::link::HOST_TRIPLE;
use crate::{Error, Result};

/// It may need no symbol but those that its loader has `provided`.
pub fn shared_object(code: &[u8], provided: &[&str]) -> Result<Vec<u8>> {
    shared_object_with(code, provided, None)
}

/// It names `library`, for the loader to bring along.
pub fn shared_object_with(code: &[u8], provided: &[&str], library: Option<&Path>) -> Result<Vec<u8>> {
    let file = object::File::parse(code).map_err(|error| Error::Internal(error.to_string()))?;
    let mut needed = file.symbols().filter(ObjectSymbol::is_undefined).filter_map(|symbol| symbol.name().ok());
    if let Some(name) = needed.find(|name| !name.is_empty() && !provided.contains(name)) {
        return Err(Error::Internal(format!("the code does not stand alone: it needs `{name}`")));
    }
    link(code, library).map_err(|error| Error::Input(format!("cannot link the code: {error}")))
}

pub fn require_definitions(code: &[u8], names: &[String]) -> Result<()> {
    let file = object::File::parse(code).map_err(|error| Error::Internal(error.to_string()))?;
    match names.iter().find(|name| file.symbol_by_name(name).is_none()) {
        Some(name) => Err(Error::Internal(format!("the back end left out `{name}`"))),
        None => Ok(()),
    }
}

fn link(code: &[u8], library: Option<&Path>) -> std::io::Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("code.o"), code)?;
    for mut linker in [rust_lld(), Some(Command::new("ld.lld")), Some(Command::new("ld"))].into_iter().flatten() {
        linker.current_dir(&folder).args(["-shared", "-Bsymbolic", "-z", "noexecstack", "code.o", "-o", "code.so"]);
        match linker.args(library).output() {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            Err(error) => return Err(error),
            Ok(output) if output.status.success() => return std::fs::read(folder.path().join("code.so")),
            Ok(output) => return Err(std::io::Error::other(String::from_utf8_lossy(&output.stderr).trim_end())),
        }
    }
    Err(std::io::Error::other("no linker was found; install Rust with rustup, or lld"))
}

fn rust_lld() -> Option<Command> {
    let sysroot = crate::input::sysroot().ok()?;
    let mut command = Command::new(sysroot.join("lib/rustlib").join(HOST_TRIPLE).join("bin/rust-lld"));
    command.args(["-flavor", "gnu"]);
    Some(command)
}
