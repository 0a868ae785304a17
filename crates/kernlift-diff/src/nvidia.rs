//! Measures PTX, by having ptxas assemble it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use kernlift_bundle::{Code, Target};
use object::{Object, ObjectSection};

use crate::{Build, Figure, Figures, Measured};

/// CUDA 13 assembles for nothing older.
pub const OLDEST: u32 = 75;

pub fn measure(code: &Code, capability: u32) -> Result<Vec<Measured>, String> {
    let mut target = Target::Nvidia(capability.max(OLDEST)).to_string();
    // PTX that uses what only one GPU or one family has is assembled under that name.
    let text = String::from_utf8_lossy(&code.bytes);
    let declared = text.lines().filter_map(|line| line.trim().strip_prefix(".target")?.trim().strip_prefix(&target));
    let suffix = declared.filter_map(|rest| rest.chars().next()).find(char::is_ascii_lowercase);
    target.extend(suffix);

    let (report, cubin) = assemble(&code.bytes, &target).map_err(|error| error.to_string())?;
    let cubin = object::File::parse(&cubin[..]).map_err(|error| format!("cannot read what ptxas made: {error}"))?;
    let section = |name: String| cubin.section_by_name(&name).and_then(|section| section.data().ok());
    let kernel = |part: &str| {
        let symbol = part.split('\'').next()?;
        // A kernel's section holds its callees too, and bank 2 its constants that fit in no instruction.
        let instructions = section(format!(".text.{symbol}"))?;
        let machine_code = [instructions, section(format!(".nv.constant2.{symbol}")).unwrap_or_default()].concat();
        let figures = figures(part, instructions.len() as u64)?;
        Some(Measured { symbol: symbol.into(), build: Build { target: target.clone(), figures, machine_code } })
    };
    let parts = report.split("Compiling entry function '").skip(1);
    parts.map(|part| kernel(part).ok_or_else(|| format!("cannot read the report of ptxas:\n{part}"))).collect()
}

pub fn find_ptxas() -> Result<PathBuf, &'static str> {
    let in_toolkit = env::var_os("CUDA_HOME").map(|home| Path::new(&home).join("bin/ptxas"));
    let missing = "PTX is measured by NVIDIA's ptxas, and none was found\n  = help: put it on PATH, or set CUDA_HOME";
    in_toolkit.filter(|program| program.is_file()).or_else(|| which::which("ptxas").ok()).ok_or(missing)
}

/// Its report, and the cubin.
fn assemble(ptx: &[u8], target: &str) -> std::io::Result<(String, Vec<u8>)> {
    let folder = tempfile::tempdir()?;
    let [input, cubin] = ["code.ptx", "code.cubin"].map(|name| folder.path().join(name));
    fs::write(&input, ptx)?;
    let mut ptxas = Command::new(find_ptxas().map_err(std::io::Error::other)?);
    let output = ptxas.args(["--verbose", "--gpu-name", target, "--output-file"]).args([&cubin, &input]).output()?;
    let report = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if !output.status.success() {
        let report = report.replace(&format!("{}, ", input.display()), "");
        return Err(std::io::Error::other(format!("ptxas refuses it:\n{}", report.trim_end())));
    }
    Ok((report, fs::read(cubin)?))
}

/// `report` tells of one kernel, and then of each function that it calls.
fn figures(report: &str, size: u64) -> Option<Figures> {
    let sum = |unit: &str| {
        let number_before = |(at, _): (usize, &str)| report[..at].rsplit(' ').next()?.parse::<u64>().ok();
        report.match_indices(unit).filter_map(number_before).reduce(|sum, number| sum + number)
    };
    Some(Figures::from([
        (Figure::Registers, sum(" registers")?),
        (Figure::Spills, sum(" bytes spill stores")? + sum(" bytes spill loads")?),
        // With recursion there is no total, and each frame counts once.
        (Figure::Stack, sum(" bytes cumulative stack size").or_else(|| sum(" bytes stack frame"))?),
        (Figure::Shared, sum(" bytes smem").unwrap_or(0)),
        (Figure::Size, size),
    ]))
}
