//! The checks that come before any driver.

use kernlift::{Arg, Bundle, Device, Error, Grid, Result, Struct};

use crate::{assert_fails, fixture, kernel, launch_grid, launch_map, load, one_thread};

fn cpu() -> Device {
    Device::open("cpu").unwrap()
}

/// What `echo` receives as its parameter number `index`.
fn echoed(index: usize, arg: Arg) -> Result<u64> {
    let out = cpu().zeroed::<u64>(7)?;
    let mut args = [false.into(), 0.into(), 0.into(), 0.into(), 0.0.into(), 0.0.into(), Arg::from(&out)];
    args[index] = arg;
    launch_grid(&kernel(&cpu(), "echo"), one_thread(), &args)?;
    Ok(out.to_vec()?[index])
}

const BOOL: usize = 0;
const I8: usize = 1;
const BITS_32: usize = 2;
const U64: usize = 3;
const F32: usize = 4;
const F64: usize = 5;
const STRUCTS: usize = 6;

#[test]
fn text_is_read_as_the_parameters_type() {
    let single = |value: f32| u64::from(value.to_bits());
    for (index, text, expected) in [
        (BOOL, "true", 1),
        (BOOL, "False", 0),
        (BOOL, "1", 1),
        (I8, "-128", -128i64 as u64),
        (I8, "-0x10", -16i64 as u64),
        (I8, "+007", 7),
        (BITS_32, "0XFFFFFFFF", 0xffff_ffff),
        (BITS_32, "-2147483648", 0x8000_0000),
        (U64, "18446744073709551615", u64::MAX),
        (U64, "1e6", 1_000_000),
        (U64, "0b101", 5),
        (F32, "3", single(3.0)),
        (F32, "-0", single(-0.0)),
        (F32, "0x10", single(16.0)),
        (F32, "-inf", single(f32::NEG_INFINITY)),
        // Just above a tie between two floats; by way of f64 it would round down.
        (F32, "1.00000005960464477540", single(1.0f32.next_up())),
        (F64, "-1.5E-300", (-1.5e-300f64).to_bits()),
        (F64, "nan", f64::NAN.to_bits()),
    ] {
        assert_eq!(echoed(index, Arg::number(text)), Ok(expected), "{text}");
    }
}

#[test]
fn a_number_that_does_not_fit_is_refused() {
    for (index, arg, expected) in [
        (I8, 128.into(), "argument 2 of `demo::echo` is `small: i8`, but `128` is not between -128 and 127"),
        (BOOL, 2.into(), "not between 0 and 1"),
        (
            BITS_32,
            (1u64 << 32).into(),
            "is `32-bit integer`, but `4294967296` is not between -2147483648 and 4294967295",
        ),
        (U64, (-1).into(), "not between 0 and"),
        (U64, 1.0.into(), "`1.0` is not an integer"),
        (U64, Arg::number("1.5"), "not an integer"),
        (U64, Arg::number("9007199254740993.0"), "not an integer"),
        (U64, Arg::number("0x-5"), "not an integer"),
        (U64, Arg::number(""), "not an integer"),
        (F32, 1.into(), "`1` is not a float"),
        (F32, 1e39.into(), "too large"),
        (F64, Arg::number("1e309"), "too large"),
        (F64, Arg::number("1,5"), "not a float"),
        (F64, Arg::bytes_of(&0u64), "it got a struct of 8 bytes"),
        (STRUCTS, 0.into(), "is `out: &mut [28-byte struct]`, but `0` is not a buffer"),
    ] {
        let result = echoed(index, arg);
        assert!(matches!(result, Err(Error::Argument { index: wrong, .. }) if wrong == index), "{result:?}");
        assert_fails(result, expected);
    }
}

