//! What the bounds checks of safe Rust cost on `cpu`.

use anyhow::{Context, Result};
use kernlift::Device;

use crate::builds::{Builds, CONTRACT, has_blocks, source};
use crate::report::{Kind, Table};
use crate::sides::{self, lifted};
use crate::workloads::Workload;

pub fn run(builds: &Builds) -> Result<Vec<Table>> {
    let device = Device::open("cpu")?;
    let names: Vec<_> = builds.kernels.iter().copied().filter(|name| !has_blocks(name)).collect();
    let bundles = [("checked", ""), ("unchecked", "unchecked")].map(|(side, features)| {
        builds.make(&format!("{side}.klb"), || {
            let target = device.info().target.to_string();
            let mut build = builds.kernlift(&source("rust"), &["--features", features, "--target", &target]);
            build.args(CONTRACT).args(names.iter().map(|name| format!("--map=entries::{name}")));
            build
        })
    });
    let columns =
        [("Checked, ms", Kind::Measure), ("Unchecked, ms", Kind::Measure), ("Time over unchecked", Kind::Ratio)];
    let mut table = Table::new("Rust on cpu", columns);
    for name in names {
        let sides = bundles.iter().map(|file| lifted::side(&device, file, &format!("entries::{name}")));
        let (sides, mut workload) = (sides.collect::<Result<Vec<_>>>()?, Workload::new(name, &device)?);
        let expected = sides::output_of(&sides::rayon::side(name), &mut workload)?;
        sides::errors(&sides, &mut workload, &expected).context(name)?;
        let times = sides::best_times(&sides, &workload)?;
        table.add(name, [times[0], times[1], times[0] / times[1]]);
    }
    Ok(vec![table.with_means()])
}
