use kernlift_bundle::{Bundle, FORMAT_VERSION, ReadError};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::samples;

/// Never write this file again: users have files like it.
pub const VERSION_1: &[u8] = include_bytes!("../data/version-1.klb");

#[test]
fn a_version_1_file_opens() {
    assert_eq!(Bundle::from_bytes(VERSION_1), Ok(samples::version_1()));
}

#[test]
fn the_same_bundle_gives_the_same_bytes() {
    assert_eq!(samples::version_1().to_bytes(), VERSION_1);
}

#[test]
fn a_file_cut_anywhere_is_called_truncated() {
    for length in 0..VERSION_1.len() {
        assert_eq!(Bundle::from_bytes(&VERSION_1[..length]), Err(ReadError::Truncated { length }));
    }
}

#[test]
fn each_kind_of_damage_is_named() {
    let message = |bytes: &[u8]| Bundle::from_bytes(bytes).unwrap_err().to_string();
    let with_byte = |at: usize, byte: u8| [&VERSION_1[..at], &[byte], &VERSION_1[at + 1..]].concat();
    assert!(message(b"\x7fELF and so on").starts_with("not a kernlift bundle"));
    assert!(message(&with_byte(100, b'#')).contains("checksum"));
    assert!(message(&[VERSION_1, b"\r\n"].concat()).contains("2 bytes follow its end"));
    assert!(message(&[&VERSION_1[..4], &VERSION_1[5..]].concat()).contains("copied as text"));
    let version = FORMAT_VERSION + 1;
    assert_eq!(Bundle::from_bytes(&with_byte(8, version as u8)), Err(ReadError::Newer { version }));

    let (contents, code) = samples::parts(VERSION_1);
    assert!(message(&samples::sealed(contents, &code[1..])).contains("a part runs past the end"));
    assert!(
        message(&samples::sealed(contents, &[code, b"more"].concat())).contains("4 of its bytes belong to no part")
    );

    let mut uneven = samples::version_1();
    uneven.code[1].needs.pop();
    assert!(message(&uneven.to_bytes()).contains("its code for cpu-sse does not match its entries"));
}

#[test]
fn a_file_is_read_by_its_extension() {
    let (folder, bundle) = (tempfile::tempdir().unwrap(), samples::version_1());
    let read = |name: &str, bytes: &[u8]| {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        Bundle::from_file(folder.path().join(name))
    };
    assert_eq!(read("a.PTX", &bundle.standalone_ptx(&bundle.code[0])).unwrap().manifest, bundle.manifest);
    assert_eq!(read("a.klb", VERSION_1), Ok(bundle));
    assert_eq!(read("a.klb", samples::PTX.as_bytes()), Err(ReadError::NotABundle));
    assert!(matches!(Bundle::from_file(folder.path()), Err(ReadError::Io(_))));
}

proptest! {
    #![proptest_config(crate::seeded(100))]

    #[test]
    fn a_bundle_reads_back_and_no_changed_byte_goes_unseen(bundle in samples::bundle(), at: Index, change in 1..=255u8) {
        let mut bytes = bundle.to_bytes();
        prop_assert_eq!(Bundle::from_bytes(&bytes), Ok(bundle));
        *at.get_mut(&mut bytes) ^= change;
        prop_assert!(Bundle::from_bytes(&bytes).is_err());
    }
}
