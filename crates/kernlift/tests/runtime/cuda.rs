use std::ffi::c_void;
use std::{fs, ptr};

use kernlift::{Bundle, Device, Error, Grid, Target};
use libloading::os::unix::Library;

use crate::{assert_fails, fixture, identity, in_child, kernel, launch_grid, launch_map, load};

/// Calls the driver as another library would, and asserts success. Every argument is a word.
fn driver(function: &str, args: &[u64]) {
    let arg = |index| args.get(index).copied().unwrap_or(0);
    // SAFETY: each caller passes what `cuda.h` asks for, and on x86-64 the spare arguments are ignored.
    let status = unsafe {
        let library = std::mem::ManuallyDrop::new(Library::new("libcuda.so.1").unwrap());
        let function = library.get::<unsafe extern "C" fn(u64, u64, u64, u64) -> u32>(function.as_bytes()).unwrap();
        function(arg(0), arg(1), arg(2), arg(3))
    };
    assert_eq!(status, 0, "{function}");
}

/// For a function that returns a word through its first parameter.
fn driver_result(function: &str, args: &[u64]) -> u64 {
    let mut result = 0u64;
    driver(function, &[&[(&raw mut result).expose_provenance() as u64], args].concat());
    result
}

pub fn live_objects() -> u64 {
    driver_result("kernliftStandInLiveObjects", &[])
}

fn make_primary_context_current(ordinal: u64) -> u64 {
    driver("cuInit", &[0]);
    let context = driver_result("cuDevicePrimaryCtxRetain", &[ordinal]);
    driver("cuCtxPushCurrent_v2", &[context]);
    context
}

fn assert_unavailable(reason: &str) {
    assert!(matches!(Device::open("cuda"), Err(Error::Unavailable(_))));
    assert_fails(Device::open("cuda"), reason);
    assert_eq!(Device::list().iter().map(|device| &device.name).collect::<Vec<_>>(), ["cpu", "ptx-sim"]);
    assert_eq!(Device::open_default().unwrap().info().name, "cpu");
}

#[test]
fn no_driver_is_a_plain_message() {
    // An empty file hides any driver that this machine has.
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("libcuda.so.1"), "").unwrap();
    in_child(&[("LD_LIBRARY_PATH", folder.path().to_str().unwrap())], || {
        assert_unavailable("no NVIDIA driver is installed")
    });
}

#[test]
fn no_gpu_is_a_plain_message() {
    in_child(&[("KERNLIFT_STAND_IN_GPUS", "")], || assert_unavailable("the NVIDIA driver finds no GPU"));
}

#[test]
fn an_old_driver_is_a_plain_message() {
    in_child(&[("KERNLIFT_STAND_IN_VERSION", "10020")], || {
        assert_unavailable("the NVIDIA driver is too old: it supports CUDA 10.2, and kernlift needs CUDA 11.0");
    });
}

#[test]
fn refused_ptx_comes_with_the_reason_and_the_log() {
    in_child(&[("KERNLIFT_STAND_IN_VERSION", "12020")], || {
        let gpu = Device::open("cuda").unwrap();
        assert_fails(gpu.load_ptx(".version 8.7\n.target sm_75\n"), "too old for this PTX: it supports CUDA 12.2");
        let broken = gpu.load_ptx(".version 8.0\n.target sm_75\n.address_size 64\n.entry k() {\n???\n}\n");
        assert_fails(
            broken,
            "cuda:0 cannot load the code: the PTX does not compile (CUDA_ERROR_INVALID_PTX)\nPTX line 5",
        );
    });
}

#[test]
fn a_full_gpu_is_a_plain_message_and_recovers() {
    in_child(&[("KERNLIFT_STAND_IN_MEMORY", "10000000")], || {
        let gpu = Device::open("cuda").unwrap();
        let first = gpu.zeroed::<u32>(1_500_000).unwrap();
        assert_fails(gpu.zeroed::<u32>(1_500_000), "cuda:0 is out of memory: no room for 6000000 bytes");
        drop(first);
        let second = gpu.zeroed::<u32>(1_500_000).unwrap();
        let result = launch_map(&kernel(&gpu, "recurse"), 1, &[1.into(), (&second).into()]);
        assert_fails(
            result,
            "no room for a stack of 16384 bytes for each thread, which KERNLIFT_GPU_STACK_BYTES can change",
        );
    });
}

#[test]
fn dropped_buffers_are_kept_for_the_next_until_their_room_is_needed() {
    in_child(&[("KERNLIFT_STAND_IN_MEMORY", "10000000")], || {
        let gpu = Device::open("cuda").unwrap();
        let before = live_objects();
        for _ in 0..3 {
            drop(gpu.upload(&vec![7u8; 6_000_000]).unwrap());
            assert_eq!(live_objects(), before + 1);
        }
        assert_eq!(gpu.zeroed::<u8>(6_000_000).unwrap().to_vec().unwrap(), vec![0; 6_000_000]);
        // There is no room for both. Another library might still use this one, so it is not kept.
        gpu.zeroed::<u8>(7_000_000).unwrap().address();
        assert_eq!(live_objects(), before);

        (1..100).for_each(|length| drop(gpu.zeroed::<u8>(length).unwrap()));
        assert_eq!(live_objects(), before + 32);
        drop(gpu);
        assert_eq!(live_objects(), 0);
    });
}

