//! What the PTX holds: its address spaces, its targets and its math.

use std::process::Command;

use kernlift_test_tools::{clang, cuda_home, ptxas};

use crate::{Folder, Outcome};

fn with_case(name: &str) -> Folder {
    clang();
    let folder = Folder::new();
    for (file, copy) in [(name, "case.c"), ("block.h", "block.h")] {
        folder.write(copy, std::fs::read(format!("{}/../../tests/cases/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap());
    }
    folder
}

/// Runs `command`, which writes `out.ptx`, and has ptxas judge that.
fn assembled(folder: &Folder, command: &mut Command, target: &str) -> String {
    Outcome::of(command.args(["--target", target, "-o", "out.ptx"])).succeeds();
    ptxas(&folder.path("out.ptx"), target).unwrap_or_else(|error| panic!("{target}: {error}"));
    String::from_utf8(folder.read("out.ptx")).unwrap()
}

fn ptx(folder: &Folder, build: &str) -> String {
    assembled(folder, &mut folder.command(&format!("build {build}")), "sm_75")
}

fn generic_accesses(ptx: &str) -> Vec<&str> {
    let is_generic = |word: &&str| {
        ["ld.", "st.", "atom.", "red."].iter().any(|access| word.starts_with(access))
            && ![".global", ".shared", ".local", ".param"].iter().any(|space| word.contains(space))
    };
    ptx.split_whitespace().filter(is_generic).collect()
}

/// How many functions have a name that starts so.
fn copies(ptx: &str, name: &str) -> usize {
    let headers = ptx.lines().filter(|line| line.starts_with(".func") && line.ends_with('('));
    headers.filter(|line| line.contains(&format!(" {name}"))).count()
}

#[test]
fn known_spaces_leave_no_generic_access_and_force_nothing_inline() {
    let ptx = ptx(&with_case("block_known_spaces.c"), "case.c --kernel kernel");
    assert_eq!(generic_accesses(&ptx), [""; 0], "{ptx}");
    assert!(ptx.contains("[kernlift_state]"), "{ptx}");
    for helper in ["put", "sum", "window", "view_element", "slot_element"] {
        assert_eq!(copies(&ptx, helper), 2, "{helper} in {ptx}");
    }
    for helper in ["advance", "work", "forward"] {
        assert_eq!(copies(&ptx, helper), 1, "{helper} in {ptx}");
    }
}

#[test]
fn a_short_map_loads_for_several_items_first_and_suits_any_launch() {
    clang();
    let folder = Folder::new();
    for (index, items) in [("int", 1000), ("unsigned char", 255), ("unsigned long", 1000), ("short", 129)] {
        folder.write("step.c", format!("void step({index} i, int *sums) {{ sums[i] = 3 * sums[i] + i / 7 + 1; }}"));
        let ptx = ptx(&folder, "step.c --map step");
        let accesses: String =
            ptx.split_whitespace().filter(|word| word.contains(".global.b")).map(|it| &it[..1]).collect();
        assert!(accesses.contains("llllssss") && ptx.contains(r#""lanes":4"#), "{ptx}");

        // Without the manifest, the map is a kernel that takes the count.
        folder.write("bare.ptx", ptx.split("// kernlift-manifest").next().unwrap());
        let expected: Vec<_> = (0..1100).map(|i| if i < items { i / 7 + 1 } else { 0 }).collect();
        for shape in ["--grid 1 --block 1", "--grid 1 --block 32", "--grid 3 --block 100", "--grid 9 --block 128"] {
            let run = format!("run bare.ptx --kernel step {shape} --device ptx-sim -- {items} out=sums.npy:int32:1100");
            folder.kernlift(&run).succeeds();
            let sums = folder.read("sums.npy");
            let sums: Vec<_> =
                sums[sums.len() - 4400..].as_chunks().0.iter().map(|&sum| i32::from_le_bytes(sum)).collect();
            assert_eq!(sums, expected, "{index}, {shape}");
        }
    }
}

#[test]
fn items_that_have_a_local_or_an_atomic_are_not_interleaved() {
    clang();
    let folder = Folder::new();
    for body in ["int own[2] = {i, 2 * i}; out[i] = own[out[i]];", "__atomic_fetch_add(out, i, __ATOMIC_RELAXED);"] {
        folder.write("step.c", format!("void step(int i, int *out) {{ {body} }}"));
        assert!(ptx(&folder, "step.c --map step").contains(r#""lanes":1"#), "{body}");
    }
}

#[test]
fn a_choice_of_bits_within_a_sum_stays_whole() {
    clang();
    let folder = Folder::new();
    let sum = "w[0] + ((w[1] & w[2]) ^ (~w[1] & w[3])) + w[4] + ((w[2] & ~w[3]) | (w[3] & w[0])) + (w[4] & ~w[0])";
    folder.write("mix.c", format!("void mix(const unsigned *w, unsigned *out) {{ *out = {sum}; }}"));
    let ptx = ptx(&folder, "mix.c --kernel mix");
    assert_eq!(ptx.matches("add.s32").count(), 4, "{ptx}");
    folder.numpy("np.save('w.npy', np.uint32([0x1234, 0xff00, 0x5a5a, 0x0ff0, 0xfedc]))");
    folder
        .kernlift("run out.ptx --kernel mix --grid 1 --block 1 --device ptx-sim -- in=w.npy out=sum.npy:uint32:1")
        .succeeds();
    assert!(folder.read("sum.npy").ends_with(&(0x1234u32 + 0x5af0 + 0xfedc + 0x523a + 0xecc8).to_le_bytes()));
}

#[test]
fn a_space_chosen_at_run_time_stays_generic() {
    assert_ne!(generic_accesses(&ptx(&with_case("block_chosen_spaces.c"), "case.c --kernel kernel")), [""; 0]);
}

#[test]
fn pointers_loaded_from_an_argument_are_global() {
    let folder = with_case("block_known_spaces.c");
    let source = "struct Row { float *values; struct Row *next; };
        __attribute__((noinline)) float *last(const struct Row *row) {
            while (row->next) row = row->next;
            return row->values;
        }
        __attribute__((noinline)) void scale(float *value, const float *by) { *value *= *by; }
        void kernel(long i, const struct Row *rows) { scale(last(&rows[i]), rows[i].values); }";
    folder.write("rows.c", source);
    let ptx = ptx(&folder, "rows.c --map kernel");
    assert_eq!((generic_accesses(&ptx), copies(&ptx, "last"), copies(&ptx, "scale")), (vec![], 1, 1), "{ptx}");
}

#[test]
fn a_variable_of_all_blocks_may_not_start_as_a_shared_address() {
    let folder = with_case("block_known_spaces.c");
    let source = "#include <kernlift.h>
        KERNLIFT_SHARED int tile[4];
        int *cursor = tile;
        void kernel(void) { *cursor++ = 1; }";
    folder.write("cursor.c", source);
    folder.kernlift("check cursor.c --kernel kernel").fails(1, "`cursor` cannot be on a device");
}

#[test]
fn every_listed_gpu_assembles() {
    let folder = with_case("block_warp_faults.c");
    let listed = folder.kernlift("check case.c --kernel kernel --target none").stderr;
    let targets: Vec<_> = listed.split([' ', ',', '\n']).filter(|word| word.starts_with("sm_")).collect();
    assert!(targets.contains(&"sm_75") && targets.contains(&"sm_120"), "{listed}");
    for target in targets {
        let ptx = assembled(&folder, &mut folder.command("build case.c --kernel kernel"), target);
        assert!(ptx.contains(&format!(".target {target}\n")), "{ptx}");
    }
}

/// Each is computed from `x` and `y`, which lie between 0.1 and 0.9. `F` adds the suffix of `float` functions.
const APPROXIMATED: &str = "F(exp)(x) F(exp2)(x) F(exp10)(x) F(log)(x) F(log2)(x) F(log10)(x) F(pow)(x,y) F(sin)(x) \
    F(cos)(x) F(tan)(x) F(tanh)(x) (F(sincos)(y,&a,&b),a) (F(sincos)(y,&a,&b),b)";
const OTHERS: &str = "F(expm1)(x) F(log1p)(x) F(cbrt)(x) F(hypot)(x,y) F(asin)(x) F(acos)(x) F(atan)(x) F(atan2)(x,y) \
    F(sinh)(x) F(cosh)(x) F(asinh)(x) F(acosh)(1+x) F(atanh)(x) F(erf)(x) F(erfc)(x) F(tgamma)(x) F(lgamma)(x) \
    F(j0)(x) F(j1)(x) F(y0)(x/2) F(y1)(x) F(jn)(3,x) F(yn)(3,x) F(fmod)(9*x,y) F(remainder)(9*x,y) F(fdim)(1,x) \
    (F(remquo)(9*x,y,&n)+(n&7)) (F(frexp)(x,&n)+n) F(ldexp)(x,5) F(scalbn)(x,5) F(modf)(9*x,&a) F(ilogb)(x/2) \
    F(logb)(x/2) F(nextafter)(x,y)";

/// Has a map of `float` functions and one of `double` functions, and their results in software.
struct Math(Folder);

impl Math {
    fn new(calls: &str) -> Self {
        clang();
        let (folder, count) = (Folder::new(), calls.split(' ').count());
        let stores: String = calls.split(' ').map(|call| format!("*out++ = {call};\n")).collect();
        let map = |ty: &str, name: &str| {
            format!(
                "#define F(name) {name}
                void of_{ty}(long i, double *out) {{
                    {ty} x = 0.1 + i / 80.0, y = 0.9 - i * 37 % 64 / 80.0, a, b;
                    int n;
                    out += i * {count};
                    {stores}
                }}
                #undef F\n"
            )
        };
        let maps = map("float", "name##f") + &map("double", "name");
        folder.write("math.c", format!("#define _GNU_SOURCE\n#include <math.h>\n{maps}"));
        Self(folder)
    }

    /// Returns the PTX, and leaves its results in `NAME.npy`.
    fn run(&self, name: &str, ty: &str, flags: &str, calls: &str) -> String {
        let mut build = self.0.command(&format!("build math.c --map of_{ty} {flags}"));
        let ptx = assembled(&self.0, build.env("CUDA_HOME", cuda_home()), "sm_75");
        let count = calls.split(' ').count();
        self.0.kernlift(&format!("run out.ptx -n 64 --device ptx-sim -- out={name}.npy:float64:64x{count}")).succeeds();
        ptx
    }

    /// For each call, the largest relative distance from software's result.
    fn distances(&self, name: &str) -> Vec<f64> {
        let script = format!(
            "a, b = np.load('{name}.npy'), np.load('software.npy')\nprint(*(abs(a - b) / np.maximum(abs(b), 1e-30)).max(0))"
        );
        self.0.numpy(&script).split(' ').map(|distance| distance.parse().unwrap()).collect()
    }
}

fn assert_close(calls: &str, distances: &[f64], limit: f64) {
    for (call, distance) in calls.split(' ').zip(distances) {
        assert!(*distance <= limit, "{call} is off by {distance:e}");
    }
}

#[test]
fn approx_math_uses_the_hardware_and_stays_close() {
    let math = Math::new(APPROXIMATED);
    let run = |name, ty, flags| math.run(name, ty, flags, APPROXIMATED);
    let used = |ptx: String| ["ex2", "lg2", "sin", "cos", "tanh"].map(|unit| ptx.contains(&format!("{unit}.approx")));
    assert_eq!(used(run("software", "float", "")), [false; 5]);
    assert_eq!(used(run("approx", "float", "--math approx")), [true; 5]);
    assert_close(APPROXIMATED, &math.distances("approx"), 1e-6);

    assert_eq!(used(run("one", "float", "--math software,exp=approx")), [true, false, false, false, false]);
    let distances = math.distances("one");
    assert!(
        0.0 < distances[0] && distances[0] < 1e-6 && distances[1..].iter().all(|&rest| rest == 0.0),
        "{distances:?}"
    );

    // The hardware has nothing for doubles.
    assert_eq!(run("approx", "double", "--math approx"), run("software", "double", ""));
}

#[test]
fn vendor_math_uses_libdevice_and_stays_close() {
    let calls = format!("{APPROXIMATED} {OTHERS}");
    let math = Math::new(&calls);
    for (ty, epsilon) in [("float", f32::EPSILON.into()), ("double", f64::EPSILON)] {
        assert!(!math.run("software", ty, "", &calls).contains(".approx"));
        assert!(math.run("vendor", ty, "--math vendor", &calls).contains(".approx"));
        assert_close(&calls, &math.distances("vendor"), 16.0 * epsilon);
    }
}

#[test]
fn contraction_fuses_and_stays_close() {
    let calls = format!("x*y+x {APPROXIMATED}");
    let math = Math::new(&calls);
    let fused = |name, flags| math.run(name, "float", flags, &calls).matches("fma.rn.f32").count();
    assert!(fused("software", "") < fused("fused", "--fast-math contract"));
    let distances = math.distances("fused");
    assert!(distances[0] > 0.0);
    assert_close(&calls, &distances, 2.0 * f64::from(f32::EPSILON));
}

#[test]
fn integers_of_odd_widths_pass_through_calls() {
    let source = "define i80 @square(i80 %a) noinline {
        %b = mul i80 %a, %a
        ret i80 %b
    }
    define void @put(ptr %p, i80 %a) noinline {
        store i80 %a, ptr %p
        ret void
    }
    define void @kernel(i64 %i, ptr %p, i64 %x) {
        %a = zext i64 %x to i80
        %b = call i80 @square(i80 %a)
        call void @put(ptr %p, i80 %b)
        ret void
    }";
    let folder = Folder::new();
    folder.write("odd.ll", source);
    let ptx = ptx(&folder, "odd.ll --map kernel");
    assert_eq!((generic_accesses(&ptx), copies(&ptx, "square"), copies(&ptx, "put")), (vec![], 1, 1), "{ptx}");
    folder.kernlift("run out.ptx -n 1 --device ptx-sim -- out=y.npy:uint64:2 0x400000003").succeeds();
    assert_eq!(folder.array("y.npy"), format!("uint64 [{}, 16]", (6u64 << 34) + 9));
}

#[test]
fn only_accesses_that_may_be_misaligned_are_split() {
    let folder = with_case("block_known_spaces.c");
    let source = "#include <map>
        #include <string>
        struct Image { const char *cursor; float *pixels; unsigned pitch; std::map<std::string, double> *gains; };
        __attribute__((noinline)) void skip(Image *image) { image->cursor++; }
        __attribute__((noinline)) float *row(Image *image, long y) {
            return (float *)ROW((char *)image->pixels + y * image->pitch);
        }
        void kernel(long i, Image *image, char *bytes) {
            skip(image);
            image->pixels[i] = row(image, i)[3] + *(int *)(bytes + 4 * i) + (*image->gains)[std::string(i, 'a') + bytes];
        }";
    let split_loads = |row: &str| {
        folder.write("rows.cpp", source.replace("ROW(", row));
        folder.kernlift("build rows.cpp --map kernel -o rows.ll").succeeds();
        let ir = String::from_utf8(folder.read("rows.ll")).unwrap();
        let is_split = |line: &&str| ["float", "double", "ptr"].iter().any(|ty| line.contains(&format!("load {ty},")));
        ir.lines().filter(|line| line.contains("align 1,")).filter(is_split).count()
    };
    assert_eq!([split_loads("("), split_loads("[](char *row) { return __builtin_assume_aligned(row, 4); }(")], [1, 0]);
}
