//! Each strict check trips on a faulty kernel, and names its source line.

use std::sync::LazyLock;

use kernlift_ptx_sim::{Error, ErrorKind, Launch};

use crate::gpu::{Gpu, linear, nvcc};

const SOURCE: &str = include_str!("cuda/faults.cu");
pub static PTX: LazyLock<String> = LazyLock::new(|| nvcc("cuda/faults.cu", &["-arch=sm_80", "-lineinfo"]));

/// The lines of `faults.cu` that led to an error, from the innermost. CUDA's headers are left out.
fn source_lines(error: &Error) -> Vec<&'static str> {
    let own =
        error.source_location().into_iter().chain(error.callers()).filter(|source| source.file.ends_with("faults.cu"));
    own.map(|source| SOURCE.lines().nth(source.line as usize - 1).unwrap()).collect()
}

fn launch(gpu: &mut Gpu, entry: &str) -> Result<(), Error> {
    let data = gpu.zeros::<u32>(64);
    gpu.launch(entry, Launch { shared_bytes: 64, ..linear(1, 64) }, &[data.at, 1])
}

#[test]
fn each_kernel_fails_where_its_comment_says() {
    let mut gpu = Gpu::new(&PTX);
    let entries: Vec<_> = SOURCE.lines().filter_map(|line| line.strip_prefix("KERNEL(")?.strip_suffix(") {")).collect();
    assert_eq!(entries.len() + 1, gpu.module.entries().len());
    let mut surprises = Vec::new();
    for entry in entries {
        match launch(&mut gpu, entry) {
            Err(error)
                if source_lines(&error)
                    .first()
                    .is_some_and(|line| line.ends_with(&format!("fails with {:?}", error.kind()))) => {}
            Err(error) => surprises.push(format!("{entry}: {:?}: {error}", error.kind())),
            Ok(()) => surprises.push(format!("{entry} did not fail")),
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}

#[test]
fn an_error_names_its_callers_block_and_thread() {
    let mut gpu = Gpu::new(&PTX);
    let data = gpu.zeros::<u32>(6);
    let error =
        gpu.launch("nested", Launch { grid: [1, 3, 1], block: [8, 8, 1], shared_bytes: 0 }, &[data.at]).unwrap_err();
    let [inner, outer, entry] = source_lines(&error)[..] else { panic!("{error}") };
    assert!(
        inner.contains("void inner") && outer.contains("void outer") && entry.contains("blockIdx.y == 2"),
        "{error}"
    );
    assert_eq!((error.block(), error.thread()), (Some([0, 2, 0]), Some([5, 3, 0])));
    assert!(PTX.lines().nth(error.ptx_line().unwrap() as usize - 1).unwrap().contains("st."));
    assert_eq!(error.message(), "a write of 4 bytes is out of bounds: it is at offset 24 of 24 bytes of global memory");

    let roomy = gpu.zeros::<u32>(9);
    gpu.launch("nested", Launch { grid: [1, 3, 1], block: [8, 8, 1], shared_bytes: 0 }, &[roomy.at]).unwrap();
    assert_eq!(gpu.download(&roomy), [0, 1, 1, 1, 1, 1, 1, 1, 1]);
}

#[test]
fn host_pointers_and_freed_buffers_are_caught() {
    let (mut gpu, host) = (Gpu::new(&PTX), vec![0_u32; 65]);
    let freed = gpu.zeros::<u32>(65);
    gpu.device.free(freed.at).unwrap();
    gpu.zeros::<u32>(65);
    for (address, kind) in [(host.as_ptr() as u64, ErrorKind::HostPointer), (freed.at, ErrorKind::UseAfterFree)] {
        let error = gpu.launch("past_global", linear(1, 64), &[address, 1]).unwrap_err();
        assert_eq!(error.kind(), kind);
        assert!(source_lines(&error)[0].contains("data[TID + one] = 1"));
    }
}

#[test]
fn a_higher_stack_limit_lets_deep_calls_finish() {
    let mut gpu = Gpu::new(&PTX);
    gpu.device.set_stack_limit(16 << 10);
    assert_eq!(launch(&mut gpu, "deep_recursion"), Ok(()));
    assert_eq!(launch(&mut gpu, "large_alloca"), Ok(()));
}

#[test]
fn a_failed_assertion_is_quoted() {
    let error = launch(&mut Gpu::new(&PTX), "asserts").unwrap_err();
    assert!(error.message().contains("`TID < 50`"), "{error}");
    assert_eq!(error.thread(), Some([50, 0, 0]));
}
