//! Seeded property tests of what reads the ARGs of `kernlift run`. `PROPTEST_CASES` makes a longer run.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::argument::Argument;
use crate::npy;

const PIECES: &str = "in= inout= out= = : , x .npy .npz y float32 uint8 0 1 4 -1 4294967296 18446744073709551615 é /";

const TYPES: [&str; 8] = [
    "'<f4'",
    "'>c16'",
    "'>U3'",
    "'|S0'",
    "'|O'",
    "'>M8[ns]'",
    "[('a', '>i2'), ('b', '>f8', (2, 0))]",
    "[('a', [('b', '>u4', (3,))], (2,))]",
];
const SIZES: [u64; 6] = [0, 1, 2, 3, 1 << 32, u64::MAX];
const TOKENS: [&str; 14] =
    ["(", ")", "[", "]", "{", "'", "\\", ",", "0", "-", "99999999999999999999", "1e9", "U", "\u{e9}"];

fn npy_file(header: &str, version: u8) -> Vec<u8> {
    let length = (header.len() as u32).to_le_bytes();
    let length = &length[..if version == 1 { 2 } else { 4 }];
    [b"\x93NUMPY", &[version, 0][..], length, header.as_bytes(), &[7; 2000]].concat()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_argument_is_refused_or_keeps_its_text(
        pieces in prop::collection::vec(select(Vec::from_iter(PIECES.split(' '))), 0..9),
        stray in prop::option::of(any::<u8>()),
    ) {
        let mut text = pieces.concat().into_bytes();
        text.extend(stray);
        match Argument::parse(OsString::from_vec(text.clone())) {
            Ok(Argument::Number(number)) => prop_assert_eq!(number, String::from_utf8_lossy(&text)),
            Ok(Argument::In(path) | Argument::InOut(path) | Argument::Out(path, _)) => {
                let (_, after_kind) = text.split_at(text.iter().position(|&byte| byte == b'=').unwrap() + 1);
                prop_assert!(after_kind.starts_with(path.as_os_str().as_encoded_bytes()));
            }
            Err(problem) => prop_assert!(!problem.is_empty()),
        }
    }

    #[test]
    fn an_array_is_refused_or_can_be_written_and_read_again(
        dtype in select(&TYPES[..]),
        shape in prop::collection::vec(select(&SIZES[..]), 0..4),
        order in select(&["True", "False"][..]),
        version in 1..=3u8,
        edits in prop::collection::vec((any::<Index>(), 0..3usize, select(&TOKENS[..])), 0..3),
    ) {
        let shape: String = shape.iter().map(|size| format!("{size},")).collect();
        let mut header: Vec<_> =
            format!("{{'descr': {dtype}, 'fortran_order': {order}, 'shape': ({shape}), }}\n").chars().collect();
        for (at, removed, token) in edits {
            let at = at.index(header.len() - removed);
            header.splice(at..at + removed, token.chars());
        }
        if let Ok((header, data)) = npy::decode(&npy_file(&String::from_iter(header), version)[..]) {
            prop_assert_eq!(data.len(), header.bytes);
            if let Ok(file) = header.empty_file() {
                prop_assert_eq!(npy::decode(&file[..]).map(|(again, _)| again.bytes), Ok(header.bytes));
            }
        }
    }
}

#[test]
fn a_header_past_the_limits_is_refused() {
    let refusal = |header: &str| npy::decode(&npy_file(header, 2)[..]).err();
    let with_records = |levels: usize, name: &str| {
        let dtype = format!("{}'<f4'{}", format!("[({name}, ").repeat(levels), ")]".repeat(levels));
        format!("{{'descr': {dtype}, 'fortran_order': False, 'shape': (1,), }}\n")
    };
    assert_eq!(refusal(&with_records(6, "'a'")), None);
    for name in ["'a'", "')]'", r"'\')]'"] {
        assert_eq!(refusal(&with_records(50_000, name)).unwrap(), "its header nests too deeply for its size");
    }
    assert_eq!(refusal(&" ".repeat(2 << 20)).unwrap(), "its header is over the limit of 1 MiB");
}
