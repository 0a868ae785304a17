use std::process::Command;

use kernlift_test_tools::{clang, cuda_home, cuda_stand_in, run};

#[test]
fn a_client_built_on_the_real_header_sees_the_documented_rules() {
    let (folder, driver) = (tempfile::tempdir().unwrap(), cuda_stand_in());
    let client = folder.path().join("rules");
    let mut compile = Command::new(clang());
    compile.args(["tests/rules.c", "-Wall", "-Werror", "-l:libcuda.so.1", "-L"]).arg(&driver);
    run(compile.arg("-I").arg(cuda_home().join("include")).arg("-o").arg(&client));

    let settings = [("VERSION", "12040"), ("GPUS", "86,75"), ("MEMORY", "16777216"), ("BLOCK_THREADS", "128")];
    let settings = settings.map(|(name, value)| (format!("KERNLIFT_STAND_IN_{name}"), value));
    assert_eq!(run(Command::new(client).env("LD_LIBRARY_PATH", driver).envs(settings)), "all rules hold\n");
}
