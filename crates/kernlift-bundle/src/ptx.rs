//! A PTX file as a bundle of one target.

use serde::{Deserialize, Serialize};

use crate::container::check_version;
use crate::json::{from_json, to_json};
use crate::limits::FILE_BYTES;
use crate::{Bundle, Code, FORMAT_VERSION, LaunchNeeds, Manifest, ReadError, ptx_header};

/// Starts the comment line that holds the manifest and launch needs, as JSON.
const MANIFEST_PREFIX: &str = "// kernlift-manifest: ";

#[derive(Serialize, Deserialize)]
struct ManifestLine {
    version: u32,
    manifest: Manifest,
    needs: Vec<LaunchNeeds>,
}

/// Read first, since the rest of a newer line may not parse.
#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

impl Bundle {
    /// The PTX of `code`, with the manifest added as a last comment line for [`Bundle::from_ptx`].
    #[doc(hidden)]
    pub fn standalone_ptx(&self, code: &Code) -> Vec<u8> {
        let line = ManifestLine { version: FORMAT_VERSION, manifest: self.manifest.clone(), needs: code.needs.clone() };
        let separator = if code.bytes.ends_with(b"\n") { "" } else { "\n" };
        let comment = format!("{separator}{MANIFEST_PREFIX}{}\n", escape_to_ascii(&to_json(&line)));
        [&code.bytes, comment.as_bytes()].concat()
    }

    /// Reads the contents of a PTX file. One from another compiler has no manifest, so each `.entry` becomes a kernel
    /// with the parameters that it declares, and a C++ kernel goes by its unmangled path.
    pub fn from_ptx(bytes: &[u8]) -> Result<Self, ReadError> {
        FILE_BYTES.check(bytes.len())?;
        let text = String::from_utf8_lossy(bytes);
        // Editors add the mark and NVRTC the terminator; no PTX reader takes either.
        let text = text.trim_start_matches('\u{feff}').trim_end_matches('\0');
        let (target, lines) = (ptx_header::target(text)?, text.split_inclusive('\n'));
        let ptx: String = lines.clone().filter(|line| !line.starts_with(MANIFEST_PREFIX)).collect();
        let (manifest, needs) = match lines.rev().find_map(|line| line.strip_prefix(MANIFEST_PREFIX)) {
            Some(json) => {
                let json = json.as_bytes();
                check_version(from_json::<Versioned>(json)?.version)?;
                let line: ManifestLine = from_json(json)?;
                (line.manifest, line.needs)
            }
            None => {
                let entries = ptx_header::entries(&ptx)?;
                let needs = vec![LaunchNeeds { lanes: 1, ..LaunchNeeds::default() }; entries.len()];
                (Manifest { entries, ..Manifest::default() }, needs)
            }
        };
        Self { manifest, code: vec![Code { target, needs, bytes: ptx.into_bytes() }] }.checked()
    }
}

/// ptxas rejects other bytes, even in a comment. In JSON they stand only in strings, where `\u` may replace them.
fn escape_to_ascii(json: &str) -> String {
    let mut ascii = String::with_capacity(json.len());
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ b' '..=b'~') => ascii.push(byte.into()),
            _ => ascii += &format!("\\u{unit:04x}"),
        }
    }
    ascii
}
