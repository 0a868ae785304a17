//! Reads the labels that the preludes put in place of `__device__` and its kin, and the real attributes in AMD's headers.

use clang_sys::*;

use super::program::Spaces;
use crate::clang::Cursor;

/// Each with its attribute.
pub fn of<'u>(declaration: Cursor<'u>) -> impl Iterator<Item = (Cursor<'u>, String)> {
    declaration.children().into_iter().filter_map(|child| {
        let label = match child.kind() {
            CXCursor_AnnotateAttr => child.name().strip_prefix("kernlift ")?.into(),
            CXCursor_CUDAHostAttr => "host".into(),
            CXCursor_CUDADeviceAttr | CXCursor_CUDAConstantAttr => "device".into(),
            _ => return None,
        };
        Some((child, label))
    })
}

pub fn spaces<'u>(labels: impl Iterator<Item = (Cursor<'u>, String)>) -> Spaces {
    labels.fold(Spaces::default(), |spaces, (_, label)| {
        let device = ["device", "constant", "managed", "shared"].contains(&&*label);
        spaces | Spaces { host: label == "host", device, kernel: label == "global" }
    })
}
