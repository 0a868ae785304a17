//! Deep input is annotated or refused, and overflows no stack.

use crate::Folder;

/// `depth` levels of each kind around a call of `f`, with the limit that it counts towards.
fn statements(depth: usize) -> [(String, &'static str); 6] {
    let around = |opener: &str, inner: &str, closer: &str| opener.repeat(depth) + inner + &closer.repeat(depth);
    let (levels, alternatives) = ("512 brackets and prefix operators", "2048 of `else` and `?`");
    [
        (around("(", "f()", ")") + ";", levels),
        (around("{", "f();", "}"), levels),
        (around("!", "f();", ""), levels),
        (around("\n#if 1\n", "f();", "\n#endif\n"), "512 levels of `#if`"),
        (around(&"if (*p) { f(); } else ".repeat(4), ";", ""), alternatives),
        (around(&"*p ? 1 : ".repeat(4), "f();", ""), alternatives),
    ]
}

fn program(body: &str) -> String {
    format!("inline int f() {{ return 1; }}\n__global__ void k(int *p) {{ {body} }}\n")
}

pub fn past_the_limits() {
    let folder = Folder::new();
    for (statement, limit) in statements(20_000) {
        for name in ["deep.cu", "deep.cl"] {
            folder.write(name, program(&statement));
            folder.fails(&format!("annotate {name}"), &["this is nested too deeply", limit]);
        }
    }
}

pub fn within_the_limits() {
    let folder = Folder::new();
    let classes: String = (0..3000).map(|index| format!("struct S{} {{ S{index} member; }};\n", index + 1)).collect();
    let statements = statements(510).map(|(statement, _)| statement).concat();
    let body = format!("{statements} *p = f(){}; S3000 s;", " + *p".repeat(10_000));
    for (name, marked) in [("deep.cu", "__device__ ~S0()"), ("deep.cl", "INLINE int f()")] {
        folder.write(name, format!("struct S0 {{ ~S0() {{}} }};\n{classes}{}", program(&body)));
        folder.succeeds(&format!("annotate {name}"));
        assert!(folder.read(name).contains(marked));
    }
}

/// There are 2^500 ways from the kernel to the last header.
pub fn lattice_of_includes() {
    let folder = Folder::new();
    let includes = |level: usize| format!("#include \"a{level}.h\"\n#include \"b{level}.h\"\n");
    folder.write("main.cl", format!("#define INLINE static\n{}", includes(0)));
    for (level, side) in (0..500).flat_map(|level| [(level, 'a'), (level, 'b')]) {
        folder.write(format!("{side}{level}.h"), includes(level + 1));
    }
    folder.write("a500.h", "inline int f() { return 1; }\n");
    folder.succeeds("timeout 60 annotate main.cl");
    assert_eq!(folder.read("a500.h"), "INLINE int f() { return 1; }\n");
}

pub fn flags_that_include_themselves() {
    let folder = Folder::new();
    folder.write("a.cl", "");
    folder.write("own", "@own");
    folder.fails("annotate a.cl -- @own", &["it includes itself"]);
    folder.write("for_host", "-Xcompiler=@for_host");
    folder.succeeds("annotate a.cl -- @for_host");
}