#[test]
fn a_buffer_must_hold_the_parameters_elements() {
    let (device, visit) = (cpu(), kernel(&cpu(), "visit"));
    let visit = |arg| launch_map(&visit, 1, &[arg]);
    let (signed, wrapped) = (device.zeroed::<i32>(1).unwrap(), device.zeroed::<std::num::Wrapping<u32>>(1).unwrap());
    visit((&signed).into()).and(visit((&wrapped).into())).unwrap();

    let (floats, wide, pairs) =
        (device.zeroed::<f32>(8).unwrap(), device.zeroed::<u64>(1).unwrap(), device.zeroed::<[f32; 2]>(1).unwrap());
    assert_fails(visit((&floats).into()), "is `marks: *mut u32`, but the buffer holds f32");
    assert_fails(visit((&wide).into()), "the buffer holds u64");
    assert_fails(visit((&pairs).into()), "the buffer holds 8-byte struct");
    assert_fails(echoed(STRUCTS, (&floats).into()), "32 bytes do not divide into elements of 28");
    assert_fails(echoed(U64, (&wide).into()), "it got a buffer");

    let elsewhere = Device::open("ptx-sim").unwrap().zeroed::<u32>(1).unwrap();
    assert_fails(visit((&elsewhere).into()), "belongs to another device (ptx-sim)");
    // SAFETY: it is refused before any use.
    assert_fails(unsafe { device.wrap::<u32>(signed.address() + 1, 0) }, "cannot point to 0 of u32");
}

#[test]
fn structs_nest_only_so_deep() {
    let copy = kernel(&cpu(), "copy");
    let launch = |depth: usize| {
        let path = vec!["next"; depth].join(".");
        let list = Struct::new().with(&path, 1);
        launch_map(&copy, 0, &[(&list).into(), (&list).into()])
    };
    launch(64).unwrap();
    assert_fails(launch(65), "nested more than 64 deep");
    assert_fails(launch(100_000), "nested more than 64 deep");
}

#[test]
fn the_launch_must_suit_the_entry() {
    let (scale, recurse, visit) = (kernel(&cpu(), "scale"), kernel(&cpu(), "recurse"), kernel(&cpu(), "visit"));
    let signature = "takes 3 arguments (input: &[f32], gain: f32, output: &mut [f32]), but got 1";
    assert_fails(launch_map(&scale, 0, &[1.into()]), signature);
    assert_fails(launch_map(&recurse, 256, &[]), "index of type u8, so it takes at most 255 items");
    assert_fails(launch_map(&visit, 1 << 31, &[]), "at most 2147483647 items");
    assert_fails(launch_grid(&scale, one_thread(), &[]), "is a map");

    let positions = kernel(&cpu(), "positions");
    assert_fails(launch_map(&positions, 1, &[]), "is a kernel");
    for (blocks, threads, expected) in [
        ([0, 1, 1], [1, 1, 1], "a grid's size along x is 1 to 2147483647, not 0"),
        ([1, 65536, 1], [1, 1, 1], "along y is 1 to 65535"),
        ([1, 1, 1], [1, 1, 65], "a block's size along z is 1 to 64"),
        ([1, 1, 1], [32, 33, 1], "at most 1024 threads, not 1056"),
    ] {
        assert_fails(launch_grid(&positions, Grid::new(blocks, threads), &[]), expected);
    }
}

#[test]
fn an_entry_is_found_by_path_symbol_or_last_name() {
    let mut bundle: Bundle = fixture::BUNDLE.clone();
    for (entry, name) in bundle.manifest.entries.iter_mut().zip(["a::b::run", "c::run", "scale"]) {
        entry.name = name.into();
    }
    let module = load(&cpu(), &bundle).unwrap();
    let symbol = |name| module.kernel(name).map(|kernel| kernel.entry().symbol.clone());
    for (name, expected) in [("a::b::run", "scale"), ("b::run", "scale"), ("visit", "visit"), ("scale", "copy")] {
        assert_eq!(symbol(name).unwrap(), expected);
    }
    assert_fails(symbol("run"), "several entries are named `run`; use one of `scale`, `visit`");
    assert_fails(symbol("un"), "no entry is named `un`; the code has `a::b::run`, `c::run`");
}

#[test]
fn a_wrong_device_name_lists_the_right_ones() {
    for name in ["", "gpu", "cuda:", "cuda:-1", "cpu:0"] {
        assert_fails(
            Device::open(name),
            "is not a device; the devices are cpu, ptx-sim, cuda[:N], hip[:N] and opencl[:N]",
        );
    }
}
