//! The bytes of a .klb file. `docs/bundle.md` gives the layout.

use serde::{Deserialize, Serialize};

use crate::json::{from_json, to_json};
use crate::limits::FILE_BYTES;
use crate::{Bundle, Code, LaunchNeeds, Manifest, ReadError, Target};

/// The version that this crate writes. It reads this one and all earlier ones.
pub const FORMAT_VERSION: u32 = 1;

/// As in PNG, the high byte and the line ends show whether the file was copied as text.
const MAGIC: &[u8; 8] = b"\x89KLB\r\n\x1a\n";
const HEADER_BYTES: usize = MAGIC.len() + 4 + 8 + 8;
const CHECKSUM_BYTES: usize = 4;

#[derive(Serialize, Deserialize)]
struct Contents {
    manifest: Manifest,
    code: Vec<CodeHeader>,
}

#[derive(Serialize, Deserialize)]
struct CodeHeader {
    target: Target,
    needs: Vec<LaunchNeeds>,
    length: usize,
}

impl Bundle {
    /// The contents of a .klb file. Equal bundles give equal bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let header =
            |code: &Code| CodeHeader { target: code.target, needs: code.needs.clone(), length: code.bytes.len() };
        let contents =
            to_json(&Contents { manifest: self.manifest.clone(), code: self.code.iter().map(header).collect() });
        let code_bytes: usize = self.code.iter().map(|code| code.bytes.len()).sum();
        let length = HEADER_BYTES + contents.len() + code_bytes + CHECKSUM_BYTES;

        let mut bytes = Vec::with_capacity(length);
        bytes.extend(MAGIC);
        bytes.extend(FORMAT_VERSION.to_le_bytes());
        bytes.extend((length as u64).to_le_bytes());
        bytes.extend((contents.len() as u64).to_le_bytes());
        bytes.extend(contents.as_bytes());
        self.code.iter().for_each(|code| bytes.extend(&code.bytes));
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Reads the contents of a .klb file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReadError> {
        let (contents_length, mut body) = checked_body(bytes)?;
        let contents: Contents = from_json(take(&mut body, contents_length)?)?;
        let mut code = Vec::new();
        for CodeHeader { target, needs, length } in contents.code {
            code.push(Code { target, needs, bytes: take(&mut body, length)?.to_vec() });
        }
        if !body.is_empty() {
            return Err(ReadError::Corrupt(format!("{} of its bytes belong to no part", body.len())));
        }
        Self { manifest: contents.manifest, code }.checked()
    }

    pub(crate) fn checked(self) -> Result<Self, ReadError> {
        match self.code.iter().find(|code| code.needs.len() != self.manifest.entries.len()) {
            Some(code) => Err(ReadError::Corrupt(format!("its code for {} does not match its entries", code.target))),
            None => Ok(self),
        }
    }
}

/// The length of the table of contents, and all that lies between the header and the checksum.
fn checked_body(bytes: &[u8]) -> Result<(usize, &[u8]), ReadError> {
    let truncated = || ReadError::Truncated { length: bytes.len() };
    let Some(rest) = bytes.strip_prefix(MAGIC) else {
        return Err(if MAGIC.starts_with(bytes) {
            truncated()
        } else if bytes.starts_with(&MAGIC[..4]) {
            ReadError::Corrupt("its line ends were changed, as happens when it is copied as text".into())
        } else {
            ReadError::NotABundle
        });
    };
    FILE_BYTES.check(bytes.len())?;
    let (version, rest) = rest.split_first_chunk().ok_or_else(truncated)?;
    check_version(u32::from_le_bytes(*version))?;
    let (length, rest) = rest.split_first_chunk().ok_or_else(truncated)?;
    let (contents_length, rest) = rest.split_first_chunk().ok_or_else(truncated)?;
    let (body, checksum) = rest.split_last_chunk().ok_or_else(truncated)?;
    match (bytes.len() as u64).checked_sub(u64::from_le_bytes(*length)) {
        None => Err(truncated()),
        Some(0) if crc32fast::hash(&bytes[..bytes.len() - CHECKSUM_BYTES]) == u32::from_le_bytes(*checksum) => {
            Ok((usize::try_from(u64::from_le_bytes(*contents_length)).unwrap_or(usize::MAX), body))
        }
        Some(0) => Err(ReadError::Corrupt("its checksum does not match".into())),
        Some(extra) => Err(ReadError::Corrupt(format!("{extra} bytes follow its end"))),
    }
}

pub(crate) fn take<'a>(rest: &mut &'a [u8], length: usize) -> Result<&'a [u8], ReadError> {
    rest.split_off(..length).ok_or_else(|| ReadError::Corrupt("a part runs past the end".into()))
}

pub(crate) fn check_version(version: u32) -> Result<(), ReadError> {
    if version > FORMAT_VERSION { Err(ReadError::Newer { version }) } else { Ok(()) }
}
