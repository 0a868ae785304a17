//! The state update that NEURON's `nmodl` writes for hh.mod, on `cpu`, against clang's build of the same C++.

use anyhow::Result;
use kernlift::{Buffer, Device, Kernel, Struct};
use kernlift_test_tools::{NMODL_DEFINES, neuron_home, translate_mod_files};

use crate::builds::{Builds, clang_library};
use crate::report::{Kind, Table};
use crate::sides::{self, library, lifted};
use crate::workloads::{Shape, Value, Workload};

/// Not a power of two, at which all arrays would share the cache's sets.
const INSTANCES: usize = 500_000;
const STEP: f64 = 0.025;
/// In the order of `peers/nmodl.cpp`.
const ARRAYS: [&str; 11] = ["m", "h", "n", "minf", "hinf", "ninf", "mtau", "htau", "ntau", "ena", "ek"];
const KERNEL: &str = "nrn_state_hh";

/// Each with its spelling for clang.
const FLAGS: [(&str, &str); 3] =
    [("", "-ffp-contract=off"), ("contract", "-ffp-contract=fast"), ("fast", "-ffast-math")];

/// By itself, clang leaves a call in the loop, and so does not vectorise it.
const INLINE_ALL: [&str; 3] = ["-mllvm", "-inline-threshold=100000", "-mprefer-vector-width=512"];

pub fn run(builds: &Builds) -> Result<Vec<Table>> {
    let (device, include) = (Device::open("cpu")?, format!("-I{}", neuron_home().join("include").display()));
    translate_mod_files(&["hh.mod"], &builds.path(""));
    let columns = [
        ("kernlift, ms", Kind::Measure),
        ("Speed over clang", Kind::Ratio),
        ("Over clang with all inlined", Kind::Ratio),
        ("Largest difference", Kind::Error),
    ];
    let mut table = Table::new("hh.mod, with the fast-math flags", columns);
    for (flags, for_clang) in FLAGS {
        let bundle = builds.make(&format!("hh.{flags}.klb"), || {
            let target = device.info().target.to_string();
            let mut build = builds.kernlift(&builds.path("hh.cpp"), &["--loop", KERNEL, "--target", &target, &include]);
            build.args(NMODL_DEFINES).args((!flags.is_empty()).then(|| format!("--fast-math={flags}")));
            build
        });
        let with_clang = |name: &str, more: &[&str]| {
            library::side(&builds.make(&format!("hh.{flags}.{name}.so"), || {
                let mut build = clang_library("nmodl.cpp");
                build.args(NMODL_DEFINES).args([&include, for_clang]).args(more).arg("-I").arg(builds.path(""));
                build.args("-fvisibility=hidden -ffunction-sections -fdata-sections -Wl,--gc-sections".split(' '));
                build
            }))
        };
        let (kernel, mut workload) = (lifted::load(&device, &bundle)?.kernel(KERNEL)?, workload(&device)?);
        let ours = sides::by_the_clock(|workload| launch(&device, &kernel, workload));
        let sides = [ours, with_clang("plain", &[])?, with_clang("inlined", &INLINE_ALL)?];
        let expected = sides::output_of(&sides[1], &mut workload)?;
        let difference = sides::errors(&sides, &mut workload, &expected)?.into_iter().fold(0.0, f64::max);
        let times = sides::best_times(&sides, &workload)?;
        let name = if flags.is_empty() { "none" } else { flags };
        table.add(name, [times[0], times[1] / times[0], times[2] / times[0], difference]);
    }
    Ok(vec![table])
}

/// Each instance has a node of its own.
fn workload(device: &Device) -> Result<Workload> {
    let mut numbers = fastrand::Rng::with_seed(1);
    let mut voltages = || device.upload(&Vec::from_iter((0..INSTANCES).map(|_| numbers.f64() * 120.0 - 80.0)));
    let indices: Vec<_> = (0..6 * INSTANCES).map(|at| (at % INSTANCES) as u32).collect();
    let values = vec![
        Value::Int(INSTANCES),
        Value::Double(STEP),
        Value::Doubles(device.upload(&[16.0])?),
        Value::Words(device.upload(&indices)?),
        Value::Doubles(voltages()?),
        Value::Doubles(voltages()?),
        Value::Doubles(device.zeroed(ARRAYS.len() * INSTANCES)?),
    ];
    Ok(Workload { shape: Shape::Items(INSTANCES), values, tolerance: 1e-12 })
}

fn launch(device: &Device, kernel: &Kernel, workload: &Workload) -> Result<()> {
    let [temperature, indices, voltages, potentials] = [2, 3, 4, 5].map(|at| workload.values[at].arg());
    // SAFETY: the output has room for each array, and outlives these views.
    let view = |at: usize| unsafe { device.wrap(workload.values[6].word().0 + (8 * at * INSTANCES) as u64, INSTANCES) };
    let arrays = (0..ARRAYS.len()).map(view).collect::<kernlift::Result<Vec<Buffer<f64>>>>()?;
    let instance = Struct::new().with("celsius", temperature).with("global.usetable", 0.0);
    let instance = instance.with("ion_ena", potentials).with("ion_ek", potentials);
    let instance = ARRAYS.into_iter().zip(&arrays).fold(instance, |fields, (name, array)| fields.with(name, array));
    let list = Struct::new().with("nodecount", INSTANCES).with("_nodecount_padded", INSTANCES);
    let list = list.with("nodeindices", indices).with("pdata", indices).with("instance", &instance);
    let thread = Struct::new().with("_dt", STEP).with("_actual_v", voltages);
    // SAFETY: every index is that of an instance, and each writes only its own elements.
    unsafe { kernel.launch_loop(&[(&thread).into(), (&list).into(), 0.into()]) }?;
    Ok(())
}
