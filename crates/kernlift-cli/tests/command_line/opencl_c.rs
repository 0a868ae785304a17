//! `.cl` as input: the files of `tests/opencl-c` against PoCL, and hashcat's hash functions against published digests.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use kernlift::Bundle;
use kernlift_test_tools::opencl::Runtime;
use kernlift_test_tools::{clang, debian_install, ptxas, run};

use crate::{Folder, Outcome};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/opencl-c");
const DEVICES: [&str; 3] = ["cpu", "ptx-sim", "opencl"];
const WORDS: usize = 512;

fn build(folder: &Folder, arguments: &str) -> Bundle {
    clang();
    let outcome = folder.kernlift(&format!("build {arguments} --target cpu-sse,sm_75,opencl -o a.klb"));
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    let bundle = Bundle::from_bytes(&folder.read("a.klb")).unwrap();
    folder.write("a.ptx", &bundle.code.iter().find(|code| code.target.to_string() == "sm_75").unwrap().bytes);
    ptxas(&folder.path("a.ptx"), "sm_75").unwrap();
    bundle
}

/// Returns the words of `out.npy`, of which there are `count`.
fn launch<const BYTES: usize>(folder: &Folder, device: &str, line: &str, count: usize) -> Vec<[u8; BYTES]> {
    let mut command = folder.command(&format!("run a.klb --device {device} {line}"));
    Outcome::of(command.envs(Runtime::Pocl.variables())).succeeds();
    let file = folder.read("out.npy");
    file[file.len() - count * BYTES..].as_chunks().0.to_vec()
}

fn on_pocl(folder: &Folder, source: &str, input: &[u64]) -> Vec<u64> {
    debian_install(&["pocl-opencl-icd", "ocl-icd-opencl-dev"]);
    let host = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/command_line/opencl_host.c");
    run(Command::new(clang()).args([host, "-lOpenCL", "-o"]).arg(folder.path("host")));
    folder.write("input", input.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>());
    let mut command = Command::new(folder.path("host"));
    command.args([source, "-I. -cl-opt-disable"]).current_dir(CASES).env("OCL_ICD_VENDORS", "pocl.icd");
    run(command.stdin(File::open(folder.path("input")).unwrap()).stdout(File::create(folder.path("output")).unwrap()));
    folder.read("output").as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect()
}

fn matches_pocl(name: &str) {
    let (folder, source) = (Folder::new(), fs::read_to_string(Path::new(CASES).join(name)).unwrap());
    let ulps = source.lines().find_map(|line| line.strip_prefix("// ulps: ")).map_or(0, |ulps| ulps.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    let input: Vec<_> = (0..256).map(|_| random.u64(..)).collect();
    let expected = on_pocl(&folder, &source, &input);
    folder.write(name, &source);
    folder.write("common.h", fs::read(Path::new(CASES).join("common.h")).unwrap());
    let bundle = build(&folder, name);

    folder.numpy("np.save('in.npy', np.fromfile('input', np.uint64))");
    let entry = bundle.manifest.entries.iter().find(|entry| entry.name == "run").unwrap();
    let args = ["in=in.npy", &format!("out=out.npy:uint64:{}", expected.len()), "256"];
    let line = format!("--kernel run --grid 2 --block 32 -- {}", args[..entry.params.len()].join(" "));
    let outputs: [Vec<_>; _] = DEVICES
        .map(|device| launch(&folder, device, &line, expected.len()).into_iter().map(u64::from_le_bytes).collect());
    let wrong =
        outputs[0].iter().zip(&expected).enumerate().filter(|(_, (ours, theirs))| ours.abs_diff(**theirs) > ulps);
    let describe =
        |(at, (ours, theirs))| format!("item {}, word {}: {ours:#x}, not {theirs:#x}\n", at / WORDS, at % WORDS);
    let wrong: String = wrong.take(40).map(describe).collect();
    assert!(wrong.is_empty(), "{wrong}");
    assert!(outputs.iter().all(|output| *output == outputs[0]), "the devices differ");
}

#[test]
fn integers() {
    matches_pocl("integers.cl");
}

#[test]
fn conversions() {
    matches_pocl("conversions.cl");
}

#[test]
fn math() {
    matches_pocl("math.cl");
}

#[test]
fn work_groups() {
    matches_pocl("work_groups.cl");
}

const HASHCAT: &str = r#"
#include "inc_vendor.h"
#include "inc_types.h"
#include "inc_platform.cl"
#include "inc_common.cl"
#include "inc_hash_md5.cl"
#include "inc_hash_sha1.cl"
#include "inc_hash_sha256.cl"

#define DIGEST(hash, update, words)                                            \
    hash##_ctx_t hash;                                                         \
    hash##_init(&hash);                                                        \
    hash##_##update(&hash, texts + get_global_id(0) * 32, lengths[get_global_id(0)]); \
    hash##_final(&hash);                                                       \
    for (int i = 0; i < words; i++) *out++ = hash.h[i];

__kernel void digest(__global const u32 *texts, __global const int *lengths, __global u32 *out) {
    out += get_global_id(0) * 17;
    DIGEST(md5, update_global, 4) DIGEST(sha1, update_global_swap, 5) DIGEST(sha256, update_global_swap, 8)
}"#;

/// A text, with its MD5, SHA-1 and SHA-256, from RFC 1321 and NIST's examples for FIPS 180.
const VECTORS: [[&str; 4]; 3] = [
    [
        "",
        "d41d8cd98f00b204e9800998ecf8427e",
        "da39a3ee5e6b4b0d3255bfef95601890afd80709",
        "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
    ],
    [
        "abc",
        "900150983cd24fb0d6963f7d28e17f72",
        "a9993e364706816aba3e25717850c26c9cd0d89d",
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
    ],
    [
        "abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq",
        "8215ef0796a20bcaaae116d3876c664a",
        "84983e441c3bd26ebaae4aa1f95129e5e54670f1",
        "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1",
    ],
];

#[test]
fn hashcats_functions_give_the_published_digests() {
    debian_install(&["hashcat-data"]);
    let folder = Folder::new();
    folder.write("digest.cl", HASHCAT);
    let defines = "-DKERNEL_STATIC -DVECT_SIZE=1 -DDGST_ELEM=4 -DDGST_R0=0 -DDGST_R1=1 -DDGST_R2=2 -DDGST_R3=3";
    build(&folder, &format!("digest.cl --kernel digest -I/usr/share/hashcat/OpenCL {defines}"));
    folder.numpy(&format!(
        "texts = np.array({:?}, 'S128'); np.save('texts.npy', texts.view(np.uint32)); \
         np.save('lengths.npy', np.strings.str_len(texts).astype(np.int32))",
        VECTORS.map(|[text, ..]| text)
    ));
    let line = "--kernel digest --grid 1 --block 3 -- in=texts.npy in=lengths.npy out=out.npy:uint32:51";
    for device in DEVICES {
        for (words, [_, digests @ ..]) in launch(&folder, device, line, 51).chunks(17).zip(VECTORS) {
            let hex = |(at, &word): (usize, _)| {
                format!("{:08x}", if at < 4 { u32::from_be_bytes(word) } else { u32::from_le_bytes(word) })
            };
            assert_eq!(words.iter().enumerate().map(hex).collect::<String>(), digests.concat(), "{device}");
        }
    }
}
