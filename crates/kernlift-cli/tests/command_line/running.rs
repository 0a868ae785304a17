//! `run` on built code, and `devices`.

use std::process::Command;

use serde_json::Value;

use crate::{Folder, Outcome, fixture};

fn with_floats() -> Folder {
    let folder = Folder::new();
    folder.numpy("np.save('x.npy', np.arange(4, dtype='float32'))");
    folder
}

#[test]
fn a_map_runs_on_every_device() {
    let folder = with_floats();
    for (input, device) in [("demo.klb", "cpu"), ("demo.klb", "ptx-sim"), ("demo.ptx", "ptx-sim"), ("demo.ptx", "cuda")]
    {
        let line = format!(
            "run {input} --map scale -n 3 --device {device} -- in=x.npy -1.5e0 out={input}{device}.npy:float32:2x2"
        );
        assert_eq!(Outcome::of(folder.command(&line).env("KERNLIFT_STAND_IN_GPUS", "90")).succeeds(), "");
        assert_eq!(folder.array(&format!("{input}{device}.npy")), "float32 [[-0.0, -1.5], [-3.0, 0.0]]");
    }
}

#[test]
fn each_repeat_starts_from_the_same_inputs() {
    let folder = Folder::new();
    folder.numpy("np.save('v.npy', np.array([[1, 2, 3], [4, 5, 6]], dtype='int32'))");
    let line = "run demo.klb --kernel rotate --grid 2 --block 3,1,1 --shared 12 --repeat 3 --json -- inout=v.npy 3 0x1";
    let report: Value = serde_json::from_str(&folder.kernlift(line).succeeds()).unwrap();
    assert_eq!((&report["entry"], &report["device"]), (&"demo::rotate".into(), &"cpu".into()));
    let times = report["kernel_ms"].as_array().unwrap();
    assert!(times.len() == 3 && times.iter().all(|time| time.as_f64().unwrap() > 0.0), "{report}");
    assert_eq!(folder.array("v.npy"), "int32 [[1002, 1003, 1001], [1005, 1006, 1004]]");

    folder.kernlift("run demo.klb --map visit -n 1 --repeat 2 -- out=marks.npy:uint32:2").succeeds();
    assert_eq!(folder.array("marks.npy"), "uint32 [1, 0]");
}

#[test]
fn a_fault_is_printed_and_changes_no_file() {
    let folder = with_floats();
    folder.write("y.npy", "earlier");
    let outcome = folder.kernlift("run demo.klb --map scale -n 9 --json -- in=x.npy 2 out=y.npy:float32:9");
    assert_eq!(
        outcome.stderr,
        "error: item 7 failed at src/lib.rs:14:5: index out of bounds: the len is 4 but the index is 7\n"
    );
    outcome.fails(1, "");
    assert_eq!(folder.read("y.npy"), b"earlier");
}

#[test]
fn a_stray_pointer_on_the_cpu_is_an_error_too() {
    let folder = Folder::new();
    // Without a type, a number passes as an address. Nothing is ever mapped at 0.
    let mut bundle = fixture::BUNDLE.clone();
    bundle.manifest.entries[1].params[0].kind = kernlift_bundle::ParamKind::Bits(64);
    folder.write("untyped.klb", bundle.to_bytes());
    folder.kernlift("run untyped.klb --map visit -n 1000 -- 0").fails(1, "the kernel crashed on cpu");
}

