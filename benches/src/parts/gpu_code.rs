//! The registers, spills and instructions that ptxas makes of each kernel's PTX for sm_90.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use kernlift_test_tools::{cuda_home, nvdisasm};

use crate::builds::Builds;
use crate::report::{Kind, Table};

struct Assembled {
    registers: f64,
    spilled_bytes: f64,
    instructions: f64,
}

pub fn run(builds: &Builds) -> Result<Vec<Table>> {
    let columns = [
        ("nvcc's registers", Kind::Count),
        ("Registers over nvcc's", Kind::Ratio),
        ("nvcc's instructions", Kind::Count),
        ("Instructions over nvcc's", Kind::Ratio),
        ("Software math over libdevice", Kind::Ratio),
        ("Bytes spilled beyond nvcc's", Kind::Count),
    ];
    let mut table = Table::new("SASS for sm_90", columns);
    for &name in &builds.kernels {
        let [nvcc, vendor, software] = builds.ptx(name).map(|file| assemble(&file));
        let (nvcc, vendor, software) = (nvcc?, vendor?, software?);
        let has_math = std::fs::read(builds.path(&format!("{name}.vendor.ptx")))?
            != std::fs::read(builds.path(&format!("{name}.software.ptx")))?;
        let figures = [
            nvcc.registers,
            vendor.registers / nvcc.registers,
            nvcc.instructions,
            vendor.instructions / nvcc.instructions,
            if has_math { software.instructions / vendor.instructions } else { f64::NAN },
            (vendor.spilled_bytes - nvcc.spilled_bytes).max(0.0),
        ];
        table.add(name, figures);
    }
    Ok(vec![table.with_means()])
}

fn assemble(ptx: &Path) -> Result<Assembled> {
    let cubin = ptx.with_extension("cubin");
    let mut ptxas = Command::new(cuda_home().join("bin/ptxas"));
    let report = ptxas.args(["--verbose", "--gpu-name", "sm_90"]).arg(ptx).arg("-o").arg(&cubin).output()?.stderr;
    let report = String::from_utf8_lossy(&report);
    let figure = |unit: &str| {
        let number = report.split_once(unit).and_then(|(before, _)| before.rsplit(' ').next()?.parse().ok());
        number.with_context(|| format!("ptxas gives no{unit}:\n{report}"))
    };
    let (registers, spilled_bytes) = (figure(" registers")?, figure(" bytes spill stores")?);
    let listing = kernlift_test_tools::run(Command::new(nvdisasm()).arg("--print-code").arg(cubin));
    // The padding is left out.
    let is_instruction =
        |line: &&str| line.trim_start().starts_with("/*") && line.ends_with(';') && !line.contains("NOP");
    Ok(Assembled { registers, spilled_bytes, instructions: listing.lines().filter(is_instruction).count() as f64 })
}
