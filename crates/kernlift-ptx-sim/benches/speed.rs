//! Thread-instructions a second, on some of the CUDA kernels of the tests, with every check on.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/sim/gpu.rs"]
mod gpu;

use cpu_time::ThreadTime;
use gpu::{Gpu, linear, nvcc, random_below, random_floats};
use kernlift_ptx_sim::Launch;

const ITEMS: usize = 1 << 16;
const BLOCKS: u32 = ITEMS as u32 / 256;
const RUNS: usize = 7;

fn measure(gpu: &mut Gpu, entry: &str, stresses: &str, launch: Launch, arguments: &[u64]) {
    let run = |_| {
        let start = ThreadTime::now();
        gpu.launch(entry, launch, arguments).unwrap();
        let seconds = start.elapsed().as_secs_f64();
        gpu.device.take_opcode_counts().values().sum::<u64>() as f64 / seconds / 1e6
    };
    let mut rates: Vec<_> = (0..RUNS).map(run).collect();
    rates.sort_by(f64::total_cmp);
    println!("| `{entry}` | {stresses} | {:.0} |", rates[RUNS / 2]);
}

fn main() {
    let mut alone = Gpu::new(&nvcc("cuda/threads.cu", &["-arch=sm_90"]));
    let mut together = Gpu::new(&nvcc("cuda/blocks.cu", &["-arch=sm_90"]));
    let (floats, launch) = (random_floats(1, 4 * ITEMS), linear(BLOCKS, 256));
    println!("| Kernel | Stresses | Million thread-instructions a second |\n|---|---|---|");

    let (input, output) = (alone.upload(&floats).at, alone.zeros::<f32>(16 * ITEMS).at);
    let doubles = alone.upload(&floats.iter().map(|&x| f64::from(x)).collect::<Vec<_>>()).at;
    let depths = alone.upload(&random_below(12, ITEMS)).at;
    measure(&mut alone, "saxpy", "global memory", launch, &[2_f32.to_bits().into(), input, output, ITEMS as u64]);
    measure(&mut alone, "math_f32", "libdevice", launch, &[input, output]);
    measure(&mut alone, "half_math", "`f16` and `bf16`", launch, &[input, output]);
    measure(&mut alone, "mandelbrot", "`f64`, divergent loops", launch, &[doubles, output]);
    measure(&mut alone, "recursion", "divergent calls", linear(16, 256), &[depths, output]);

    let (input, output) = (together.upload(&floats).at, together.zeros::<f32>(ITEMS).at);
    let bins = together.upload(&random_below(64, ITEMS)).at;
    let tiles = Launch { grid: [8, 8, 1], block: [16, 16, 1], shared_bytes: 0 };
    measure(&mut together, "matrix_product", "shared memory", tiles, &[input, input, output, 128]);
    measure(&mut together, "bitonic_sort", "barriers", linear(64, 256), &[input, output]);
    measure(&mut together, "histogram", "shared atomics", linear(4, 256), &[bins, output]);
    measure(&mut together, "shuffle_sum", "shuffles", launch, &[input, output]);
}