#[test]
fn foreign_ptx_with_one_entry_needs_no_flag_and_its_opcodes_are_counted() {
    let folder = Folder::new();
    let ptx = "\u{feff}.version 7.0\n.target sm_52\n.address_size 64\n.entry put(.param .u64 to, .param .f32 value) {
        .reg .b64 %p; .reg .f32 %v;
        ld.param.u64 %p, [to]; ld.param.f32 %v, [value]; st.global.f32 [%p], %v; ret;
    }";
    folder.write("theirs.PTX", ptx.replace('\n', "\r\n"));
    let line = |flags| format!("run theirs.PTX --grid 1 --block 5 --device ptx-sim {flags} -- out=y.npy:float32:1 inf");
    assert!(folder.kernlift(&line("--count-opcodes")).succeeds().contains(" 5 st.global.f32\n"));
    assert_eq!(folder.array("y.npy"), "float32 [inf]");
    let report: Value =
        serde_json::from_str(&folder.kernlift(&line("--count-opcodes --json --repeat 2")).succeeds()).unwrap();
    assert_eq!(report["opcode_counts"]["st.global.f32"], 5);
}

#[test]
fn arguments_of_the_wrong_count_or_type_have_status_1() {
    let folder = with_floats();
    for (arguments, message) in [
        ("in=x.npy", "takes 3 arguments (input: &[f32], gain: f32, output: &mut [f32]), but got 1"),
        ("in=x.npy 1e39 out=y.npy:float32:4", "is `gain: f32`, but `1e39` is too large"),
        ("1 1 out=y.npy:float32:4", "is `input: &[f32]`"),
    ] {
        folder.kernlift(&format!("run demo.klb --map scale -n 1 -- {arguments}")).fails(1, message);
    }
}

#[test]
fn wrong_usage_has_status_2() {
    let folder = with_floats();
    for (line, message) in [
        ("--map scale", "--items"),
        ("--map scale -n 1 --grid 1 --block 1", "cannot be used with"),
        ("--kernel echo -n 1", "cannot be used with"),
        ("--kernel echo --grid 1", "--block"),
        ("--kernel echo --grid 1,1,1,1 --block 1", "one to three whole numbers"),
        ("--kernel echo --grid 0 --block 1", "1 to 2147483647, not 0"),
        ("--map echo -n 1", "is a kernel"),
        ("-n 1", "name one with --map or --kernel"),
        ("--map scale --map visit -n 1", "launches one entry"),
        ("--map scale -n 1 --repeat 0", "--repeat"),
        ("--map scale -n 1 --device gpu", "`gpu` is not a device"),
        ("--map scale -n 1 --count-opcodes", "needs `--device ptx-sim`"),
        ("--map scale -n 1 --math approx", "compiled already"),
        ("a.c --map scale -n 1", "compiled already"),
        ("--map scale -n 1 in=x.npy 0.5", "arguments go after `--`"),
        ("--map scale -n 1 -- x.npy", "a file is given as in=x.npy"),
        ("--map scale -n 1 -- in=", "name is missing"),
        ("--map scale -n 1 -- out=y.npy", "needs a type and a shape"),
        ("--map scale -n 1 -- out=y.npy:f32:4", "`f32` is not one of bool, int8"),
        ("--map scale -n 1 -- out=y.npy:float32:-4", "not a shape"),
        ("--map scale -n 1 -- out=y.npy:float32:4294967296x4294967296", "too large"),
        ("--map scale -n 1 -- out=y.npy:float32:4 1 in=x.npy", "argument 1 of `demo::scale` is read-only"),
        ("--map scale -n 1 -- inout=x.npy 1 out=./x.npy:float32:4", "two arguments would be written to ./x.npy"),
    ] {
        folder.kernlift(&format!("run demo.klb {line}")).fails(2, message);
    }
}

#[test]
fn a_refused_input_has_status_1() {
    let folder = with_floats();
    folder.write("short.klb", &folder.read("demo.klb")[..100]);
    folder.write("text.ptx", "hello");
    for (line, message) in [
        ("absent.klb -n 1", "cannot read absent.klb: No such file"),
        ("short.klb -n 1", "cannot read short.klb: the bundle is cut short"),
        ("text.ptx -n 1", "cannot read text.ptx: not PTX"),
        ("demo.klb --map blur -n 1", "no entry is named `blur`"),
        ("demo.ptx --map scale -n 1", "use the device ptx-sim or cuda"),
        ("demo.klb --map scale -n 1 --device cuda", "finds no GPU"),
        ("demo.klb --map visit -n 1 -- in=absent.npy", "cannot read absent.npy"),
        ("demo.klb --map visit -n 1 -- in=x.npy", "x.npy (float32): argument 1 of `demo::visit` is `marks: *mut u32`"),
        ("demo.klb --map visit -n 1 -- out=y.npy:uint32:1000000x1000000x1000000", "cpu is out of memory"),
    ] {
        folder.kernlift(&format!("run {line}")).fails(1, message);
    }
}