#[test]
fn each_gpu_has_its_own_memory_and_gets_the_best_code_it_runs() {
    in_child(&[("KERNLIFT_STAND_IN_GPUS", "70,86,120")], || {
        let listed = Device::list().into_iter().map(|device| format!("{} {}", device.name, device.target));
        assert_eq!(listed.take(3).collect::<Vec<_>>(), ["cuda:0 sm_70", "cuda:1 sm_86", "cuda:2 sm_120"]);
        assert_eq!(live_objects(), 0);
        assert_eq!(Device::default_name(), "cuda:1");
        assert_fails(Device::open("cuda:3"), "there is no cuda:3: the driver finds 3 GPUs");

        let code = [90, 75, 80].map(|capability| fixture::code(Target::Nvidia(capability), capability)).to_vec();
        let bundle = Bundle { manifest: fixture::manifest(), code };
        let [old, middle, new] = ["cuda", "cuda:1", "cuda:2"].map(|name| Device::open(name).unwrap());
        assert_fails(load(&old, &bundle), "cuda:0 cannot run code built for sm_90, sm_75, sm_80");
        assert_eq!((identity(&middle, &bundle), identity(&new, &bundle)), (Ok(80), Ok(90)));

        let marks = middle.zeroed::<u32>(1).unwrap();
        assert_fails(launch_map(&kernel(&new, "visit"), 1, &[(&marks).into()]), "belongs to another device (cuda:1)");
        launch_map(&kernel(&Device::open("cuda:1").unwrap(), "visit"), 1, &[(&marks).into()]).unwrap();
        assert_eq!(marks.to_vec().unwrap(), [1]);
    });
}

#[test]
fn the_processes_of_a_launcher_take_the_supported_gpus_in_turn() {
    let variables =
        [("KERNLIFT_STAND_IN_GPUS", "86,70,90"), ("OMPI_COMM_WORLD_LOCAL_RANK", "3"), ("SLURM_LOCALID", "0")];
    in_child(&variables, || assert_eq!(Device::default_name(), "cuda:2"));
}

#[test]
fn the_variable_picks_the_default_device() {
    in_child(&[("KERNLIFT_DEVICE", "ptx-sim")], || assert_eq!(Device::open_default().unwrap().info().name, "ptx-sim"));
}

#[test]
fn the_callers_context_stays_current() {
    in_child(&[("KERNLIFT_STAND_IN_GPUS", "90,90")], || {
        assert_eq!(identity(&Device::open("cuda:0").unwrap(), &fixture::BUNDLE), Ok(75));
        assert_eq!(driver_result("cuCtxGetCurrent", &[]), 0);
        let theirs = make_primary_context_current(1);
        let gpu = Device::open("cuda:0").unwrap();
        assert_eq!(identity(&gpu, &fixture::BUNDLE), Ok(75));
        assert_fails(gpu.zeroed::<u8>(1 << 40), "out of memory");
        drop(gpu);
        assert_eq!(driver_result("cuCtxGetCurrent", &[]), theirs);
    });
}

#[test]
fn another_librarys_memory_and_stream_are_used_in_order_and_left_alive() {
    in_child(&[], || {
        make_primary_context_current(0);
        driver("cuCtxSetLimit", &[0, 50_000]);
        let memory = driver_result("cuMemAlloc_v2", &[8]);
        let non_blocking = driver_result("cuStreamCreate", &[1]);
        let theirs = live_objects();
        for (fill, stream, is_wrapped) in [(1, non_blocking, true), (2, 0, true), (3, 0, false)] {
            let mut gpu = Device::open("cuda").unwrap();
            if is_wrapped {
                // SAFETY: the stream is in the primary context, and is never destroyed.
                gpu = unsafe { gpu.on_cuda_stream(ptr::without_provenance_mut::<c_void>(stream as usize)) }.unwrap();
            }
            // SAFETY: the memory has these eight bytes, and is never freed.
            let (visit, marks) = (kernel(&gpu, "visit"), unsafe { gpu.wrap::<u32>(memory, 2) }.unwrap());
            driver("cuMemsetD8Async", &[memory, fill.into(), 8, stream]);
            launch_map(&visit, 2, &[(&marks).into()]).unwrap();
            assert_eq!(marks.to_vec().unwrap(), [0x0101_0101u32 * fill + 1; 2]);
            launch_map(&kernel(&gpu, "recurse"), 1, &[1.into(), (&marks).into()]).unwrap();
        }
        assert_eq!((live_objects(), driver_result("cuCtxGetLimit", &[0])), (theirs, 50_000));
    });
}

#[test]
fn a_map_fits_its_blocks_to_the_registers_and_a_kernel_is_told() {
    in_child(&[("KERNLIFT_STAND_IN_BLOCK_THREADS", "96")], || {
        let gpu = Device::open("cuda").unwrap();
        let marks = gpu.zeroed::<u32>(1000).unwrap();
        launch_map(&kernel(&gpu, "visit"), 1000, &[(&marks).into()]).unwrap();
        assert_eq!(marks.to_vec().unwrap(), [1; 1000]);
        let launch = |grid| launch_grid(&kernel(&gpu, "positions"), grid, &[(&marks).into()]);
        assert_fails(
            launch(Grid::new([1; 3], [128, 1, 1])),
            "blocks of 128x1x1 threads for this kernel, which can have 96",
        );
        assert_fails(launch(crate::one_thread().with_shared_bytes(1 << 20)), "cannot give a block 1048576 bytes");
    });
}

#[test]
fn a_crash_says_that_the_context_is_lost() {
    in_child(&[], || {
        let gpu = Device::open("cuda").unwrap();
        let result = launch_map(&kernel(&gpu, "visit"), 2, &[(&gpu.zeroed::<u32>(1).unwrap()).into()]);
        assert!(matches!(result, Err(Error::Crash(_))));
        assert_fails(result, "(CUDA_ERROR_ILLEGAL_ADDRESS). CUDA cannot be used again in this process");
    });
}
