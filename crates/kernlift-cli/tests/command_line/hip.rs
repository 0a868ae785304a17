//! The `hip` device, on a stand-in that checks each call and shows what a kernel would get.

use std::process::Command;

use kernlift_test_tools::{hip_stand_in, readelf, rocm};

use crate::{Folder, Outcome};

const SOURCE: &str = "#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <kernlift.h>
void mixed(unsigned i, _Bool flag, short small, double twice, signed char tiny, float single, long *data) {
    data[i] += flag + small + twice + tiny + single;
}
void served(size_t i, char **out) { assert(i != 9); out[i] = malloc(i); printf(\"%zu\", i); }
static int depth(int *n) { int below = *n - 1; return *n ? depth(&below) * below : 1; }
void deep(size_t i, int *out) { out[i] = depth(out); }
void tiled(int *out) {
    KERNLIFT_SHARED int tile[256];
    tile[kernlift_thread_index_x()] = *out;
    kernlift_barrier();
    *out = tile[*out] + *(int *)kernlift_dynamic_shared();
}";

const MIXED: &str = "run k.c --map mixed -n 300 --device hip -- 1 -2 1.5 3 2.0 inout=x.npy";

struct Machine(Folder);

impl Machine {
    fn new() -> Self {
        let folder = Folder::new();
        folder.write("k.c", SOURCE);
        folder.numpy("np.save('x.npy', np.arange(300))");
        hip_stand_in(folder.0.path());
        Self(folder)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = self.0.command(line);
        let path = std::env::join_paths([self.0.0.path(), &kernlift_test_tools::cuda_stand_in()]).unwrap();
        command.env("LD_LIBRARY_PATH", path).env("KERNLIFT_HIP_GPUS", "gfx90a:sramecc+:xnack- gfx1100 gfx1036");
        command
    }

    fn with(&self, variable: &str, value: &str, line: &str) -> Outcome {
        Outcome::of(self.command(line).env(variable, value))
    }

    fn kernlift(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.command(line))
    }

    /// What the stand-in shows.
    #[track_caller]
    fn launch(&self, line: &str) -> String {
        let outcome = self.kernlift(line);
        let shown = outcome.stderr.lines().next().unwrap_or_default().to_owned();
        outcome.succeeds();
        shown
    }
}

#[test]
fn kernels_get_their_arguments_globals_and_stack() {
    let machine = Machine::new();
    assert_eq!(
        machine.launch(&MIXED.replace("hip", "hip:1 --repeat 2")),
        "mixed.kd on 1: grid 2,1,1 block 256,1,1 shared 0 0:0000012c 4:01 6:fffe 8:3ff8000000000000 16:03 20:40000000 24:buffer(2400)"
    );
    assert_eq!(machine.0.numpy("print(np.load('x.npy').sum())"), "44850");

    machine.kernlift("build k.c --map served --heap 1M --target gfx90a,gfx1100 -o k.klb").succeeds();
    let served = "run k.klb -n 10000000000 -- out=y.npy:int64:4";
    let shown = machine.launch(served);
    let start = "served.kd on 0: grid 16777215,1,1 block 256,1,1 shared 0 0:00000002540be400 8:buffer(32) \
                 kernlift_state(ffffffffffffffff) kernlift_heap(100000) kernlift_console(";
    assert!(shown.starts_with(start), "{shown}");
    machine.with("KERNLIFT_HIP_FAULT", "9", served).fails(1, "item 9 failed at k.c:8");

    let deep = "run k.c --map deep -n 1 --json -- out=y.npy:int32:1";
    assert!(machine.launch(deep).contains(" stack(16384) "));
    machine.with("KERNLIFT_GPU_STACK_BYTES", "200000", deep).fails(1, "which KERNLIFT_GPU_STACK_BYTES can change");

    machine.kernlift("build k.c --kernel tiled --target gfx90a -o k.klb").succeeds();
    let tiled = |shape| format!("run k.klb {shape} -- out=y.npy:int32:1");
    let shown = machine.launch(&tiled("--grid 2,3,4 --block 5,6,7 --shared 64512"));
    assert_eq!(shown, "tiled.kd on 0: grid 2,3,4 block 5,6,7 shared 64512 0:buffer(4)");
    machine.kernlift(&tiled("--grid 1 --block 1 --shared 64513")).fails(2, "64512 are left");
    machine.kernlift(&tiled("--grid 5000000 --block 1024")).fails(2, "more than 4294967295 threads along x");
    let other = machine.kernlift(&tiled("--grid 1 --block 1 --device hip:1"));
    other.fails(1, "hip:1 cannot run code built for gfx90a; build with `--target gfx1100`\n");
}

#[test]
fn missing_gpus_and_failures_are_explained() {
    let machine = Machine::new();
    let listed = machine.kernlift("devices").succeeds();
    for part in ["hip:0", "gfx90a", "hip:2", "gfx1036", "Stand-in, 1024 MiB"] {
        assert!(listed.contains(part), "{listed}");
    }
    machine.kernlift(&MIXED.replace("hip", "hip:3")).fails(1, "there is no hip:3: HIP finds 3 GPUs");
    machine.kernlift(&MIXED.replace("hip", "hip:2")).fails(1, "gfx1036 is not a target");
    machine.with("KERNLIFT_HIP_GPUS", "", MIXED).fails(1, "HIP finds 0 GPUs");
    let unsupported =
        machine.with("KERNLIFT_HIP_GPUS", "gfx1036", "run demo.klb --map visit -n 1 --json -- out=y.npy:uint32:1");
    assert!(unsupported.succeeds().contains("\"cpu\""));

    machine.kernlift("build k.c --map mixed --target gfx90a -o k.klb").succeeds();
    for (failure, message) in [
        ("hipModuleLoadData 209", "hip:0 failed on the code: it went wrong"),
        ("hipMalloc 2", "hip:0 is out of memory: no room for 2400 bytes"),
        ("hipModuleLaunchKernel 700", "a kernel crashed on hip:0: it went wrong (hipErrorIllegalAddress)"),
    ] {
        machine.with("KERNLIFT_HIP_FAIL", failure, &MIXED.replace("k.c", "k.klb")).fails(1, message);
    }
}

#[test]
fn the_real_runtime_has_each_function_of_the_stand_in() {
    let folder = Folder::new();
    hip_stand_in(folder.0.path());
    let functions = |file: &std::path::Path| -> Vec<String> {
        let symbols = readelf(&["--dyn-syms"], file);
        let names = symbols.split([' ', '@', '\n']).filter(|word| word.starts_with("hip"));
        names.map(String::from).collect()
    };
    let (ours, real) = (functions(&folder.path("libamdhip64.so.7")), functions(&rocm().join("lib/libamdhip64.so.6")));
    assert!(ours.len() > 20 && ours.iter().all(|name| real.contains(name)), "{ours:?}");
}
