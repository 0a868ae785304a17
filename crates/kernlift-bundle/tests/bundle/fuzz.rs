//! Each reader gives an error or a usable value for a damaged input, and needs little memory for it.

use kernlift_bundle::abi::{FAULT_TEXT_BYTES, FAULT_WORDS, State};
use kernlift_bundle::closures::{Embedded, Packed, Table};
use kernlift_bundle::opencl::{self, Description, POINTERS_TABLE, VALUES_TABLE, VARIABLES_OFFSET};
use kernlift_bundle::{Bundle, ReadError};
use proptest::prelude::*;

use crate::container::VERSION_1;
use crate::damage::damaged;
use crate::memory::within;
use crate::{ptx, samples};

/// The inputs have a few thousand bytes.
const MOST_BYTES: usize = 256 << 10;

fn assert_is_refused_or_usable(read: impl FnOnce() -> Result<Bundle, ReadError>, word: u64) {
    let Ok(bundle) = within(MOST_BYTES, read) else { return };
    assert!(bundle.code.iter().all(|code| code.needs.len() == bundle.manifest.entries.len()));
    for site in 0..=bundle.manifest.fault_sites.len() as u32 {
        let state = State { item: 3, lock: 1, site, values: [word; FAULT_WORDS], text: [word as u8; FAULT_TEXT_BYTES] };
        let fault = within(16 * MOST_BYTES, || bundle.manifest.fault(&state));
        assert!(fault.unwrap().to_string().starts_with("item 3 failed"));
    }
    assert_eq!(Bundle::from_bytes(&bundle.to_bytes()), Ok(bundle));
}

fn opencl_source() -> String {
    let mut description = Description::default();
    description.kernels.push(Default::default());
    let tables = format!("{VALUES_TABLE} 0x1, 0xff, }};\n{POINTERS_TABLE} {:#x}, }};", VARIABLES_OFFSET + 8);
    let source = format!("__kernel void k() {{}}\n{tables}\n{}", description.to_line());
    assert_eq!(opencl::first_values(&source, 1), Ok([1u64, 0x100].map(u64::to_le_bytes).concat()));
    source
}

fn closure_section() -> Vec<u8> {
    let bundles = vec![Packed { length: 4, slots: Vec::new(), moved: Vec::new() }];
    Table { bundles, ..Table::default() }.to_bytes(&Table::header(&[(-8, 1)], 2), &[b"code".into()])
}

proptest! {
    #![proptest_config(crate::seeded(1000))]

    #[test]
    fn a_container_with_the_right_checksum(bytes in damaged(&VERSION_1[..VERSION_1.len() - 4]), word: u64) {
        let file = samples::with_checksum(&bytes);
        assert_is_refused_or_usable(|| Bundle::from_bytes(&file), word);
    }

    #[test]
    fn a_header_with_the_right_checksum(at in 0..21usize, word: u64, shift in 0..64u32, length in 1..=8usize) {
        let mut bytes = VERSION_1[..VERSION_1.len() - 4].to_vec();
        bytes[at..][..length].copy_from_slice(&(word >> shift).to_le_bytes()[..length]);
        let file = samples::with_checksum(&bytes);
        assert_is_refused_or_usable(|| Bundle::from_bytes(&file), word);
    }

    #[test]
    fn a_table_of_contents(contents in damaged(samples::parts(VERSION_1).0), word: u64, shift in 0..64u32) {
        let file = samples::sealed(&contents, samples::parts(VERSION_1).1);
        assert_is_refused_or_usable(|| Bundle::from_bytes(&file), word >> shift);
    }

    #[test]
    fn ptx_with_or_without_a_manifest(text in prop_oneof![damaged(ptx::standalone()), damaged(ptx::FOREIGN)], word: u64) {
        assert_is_refused_or_usable(|| Bundle::from_ptx(&text), word);
    }

    #[test]
    fn opencl_code(source in damaged(opencl_source()), address: u64) {
        let source = String::from_utf8_lossy(&source);
        if let Ok(description) = within(MOST_BYTES, || Description::read(&source)) {
            prop_assert_eq!(Description::read(&description.to_line()), Ok(description));
        }
        if let Ok(values) = within(MOST_BYTES, || opencl::first_values(&source, address)) {
            prop_assert!(values.len().is_multiple_of(8));
        }
    }

    #[test]
    fn a_section_of_closures(section in damaged(closure_section())) {
        if let Ok(Embedded { table, bundles, .. }) = within(MOST_BYTES, || Embedded::read(&section)) {
            prop_assert!(table.bundles.iter().map(|packed| packed.length).eq(bundles.iter().map(|it| it.len())));
        }
    }
}
