//! Measures kernlift against its peers. `cargo xtask bench` starts this, and `docs/performance.md` tells the method.

mod builds;
mod parts;
mod report;
mod sides;
mod workloads;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::ensure;
use clap::{Parser, ValueEnum};

use builds::Builds;
use parts::Part;

#[derive(Parser)]
struct Benchmarks {
    /// Gets the built code, results.json and results.svg
    folder: PathBuf,
    /// The program to build with. Without it, the folder is one that --pack has filled.
    #[arg(long)]
    kernlift: Option<PathBuf>,
    /// Only build what a machine with a GPU and no compiler can run
    #[arg(long, requires = "kernlift")]
    pack: bool,
    /// Only these parts
    #[arg(long, value_enum, value_delimiter = ',')]
    part: Vec<Part>,
    /// Only these kernels
    #[arg(long, value_delimiter = ',', value_parser = workloads::NAMES)]
    kernel: Vec<String>,
}

fn main() -> anyhow::Result<()> {
    let Benchmarks { folder, kernlift, pack, part, kernel } = Benchmarks::parse();
    let parts = match &kernlift {
        _ if !part.is_empty() => &part[..],
        Some(_) => Part::value_variants(),
        None => &Part::PACKED,
    };
    let kernels = workloads::NAMES.into_iter().filter(|name| kernel.is_empty() || kernel.iter().any(|it| it == name));
    let builds = Builds::new(&folder, kernlift.clone(), kernels.collect())?;
    if pack {
        return parts::pack(&builds);
    }
    if let [part] = parts {
        let tables = part.run(&builds)?;
        tables.iter().for_each(|table| println!("{table}"));
        return report::save(&tables, &folder);
    }
    // Each part has a process of its own, since the libraries of one part's peers crash those of another's.
    let mut tables = Vec::new();
    for name in parts.iter().filter_map(Part::to_possible_value) {
        let mut alone = Command::new(env::current_exe()?);
        alone.arg(&folder).args(["--part", name.get_name()]).args(kernel.iter().map(|it| format!("--kernel={it}")));
        alone.args(kernlift.iter().flat_map(|program| [Path::new("--kernlift"), program]));
        ensure!(alone.status()?.success(), "the part {} failed", name.get_name());
        tables.extend(report::load(&folder)?);
        report::save(&tables, &folder)?;
    }
    Ok(())
}
