//! Single instructions, against the table in `instructions.txt`.

use kernlift_ptx_sim::ErrorKind;

use crate::gpu::{Gpu, HEADER, eval, eval_ptx, linear};

pub fn table() -> impl Iterator<Item = (&'static str, [u64; 3], u64)> {
    let number = |text: &str| u64::from_str_radix(&text.replace('_', ""), 16).unwrap();
    include_str!("instructions.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(
        move |line| {
            let (code, values) = line.split_once(" : ").unwrap();
            let (inputs, expected) = values.split_once(" -> ").unwrap();
            let mut inputs = inputs.split(' ').map(number);
            (code, std::array::from_fn(|_| inputs.next().unwrap_or(0)), number(expected))
        },
    )
}

#[test]
fn each_gives_the_manuals_answer() {
    let wrong = table().filter_map(|(code, inputs, expected)| {
        let found = eval(code, &[inputs; 32])[5];
        (found != expected).then(|| format!("{code} : {inputs:x?} gave {found:x}, not {expected:x}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn the_table_is_real_ptx() {
    let entries = table()
        .enumerate()
        .map(|(index, (code, ..))| eval_ptx(code).replace(HEADER, "").replace("eval", &format!("eval{index}")));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("table.ptx");
    std::fs::write(&path, HEADER.to_owned() + &entries.collect::<String>()).unwrap();
    kernlift_test_tools::ptxas(&path, "sm_100a").unwrap_or_else(|error| panic!("{error}"));
}

#[test]
fn what_is_lacking_is_an_error_and_not_a_guess() {
    let lacking = [
        "add.rn.s32 d32, a32, b32",
        "add.sat.u32 d32, a32, b32",
        "mul.u32 d32, a32, b32",
        "fma.f32 d32, a32, b32, c32",
        "cvt.f32.s32 d32, a32",
        "cvt.f16.f32 d16, a32",
        "cvt.rs.f16x2.f32 d32, a32, b32, c32",
        "shfl.up.b32 d32, a32, 1, 0",
        "vabsdiff4.u32.u32.u32 d32, a32, b32, c32",
        "ld.global.novel.u32 d32, [cell]",
        "mov.u32 d32, %pm0",
    ];
    for code in lacking {
        let mut gpu = Gpu::new(&eval_ptx(code));
        let cells = gpu.zeros::<u64>(4);
        let error = gpu.launch("eval", linear(1, 1), &[cells.at, cells.at]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported, "{code}");
    }
}
