//! What is in the code for AMD's GPUs, which no test can run.

use std::process::Command;

use kernlift_test_tools::{readelf, rocm, run};

use crate::{Folder, Outcome};

fn with_source(source: &str) -> Folder {
    let folder = Folder::new();
    folder.write("k.c", format!("#include <kernlift.h>\n#include <math.h>\n{source}"));
    folder
}

fn ir(folder: &Folder, entry: &str) -> String {
    folder.kernlift(&format!("build k.c {entry} --target gfx1030-wave64 -o k.ll")).succeeds();
    String::from_utf8(folder.read("k.ll")).unwrap()
}

/// Leaves `k.hsaco`.
fn assembly(folder: &Folder, flags: &str, ocml: impl AsRef<std::ffi::OsStr>) -> String {
    let mut build = folder.command(&format!("build k.c {flags} --target gfx90a -o k.hsaco"));
    Outcome::of(build.env("HIP_DEVICE_LIB_PATH", ocml)).succeeds();
    assert!(readelf(&["--notes"], &folder.path("k.hsaco")).contains("amdhsa--gfx90a"));
    run(Command::new("llvm-objdump-15").arg("--disassemble").arg(folder.path("k.hsaco")))
}

#[test]
fn arithmetic_is_ieees() {
    let folder = with_source(
        "void product(size_t i, float *x, double *y) { x[i] = x[i] * x[0] + x[1]; y[i] = y[i] * y[0] + y[1]; }
         void quotient(size_t i, float *x) { x[i] = sqrtf(x[i]) / x[0]; }",
    );
    let product = assembly(&folder, "--map product", "");
    assert!(product.contains("v_mul_f32") && product.contains("v_mul_f64"), "{product}");
    assert!(!["v_fma", "v_mad_f", "v_mac_f"].iter().any(|fused| product.contains(fused)), "{product}");
    // The kernel's descriptor is all of this section. Bits 16 to 19 of its word at 48 keep subnormals.
    let descriptor = readelf(&["--hex-dump=.rodata"], &folder.path("k.hsaco"));
    let word = descriptor.lines().filter(|line| line.starts_with("0x")).nth(3).unwrap().split(' ').nth(1).unwrap();
    assert_eq!(u32::from_str_radix(word, 16).unwrap().swap_bytes() >> 16 & 0xf, 0xf, "{descriptor}");

    // The hardware's own root and reciprocal are corrected by these.
    let quotient = assembly(&folder, "--map quotient", "");
    assert!(quotient.contains("v_div_fixup_f32") && quotient.contains("v_cmp_class_f32"), "{quotient}");
}

#[test]
fn math_comes_from_ocml_or_the_hardware() {
    let folder =
        with_source("void k(size_t i, float *x, double *y) { x[i] = sinf(expf(x[i])); y[i] = erf(log(y[i])); }");
    let software = assembly(&folder, "--map k", "");
    assert!(!software.contains("v_exp_f32") && !software.contains("v_sin_f32"));
    assert!(assembly(&folder, "--map k --math approx", "").contains("v_sin_f32"));
    for ocml in [rocm().join("lib/amdgcn/bitcode"), "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode".into()] {
        let vendor = assembly(&folder, "--map k --math vendor", ocml);
        assert!(vendor.contains("v_exp_f32") && vendor.contains("v_frexp_mant_f64") && !vendor.contains("v_sin_f32"));
    }
}

#[test]
fn wide_integers_keep_the_hosts_offsets() {
    let folder = with_source(
        "struct wide { char tag; __int128 value; char last; };
         static const struct wide table[2] = {{1, 2, 3}, {4, 5, 6}};
         void k(size_t i, struct wide *all) { all[i].last = table[i & 1].last; }",
    );
    let ir = ir(&folder, "--map k");
    assert!(
        ir.contains("[48 x i8]") && ir.contains("i64 32") && ir.contains("i8 1, [15 x i8] zeroinitializer, i128 2"),
        "{ir}"
    );
}

#[test]
fn only_code_that_waits_runs_in_rounds() {
    let folder = with_source(
        "void counting(size_t i, unsigned *n) { if (kernlift_atomic_add(n, 1) < 9) n[i + 1] = 1; }
         __attribute__((noinline)) static void add(unsigned *lock) {
             while (kernlift_atomic_exchange(lock, 1)) {}
             lock[1]++;
             kernlift_atomic_exchange(lock, 0);
         }
         static void walk(unsigned *lock, int n) { if (n) walk(lock, n - 1), walk(lock, n / 2), add(lock); }
         void locking(unsigned *lock) { add(lock); kernlift_barrier(); add(lock); }
         void walking(size_t i, unsigned *lock) { walk(lock, i); }
         void both(unsigned *lock) { walk(lock, lock[2]); kernlift_barrier(); }",
    );
    let counting = ir(&folder, "--map counting");
    assert!(counting.contains("syncscope(\"agent\")") && !counting.contains("ballot"), "{counting}");
    // No lane can spin on the lock, and the barrier has its gate.
    let locking = ir(&folder, "--kernel locking");
    assert_eq!((locking.matches("\ndefine ").count(), locking.matches("\nclosed").count()), (1, 1), "{locking}");
    let exchanges = locking.split("\n\n").filter(|block| block.contains("atomicrmw xchg") && block.contains(" i32 1 "));
    assert_eq!(
        exchanges.filter(|block| block.lines().next().unwrap().contains("preds = %restore")).count(),
        2,
        "{locking}"
    );

    let explained = folder.kernlift("explain k.c --map walking --target gfx90a").succeeds();
    assert!(explained.contains("in code that cannot be inlined"), "{explained}");
    folder.kernlift("check k.c --kernel both").fails(1, "`both` cannot run on an AMD GPU");
}

#[test]
fn limits_and_wrong_outputs_are_explained() {
    let folder = with_source(
        "void tiled(int *x) { KERNLIFT_SHARED int tile[20000]; tile[x[0]] = 1; kernlift_barrier(); *x = tile[x[1]]; }
         void tall(size_t i, int *x) { volatile int local[100000]; local[x[0]] = 1; *x = local[x[1]]; }",
    );
    let check = |entry| folder.kernlift(&format!("check k.c {entry} --target gfx90a"));
    check("--kernel tiled")
        .fails(1, "`tiled` cannot run on gfx90a: it needs 80000 bytes of shared memory, over the limit");
    check("--map tall").fails(1, "bytes of stack, over the limit of 131056");
    let build = |flags| folder.kernlift(&format!("build k.c --map tall {flags}"));
    build("-o k.hsaco").fails(2, "name it, as in --target gfx1100");
    build("--target gfx942 -o k.ptx").fails(2, "write a .hsaco or .klb file");
    build("--target gfx90a-wave64 -o k.hsaco").fails(2, "is not a target");
}

#[test]
fn a_kernel_with_a_very_long_block_is_in_the_output() {
    let steps = "sum = sum >> 8 ^ table[(sum ^ i) & 255];".repeat(550);
    let folder =
        with_source(&format!("void digest(size_t i, size_t *table) {{ size_t sum = i; {steps} table[i] = sum; }}"));
    assert!(ir(&folder, "--map digest").contains("llvm.amdgcn.sched.barrier"));
    folder.kernlift("build k.c --map digest --target gfx1100 -o k.hsaco").succeeds();
    assert!(readelf(&["--notes"], &folder.path("k.hsaco")).contains("digest.kd"));
}
