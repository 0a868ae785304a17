use std::thread;

use kernlift::{Bundle, CpuLevel, Device, Grid, Target};
use rayon::prelude::*;

use crate::{assert_fails, fixture, identity, in_child, kernel, launch_grid, launch_map, load};

fn cpu() -> Device {
    Device::open("cpu").unwrap()
}

fn bundle_of(code: impl IntoIterator<Item = kernlift_bundle::Code>) -> Bundle {
    Bundle { manifest: fixture::manifest(), code: code.into_iter().collect() }
}

#[test]
fn the_best_level_that_the_machine_runs_is_chosen() {
    let code =
        [CpuLevel::Avx2, CpuLevel::Avx512, CpuLevel::Sse].map(|level| fixture::code(Target::Cpu(level), level as u32));
    assert_eq!(identity(&cpu(), &bundle_of(code)), Ok(CpuLevel::of_this_machine() as u32));
}

#[test]
fn code_is_never_mistaken_for_code_that_is_or_was_loaded() {
    let bundles = [1, 2].map(|identity| bundle_of([fixture::code(Target::Cpu(CpuLevel::Sse), identity)]));
    let mut kept = Vec::new();
    for round in 0..40 {
        assert_eq!(identity(&cpu(), &bundles[round % 2]), Ok(round as u32 % 2 + 1));
        kept.push(load(&cpu(), &bundles[round % 2]).unwrap());
    }
}

#[test]
fn code_that_cannot_be_loaded_is_named() {
    let mut bundle = fixture::BUNDLE.clone();
    bundle.manifest.entries[3].symbol = "absent".into();
    assert_fails(identity(&cpu(), &bundle), "the CPU code lacks `absent`");
    bundle.code[1].bytes = b"no ELF file".to_vec();
    assert_fails(load(&cpu(), &bundle), "cpu cannot load the code");
    bundle.code.pop();
    let advice = "cpu cannot run code built for sm_75; build with `--target cpu`, or use the device ptx-sim or cuda";
    assert_fails(load(&cpu(), &bundle), advice);
}

#[test]
fn endless_recursion_meets_the_limit_deep_in_a_large_stack_whatever_the_callers() {
    let recurse = kernel(&cpu(), "recurse");
    let reached = cpu().zeroed::<u32>(3).unwrap();
    thread::scope(|scope| {
        let launch = || launch_map(&recurse, 3, &[u32::MAX.into(), (&reached).into()]).unwrap();
        thread::Builder::new().stack_size(128 << 10).spawn_scoped(scope, launch).unwrap();
    });
    // A frame has 256 bytes and a little more.
    assert!(reached.to_vec().unwrap().iter().all(|depth| (200_000..262_144).contains(depth)));
}

#[test]
fn launches_from_every_thread_of_a_busy_pool_end() {
    in_child(&[("RAYON_NUM_THREADS", "5")], || {
        assert_eq!(cpu().info().description, "this processor, 5 threads");
        let (visit, rotate) = (kernel(&cpu(), "visit"), kernel(&cpu(), "rotate"));
        (0..200).into_par_iter().for_each(|_| {
            let marks = cpu().zeroed::<u32>(5000).unwrap();
            launch_map(&visit, 5000, &[(&marks).into()]).unwrap();
            let grid = Grid::new([100, 1, 1], [50, 1, 1]).with_shared_bytes(200);
            launch_grid(&rotate, grid, &[(&marks).into(), 50.into(), 2.into()]).unwrap();
            assert_eq!(marks.to_vec().unwrap(), [2001; 5000]);
        });
    });
}
