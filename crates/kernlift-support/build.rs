//! Tells the build script of `kernlift-compiler`, which compiles this crate to bitcode, where the source is. Also
//! takes the text of each `errno` from the host's C library.

use std::path::Path;
use std::{env, fs, io};

/// Linux has none above this.
const LAST_ERROR: i32 = 133;

fn main() -> io::Result<()> {
    println!("cargo::metadata=folder={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rerun-if-changed=build.rs");
    let line =
        |number| io::Error::from_raw_os_error(number).to_string().replace(&format!(" (os error {number})"), "\n");
    let folder = env::var_os("OUT_DIR").expect("cargo sets it");
    fs::write(Path::new(&folder).join("errors.txt"), (0..=LAST_ERROR).map(line).collect::<String>())
}
