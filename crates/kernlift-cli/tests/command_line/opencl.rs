//! The `opencl` target and device. `tests/cases` checks what the code computes.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::process::Command;
use std::thread;

use kernlift_bundle::Bundle;
use kernlift_bundle::opencl::Description;
use kernlift_test_tools::opencl::Runtime;
use kernlift_test_tools::{clang, debian_install, run};

use crate::{Folder, Outcome};

const LOOK_UP: &str = r#"
#include <assert.h>
static const char *const WORDS[] = {"one", "three", "", "seven", "no", "eleven"};
static __attribute__((noinline)) int letters(const char *word) { int count = 0; while (word[count]) count++; return count; }
void look_up(unsigned long i, signed char bias, int *out) {
    assert(i < 6);
    out[i] = letters(WORDS[i]) + bias;
}
"#;

fn with_source(text: &str) -> Folder {
    clang();
    let folder = Folder::new();
    folder.write("k.c", text);
    folder
}

fn command_on(runtime: Runtime, folder: &Folder, line: &str) -> Command {
    let mut command = folder.command(line);
    command.envs(runtime.variables());
    command
}

fn on_pocl(folder: &Folder, line: &str) -> Outcome {
    Outcome::of(&mut command_on(Runtime::Pocl, folder, &format!("run --device opencl {line}")))
}

fn text_of(folder: &Folder, entry: &str) -> String {
    folder.kernlift(&format!("build k.c {entry} -o k.cl")).succeeds();
    String::from_utf8(folder.read("k.cl")).unwrap()
}

#[test]
fn any_client_launches_the_source_with_its_own_macros() {
    let folder = with_source(LOOK_UP);
    let text = text_of(&folder, "--map look_up");
    assert!(text.contains("NOINLINE uint letters_(ulong word_)") && text.contains("uchar bias_"), "{text}");
    assert!(!text.contains("goto"), "{text}");
    for standard in ["-cl-std=CL1.1", "-cl-std=CL1.2", "-cl-std=CL3.0"] {
        run(Command::new(clang()).args([standard, "-fsyntax-only", "-Werror"]).arg(folder.path("k.cl")));
    }

    debian_install(&["ocl-icd-opencl-dev"]);
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/command_line/opencl_client.c");
    run(Command::new(clang()).args([source, "-lOpenCL", "-o"]).arg(folder.path("client")));
    let client = |args: [&str; 2]| {
        let mut client = Command::new(folder.path("client"));
        run(client.args(args).envs(Runtime::Pocl.variables()).stdin(File::open(folder.path("k.cl")).unwrap()))
    };
    assert_eq!(client(["", "5"]), "1 3 -2 3 0 0 0 0 failed -1");
    assert_eq!(client(["-DINLINE=static -DNOINLINE=static", "8"]), "1 3 -2 3 0 4 0 0 failed 6");
}

#[test]
fn names_from_the_source_collide_with_nothing() {
    let folder = with_source(
        "static int kl_state = 1, INLINE = 2, M_PI_2 = 3;
        static __attribute__((noinline)) int barrier(int local, int global) { return local * global + kl_state++ % 1; }
        static __attribute__((noinline)) int größe(int __kernel, int t1, int $) { return barrier(__kernel, t1) + $; }
        void dot(int half, int uint, int *kernel) {
            int float4 = half * uint, barrier_ = größe(float4, INLINE, M_PI_2);
            kernel[half] = barrier_;
        }",
    );
    on_pocl(&folder, "k.c --map dot -n 1 -- 5 out=y.npy:int32:1").succeeds();
    assert_eq!(folder.array("y.npy"), "int32 [3]");
    assert!(text_of(&folder, "--map dot").contains("__kernel void dot_("));
}

#[test]
fn running_out_of_stack_is_a_fault_until_the_stack_is_larger() {
    let folder = with_source(
        "static int descend(int depth) {
            volatile int here[depth % 2 + 30];
            here[0] = depth;
            return depth ? descend(depth - 1) * 3 % 1001 + here[0] : 0;
        }
        void sum(int i, int depth, int *out) { out[i] = descend(i * depth); }",
    );
    let line = "run k.c --map sum -n 2 --device opencl -- 1000 out=y.npy:int32:2";
    Outcome::of(&mut command_on(Runtime::Pocl, &folder, line)).fails(1, "item 1 failed at k.c:");
    Outcome::of(command_on(Runtime::Pocl, &folder, line).env("KERNLIFT_GPU_STACK_BYTES", "400000")).succeeds();
    assert_eq!(
        folder.array("y.npy"),
        format!("int32 [0, {}]", (1..=1000).fold(0, |below, depth| below * 3 % 1001 + depth))
    );
    Outcome::of(command_on(Runtime::Pocl, &folder, line).env("KERNLIFT_GPU_STACK_BYTES", "9000000"))
        .fails(2, "a stack of");
}

