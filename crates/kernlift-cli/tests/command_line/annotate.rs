//! What `kernlift annotate` prints and writes. Its own crate tests what it changes.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use kernlift_test_tools::{clang, cuda_home, run};

use crate::{Folder, Outcome};

const OLD: &[u8] = b"\xef\xbb\xbf// d\xe9j\xe0\r\n\r\ninline int one(void) { return 1; }";
const NEW: &[u8] = b"\xef\xbb\xbf// d\xe9j\xe0\r\n\r\nint one(void) { return 1; }";

#[test]
fn the_diff_applies() {
    let folder = Folder::new();
    folder.write("kernels/à deux.cl", OLD);
    folder.write("changes.diff", folder.kernlift("annotate kernels --drop-inline").stdout);
    assert_eq!(folder.read("kernels/à deux.cl"), OLD);
    run(Command::new("git").args(["apply", "-p0", "changes.diff"]).current_dir(&folder.0));
    assert_eq!(folder.read("kernels/à deux.cl"), NEW);
}

#[test]
fn in_place_keeps_links_and_permissions() {
    let folder = Folder::new();
    folder.write("real.cl", OLD);
    symlink("real.cl", folder.path("link.cl")).unwrap();
    fs::set_permissions(folder.path("real.cl"), Permissions::from_mode(0o750)).unwrap();
    folder.kernlift("annotate link.cl --drop-inline --check").fails(1, "real.cl would change");
    assert_eq!(folder.kernlift("annotate link.cl real.cl --drop-inline --in-place").succeeds(), "");
    assert_eq!(folder.read("real.cl"), NEW);
    assert!(folder.path("link.cl").is_symlink());
    assert_eq!(folder.path("real.cl").metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!(folder.kernlift("annotate link.cl --drop-inline --check").succeeds(), "");
}

#[test]
fn one_output_cannot_hold_a_header() {
    clang();
    let folder = Folder::new();
    let annotate = |line| Outcome::of(folder.command(line).env("CUDA_HOME", cuda_home()));
    folder.write("one.h", "inline int one() { return 1; }\n");
    folder.write("a.cu", "#include \"one.h\"\n__global__ void fill(int *out) { *out = one(); }\n");
    annotate("annotate a.cu -o out.cu").fails(1, "one.h must change too");
    assert!(!folder.path("out.cu").exists());
    folder.write("b.cl", OLD);
    annotate("annotate b.cl --drop-inline -o out.cl").succeeds();
    assert_eq!((folder.read("b.cl"), folder.read("out.cl")), (OLD.into(), NEW.into()));
}

#[test]
fn wrong_usage_and_unreadable_files() {
    let folder = Folder::new();
    folder.write("a.cu", "");
    folder.write("wide.cl", b"\xff\xfei\0n\0t\0");
    folder.kernlift("annotate a.cu --check --in-place").fails(2, "cannot be used with");
    folder.kernlift("annotate a.cu wide.cl -o out.cu").fails(2, "-o takes one source");
    folder.kernlift("annotate a.cu --drop-inline").fails(2, "are for OpenCL C");
    folder.kernlift("annotate missing.cu").fails(1, "cannot read missing.cu");
    folder.kernlift("annotate wide.cl").fails(1, "save it as UTF-8");
    folder.kernlift("annotate demo.ptx").fails(1, "demo.ptx is not a .cu");
    Outcome::of(folder.command("annotate a.cu").env("LIBCLANG_PATH", folder.path("none")))
        .fails(1, "set LIBCLANG_PATH");
}

#[test]
fn each_wrapper_runs_its_own_compiler() {
    for (wrapper, variable) in [
        (env!("CARGO_BIN_EXE_kernlift-nvcc"), "KERNLIFT_NVCC"),
        (env!("CARGO_BIN_EXE_kernlift-hipcc"), "KERNLIFT_HIPCC"),
    ] {
        Outcome::of(Command::new(wrapper).env(variable, "sh").args(["-c", "echo linking >&2; exit 3"]))
            .fails(3, "linking");
    }
}
