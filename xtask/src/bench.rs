//! `cargo xtask bench`.

use std::fs;
use std::io::Result;
use std::path::Path;
use std::process::Command;

use kernlift_test_tools::{cuda_home, photograph};

use crate::{cargo, kernlift, must, root, target_folder};

/// nvcc contracts by default, so both of kernlift's sides do.
const SIDES: [(&str, [&str; 4]); 2] = [
    ("software", ["--fast-math", "contract", "--math", "software"]),
    ("vendor", ["--fast-math", "contract", "--math", "vendor"]),
];

pub fn run() {
    let folder = target_folder().join("benchmark");
    fill(&folder).unwrap_or_else(|error| panic!("cannot fill {}: {error}", folder.display()));
    let mut bench = cargo(&["run", "--quiet", "--profile", "native", "--package", "kernlift-benches", "--"]);
    must(bench.env("RUSTFLAGS", "-Ctarget-cpu=native").arg(folder));
}

/// Builds all that the benchmarks' program reads.
pub fn fill(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    fs::copy(photograph(), folder.join("photograph.png"))?;
    let entries = ["--map", "smooth_f32", "--map", "smooth_f64"];
    let targets = ["--target", "cpu", "--target", "sm_75", "--target", "sm_90"];
    let mut filter = kernlift();
    filter.args(["build", "examples/bilateral/filter"]).args(entries).args(targets);
    must(filter.arg("-o").arg(folder.join("bilateral.klb")));

    for source in fs::read_dir(root().join("benches/kernels"))? {
        let source = source?.path();
        if source.extension().is_some_and(|extension| extension == "c") {
            build_kernel(&source, &folder.join("kernels"))?;
        }
    }
    Ok(())
}

fn build_kernel(source: &Path, folder: &Path) -> Result<()> {
    let name = source.file_stem().expect("it has an extension");
    let output = |side: &str| {
        let folder = folder.join(side);
        fs::create_dir_all(&folder).map(|()| folder.join(name).with_extension("ptx"))
    };
    let mut nvcc = Command::new(cuda_home().join("bin/nvcc"));
    must(nvcc.args(["-x", "cu", "-ptx", "-O3", "-arch=sm_90"]).arg(source).arg("-o").arg(output("nvcc")?));
    let kind = if fs::read_to_string(source)?.contains("MAP(") { "--map" } else { "--kernel" };
    for (side, flags) in SIDES {
        let mut build = kernlift();
        build.env("CUDA_HOME", cuda_home()).arg("build").arg(source).arg(kind).arg(name).args(flags);
        must(build.args(["--target", "sm_90", "-o"]).arg(output(side)?));
    }
    Ok(())
}
