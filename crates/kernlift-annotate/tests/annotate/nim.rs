//! A Nim program with a kernel, built by `nim cpp` through each wrapper.

use std::fs;

use kernlift_ptx_sim::{Device, ErrorKind, Launch};
use kernlift_test_tools::nim;

use crate::{Folder, tests_folder};

const LENGTH: usize = 3000;

/// Builds it through the wrapper, then sees that the compiler alone refuses the kernel's module.
fn build(compiler: &str, flags: &str, refusal: &str) -> Folder {
    let folder = Folder::named("nim");
    for name in ["dot.nim", "terms.nim"] {
        folder.write(name, fs::read(tests_folder().join("nim").join(name)).unwrap());
    }
    let line = format!("{} cpp --cc:{compiler} --threads:off -d:useMalloc --nimcache:cache {flags}", nim().display());
    // This keeps the PTX, and saves the time of optimising it for a GPU.
    let line = format!("NVCC_APPEND_FLAGS='--keep -arch=compute_75' {line}");
    folder.succeeds(&format!("{line} --{compiler}.cpp.exe:kernlift-{compiler} dot.nim"));
    let trace = ["dot.nim(74)", "failOnHost", "terms.nim(13)", "product", "`i >= 0`  [AssertionDefect]"];
    folder.fails("./dot host", &trace);

    let modified = |name: &str| folder.path(name).metadata().unwrap().modified().unwrap();
    assert!(
        modified("cache/@mdot.nim.cpp.o") < modified("cache/@mdot.nim.cpp"),
        "Nim would miss a change of terms.nim"
    );

    let instructions: serde_json::Value = serde_json::from_str(&folder.read("cache/dot.json")).unwrap();
    let mut commands = instructions["compile"].as_array().unwrap().iter().map(|pair| pair[1].as_str().unwrap());
    let command = commands.find(|command| command.ends_with("@mdot.nim.cpp")).unwrap();
    folder.fails(command.strip_prefix("kernlift-").unwrap(), &[refusal, "pluseq_"]);
    folder
}

pub fn hipcc() {
    kernlift_test_tools::hipcc();
    // Nim's runtime has no device code, and takes a tenth of the time without the device's pass and headers.
    let runtime =
        ["system", "exceptions", "assertions"].map(|module| format!("--{module}.always:'--cuda-host-only -nogpuinc'"));
    let flags = format!("--passC:'--offload-arch=gfx90a -O0' --passL:--offload-arch=gfx90a {}", runtime.join(" "));
    build("hipcc", &flags, "call to __host__ function from __global__");
}

pub fn nvcc() {
    let folder = build("nvcc", "", "from a __global__ function");
    let mut device = Device::new();
    let module = device.load(&folder.read("@mdot.nim.ptx")).unwrap();
    let [a, b, partial] = [1.0, 2.0, 0.0].map(|factor| {
        let address = device.allocate(8 * LENGTH).unwrap();
        device
            .write(address, &(0..LENGTH).flat_map(|i| (factor * i as f64).to_le_bytes()).collect::<Vec<_>>())
            .unwrap();
        address
    });
    let mut launch = |stride: u64, step: u64| {
        let parameters = [a, b, partial, LENGTH as u64, stride, step].map(u64::to_le_bytes);
        device.launch(
            &module,
            "dot",
            Launch { grid: [4, 1, 1], block: [256, 1, 1], shared_bytes: 0 },
            parameters.as_flattened(),
        )
    };
    assert_eq!(launch(2, 256).unwrap_err().kind(), ErrorKind::Trap, "an index is out of bounds");
    assert_eq!(launch(1, (1 << 62) + 256).unwrap_err().kind(), ErrorKind::Trap, "a product would wrap around");
    launch(1, 256).unwrap();

    let mut sums = [[0; 8]; 4];
    device.read(partial, sums.as_flattened_mut()).unwrap();
    let expected = (0..LENGTH).map(|i| (2 * i * i) as f64 * [1.0, 1.0, -1.0][i % 3]).sum::<f64>();
    assert_eq!(sums.map(f64::from_le_bytes).iter().sum::<f64>(), expected);
}
