//! What the portable passes leave in the code, and what they leave to be refused. `tests/cases` checks results.

use crate::Folder;

/// The PTX of the map `kernel` in a file that holds `source`, without its comments and line tables.
fn ptx(file: &str, source: &str, flags: &str) -> String {
    let folder = with_source(file, source);
    folder.kernlift(&format!("build {file} --map kernel --target sm_75 -o out.ptx {flags}")).succeeds();
    let ptx = String::from_utf8(folder.read("out.ptx")).unwrap();
    ptx.lines()
        .filter(|line| !line.trim_start().starts_with("//") && !line.contains(".loc\t"))
        .collect::<Vec<_>>()
        .join("\n")
}

fn with_source(file: &str, source: &str) -> Folder {
    kernlift_test_tools::clang();
    let folder = Folder::new();
    folder.write(file, source);
    folder
}

#[test]
fn a_formatted_panic_leaves_no_formatter_text_or_stack() {
    let source = r#"pub fn kernel(i: usize, data: &mut [f32]) {
        assert!(data[i] > 0.0, "{:?} at {i:#x} is not positive", data[i]);
        assert_eq!(i32::try_from(i).unwrap(), 3);
    }"#;
    let ptx = ptx("a.rs", source, "");
    assert!(ptx.contains("_fault"), "{ptx}");
    for absent in ["3fmt", ".local", ".b8 alloc"] {
        assert!(!ptx.contains(absent), "{absent} is in {ptx}");
    }
}

#[test]
fn only_the_command_line_loosens_arithmetic() {
    let source = "define void @kernel(i64 %i, ptr %p, float %a, float %b) {
        %product = fmul fast float %a, %b
        %sum = fadd fast float %product, 1.0
        %all = call float @llvm.fmuladd.f32(float %sum, float %a, float %b)
        store float %all, ptr %p
        ret void
    }";
    assert_eq!(ptx("a.ll", source, "").matches("fma.rn").count(), 0);
    assert_eq!(ptx("a.ll", source, "--fast-math contract").matches("fma.rn").count(), 2);
}

#[test]
fn a_mode_for_an_unknown_function_is_an_error() {
    let folder = with_source("a.c", "void kernel(long i) {}");
    folder
        .kernlift("check a.c --map kernel --math software,ln=approx")
        .fails(1, "`ln` in `--math` is not a math function");
}

#[test]
fn a_catch_that_carries_on_is_refused() {
    for thrower in ["if (i > 3) throw 1;", "inlined(i);", "apart(i);", "std::array<int, 4>{}.at(i);"] {
        let source = format!(
            "#include <array>
            __attribute__((always_inline)) inline void inlined(long i) {{ if (i > 3) throw 1; }}
            __attribute__((noinline)) void apart(long i) {{ inlined(i); }}
            void kernel(long i, int *out) {{ try {{ {thrower} }} catch (...) {{ out[i] = 1; }} }}"
        );
        with_source("a.cpp", &source).kernlift("check a.cpp --map kernel").fails(1, "catches");
    }
    let source =
        "pub fn kernel(i: usize, out: &mut [u8]) { out[i] = std::panic::catch_unwind(|| 9 / i).is_ok().into() }";
    with_source("a.rs", source).kernlift("check a.rs --map kernel").fails(1, "catches");
}

#[test]
fn a_function_that_the_host_chose_is_refused() {
    let source = "struct Job { int (*step)(int); };
        static int twice(int n) { return 2 * n; }
        static int run(const struct Job *job, int n) { return job->step(n); }
        void kernel(long i, const struct Job *job, int *out) { out[i] = run(job, 1) + run(&(struct Job){twice}, 2); }";
    with_source("a.c", source).kernlift("check a.c --map kernel").fails(1, "chosen at run time");
}

#[test]
fn a_call_reaches_only_the_functions_of_its_table() {
    let source = "int missing(int);
        static int twice(int n) { return 2 * n; }
        static int square(int n) { return n * n; }
        static int (*const used[])(int) = {twice, square}, (*const compared[])(int) = {missing, twice};
        void kernel(long i, int *out) { out[i] = used[i & 1](out[i]) + (compared[i & 1] == twice); }";
    assert!(!ptx("a.c", source, "").contains("missing"));
}

#[test]
fn a_barrier_between_two_like_branches_is_not_copied() {
    let source = "void __kernlift_barrier(void); int __kernlift_thread_index_x(void);
        static void meet(void) { __kernlift_barrier(); }
        void kernel(int *out) {
            int first = __kernlift_thread_index_x() == 0;
            if (first) out[0] = 1;
            meet();
            if (first) out[1] = out[2];
            if (out[3]) __builtin_trap();
        }";
    let folder = with_source("a.c", source);
    folder.kernlift("build a.c --kernel kernel --target sm_75 -o out.ll").succeeds();
    let ir = String::from_utf8(folder.read("out.ll")).unwrap();
    assert_eq!(ir.matches("call void @llvm.nvvm.barrier").count(), 1, "{ir}");
}
