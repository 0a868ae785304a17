//! Compiles `kernlift-support` and its dependencies into one module of bitcode, which `support.rs` embeds.

use std::error::Error;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

const TARGET: &str = "x86_64-unknown-linux-gnu";

const SOURCE: &str = "#![no_std]
pub use kernlift_support::*;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern \"C\" {
        safe fn __kernlift_trap() -> !;
    }
    __kernlift_trap()
}
";

fn manifest(support: &str) -> String {
    let support = support.replace('\\', "\\\\").replace('"', "\\\"");
    format!(
        r#"[package]
name = "kernlift-routines"
edition = "2024"

[lib]
path = "lib.rs"
crate-type = ["staticlib"]

[dependencies]
kernlift-support = {{ path = "{support}" }}

[profile.bitcode]
inherits = "release"
opt-level = 3
lto = true
codegen-units = 1
panic = "abort"
debug = false
debug-assertions = false
overflow-checks = false

[workspace]
"#
    )
}

fn main() -> Result<(), Box<dyn Error>> {
    let support = env::var("DEP_KERNLIFT_SUPPORT_FOLDER")?;
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::rerun-if-changed={support}/src");
    println!("cargo::rerun-if-changed={support}/Cargo.toml");
    fs::write(folder.join("Cargo.toml"), manifest(&support))?;
    fs::write(folder.join("lib.rs"), SOURCE)?;

    // The targets vectorise across items, which is easiest from scalar code.
    let flags = ["-Cno-vectorize-loops", "-Cno-vectorize-slp"];
    let status = Command::new(env::var("CARGO")?)
        .args(["rustc", "--offline", "--profile", "bitcode", "--target", TARGET, "--target-dir", "target", "--"])
        .arg("--emit=llvm-bc=support.bc")
        .current_dir(&folder)
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        // The outer build holds the lock of its own build folder.
        .env("CARGO_BUILD_BUILD_DIR", folder.join("target"))
        .env("RUSTC_WRAPPER", "")
        .env("RUSTC_WORKSPACE_WRAPPER", "")
        .status()?;
    if status.success() { Ok(()) } else { Err("cannot compile kernlift-support to bitcode".into()) }
}
