//! Measures kernlift against its peers. `cargo xtask bench` starts this, and `docs/performance.md` tells the method.

mod builds;
mod parts;
mod report;
mod sides;
mod workloads;

use std::path::PathBuf;

use clap::Parser;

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
        Some(_) => <Part as clap::ValueEnum>::value_variants(),
        None => &Part::PACKED,
    };
    let kernels = workloads::NAMES.into_iter().filter(|name| kernel.is_empty() || kernel.iter().any(|it| it == name));
    let builds = Builds::new(&folder, kernlift, kernels.collect())?;
    if pack {
        return parts::pack(&builds);
    }
    let mut tables = Vec::new();
    for part in parts {
        for table in part.run(&builds)? {
            println!("{table}");
            tables.push(table);
            report::save(&tables, &folder)?;
        }
    }
    Ok(())
}
