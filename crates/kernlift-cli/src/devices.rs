//! `kernlift devices`.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use kernlift::{Device, DeviceInfo};

use crate::failure::Result;
use crate::{message, output};

pub fn devices() -> Result<()> {
    let devices = Device::list();
    let default = Device::default_name();
    let line = |DeviceInfo { name, description, target, .. }: &DeviceInfo| {
        let is_default = *name == default || name.strip_suffix(":0") == Some(&default);
        format!("{name:9} {:11} {description}{}\n", target.to_string(), if is_default { " (default)" } else { "" })
    };
    output::print(&format!("{}\n{}", devices.iter().map(line).collect::<String>(), tools()))?;
    if !devices.iter().any(|device| device.name.starts_with("cuda"))
        && let Err(reason) = Device::open("cuda")
    {
        message(&format!("note: no cuda device: {reason}"));
    }
    // Only where the kernel's driver shows that there is an AMD GPU.
    if Path::new("/dev/kfd").exists()
        && let Err(reason) = Device::open("hip")
    {
        message(&format!("note: no hip device: {reason}"));
    }
    Ok(())
}

fn tools() -> String {
    let for_builds = kernlift_compiler::tools::find_all().into_iter().map(|it| tool(it.name, it.needed_for, it.path));
    let others = [
        tool("libclang", "annotate, CUDA and HIP", kernlift_annotate::find_libclang()),
        tool("ptxas", "diff, NVIDIA", kernlift_diff::find_ptxas()),
    ];
    for_builds.chain(others).collect()
}

fn tool(name: &str, needed_for: &str, path: std::result::Result<PathBuf, impl Display>) -> String {
    let advice = |error: String| {
        let advice = error.split_once("= help: ").or(error.split_once("; ")).map_or(&*error, |(_, advice)| advice);
        format!("missing: {}", advice.lines().next().unwrap_or_default())
    };
    let place = path.map_or_else(|error| advice(error.to_string()), |path| path.display().to_string());
    format!("{name:9} {needed_for:23} {place}\n")
}
