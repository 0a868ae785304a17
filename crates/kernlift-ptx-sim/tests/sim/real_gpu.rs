//! Single instructions, on the simulator and on a real GPU.

use kernlift::{Device, Error, Grid};

use crate::gpu::{eval, eval_ptx, random};
use crate::instructions::table;
use crate::rounding::samples;
use rustc_apfloat::ieee::{Double, Half, Single};

/// Code with these has no one answer, or none for most inputs.
const OPEN: [&str; 7] = [".approx", "div.full", "brx", ".shared", "alloca", "fns", "unwritten"];

/// Beside the table's: what LLVM writes for ordinary code.
fn usual_forms() -> Vec<String> {
    let mut forms = Vec::new();
    for (sign, n) in ["s", "u"].into_iter().flat_map(|sign| [16, 32, 64].map(|n| (sign, n))) {
        let pairs = ["mul.lo", "mul.hi", "min", "max"].map(|name| format!("{name}.{sign}{n} d{n}, a{n}, b{n}"));
        forms.extend(pairs);
        forms.extend(["div", "rem"].map(|name| format!("or.b{n} b{n}, b{n}, 1; {name}.{sign}{n} d{n}, a{n}, b{n}")));
        forms.push(format!("shr.{sign}{n} d{n}, a{n}, b32"));
        for m in [16, 32, 64] {
            forms.push(format!("cvt.rzi.{sign}{n}.f{m} d{n}, a{m}"));
            forms.push(format!("cvt.rn.f{m}.{sign}{n} d{m}, a{n}"));
        }
    }
    for n in [16, 32, 64] {
        forms.extend(["add.rn", "mul.rn", "min", "max"].map(|name| format!("{name}.f{n} d{n}, a{n}, b{n}")));
        forms.extend(["neg", "abs"].map(|name| format!("{name}.f{n} d{n}, a{n}")));
        forms.extend(["rni", "rzi", "rmi", "rpi"].map(|mode| format!("cvt.{mode}.f{n}.f{n} d{n}, a{n}")));
        forms.push(format!("fma.rn.f{n} d{n}, a{n}, b{n}, c{n}"));
    }
    for n in [32, 64] {
        forms.extend(["sqrt.rn", "rcp.rn"].map(|name| format!("{name}.f{n} d{n}, a{n}")));
        forms.extend(["div.rn", "copysign"].map(|name| format!("{name}.f{n} d{n}, a{n}, b{n}")));
        forms.extend(["popc", "clz"].map(|name| format!("{name}.b{n} d32, a{n}")));
        forms.push(format!("red.global.add.f{n} [cell], b{n}; ld.global.u{n} d{n}, [cell]"));
        forms.push(format!("cvt.f{n}.f16 d{n}, a16"));
        forms.push(format!("cvt.rn.f16.f{n} d16, a{n}"));
    }
    forms.extend(["cvt.f64.f32 d64, a32", "cvt.rn.f32.f64 d32, a64"].map(String::from));
    forms
}

/// Hard floats of each width, then integers of every size.
fn inputs() -> Vec<[u64; 3]> {
    let integers = random(9, 3 * 4096).into_iter().map(|word| (word as i64 >> (word % 64)) as u64).collect::<Vec<_>>();
    [samples::<Half>(), samples::<Single>(), samples::<Double>(), integers.as_chunks().0.to_vec()].concat()
}

/// `None` if the GPU is too old for the code.
fn eval_on(gpu: &Device, code: &str, inputs: &[[u64; 3]]) -> Option<Vec<u64>> {
    let kernel = match gpu.load_ptx(eval_ptx(code).replace("sm_100a", &gpu.info().target.to_string())) {
        Err(Error::Load(_)) => return None,
        module => module.unwrap().kernel("eval").unwrap(),
    };
    let cells: Vec<_> = inputs.iter().flat_map(|&[a, b, c]| [a, b, c, 0]).collect();
    let (cells, out) = (gpu.upload(&cells).unwrap(), gpu.zeroed::<u64>(inputs.len()).unwrap());
    let grid = Grid::new([inputs.len() as u32 / 32, 1, 1], [32, 1, 1]);
    // SAFETY: each thread has its own cell and its own word of output.
    unsafe { kernel.launch_grid(grid, &[(&cells).into(), (&out).into()]) }.unwrap();
    Some(out.to_vec().unwrap())
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn instructions_give_the_same_bits() {
    let (gpu, inputs) = (Device::open("cuda").unwrap(), inputs());
    let is_defined = |&(code, _, expected): &(&str, _, u64)| {
        !OPEN.iter().any(|word| code.contains(word)) && !format!("{expected:x}").contains("cdcd")
    };
    let rows = table().filter(is_defined).map(|(code, own, _)| (code.to_owned(), [&[own; 32], &inputs[..]].concat()));
    let (mut compared, mut too_new, mut wrong) = (0, 0, String::new());
    for (code, inputs) in rows.chain(usual_forms().into_iter().map(|code| (code, inputs.clone()))) {
        let Some(real) = eval_on(&gpu, &code, &inputs) else {
            too_new += 1;
            continue;
        };
        compared += 1;
        let simulated = eval(&code, &inputs);
        let differing: Vec<_> = (0..inputs.len()).filter(|&at| real[at] != simulated[at]).collect();
        for &at in differing.iter().step_by(differing.len() / 4 + 1) {
            let (count, input, real, simulated) = (differing.len(), inputs[at], real[at], simulated[at]);
            wrong += &format!("{code} ({count}): {input:x?} gives {real:x}, not {simulated:x}\n");
        }
    }
    println!("{compared} forms were compared on {} inputs each, and {too_new} are too new", inputs.len());
    assert!(wrong.is_empty() && compared > too_new, "{wrong}");
}
