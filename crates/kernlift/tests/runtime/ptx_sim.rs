use std::fs;
use std::process::Command;

use kernlift::{Arg, Device, Error, Grid};
use kernlift_test_tools::{cuda_home, run};

use crate::{assert_fails, fixture, in_child, kernel, launch_grid, launch_map};

fn simulator() -> Device {
    Device::open("ptx-sim").unwrap()
}

#[test]
fn ptx_from_nvcc_runs_by_its_source_name() {
    let folder = tempfile::tempdir().unwrap();
    let source = "struct Line { double slope; int offset; };
        namespace plot { __global__ void draw(short first, Line line, float gain, double *y) {
            y[threadIdx.x] = (line.slope * (first + (int)threadIdx.x) + line.offset) * gain;
        } }";
    fs::write(folder.path().join("draw.cu"), source).unwrap();
    run(Command::new(cuda_home().join("bin/nvcc")).args(["-ptx", "draw.cu"]).current_dir(&folder));

    let device = simulator();
    let draw = device.load_ptx(fs::read(folder.path().join("draw.ptx")).unwrap()).unwrap().kernel("draw").unwrap();
    let (line, y) = ([0.5f64.to_bits(), 10], device.zeroed::<f64>(3).unwrap());
    let args = [(-2).into(), Arg::bytes_of(&line), 2.0.into(), (&y).into()];
    launch_grid(&draw, Grid::new([1; 3], [3, 1, 1]), &args).unwrap();
    assert_eq!(y.to_vec().unwrap(), [18.0, 19.0, 20.0]);
}

#[test]
fn standalone_ptx_keeps_its_signatures_and_ptxas_takes_it() {
    let mut bundle = fixture::BUNDLE.clone();
    bundle.manifest.entries[0].name = "échelle".into();
    let file = tempfile::Builder::new().suffix(".ptx").tempfile().unwrap();
    fs::write(&file, bundle.standalone_ptx(&bundle.code[0])).unwrap();
    assert_eq!(kernlift_test_tools::ptxas(file.path(), "sm_75"), Ok(()));
    assert_eq!(simulator().load_ptx(fs::read(&file).unwrap()).unwrap().entries(), bundle.manifest.entries);
}

#[test]
fn a_stray_access_names_its_item_and_line_and_the_next_launch_works() {
    let device = simulator();
    let (visit, marks) = (kernel(&device, "visit"), device.zeroed::<u32>(300).unwrap());
    let result = launch_map(&visit, 301, &[(&marks).into()]);
    assert!(matches!(result, Err(Error::Crash(_))));
    let line = include_str!("kernels.c").lines().position(|line| line.contains("marks[i]++")).unwrap() + 1;
    assert_fails(result.clone(), "item 300 failed at ");
    assert_fails(result, &format!("kernels.c:{line} "));
    launch_map(&visit, 300, &[(&marks).into()]).unwrap();

    let other = simulator().zeroed::<u32>(1).unwrap();
    assert_fails(launch_map(&visit, 1, &[(&other).into()]), "belongs to another device");
}

#[test]
fn opcodes_are_counted_for_each_thread() {
    let device = simulator();
    launch_map(&kernel(&device, "visit"), 77, &[(&device.zeroed::<u32>(77).unwrap()).into()]).unwrap();
    let stores = device.take_opcode_counts().unwrap().into_iter().filter(|(opcode, _)| opcode.starts_with("st."));
    assert_eq!(stores.map(|(_, count)| count).sum::<u64>(), 77);
    assert!(device.take_opcode_counts().unwrap().is_empty());
    assert_eq!(Device::open("cpu").unwrap().take_opcode_counts(), None);
}

fn recurse_200_deep() -> kernlift::Result<Vec<u32>> {
    let device = simulator();
    let reached = device.zeroed(1)?;
    launch_map(&kernel(&device, "recurse"), 1, &[200.into(), (&reached).into()])?;
    reached.to_vec()
}

#[test]
fn a_stack_overflow_names_the_way_out() {
    assert_fails(recurse_200_deep(), "KERNLIFT_GPU_STACK_BYTES");
}

#[test]
fn the_stack_can_be_made_larger() {
    in_child(&[("KERNLIFT_GPU_STACK_BYTES", "100000")], || assert_eq!(recurse_200_deep(), Ok(vec![200])));
}
