//! CUDA kernels, compiled by nvcc, give the answers that the host works out by other means.

use std::fmt::Debug;
use std::sync::LazyLock;

use bytemuck::Pod;
use kernlift_ptx_sim::Launch;

use crate::gpu::{Gpu, linear, nvcc, random, random_below, random_floats};

type Builds = LazyLock<Vec<String>>;

static BLOCKS: Builds = LazyLock::new(|| builds("cuda/blocks.cu"));
static THREADS: Builds = LazyLock::new(|| builds("cuda/threads.cu"));

/// The oldest target, the newest, and a debug build: nvcc writes quite different PTX for each.
fn builds(name: &str) -> Vec<String> {
    [["-arch=sm_75", "-lineinfo"], ["-arch=sm_120", "-O3"], ["-arch=sm_90", "-G"]]
        .map(|flags| nvcc(name, &flags))
        .into()
}

fn gpus(builds: &'static Builds) -> impl Iterator<Item = Gpu> {
    builds.iter().map(|ptx| Gpu::new(ptx))
}

#[track_caller]
fn check<T: Pod, U: Pod + PartialEq + Debug>(
    builds: &'static Builds,
    entry: &str,
    [blocks, threads]: [u32; 2],
    input: &[T],
    expected: &[U],
) {
    for mut gpu in gpus(builds) {
        assert_eq!(gpu.map::<T, U>(entry, blocks, threads, input, expected.len()), expected);
    }
}

fn sums(values: &[u32], width: usize) -> Vec<u32> {
    values.chunks(width).map(|chunk| chunk.iter().sum()).collect()
}

/// For each element, `answer` of it and its neighbour.
fn pairwise<T: Copy, U, const N: usize>(input: &[T], answer: impl Fn(T, T) -> [U; N]) -> Vec<U> {
    (0..input.len()).flat_map(|index| answer(input[index], input[index ^ 1])).collect()
}

#[test]
fn tree_sum() {
    let input = random_below(1000, 3 * 256);
    for mut gpu in gpus(&BLOCKS) {
        let (values, output) = (gpu.upload(&input), gpu.zeros::<u32>(3));
        gpu.launch("tree_sum", Launch { shared_bytes: 1024, ..linear(3, 256) }, &[values.at, output.at]).unwrap();
        assert_eq!(gpu.download(&output), sums(&input, 256));
    }
}

#[test]
fn warp_sums() {
    let input = random_below(1000, 128);
    check(&BLOCKS, "shuffle_sum", [2, 64], &input, &sums(&input, 128));
    let by_warp: Vec<_> = sums(&input, 32).into_iter().flat_map(|sum| [sum; 32]).collect();
    check(&BLOCKS, "syncwarp_sum", [1, 128], &input, &by_warp);
    let by_tile: Vec<_> = (0..128).map(|i| if i / 4 % 3 == 0 { input[i] } else { sums(&input, 4)[i / 4] }).collect();
    check(&BLOCKS, "tile_sum", [1, 128], &input, &by_tile);
}

#[test]
fn last_block_sum() {
    let input = random_below(1000, 5 * 70);
    check(&BLOCKS, "last_block_sum", [5, 70], &input, &[sums(&input, 350), vec![0], sums(&input, 70)].concat());
}

#[test]
fn scans() {
    let input = random_below(1000, 512);
    let expected: Vec<u32> = (0..512).map(|end| input[..end].iter().sum()).collect();
    check(&BLOCKS, "blelloch_scan", [1, 256], &input, &expected);

    let input: Vec<_> = random(2, 64).into_iter().map(|word| word as i64 >> 8).collect();
    let scan = |i: usize| input[i / 8 * 8..=i].iter().sum::<i64>();
    let expected: Vec<_> = (0..64).flat_map(|i| [scan(i), scan(i | 7) - scan(i ^ 17)]).collect();
    check(&BLOCKS, "segment_scan", [1, 64], &input, &expected);
}

#[test]
fn matrix_product() {
    let n = 37;
    let (a, b) = (random_floats(1, n * n), random_floats(2, n * n));
    let cell = |at: usize| (0..n).fold(0.0, |sum, k| a[at / n * n + k].mul_add(b[k * n + at % n], sum));
    for mut gpu in gpus(&BLOCKS) {
        let (left, right, product) = (gpu.upload(&a), gpu.upload(&b), gpu.zeros::<f32>(n * n));
        let launch = Launch { grid: [3, 3, 1], block: [16, 16, 1], shared_bytes: 0 };
        gpu.launch("matrix_product", launch, &[left.at, right.at, product.at, n as u64]).unwrap();
        assert_eq!(gpu.download(&product), (0..n * n).map(cell).collect::<Vec<_>>());
    }
}

