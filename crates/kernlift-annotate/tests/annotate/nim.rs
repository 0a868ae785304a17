//! A Nim program with a kernel, built by `nim cpp` through each wrapper.

use std::fs;

use kernlift_ptx_sim::{Device, ErrorKind, Launch};
use kernlift_test_tools::nim;

use crate::{Folder, tests_folder};

const LENGTH: usize = 3000;

/// Builds it through the wrapper, then sees that the compiler alone refuses the kernel's module.
fn build(compiler: &str, flags: &str, refusal: &str) -> Folder {
    let folder = Folder::named("nim");
    folder.write("dot.nim", fs::read(tests_folder().join("nim/dot.nim")).unwrap());
    let line = format!("{} cpp --cc:{compiler} --threads:off -d:useMalloc --nimcache:cache {flags}", nim().display());
    folder.succeeds(&format!("{line} --{compiler}.cpp.exe:kernlift-{compiler} dot.nim"));
    let trace = ["dot.nim(76)", "failOnHost", "dot.nim(33)", "product", "`i >= 0`  [AssertionDefect]"];
    folder.fails("./dot host", &trace);

    let instructions: serde_json::Value = serde_json::from_str(&folder.read("cache/dot.json")).unwrap();
    let mut commands = instructions["compile"].as_array().unwrap().iter().map(|pair| pair[1].as_str().unwrap());
    let command = commands.find(|command| command.ends_with("@mdot.nim.cpp")).unwrap();
    folder.fails(command.strip_prefix("kernlift-").unwrap(), &[refusal, "pluseq_"]);
    folder.write("command", command);
    folder
}

pub fn hipcc() {
    kernlift_test_tools::hipcc();
    build(
        "hipcc",
        "--passC:'--offload-arch=gfx90a -O0' --passL:--offload-arch=gfx90a",
        "call to __host__ function from __global__",
    );
}

pub fn nvcc() {
    let folder = build("nvcc", "", "from a __global__ function");
    folder.succeeds(&folder.read("command").replacen(" -c ", " -ptx ", 1));
    let mut device = Device::new();
    let module = device.load(&folder.read("cache/@mdot.nim.cpp.o")).unwrap();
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