#[test]
fn devices_are_listed_with_the_default() {
    let folder = Folder::new();
    let names = |listing: &str| {
        let name = |line: &str| {
            line.split(' ').next().unwrap().to_owned() + if line.ends_with("(default)") { "*" } else { "" }
        };
        listing.lines().take_while(|line| !line.is_empty()).map(name).collect::<Vec<_>>()
    };
    let without = folder.kernlift("devices");
    assert_eq!(without.stderr, "note: no cuda device: the NVIDIA driver finds no GPU\n");
    assert_eq!(names(&without.succeeds()), ["cpu*", "ptx-sim"]);
    let mut with = folder.command("devices");
    with.env("KERNLIFT_STAND_IN_GPUS", "90,75");
    assert_eq!(names(&Outcome::of(&mut with).succeeds()), ["cuda:0*", "cuda:1", "cpu", "ptx-sim"]);
    with.env("KERNLIFT_DEVICE", "ptx-sim");
    assert_eq!(names(&Outcome::of(&mut with).succeeds()), ["cuda:0", "cuda:1", "cpu", "ptx-sim*"]);
}

#[test]
fn devices_tells_where_each_tool_is_or_how_to_get_it() {
    let (folder, clang) = (Folder::new(), kernlift_test_tools::clang());
    let line = |command: &mut Command, tool: &str| {
        Outcome::of(command).succeeds().lines().find(|line| line.starts_with(tool)).unwrap().to_owned()
    };
    let mut devices = folder.command("devices");
    assert!(line(&mut devices, "clang").ends_with(clang.to_str().unwrap()));
    assert!(line(&mut devices, "LLVM").contains("libLLVM"));
    devices.env("PATH", "").env_remove("CUDA_HOME").env("KERNLIFT_LLVM", "none.so");
    for (tool, advice) in [("clang", "install clang"), ("LLVM", "install Rust"), ("ptxas", "put it on PATH")] {
        assert!(line(&mut devices, tool).contains(&format!("missing: {advice}")), "{tool}");
    }
}

#[test]
fn a_mistyped_target_or_device_gets_a_suggestion() {
    let folder = Folder::new();
    for (typed, meant) in [("sm90", "sm_90"), ("GFX1100", "gfx1100"), ("opecnl", "opencl")] {
        folder.kernlift(&format!("check k.c --target {typed}")).fails(2, &format!("did you mean `{meant}`?"));
    }
    for (typed, meant) in [("ptxsim", "ptx-sim"), ("cuda0", "cuda"), ("OpenCL", "opencl")] {
        let run = format!("run demo.klb --map scale -n 1 --device {typed}");
        folder.kernlift(&run).fails(2, &format!("did you mean `{meant}`?"));
    }
    assert!(!folder.kernlift("run demo.klb --map scale -n 1 --device gpu").stderr.contains("did you mean"));
}

#[test]
fn bash_completes_a_flag() {
    let folder = Folder::new();
    folder.write("complete.sh", folder.kernlift("completions bash").succeeds());
    let typed = "COMP_WORDS=(kernlift build --fast); COMP_CWORD=2; _kernlift kernlift --fast build; echo $COMPREPLY";
    let mut bash = Command::new("bash");
    bash.args(["-c", &format!("source complete.sh; {typed}")]).current_dir(folder.path(""));
    assert_eq!(kernlift_test_tools::run(&mut bash), "--fast-math\n");
}