#[test]
fn transpose() {
    let input: Vec<_> = random(3, 512).into_iter().map(|word| word as u8).collect();
    let expected: Vec<_> = (0..512).map(|i| input[i / 64 * 64 + i % 8 * 8 + i / 8 % 8]).collect();
    for mut gpu in gpus(&BLOCKS) {
        let (from, to) = (gpu.upload(&input), gpu.zeros::<u8>(512));
        gpu.launch("transpose", Launch { grid: [1, 1, 2], block: [8, 8, 4], shared_bytes: 0 }, &[from.at, to.at])
            .unwrap();
        assert_eq!(gpu.download(&to), expected);
    }
}

#[test]
fn histogram() {
    let input = random_below(64, 5000);
    let expected: Vec<_> = (0..64).map(|bin| input.iter().filter(|&&value| value == bin).count() as u32).collect();
    check(&BLOCKS, "histogram", [4, 100], &input, &expected);
}

#[test]
fn bitonic_sort() {
    let input = random_below(10_000, 256);
    let mut sorted = input.clone();
    sorted.sort();
    check(&BLOCKS, "bitonic_sort", [1, 256], &input, &sorted);
}

#[test]
fn stencil_with_constants_and_early_exits() {
    let (taps, input) = ([3, -1, 4, -1, 5], random_below(1000, 100));
    let point = |i: usize| (0..5).map(|k| taps[(k + i) % 5] * input[(i + k).min(99)] as i32).sum();
    for mut gpu in gpus(&BLOCKS) {
        gpu.device.write(gpu.module.global("taps").unwrap().address, bytemuck::cast_slice(&taps)).unwrap();
        assert_eq!(gpu.map::<u32, i32>("stencil", 1, 160, &input, 100), (0..100).map(point).collect::<Vec<i32>>());
    }
}

#[test]
fn compact() {
    let input = random_below(1000, 300);
    let mut expected: Vec<_> = input.iter().copied().filter(|value| value % 3 == 0).collect();
    expected.sort();
    for mut gpu in gpus(&BLOCKS) {
        let mut output: Vec<u32> = gpu.map("compact", 3, 100, &input, 1 + expected.len());
        assert_eq!(output.remove(0) as usize, expected.len());
        output.sort();
        assert_eq!(output, expected);
    }
}

#[test]
fn votes() {
    let input = [random_below(7, 32), random_below(6, 32)].concat();
    let answers = |i: usize| {
        let warp = &input[i / 32 * 32..][..32];
        let ballot = |test: &dyn Fn(u32) -> bool| (0..32).map(|lane| u32::from(test(warp[lane])) << lane).sum::<u32>();
        [
            ballot(&|value| value % 2 == 1),
            if warp.contains(&6) { 1 + 4 } else { 2 + 4 },
            ballot(&|value| value == input[i]),
            if i < 32 { u32::MAX.wrapping_add(2) } else { 0 },
            input.iter().filter(|&&value| value > 2).count() as u32,
            u32::from(!input.contains(&0)) + 2 * u32::from(input.contains(&6)),
            warp.iter().sum(),
            warp.iter().min().unwrap().wrapping_sub(3),
        ]
    };
    check(&BLOCKS, "votes", [1, 64], &input, &(0..64).flat_map(answers).collect::<Vec<_>>());
}

#[test]
fn lanes_meet_again_after_a_loop() {
    let input = random_below(500, 32);
    let path = |start: &u32| {
        let next = |&n: &u32| Some(if n % 2 == 1 { 3 * n + 1 } else { n / 2 });
        std::iter::successors(Some(start + 1), next).take_while(|&n| n != 1)
    };
    let steps = input.iter().map(|start| path(start).count() as u32);
    let rare = input.iter().flat_map(path).filter(|n| n % 16 == 5).count() as u32;
    check(&BLOCKS, "reconverge", [1, 32], &input, &steps.chain([u32::MAX; 32]).chain([rare]).collect::<Vec<_>>());
}

#[test]
fn locks_finish_and_order_shared_memory() {
    let input = random_below(1000, 2 * 96);
    check(&BLOCKS, "spin_lock", [2, 96], &input, &sums(&input, 96));

    let baton =
        |i: usize| input[i..96].iter().rev().fold(0_u32, |baton, &value| baton.wrapping_mul(3).wrapping_add(value));
    check(&BLOCKS, "relay", [1, 96], &input, &(0..96).map(baton).collect::<Vec<_>>());

    let even = sums(&input.iter().map(|value| 1 - value % 2).collect::<Vec<_>>(), 96);
    check(&BLOCKS, "lock_then_exit", [2, 96], &input, &[0, 192 - even[0] - even[1], even[0], even[1]]);
}

