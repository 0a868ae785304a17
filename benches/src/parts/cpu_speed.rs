//! Each kernel on `cpu`, against clang, ISPC, two OpenCL runtimes and rayon.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, ptr};

use anyhow::{Context, Result};
use kernlift::Device;
use kernlift_test_tools::opencl::Runtime;
use rayon::prelude::*;

use crate::builds::{Builds, clang_library, has_blocks, kernel_source, source};
use crate::report::{Kind, Table};
use crate::sides::{self, Side, library, lifted, opencl};
use crate::workloads::Workload;

const SIDES: [&str; 6] = ["kernlift", "clang", "ISPC", "Intel", "PoCL", "rayon"];

/// PoCL 7.1 goes on with the items that have left this kernel's outer loop, and crashes.
const MISCOMPILED: (&str, &str) = ("PoCL", "path_tracer");

pub fn run(builds: &Builds) -> Result<Vec<Table>> {
    let (device, runtimes, ispc) = (Device::open("cpu")?, open_runtimes(builds)?, ispc_object(builds));
    let columns = |kind| SIDES.map(|name| (name, kind)).into_iter();
    let title = format!("ms on {}, {} threads", device.info().target, rayon::current_num_threads());
    let mut times = Table::new(title, columns(Kind::Measure).chain([("Speed over the fastest peer", Kind::Ratio)]));
    let mut errors = Table::new("Error", columns(Kind::Error));
    let mut tables = Vec::new();
    for &name in &builds.kernels {
        let reference =
            builds.make(&format!("{name}.reference.so"), || with_clang(name, &["-DAS_REFERENCE", "-fveclib=none"]));
        let expected = sides::output_of(&library::side(&reference)?, &mut Workload::widened(name, &device)?)?;
        let mut workload = Workload::new(name, &device)?;

        let target = device.info().target.to_string();
        let ours = builds.make(&format!("{name}.klb"), || builds.lift(name, &target, "software"));
        let clang = builds.make(&format!("{name}.clang.so"), || with_clang(name, &[]));
        let ispc = builds.make(&format!("{name}.ispc.so"), || {
            let mut link = clang_library("ispc.cpp");
            link.arg(format!("-DNAME={name}")).arg("-I").arg(builds.path("")).arg(&ispc);
            link
        });
        let mut sides = vec![
            ("kernlift", lifted::side(&device, &ours, name)?),
            ("clang", library::side(&clang)?),
            ("ISPC", library::side(&ispc)?),
            ("rayon", sides::rayon::side(name)),
        ];
        for (peer, runtime) in runtimes.iter().filter(|(peer, _)| (*peer, name) != MISCOMPILED) {
            sides.extend(runtime.sides(name, &workload).context(name)?.into_iter().map(|side| (*peer, side)));
        }
        let (owners, mut sides): (Vec<_>, Vec<_>) = sides.into_iter().unzip();

        errors.add(name, least_of_each(&owners, &sides::errors(&sides, &mut workload, &expected).context(name)?));
        let best = least_of_each(&owners, &sides::best_times(&sides, &workload)?);
        times.add(name, best.into_iter().chain([best[1..].iter().copied().fold(f64::INFINITY, f64::min) / best[0]]));
        if name == "stream" {
            tables.push(bandwidth(sides.swap_remove(0), &workload)?);
        }
    }
    Ok([times.with_means(), errors].into_iter().chain(tables).collect())
}

/// A side may be tried in several ways, or in none.
fn least_of_each(owners: &[&str], figures: &[f64]) -> [f64; SIDES.len()] {
    let own = |side| owners.iter().zip(figures).filter(move |(owner, _)| **owner == side).map(|(_, figure)| *figure);
    SIDES.map(|side| own(side).fold(f64::NAN, f64::min))
}

fn with_clang(name: &str, flags: &[&str]) -> Command {
    let file = if has_blocks(name) { source(&format!("peers/{name}.c")) } else { kernel_source(name) };
    let mut command = clang_library("clang.cpp");
    command.arg(format!("-DNAME={name}")).arg(format!("-DSOURCE={file:?}")).args(flags);
    command
}

fn ispc_object(builds: &Builds) -> PathBuf {
    builds.make("kernels.o", || {
        let mut ispc = Command::new(kernlift_test_tools::ispc());
        ispc.args(["-O3", "--pic", "--woff"]).arg(source("peers/kernels.ispc")).arg("-h").arg(builds.path("kernels.h"));
        ispc
    })
}

fn open_runtimes(builds: &Builds) -> Result<[(&'static str, opencl::Runtime); 2]> {
    let (vendors, threads) = (builds.path("vendors"), rayon::current_num_threads().to_string());
    fs::create_dir_all(&vendors)?;
    for runtime in [Runtime::Intel, Runtime::Pocl7] {
        fs::copy(runtime.vendor_file(), vendors.join(format!("{runtime:?}.icd")))?;
    }
    // SAFETY: rayon's threads are idle, and there are no others yet.
    unsafe {
        env::set_var("OCL_ICD_VENDORS", vendors);
        ["DPCPP_CPU_NUM_CUS", "POCL_CPU_MAX_CU_COUNT"].into_iter().for_each(|name| env::set_var(name, &threads));
    }
    Ok([("Intel", opencl::Runtime::open("Intel")?), ("PoCL", opencl::Runtime::open("Portable")?)])
}

/// Against the C library's copy of one of the inputs to the output, with a part for each thread.
fn bandwidth(stream: Side, workload: &Workload) -> Result<Table> {
    let [(from, bytes), (to, _)] = [1, 3].map(|at| workload.values[at].word());
    let copy = sides::by_the_clock(|_| {
        let length = bytes.div_ceil(rayon::current_num_threads());
        (0..bytes).into_par_iter().step_by(length).for_each(|start| {
            let [from, to] = [from, to].map(|buffer| ptr::with_exposed_provenance_mut::<u8>(buffer as usize + start));
            // SAFETY: both buffers have these bytes, and each thread has its own part.
            unsafe { ptr::copy_nonoverlapping(from, to, length.min(bytes - start)) };
        });
        Ok(())
    });
    let times = sides::best_times(&[stream, copy], workload)?;
    let [stream, copy] = [3.0 / times[0], 2.0 / times[1]].map(|buffers| buffers * bytes as f64 / 1e6);
    let columns = [("kernlift", Kind::Measure), ("memcpy", Kind::Measure), ("Ratio", Kind::Ratio)];
    let mut table = Table::new("GB/s, read and written", columns);
    table.add("stream", [stream, copy, stream / copy]);
    Ok(table)
}
