//! Each file in `c/` gives the same bits through LLVM's PTX as it does natively.

use std::fs;
use std::path::Path;
use std::process::Command;

use kernlift_test_tools::{clang, run};

use crate::gpu::{Gpu, random, source_path};

const ITEMS: usize = 256;

const DEVICE_MAIN: &str = "
__attribute__((nvptx_kernel)) void entry(const uint64_t *in, uint64_t *out) {
    kernel(__nvvm_read_ptx_sreg_ctaid_x() * 64 + __nvvm_read_ptx_sreg_tid_x(), in, out);
}";

const HOST_MAIN: &str = "
int printf(const char *, ...);
int main(void) {
    static uint64_t in[] = {INPUT}, out[sizeof in / 8];
    for (uint64_t i = 0; i < sizeof in / 8; i++) kernel(i, in, out), printf(\"%lu \", out[i]);
    return 0;
}";

fn compile(case: &Path, main: &str, flags: &[&str], output: &Path) {
    let source = output.with_extension("c");
    fs::write(&source, main).unwrap();
    let common = ["-ffreestanding", "-ffp-contract=off", "-include"];
    run(Command::new(clang()).args(common).arg(case).arg(source).args(flags).arg("-o").arg(output));
}

#[test]
fn c_gives_the_native_result() {
    let (folder, input) = (tempfile::tempdir().unwrap(), random(1, ITEMS));
    let (program, ptx) = (folder.path().join("native"), folder.path().join("device.ptx"));
    let literals: String = input.iter().map(|word| format!("{word}u,")).collect();
    for case in fs::read_dir(source_path("c")).unwrap().map(|entry| entry.unwrap().path()) {
        compile(&case, &HOST_MAIN.replace("INPUT", &literals), &["-O1", "-lm"], &program);
        let expected: Vec<u64> =
            run(&mut Command::new(&program)).split_whitespace().map(|word| word.parse().unwrap()).collect();
        for variant in
            [["-O0", "-march=sm_75"], ["-O2", "-march=sm_75"], ["-O2", "-march=sm_90"], ["-O3", "-march=sm_120"]]
        {
            let target =
                ["--target=nvptx64", "-S", "-g", "-fno-math-errno", "-Xclang", "-target-feature", "-Xclang", "+ptx87"];
            compile(&case, DEVICE_MAIN, &[&target[..], &variant].concat(), &ptx);
            println!("{} {variant:?}", case.display());
            let mut gpu = Gpu::new(&fs::read_to_string(&ptx).unwrap());
            gpu.device.set_stack_limit(16 << 10);
            assert_eq!(gpu.map::<u64, u64>("entry", 4, 64, &input, ITEMS), expected);
        }
    }
}
