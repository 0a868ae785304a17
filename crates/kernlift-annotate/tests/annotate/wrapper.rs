//! `kernlift-nvcc`, as a build system runs it.

use std::os::unix::fs::symlink;

use crate::Folder;

/// Each header is found in another way, and one in two ways.
pub fn project() {
    let folder = Folder::new();
    let header = |name: &str| format!("#pragma once\ninline int {name}() {{ return 1; }}\n");
    for name in [
        "src/beside",
        "include/searched",
        "other/above",
        "other/absolute",
        "other/linked",
        "other/first",
        "host/hosted",
    ] {
        folder.write(format!("{name}.h"), header(name.split_once('/').unwrap().1));
    }
    symlink("../other/linked.h", folder.path("include/link.h")).unwrap();
    let absolute = folder.path("other/absolute.h").display().to_string();
    let includes = ["beside.h", "searched.h", "../other/above.h", &absolute, "link.h", "../other/linked.h", "hosted.h"];
    let source = includes.map(|name| format!("#include \"{name}\"\n")).concat()
        + "#include <cstdio>\n\
           template <class F> __global__ void fill(int *out, F f) {\n\
               *out = beside() + searched() + above() + absolute() + linked() + first() + hosted() + f();\n\
           }\n\
           int main() { fill<<<1, 1>>>(nullptr, [] { return 1; }); printf(\"%s:%d\", __FILE__, __LINE__); }\n";
    folder.write("src/main.cu", format!("\u{feff}{source}"));
    folder.write("build/includes.rsp", "-I../include");
    let before = folder.succeeds("cat */*.h */*.cu");

    let flags = "--options-file includes.rsp -Xcompiler=-I../host -include ../other/first.h -MD -MT main -MF main.deps";
    assert_eq!(folder.succeeds(&format!("cd build; kernlift-nvcc nvcc {flags} -x cu -c ../src/main.cu")), "");
    assert_eq!(folder.succeeds("c++ build/main.o -lcudart_static -o build/main && build/main"), "../src/main.cu:12");
    assert_eq!(folder.succeeds("cat */*.h */*.cu"), before);
    let dependencies = folder.read("build/main.deps");
    assert!(dependencies.contains("searched.h") && !dependencies.contains("/kernlift-annotated-"), "{dependencies}");
}

/// nvcc would only warn of this call, and leave it out.
pub fn refusal() {
    let folder = Folder::new();
    folder.write("a.cu", "int roll() { return rand(); }\n__global__ void fill(int *out) { *out = roll(); }\n");
    folder.fails(
        "kernlift-nvcc -c a.cu",
        &["it reaches `rand`", "in `roll` (a.cu:1), called from kernel `fill` (a.cu:2)"],
    );
    assert!(!folder.path("a.o").exists());
}

pub fn syntax_error() {
    let folder = Folder::new();
    folder.write("a.cu", "#include \"missing.h\"\n");
    folder.fails(
        "kernlift-nvcc -c a.cu",
        &["missing.h: No such file", "kernlift annotated nothing", "'missing.h' file not found"],
    );
}

/// The real compiler may be newer than libclang.
pub fn unknown_standard() {
    let folder = Folder::new();
    folder.write("a.cu", "__global__ void idle() {}\n");
    let output = folder.succeeds("KERNLIFT_NVCC=echo kernlift-nvcc -std=c++99 -c a.cu");
    let expected = "-std=c++99 -c a.cu\nwarning: kernlift annotated nothing: cannot read a.cu: libclang refuses";
    assert!(output.starts_with(expected), "{output}");
}
