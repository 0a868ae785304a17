//! No code object makes the readers panic. `PROPTEST_CASES` sets how many are tried.

use std::sync::LazyLock;
use std::{env, fs};

use kernlift_bundle::{Bundle, Target, Wave};
use kernlift_compiler::{Options, Program, Sources};
use kernlift_diff::{Settings, Threshold, compare, measure};
use object::{Object, ObjectSection, ObjectSymbol};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

const SOURCE: &str = "
__constant int table[4] = {2, 7, 1, 8};
__attribute__((noinline)) int look_up(int at) { return table[at & 3] * 1001; }
__kernel void NAME(__global int *data) { *data = look_up(*data); }
";

static SOUND: LazyLock<Bundle> = LazyLock::new(|| build("calling"));

fn build(name: &str) -> Bundle {
    kernlift_test_tools::clang();
    let (folder, mut sources) = (tempfile::tempdir().unwrap(), Sources::default());
    let target = Target::Amd { gfx: 0x90a, wave: Wave::Of64 };
    sources.paths.push(folder.path().join("k.cl"));
    fs::write(&sources.paths[0], SOURCE.replace("NAME", name)).unwrap();
    Program::lift(&sources, &[], &Options::default()).unwrap().bundle(&[target]).unwrap()
}

fn code_object() -> Vec<u8> {
    SOUND.code[0].bytes.clone()
}

/// As `hipcc --genco` writes it.
fn offload_bundle() -> Vec<u8> {
    const START: usize = 128;
    let words = |words: &[usize]| words.iter().flat_map(|&word| (word as u64).to_le_bytes()).collect::<Vec<_>>();
    let (host, device) = (words(&[2, START, 0, 4]), words(&[START, code_object().len(), 5]));
    let mut header = [b"__CLANG_OFFLOAD_BUNDLE__", &host[..], b"host", &device, b"hipv4"].concat();
    header.resize(START, 0);
    [header, code_object()].concat()
}

/// The number of kernels.
fn read(bytes: &[u8]) -> Result<usize, String> {
    let mut bundle = SOUND.clone();
    bundle.code[0].bytes = bytes.into();
    measure(&bundle).map(|kernels| kernels.len()).map_err(|error| error.to_string())
}

/// Writes a few bytes, extreme numbers or other parts of the file over it.
fn damaged(sound: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    let extremes =
        [0, 1, 0x7fff_ffff, 0xffff_ffff, 1 << 63, u64::MAX - 7, u64::MAX].map(u64::to_le_bytes).map(Vec::from);
    let copy = sound.clone();
    let patch = prop_oneof![
        prop::collection::vec(any::<u8>(), 1..3),
        select(extremes.to_vec()),
        (0..sound.len() - 64, 1..64_usize).prop_map(move |(from, length)| copy[from..][..length].to_vec()),
    ];
    prop::collection::vec((any::<Index>(), any::<bool>(), patch), 1..8).prop_map(move |edits| {
        let mut bytes = sound.clone();
        for (at, is_aligned, patch) in edits {
            let at = at.index(bytes.len() - patch.len()) & if is_aligned { !7 } else { !0 };
            bytes[at..][..patch.len()].copy_from_slice(&patch);
        }
        bytes
    })
}

fn config() -> ProptestConfig {
    let cases = env::var("PROPTEST_CASES").map_or(5000, |cases| cases.parse().unwrap());
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn damaged_files(bytes in prop_oneof![damaged(code_object()), damaged(offload_bundle())]) {
        if let Err(error) = read(&bytes) {
            prop_assert!(error.starts_with("not a linked AMD code object") || error == "the bundle is cut short");
        }
    }

    #[test]
    fn odd_thresholds(parts in prop::collection::vec(select(&["5", "-", "e", "inf", "%", ",", "=", " ", "size", "é"][..]), 0..6)) {
        if let Err(error) = parts.concat().parse::<Threshold>() {
            prop_assert!(error.contains("is not a"));
        }
    }
}

#[test]
fn files_that_are_cut_short_are_refused() {
    for sound in [code_object(), offload_bundle()] {
        assert_eq!(read(&sound), Ok(1));
        (0..sound.len()).for_each(|length| assert!(read(&sound[..length]).is_err(), "{length} bytes"));
    }
}

#[test]
fn code_at_the_end_of_the_address_space_is_read() {
    let mut bytes = code_object();
    let file = object::File::parse(&SOUND.code[0].bytes[..]).unwrap();
    let (text, kernel) = (file.section_by_name(".text").unwrap(), file.symbol_by_name("calling").unwrap().address());
    for word in bytes.as_chunks_mut().0 {
        let address = u64::from_le_bytes(*word);
        if (text.address()..text.address() + text.size()).contains(&address) {
            *word = address.wrapping_sub(kernel + 4).to_le_bytes();
        }
    }
    assert_eq!(read(&bytes), Ok(1));
}

/// Each parameter of this function is a pair of the one before.
#[test]
fn a_name_that_grows_without_bound_stays_mangled() {
    let pairs: String = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ".chars().map(|id| format!("S_IS{id}_S{id}_E")).collect();
    let (symbol, folder) = (format!("_Z1f1PIiiE{pairs}"), tempfile::tempdir().unwrap());
    let mut bytes = build(&"x".repeat(symbol.len())).code.remove(0).bytes;
    while let Some(at) = bytes.windows(symbol.len()).position(|name| name.iter().all(|&byte| byte == b'x')) {
        bytes[at..][..symbol.len()].copy_from_slice(symbol.as_bytes());
    }
    let path = folder.path().join("k.hsaco");
    fs::write(&path, bytes).unwrap();
    assert_eq!(compare(&path, &path, &Settings::default()).unwrap().kernels[0].name, symbol);
}
