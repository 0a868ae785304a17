//! A file past a limit is refused, in little memory.

use std::fmt::Debug;

use kernlift_bundle::limits::{FILE_BYTES, MANIFEST_BYTES, MANIFEST_DEPTH, PTX_KERNELS, PTX_SIGNATURE_WORDS};
use kernlift_bundle::{Bundle, ReadError};

use crate::container::VERSION_1;
use crate::memory::within;
use crate::samples::{self, PTX};

const LITTLE: usize = 64 << 10;

#[track_caller]
fn assert_too_large(result: Result<impl Debug, ReadError>, limit: &str) {
    assert_eq!(result.unwrap_err(), ReadError::TooLarge(limit.into()));
}

#[test]
fn a_huge_file_is_not_read() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(FILE_BYTES.most as u64 + 1).unwrap();
    assert_too_large(within(LITTLE, || Bundle::from_file(&file)), "1073741824 bytes");

    // Only its first page takes memory.
    let mut bytes = vec![0; FILE_BYTES.most + 1];
    bytes[..VERSION_1.len()].copy_from_slice(VERSION_1);
    assert_too_large(within(LITTLE, || Bundle::from_bytes(&bytes)), "1073741824 bytes");
    assert_too_large(within(LITTLE, || Bundle::from_ptx(&bytes)), "1073741824 bytes");
}

#[test]
fn a_huge_manifest_is_not_parsed() {
    let file = samples::sealed(&vec![0; MANIFEST_BYTES.most + 1], &[]);
    assert_too_large(within(LITTLE, || Bundle::from_bytes(&file)), "67108864 bytes of manifest");
}

#[test]
fn a_manifest_nests_only_so_deep_even_under_an_unknown_key() {
    let (contents, code) = samples::parts(VERSION_1);
    let read = |depth: usize| {
        let (open, close) = ("[".repeat(depth - 1), "]".repeat(depth - 1));
        let start = format!(r#"{{"text":"\"{open}[\\","later":{open}{close},"#);
        let file = samples::sealed(&[start.as_bytes(), &contents[1..]].concat(), code);
        within(LITTLE, || Bundle::from_bytes(&file))
    };
    assert_eq!(read(MANIFEST_DEPTH.most), Ok(samples::version_1()));
    for depth in [MANIFEST_DEPTH.most + 1, 1 << 20] {
        assert_too_large(read(depth), "32 levels of nesting in a manifest");
    }
}

#[test]
fn foreign_ptx_has_only_so_many_kernels_and_parameters() {
    let read = |text: String| within(256 << 20, || Bundle::from_ptx(format!("{PTX}{text}").as_bytes()));
    assert_too_large(read(".entry k{}".repeat(PTX_KERNELS.most + 1)), "65536 kernels");
    let endless = format!(".entry k{}", "(".repeat(PTX_SIGNATURE_WORDS.most));
    assert_too_large(read(endless), "4194304 words in the signatures of kernels");
}

#[test]
fn the_instructions_of_ptx_take_no_more_memory_than_their_text() {
    let text = format!("{PTX}.entry k() {{{}}}", ";\n".repeat(100_000));
    within(4 * text.len(), || Bundle::from_ptx(text.as_bytes())).unwrap();
}

#[test]
fn a_kernel_whose_name_has_no_useful_length_goes_by_its_symbol() {
    // Each template argument is a pair of the one before.
    let pairs = ('1'..='9').chain('A'..='Z').map(|earlier| format!("S0_IS{earlier}_S{earlier}_E"));
    let doubling = format!("_Z1kI1pIiiE{}Evv", pairs.collect::<String>());
    let nested = |level: &str| [40, 1000].map(|depth| format!("_Z1k{}", level.repeat(depth)));
    for symbol in ["I1p", "IN1p", "IXsr1p", "PF", "IL_Z1p", "IXcv1p", "Z1p", "INcv1p"]
        .into_iter()
        .flat_map(nested)
        .chain([doubling])
    {
        let bundle = within(16 * LITTLE, || Bundle::from_ptx(format!("{PTX}.entry {symbol}() {{}}").as_bytes()));
        assert_eq!(bundle.unwrap().manifest.entries[0].name, symbol);
    }
}