#[test]
fn barriers_stay_as_written_only_where_all_threads_reach_them() {
    let is_in_rounds = |condition: &str| {
        let folder = with_source(&format!(
            "#include <kernlift.h>
            void turn(int count, const int *in, int *out) {{
                KERNLIFT_SHARED int tile[64];
                int t = kernlift_thread_index_x(), mine = 0;
                while (mine < t && in[mine]) mine++;
                for (int round = 0; {condition}; round++) {{
                    if (t % 2) tile[t] = round;
                    kernlift_barrier();
                    out[t] += tile[63 - t];
                }}
            }}"
        ));
        text_of(&folder, "--kernel turn").contains("kl_meet(")
    };
    assert_eq!(
        ["round < count", "in[round]", "round < t", "round < mine"].map(is_in_rounds),
        [false, false, true, true]
    );
}

/// Each with its inode, which changes when it is written again.
fn cached_files(folder: &Folder) -> Vec<(PathBuf, u64)> {
    let files = fs::read_dir(folder.path("cache")).unwrap().map(Result::unwrap);
    let mut files: Vec<_> = files.map(|file| (file.path(), file.metadata().unwrap().ino())).collect();
    files.sort();
    files
}

#[test]
fn processes_fill_and_repair_one_cache_at_the_same_time() {
    let folder = with_source("void twice(int i, int *out) { out[i] = 2 * i; }");
    folder.kernlift("build k.c --map twice --target opencl -o k.klb").succeeds();
    let launch = |process: usize| {
        let line = format!("run k.klb -n 3 --device opencl -- out={process}.npy:int32:3");
        let mut command = command_on(Runtime::Pocl, &folder, &line);
        Outcome::of(command.env("KERNLIFT_OPENCL_CACHE", folder.path("cache"))).succeeds();
        assert!(folder.read(&format!("{process}.npy")).ends_with([0, 2, 4].map(i32::to_le_bytes).as_flattened()));
    };
    let race = || {
        thread::scope(|scope| (0..3).for_each(|process| drop(scope.spawn(move || launch(process)))));
        let files = cached_files(&folder);
        assert_eq!(files.len(), 2, "no temporary file is left");
        launch(0);
        assert_eq!(cached_files(&folder), files, "both are whole, so neither is built again");
        files
    };
    let cut = |(file, _): &(PathBuf, u64), halves: u64| {
        let length = file.metadata().unwrap().len() * halves / 2;
        File::options().write(true).open(file).unwrap().set_len(length).unwrap();
        length
    };
    let files = race();
    let lengths = [cut(&files[0], 0), cut(&files[1], 1)];
    for ((file, _), length) in race().iter().zip(lengths) {
        assert!(file.metadata().unwrap().len() > length, "the damaged file is replaced");
    }
}

#[test]
fn sizes_that_no_device_has_are_errors() {
    let folder = with_source("void twice(int i, int *out) { out[i] = 2 * i; }");
    folder.kernlift("build k.c --map twice --target opencl -o k.klb").succeeds();
    let run_with = |change: fn(&mut Description)| {
        let mut bundle = Bundle::from_file(folder.path("k.klb")).unwrap();
        let mut description = Description::read(str::from_utf8(&bundle.code[0].bytes).unwrap()).unwrap();
        change(&mut description);
        bundle.code[0].bytes.extend(description.to_line().bytes());
        folder.write("huge.klb", bundle.to_bytes());
        on_pocl(&folder, "huge.klb -n 1 -- out=y.npy:int32:1")
    };
    run_with(|it| (it.state_bytes, it.state_align) = (u64::MAX, 4096)).fails(1, "out of memory");
    run_with(|it| (it.kernels[0].private_bytes, it.kernels[0].has_stack) = (u64::MAX, true)).fails(2, "a stack of");
}

