//! The ARGs of `kernlift run`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::npy::Header;
use crate::npz;

#[derive(Clone)]
pub enum Argument {
    /// Its parameter's type decides how it is read.
    Number(String),
    In(PathBuf),
    InOut(PathBuf),
    Out(PathBuf, Header),
}

impl Argument {
    pub fn parse(text: OsString) -> Result<Self, String> {
        let path = |bytes: &[u8]| match bytes {
            [] => Err("the file's name is missing".to_owned()),
            _ => Ok(PathBuf::from(OsStr::from_bytes(bytes))),
        };
        let text = text.as_bytes();
        if let Some(rest) = text.strip_prefix(b"in=") {
            path(rest).map(Self::In)
        } else if let Some(rest) = text.strip_prefix(b"inout=") {
            path(rest).map(Self::InOut)
        } else if let Some(rest) = text.strip_prefix(b"out=") {
            // From the right, as the path may hold colons.
            let [shape, dtype, file] = rest.rsplitn(3, |&byte| byte == b':').collect::<Vec<_>>()[..] else {
                return Err("an output needs a type and a shape, as in out=y.npy:float32:1024".into());
            };
            if npz::is_named_so(&path(file)?) {
                return Err("a struct is given as in=x.npz or inout=x.npz".into());
            }
            Ok(Self::Out(path(file)?, Header::parse(&String::from_utf8_lossy(dtype), &String::from_utf8_lossy(shape))?))
        } else if text.contains(&b'=')
            || text.to_ascii_lowercase().ends_with(b".npy")
            || npz::is_named_so(&path(text).unwrap_or_default())
        {
            Err("a file is given as in=x.npy, inout=x.npy or out=y.npy:float32:1024".into())
        } else {
            Ok(Self::Number(String::from_utf8_lossy(text).into_owned()))
        }
    }

    /// The file that gets the buffer after the last launch.
    pub fn destination(&self) -> Option<&Path> {
        match self {
            Self::InOut(path) | Self::Out(path, _) => Some(path),
            Self::Number(_) | Self::In(_) => None,
        }
    }
}
