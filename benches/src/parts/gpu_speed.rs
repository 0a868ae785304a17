//! Each kernel on an NVIDIA GPU, against nvcc's PTX of the same source. The driver compiles both sides.

use anyhow::{Context, Result};
use kernlift::Device;

use crate::builds::Builds;
use crate::report::{Kind, Table};
use crate::sides::{self, lifted};
use crate::workloads::Workload;

pub fn run(builds: &Builds) -> Result<Vec<Table>> {
    let Ok(device) = Device::open("cuda") else { return Ok(Vec::new()) };
    let columns = [
        ("nvcc, ms", Kind::Measure),
        ("Speed over it, with libdevice", Kind::Ratio),
        ("With software math", Kind::Ratio),
        ("Largest difference", Kind::Error),
    ];
    let mut table = Table::new(&device.info().description, columns);
    for &name in &builds.kernels {
        let sides = builds.ptx(name).map(|file| lifted::side(&device, &file, name));
        let sides = sides.into_iter().collect::<Result<Vec<_>>>().context(name)?;
        let mut workload = Workload::new(name, &device)?;
        let expected = sides::output_of(&sides[0], &mut workload)?;
        let difference = sides::errors(&sides, &mut workload, &expected).context(name)?.into_iter().fold(0.0, f64::max);
        let times = sides::best_times(&sides, &workload)?;
        table.add(name, [times[0], times[0] / times[1], times[0] / times[2], difference]);
    }
    Ok(vec![table.with_means()])
}
