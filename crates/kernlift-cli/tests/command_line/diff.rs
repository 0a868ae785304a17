//! `kernlift diff`.

use std::process::Command;

use kernlift_test_tools::{cuda_home, hipcc, run};
use serde_json::Value;

use crate::{Folder, Outcome};

/// All `LIVE` values are needed in each turn of the loop.
const HUNGRY: &str = "
__kernel void hungry(__global uint *data, uint turns) {
    uint live[LIVE];
    data += get_global_id(0);
    _Pragma(\"unroll\") for (int i = 0; i < LIVE; i++) live[i] = data[i * turns];
    _Pragma(\"nounroll\") while (turns--) _Pragma(\"unroll\") for (int i = 0; i < LIVE; i++) live[i] *= live[(i + 1) % LIVE];
    *data = live[0];
}
";

const CALLING: &str = "
__constant int table[4] = {2, 7, 1, 8};
__attribute__((noinline)) int look_up(int at) { return table[at & 3] * 1001; }
__kernel void calling(__global int *data) {
    __local int tile[64];
    tile[get_local_id(0)] = look_up(*data);
    barrier(CLK_LOCAL_MEM_FENCE);
    *data = tile[data[1]];
}
";

fn diff(folder: &Folder, line: &str) -> Outcome {
    Outcome::of(folder.command(&format!("diff {line}")).env("CUDA_HOME", cuda_home()))
}

fn kernels(outcome: &Outcome) -> Vec<Value> {
    let report: Value = serde_json::from_slice(&outcome.stdout).unwrap_or_else(|_| panic!("{}", outcome.stderr));
    report["kernels"].as_array().unwrap().clone()
}

/// Each kernel's file, name and status.
fn statuses(folder: &Folder, line: &str) -> Vec<String> {
    let text = |kernel: &Value| ["file", "name", "status"].map(|key| kernel[key].as_str().unwrap()).join(" ");
    kernels(&diff(folder, &format!("{line} --json"))).iter().map(|kernel| text(kernel).trim().to_owned()).collect()
}

#[test]
fn new_spills_pass_the_threshold_and_a_neighbour_stays_identical() {
    let folder = Folder::new();
    for (name, live) in [("old", 8), ("new", 270)] {
        folder.write(&format!("{name}.cl"), format!("#define LIVE {live}{CALLING}{HUNGRY}"));
    }
    let outcome = diff(&folder, "old.cl new.cl --target sm_80,gfx1200 --threshold spills=0 --json");
    let [calling_amd, calling, hungry_amd, hungry] = &kernels(&outcome)[..] else { panic!("{}", outcome.stderr) };
    for kernel in [hungry, hungry_amd] {
        let figure = |side: &str, name: &str| kernel[side][name].as_u64().unwrap();
        assert_eq!((figure("old", "spills"), figure("old", "stack")), (0, 0), "{kernel}");
        assert!(
            ["registers", "spills", "stack", "size"].iter().all(|it| figure("new", it) > figure("old", it)),
            "{kernel}"
        );
        let message =
            format!("`hungry` on {} is over the threshold: spills 0 -> ", kernel["new"]["target"].as_str().unwrap());
        assert!(outcome.stderr.contains(&message), "{}", outcome.stderr);
    }
    for kernel in [calling, calling_amd] {
        assert_eq!((&kernel["status"], &kernel["new"]["shared"]), (&"identical".into(), &256.into()), "{kernel}");
    }
    assert_eq!((outcome.status, outcome.stderr.lines().count()), (Some(1), 2));
}

#[test]
fn comments_change_nothing_and_a_callee_does() {
    let folder = Folder::new();
    let sources = [
        ("old", CALLING.to_owned()),
        ("commented", CALLING.replace("\n", " /* why */\n\n")),
        ("callee", CALLING.replace("1001", "1003")),
    ];
    for (name, source) in sources {
        folder.write("k.cl", source);
        folder.kernlift(&format!("build k.cl --target sm_75,gfx90a,gfx1030,cpu-sse -o {name}.klb")).succeeds();
    }
    assert_ne!(folder.read("old.klb"), folder.read("commented.klb"));
    assert_eq!(statuses(&folder, "old.klb commented.klb"), ["calling identical"; 3]);
    assert_eq!(statuses(&folder, "old.klb callee.klb"), ["calling changed"; 3]);
    let table = diff(&folder, "old.klb callee.klb --target gfx90a --threshold 0").succeeds();
    let words: Vec<Vec<_>> = table.lines().map(|line| line.split_whitespace().collect()).collect();
    assert_eq!(words[0], ["kernel", "target", "code", "registers", "scalars", "spills", "stack", "shared", "size"]);
    assert_eq!(words[1][..3], ["calling", "gfx90a", "changed"]);
    assert!(table.ends_with("\n\n0 identical, 1 changed, 0 added, 0 removed\n"), "{table}");
}

#[test]
fn folders_hold_the_output_of_any_compiler() {
    let folder = Folder::new();
    let kept = "#ifdef __HIP__\n#include <hip/hip_runtime.h>\n#endif\n__global__ void kept(double *x) { *x = *x * 1.234567 + 2; }\n";
    for (side, more) in [("old", "__global__ void gone(int *) {}"), ("new", "extern \"C\" __global__ void come() {}")] {
        folder.write("k.cu", format!("{kept}{more}"));
        folder.write(&format!("{side}/deep/helpers.cl"), "int helper(int x) { return x; }");
        let mut nvcc = Command::new(cuda_home().join("bin/nvcc"));
        run(nvcc.current_dir(&folder.0).args(["-ptx", "-lineinfo", "k.cu", "-o", &format!("{side}/deep/k.ptx")]));
    }
    run(hipcc().current_dir(&folder.0).args(["--genco", "--offload-arch=gfx90a", "k.cu", "-o", "new/k.hsaco"]));
    let expected = [
        "deep/k.ptx gone(int*) removed",
        "deep/k.ptx kept(double*) identical",
        "deep/k.ptx come added",
        "k.hsaco kept(double*) added",
        "k.hsaco come added",
    ];
    assert_eq!(statuses(&folder, "old new"), expected);
    diff(&folder, "old new --threshold 0").succeeds();

    folder.write("old/k.hsaco", &folder.read("new/k.hsaco")[..5000]);
    let outcome = diff(&folder, "old new --json");
    assert_eq!((outcome.status, kernels(&outcome).len()), (Some(1), 3));
    assert!(outcome.stderr.contains("cannot compare old/k.hsaco: the bundle is cut short"), "{}", outcome.stderr);
}

#[test]
fn wrong_usage_and_bad_files_are_explained() {
    let folder = Folder::new();
    folder.write("bad.hsaco", "text");
    folder.write("bad.ptx", ".version 7.3\n.target sm_75\nnonsense");
    folder.write("empty/notes.txt", "");
    for (line, status, message) in [
        ("demo.ptx empty", 2, "two files or two folders"),
        ("empty empty", 2, "neither side has a kernel"),
        ("demo.klb demo.klb --target cpu", 2, "only code for sm_N and gfxN targets"),
        ("demo.klb demo.klb --threshold spils=0", 2, "`spils` is not a figure"),
        ("demo.klb demo.klb --threshold nan", 2, "`nan` is not a percentage"),
        ("demo.ptx missing.ptx", 1, "cannot compare missing.ptx"),
        ("bad.hsaco bad.hsaco", 1, "not a linked AMD code object"),
        ("bad.ptx bad.ptx", 1, "ptxas refuses it"),
    ] {
        diff(&folder, line).fails(status, message);
    }
    Outcome::of(folder.command("diff demo.ptx demo.ptx").env("PATH", "").env_remove("CUDA_HOME"))
        .fails(1, "set CUDA_HOME");
}
