//! Cases in Nim.

use std::env;
use std::path::Path;
use std::process::Command;

use kernlift_test_tools::{clang, nim, run};

use crate::case::Case;
use crate::native::INCLUDE;

/// No other thread may be running.
pub fn have_a_compiler() {
    // SAFETY: the process has one thread.
    unsafe { env::set_var("KERNLIFT_NIM", nim()) };
}

/// With Nim's defaults, and an export that reports an exception as the end of a program does.
pub fn build(case: &Case, library: &Path) {
    let name = if case.is_map() { "kernel" } else { "expected" };
    let main = format!(
        "include r\"{}\"
proc exported(i: int, input, output: ptr UncheckedArray[uint64]) {{.exportc: \"{name}\", dynlib.}} =
  try: {name}(i, input, output)
  except Exception as error: quit(error.msg & \" [\" & $error.name & \"]\")",
        case.path.display()
    );
    let mut compiler = Command::new(nim());
    compiler.args(["c", "--app:lib", "--cc:clang", "--hints:off", "--passC:-ffp-contract=off"]);
    compiler.args(["exe", "linkerexe"].map(|role| format!("--clang.{role}:{}", clang().display())));
    compiler.args([format!("--passC:{INCLUDE}"), INCLUDE.replacen("-I", "--path:", 1), format!("--eval:{main}")]);
    compiler.arg(format!("--nimcache:{}", library.with_file_name("nimcache").display()));
    run(compiler.arg(format!("--out:{}", library.display())).arg(&case.path));
}