#[test]
fn built_programs_are_kept_and_a_damaged_or_shared_cache_is_not_used() {
    let folder = with_source("void twice(int i, int *out) { out[i] = 2 * i; }");
    let launch = || {
        let mut command =
            command_on(Runtime::Pocl, &folder, "run k.c --map twice -n 3 --device opencl -- out=y.npy:int32:3");
        Outcome::of(command.env("KERNLIFT_OPENCL_CACHE", folder.path("cache"))).succeeds();
        assert_eq!(folder.array("y.npy"), "int32 [0, 2, 4]");
        cached_files(&folder)
    };
    let first = launch();
    assert_eq!(first.len(), 2, "the map, and the kernel that finds addresses");
    assert_eq!(launch(), first, "nothing is built again");

    let (file, mut bytes) = (&first[0].0, fs::read(&first[0].0).unwrap());
    let late = bytes.len() - 100;
    bytes[late] ^= 1;
    fs::write(file, &bytes).unwrap();
    fs::set_permissions(folder.path("cache"), Permissions::from_mode(0o777)).unwrap();
    assert_eq!((launch(), fs::read(file).unwrap() == bytes), (first.clone(), true));
    fs::set_permissions(folder.path("cache"), Permissions::from_mode(0o700)).unwrap();
    launch();
    assert!(fs::read(file).unwrap() != bytes, "the damaged file is replaced");
}

#[test]
fn what_a_device_lacks_is_said_before_the_launch() {
    let folder = with_source(
        "#include <kernlift.h>
        void divide(int i, float by, float *out) { out[i] = i / by; }
        void share(int *out) { *out = *(int *)kernlift_dynamic_shared(); }",
    );
    let divide = |flags, inexact| {
        let line = format!("run k.c --map divide -n 2 --device opencl {flags} -- 4 out=y.npy:float32:2");
        Outcome::of(command_on(Runtime::Rusticl, &folder, &line).env("KERNLIFT_OPENCL_INEXACT", inexact))
    };
    divide("", "").fails(1, "the code needs exact division");
    let approximate = divide("--fast-math afn", "");
    assert!(!approximate.stderr.contains("exact division"), "{}", approximate.stderr);
    approximate.fails(1, "the code needs subnormal floats");
    divide("", "1").succeeds();
    assert_eq!(folder.array("y.npy"), "float32 [0.0, 0.25]");
    let line = "k.c --kernel share --grid 1 --block 1 --shared 2000000000 -- out=y.npy:int32:1";
    on_pocl(&folder, line).fails(2, "cannot run `share` with 2000000000 bytes of shared memory");
}

#[test]
fn a_runtime_is_listed_but_never_the_default() {
    let folder = Folder::new();
    let listed = Outcome::of(&mut command_on(Runtime::Pocl, &folder, "devices")).succeeds();
    let (devices, _tools) = listed.split_once("\n\n").unwrap();
    let lines: Vec<_> =
        devices.lines().map(|line| (line.split(' ').next().unwrap(), line.ends_with("(default)"))).collect();
    assert_eq!(lines, [("cpu", true), ("ptx-sim", false), ("opencl:0", false)]);

    let line = "demo.klb --kernel identify --grid 1 --block 1 -- out=y.npy:uint32:2";
    on_pocl(&folder, line).fails(1, "build with `--target opencl`");
    Outcome::of(&mut command_on(Runtime::Pocl, &folder, &format!("run --device opencl:1 {line}")))
        .fails(1, "no opencl:1");
    folder.kernlift(&format!("run --device opencl {line}")).fails(1, "no OpenCL runtime");
}

#[test]
fn variables_may_be_aligned_to_more_than_buffers_are() {
    let folder = with_source(
        "#include <kernlift.h>
        static int remainder_of(void *volatile at) { return (unsigned long)at % 4096; }
        void place(int *out) {
            static _Alignas(4096) int table[2] = {5, 7};
            KERNLIFT_SHARED _Alignas(4096) int tile[2];
            out[0] = remainder_of(table) + remainder_of(tile) + table[*out + 1];
        }",
    );
    on_pocl(&folder, "k.c --kernel place --grid 1 --block 1 -- out=y.npy:int32:1").succeeds();
    assert_eq!(folder.array("y.npy"), "int32 [7]");
}

#[test]
fn integers_of_200_bits_give_what_they_give_on_cpu() {
    let folder = with_source(include_str!("../../../../tests/cases/widest_integers.c"));
    folder.numpy("np.save('x.npy', np.random.default_rng(1).integers(0, 2**64, 256, np.uint64))");
    let line = "k.c --map kernel -n 256 -- in=x.npy out=y.npy:uint64:2304";
    folder.kernlift(&format!("run --device cpu {line}")).succeeds();
    let expected = folder.read("y.npy");
    on_pocl(&folder, line).succeeds();
    assert!(folder.read("y.npy") == expected);
}