#[test]
fn blocks_wait_for_each_other() {
    let input = random_below(1000, 6 * 40);
    let expected: Vec<_> = [6].iter().chain(&input).chain(input.iter().rev()).copied().collect();
    check(&BLOCKS, "grid_barrier", [6, 40], &input, &expected);
}

#[test]
fn producer_consumer() {
    let input = random_below(1000, 160);
    check(&BLOCKS, "producer_consumer", [1, 64], &input, &(0..160).map(|i| input[i ^ 31]).collect::<Vec<_>>());
}

#[test]
fn swap_loop_max() {
    let input = random_floats(4, 96);
    // A debug build takes its first guess in another function than the swap, so there the race is reported.
    for mut gpu in gpus(&BLOCKS).take(2) {
        assert_eq!(
            gpu.map::<f32, f32>("swap_loop_max", 1, 96, &input, 1),
            [input.iter().copied().fold(-9.0, f32::max)]
        );
    }
}

#[test]
fn saxpy() {
    let (x, y) = (random_floats(5, 400), random_floats(6, 400));
    let expected: Vec<_> = x.iter().zip(&y).map(|(x, y)| x.mul_add(2.5, *y)).collect();
    for mut gpu in gpus(&THREADS) {
        let (x, y) = (gpu.upload(&x), gpu.upload(&y));
        gpu.run("saxpy", 2, 64, &[2.5_f32.to_bits().into(), x.at, y.at, 100]);
        assert_eq!(gpu.download(&y), expected);
    }
}

#[track_caller]
fn assert_close(found: impl IntoIterator<Item = f64>, expected: &[f64], tolerance: f64) {
    for (index, (found, expected)) in found.into_iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance * expected.abs(), "at {index}: {found} for {expected}");
    }
}

#[test]
fn libdevice_math() {
    let singles: Vec<_> = random_floats(7, 128).into_iter().map(|x| x * 10.0).collect();
    let doubles: Vec<_> = singles.iter().map(|&x| f64::from(x)).collect();
    let expected = pairwise(&doubles, |x, _| {
        let size = x.abs();
        let first = [x.exp(), size.ln(), (x * 1048576.0).sin(), x.cos(), x.tan(), size.powf(x), x.atan2(3.0), x.tanh()];
        let second = [
            x.cbrt(),
            (x / 16.0).asin(),
            x.exp_m1(),
            x * 64.0 % 0.375,
            x.hypot(2.0),
            size.powf(-0.5),
            1.0 / x,
            x.round(),
        ];
        [first, second]
    });
    let expected = expected.as_flattened();
    // CUDA promises 4 ulp for the worst of these.
    for mut gpu in gpus(&THREADS) {
        let found: Vec<f32> = gpu.map("math_f32", 2, 64, &singles, expected.len());
        assert_close(found.into_iter().map(f64::from), expected, 4.0 * f64::from(f32::EPSILON));
        assert_close(gpu.map::<f64, f64>("math_f64", 2, 64, &doubles, expected.len()), expected, 4.0 * f64::EPSILON);
    }
}

#[test]
fn fast_math() {
    let input = random_floats(8, 64);
    let expected = pairwise(&input, |x, _| {
        let (shifted, x) = (f64::from(x + 2.0), f64::from(x));
        [x.exp(), shifted.log2(), x.sin(), x.cos(), x / 3.0, (2.0 * x).clamp(0.0, 1.0)]
    });
    for mut gpu in gpus(&THREADS) {
        let found: Vec<f32> = gpu.map("fast_math", 1, 64, &input, expected.len());
        assert_close(found.into_iter().map(f64::from), &expected, 2.0 * f64::from(f32::EPSILON));
    }
}

#[test]
fn half_math() {
    // Quarters between -8 and 8 are exact in both formats; their products need rounding.
    let input: Vec<_> = random_below(65, 64).into_iter().map(|value| (value as f32 - 32.0) / 4.0).collect();
    let half = |value: f32| {
        let unit = 2_f32.powi(value.abs().max(1.0).log2().floor() as i32 - 10);
        (value / unit).round_ties_even() * unit
    };
    let expected = pairwise(&input, |x, y| {
        [
            half(x * y + 1.0),
            half(y * 3.0 + 1.0),
            half((x - y) * x.abs()),
            x.max(y),
            (x < y).into(),
            (x / 2.0).floor(),
            x + y,
            -2.0 * y,
        ]
    });
    check(&THREADS, "half_math", [1, 64], &input, &expected);
}

