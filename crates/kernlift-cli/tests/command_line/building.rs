//! `build` and `check`, and `run` on sources.

use kernlift::Bundle;

use crate::{Folder, Outcome};

#[test]
fn the_output_must_suit_the_targets() {
    let folder = Folder::new();
    folder.write("k.ll", "");
    for (flags, message) in [
        ("", "--output"),
        ("-o k.exe", "must end in .ptx, .hsaco, .cl, .so, .ll or .klb"),
        ("-o k", "must end in"),
        ("-o ./k.ll", "is an input"),
        ("-o k.ptx --target cpu", "for cpu, write a .so or .klb file"),
        ("-o k.so --target sm_90", "write a .ptx or .klb file"),
        ("-o k.ptx --target sm_75 --target sm_90", "only a .klb file holds several"),
        ("-o k.ptx --target sm_30", "`sm_30` is not a target"),
        ("-o k.so --vector-width 3", "the widths are"),
        ("-o k.so --math quick", "not a math mode"),
        ("-o k.so --fast-math quick", "not a fast-math flag"),
    ] {
        folder.kernlift(&format!("build k.ll --map k {flags}")).fails(2, message);
    }
}

const FILL: &str = "#include <base.h>
static_assert(__cplusplus == 201402L);
void fill(unsigned i, int *out) { out[i] = BASE + STEP * i; }";

fn with_source() -> Folder {
    let folder = Folder::new();
    folder.write("fill.cpp", FILL);
    folder.write("include/base.h", "#define BASE 100");
    folder
}

const SOURCE: &str = "fill.cpp --map fill -Iinclude -D STEP=3 -std=c++14";

#[test]
fn sources_run_on_every_device_with_their_flags() {
    let folder = with_source();
    for device in ["cpu", "ptx-sim", "cuda"] {
        let mut command = folder.command(&format!("run {SOURCE} -n 3 --device {device} -- out={device}.npy:int32:3"));
        // Newer than any GPU that the compiler knows.
        Outcome::of(command.env("KERNLIFT_STAND_IN_GPUS", "200")).succeeds();
        assert_eq!(folder.array(&format!("{device}.npy")), "int32 [100, 103, 106]");
    }
}

#[test]
fn a_crates_features_pass_through() {
    let folder = Folder::new();
    folder.write("Cargo.toml", "[package]\nname = 'flags'\nedition = '2024'\n[features]\na = []\nb = []\nc = []\n");
    let body = "out[i] = [cfg!(feature = \"a\"), cfg!(feature = \"b\"), cfg!(feature = \"c\")][i];";
    folder.write("src/lib.rs", format!("pub fn chosen(i: usize, out: &mut [bool]) {{ {body} }}"));
    folder.kernlift("run . --features a,c --map chosen -n 3 -- out=y.npy:bool:3").succeeds();
    assert_eq!(folder.array("y.npy"), "bool [True, False, True]");
}

#[test]
fn the_extension_picks_the_form() {
    let folder = with_source();
    let build = |flags: &str| folder.kernlift(&format!("build {SOURCE} {flags}"));
    for file in ["k.klb", "k.ptx", "k.so", "k.ll"] {
        assert_eq!(build(&format!("-o {file}")).succeeds(), "");
    }
    let targets =
        Bundle::from_bytes(&folder.read("k.klb")).unwrap().code.into_iter().map(|code| code.target.to_string());
    assert_eq!(targets.collect::<Vec<_>>(), ["sm_75", "cpu-sse", "cpu-avx2", "cpu-avx512"]);
    assert!(folder.read("k.so").starts_with(b"\x7fELF"));
    assert!(String::from_utf8(folder.read("k.ll")).unwrap().contains("target triple = \"nvptx64"));
    assert_eq!(build("--target sm_75 -o /dev/stdout").stdout, folder.read("k.ptx"));
    assert_eq!(build("--target cpu,sm_75 --target cpu -o /dev/stdout").stdout, folder.read("k.klb"));

    for (file, device) in [("k.klb", "cpu"), ("k.ptx", "ptx-sim")] {
        folder.kernlift(&format!("run {file} -n 2 --device {device} -- out={device}.npy:int32:2")).succeeds();
        assert_eq!(folder.array(&format!("{device}.npy")), "int32 [100, 103]");
    }
}

#[test]
fn a_refusal_has_status_1_and_leaves_the_output() {
    let folder = with_source();
    assert_eq!(folder.kernlift(&format!("check {SOURCE}")).succeeds(), "");
    folder.write("k.c", "int absent(int);\nvoid k(int i, int *out) { out[i] = absent(i); }");
    folder.write("k.ptx", "earlier");
    folder.kernlift("check k.c --map k").fails(1, "k.c:2");
    folder.kernlift("build k.c --map k -o k.ptx").fails(1, "`absent`");
    folder.kernlift("build k.c --map other -o k.ptx").fails(1, "`other`");
    folder.kernlift("build missing.c --map k -o k.ptx").fails(1, "missing.c");
    assert_eq!(folder.read("k.ptx"), b"earlier");
}
