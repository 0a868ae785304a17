//! The JSON of manifests.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::ReadError;
use crate::limits::{MANIFEST_BYTES, MANIFEST_DEPTH};

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a manifest has no maps and no floats, so it is always JSON")
}

pub fn from_json<T: DeserializeOwned>(json: &[u8]) -> Result<T, ReadError> {
    MANIFEST_BYTES.check(json.len())?;
    check_depth(json)?;
    serde_json::from_slice(json).map_err(|error| ReadError::Corrupt(format!("its manifest cannot be read ({error})")))
}

/// serde_json has a limit too, but not for the values of unknown keys.
fn check_depth(json: &[u8]) -> Result<(), ReadError> {
    let (mut bytes, mut depth, mut is_in_string) = (json.iter(), 0usize, false);
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => _ = bytes.next(),
            _ if is_in_string => {}
            b'[' | b'{' => {
                depth += 1;
                MANIFEST_DEPTH.check(depth)?;
            }
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}