#[test]
fn wide_integers() {
    let input = random(9, 64);
    let expected = pairwise(&input, |x, y| {
        let product = u128::from(x) * u128::from(y);
        [
            (product >> 64) as u64,
            ((i128::from(x as i64) * i128::from(y as i64)) >> 64) as u64,
            (product % u128::from(y >> 9 | 1) + product / u128::from(x | 1) / 3) as u64,
            (x as i64 / i64::from(y as i32)) as u64,
            ((product + (u128::from(x) << 40)) >> (y & 127)) as u64,
            (x as f64).to_bits(),
        ]
    });
    check(&THREADS, "wide_integers", [1, 64], &input, &expected);
}

#[test]
fn bit_tricks() {
    let input = random_below(u32::MAX, 64);
    let expected = pairwise(&input, |x, y| {
        let (xs, ys, shifted) = (x.to_le_bytes(), y.to_le_bytes(), x << (y & 31));
        [
            x.count_ones(),
            (x >> (y & 31)).leading_zeros(),
            if shifted == 0 { 0 } else { shifted.trailing_zeros() + 1 },
            x.reverse_bits(),
            u32::from_le_bytes([xs[0], ys[0], xs[1], ys[1]]),
            y << (x & 31) | x.unbounded_shr(32 - (x & 31)),
            ((x << 8) as i32 >> 8).wrapping_mul((y << 8) as i32 >> 8) as u32,
            (x as i32).abs_diff(y as i32) + 5,
            (0..4).fold(7, |sum, k| sum + i32::from(xs[k] as i8) * i32::from(ys[k] as i8)) as u32,
            x.wrapping_add(y) & 0xffff | ((x >> 16) + (y >> 16)) << 16,
        ]
    });
    check(&THREADS, "bit_tricks", [1, 64], &input, &expected);
}

#[test]
fn mandelbrot() {
    let input: Vec<_> = random_floats(10, 256).into_iter().map(f64::from).collect();
    let steps = |c: &[f64]| {
        let next = |&(x, y): &(f64, f64)| Some((x.mul_add(x, (-y).mul_add(y, c[0])), (2.0 * x).mul_add(y, c[1])));
        std::iter::successors(Some((0.0, 0.0)), next).take(200).take_while(|(x, y)| x.mul_add(*x, y * y) < 4.0).count()
            as u32
    };
    check(&THREADS, "mandelbrot", [2, 64], &input, &input.chunks(2).map(steps).collect::<Vec<_>>());
}

#[test]
fn recursion_and_virtual_calls() {
    let input = random_below(12, 40);
    check(&THREADS, "recursion", [1, 40], &input, &pairwise(&input, |n, _| [2 * n + 3]));
    let areas = pairwise(&input, |side, _| [if side % 2 == 1 { side * side } else { (0..=side).sum() }]);
    check(&THREADS, "virtual_calls", [1, 40], &input, &areas);
}

#[test]
fn local_array_beyond_the_stack_limit() {
    let input: Vec<_> = random(11, 600).into_iter().map(|word| word as i16).collect();
    let ranked = |thread: i16| {
        let mut cells: Vec<_> = input.iter().map(|value| value.wrapping_mul(thread + 1)).collect();
        *cells.select_nth_unstable(thread as usize * 50).1
    };
    check(&THREADS, "local_sort", [1, 4], &input, &(0..4).map(ranked).collect::<Vec<_>>());
}

#[test]
fn struct_parameters() {
    for mut gpu in gpus(&THREADS) {
        let output = gpu.zeros::<i64>(3);
        gpu.run("struct_parameters", 1, 3, &[1, 10, 20, 30, -2_i64 as u64, 0, 100, 200, 300, output.at]);
        assert_eq!(gpu.download(&output), [78, 158, 238]);
    }
}

#[test]
fn linked_globals() {
    for mut gpu in gpus(&THREADS) {
        assert_eq!(gpu.map::<u32, u32>("linked_globals", 1, 3, &[0, 1, 2], 3), [21, 7, 16]);
        let (visits, mut bytes) = (gpu.module.global("visits").unwrap(), [0; 4]);
        gpu.device.read(visits.address, &mut bytes).unwrap();
        assert_eq!((visits.size, u32::from_le_bytes(bytes)), (4, 6));
    }
}

#[test]
fn atomics() {
    let input = random_below(u32::MAX, 64);
    let values = || input.iter().map(|&value| u64::from(value));
    let expected = [
        u64::from(input.iter().map(|&value| value as i32).min().unwrap() as u32),
        values().max().unwrap() << 8,
        values().fold(0, |all, value| all ^ value),
        values().fold(0, |all, value| all | 1 << (value % 61)),
        (values().sum::<u64>() as f64).to_bits(),
        (values().map(|value| value % 8).sum::<u64>() as f32).to_bits().into(),
        10 - 64 % 10,
        values().sum::<u64>().wrapping_neg() & 0xffff_ffff,
        // -128 and 64, as halves.
        0xd800_5400,
    ];
    check(&THREADS, "atomics", [2, 32], &input, &expected);
}
