//! Tells the build script of `kernlift-compiler`, which compiles this crate to bitcode, where the source is.

fn main() {
    println!("cargo::metadata=folder={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rerun-if-changed=build.rs");
}
