//! What all devices do alike.

use std::thread;

use kernlift::{Arg, Device, Error, Grid, SourceLocation};

use crate::{assert_fails, kernel, launch_grid, launch_map, one_thread};

macro_rules! on_every_device {
    ($(fn $name:ident($device:ident) $body:block)*) => {$(
        mod $name {
            use super::*;

            fn check($device: Device) $body

            #[test]
            fn cpu() {
                check(Device::open("cpu").unwrap());
            }

            #[test]
            fn ptx_sim() {
                check(Device::open("ptx-sim").unwrap());
            }

            #[test]
            fn cuda() {
                crate::in_child(&[], || {
                    check(Device::open("cuda").unwrap());
                    assert_eq!(crate::cuda::live_objects(), 0);
                });
            }
        }
    )*};
}

on_every_device! {
    fn buffers_hold_what_is_put_in_them(device) {
        let mut buffer = device.upload(&[1u16, 2, 3]).unwrap();
        let mut other = device.zeroed::<u16>(3).unwrap();
        assert_eq!((buffer.address() % 256, other.address() % 256), (0, 0));
        assert_eq!(other.to_vec().unwrap(), [0; 3]);
        other.copy_from(&buffer).unwrap();
        buffer.write(&[4, 5, 6]).unwrap();
        assert_eq!((buffer.to_vec().unwrap(), other.to_vec().unwrap()), (vec![4, 5, 6], vec![1, 2, 3]));
        other.copy_from(&Device::open("ptx-sim").unwrap().upload(&[7, 8, 9]).unwrap()).unwrap();
        assert_eq!(other.to_vec().unwrap(), [7, 8, 9]);

        // SAFETY: these are the last two elements of `buffer`, which outlives the view.
        let mut tail = unsafe { device.wrap::<u16>(buffer.address() + 2, 2) }.unwrap();
        tail.fill_zero().unwrap();
        drop(tail);
        assert_eq!(buffer.to_vec().unwrap(), [4, 0, 0]);

        assert_fails(buffer.write(&[1, 2]), "a buffer of 3 elements and 2 elements");
        assert_fails(buffer.read(&mut [0; 4]), "a buffer of 3 elements and 4 elements");
        assert!(device.upload::<f64>(&[]).unwrap().to_vec().unwrap().is_empty());
        for len in [1 << 58, usize::MAX] {
            assert!(matches!(device.zeroed::<u64>(len), Err(Error::OutOfMemory { .. })));
        }
    }

    fn a_map_visits_each_item_once(device) {
        let visit = kernel(&device, "visit");
        for items in [0, 1, 63, 64, 65, 257, 100_003] {
            let marks = device.zeroed::<u32>(items + 100).unwrap();
            let time = launch_map(&visit, items as u64, &[(&marks).into()]).unwrap();
            assert_eq!(time.is_zero(), items == 0);
            assert_eq!(marks.to_vec().unwrap(), [vec![1; items], vec![0; 100]].concat());
        }
    }

    fn every_kind_of_number_arrives(device) {
        let out = device.zeroed::<u64>(14).unwrap();
        let args = [true.into(), (-3).into(), (-1).into(), u64::MAX.into(), 0.1.into(), 0.1.into(), Arg::from(&out)];
        launch_grid(&kernel(&device, "echo"), one_thread(), &args).unwrap();
        let expected = [1, -3i64 as u64, 0xffff_ffff, u64::MAX, 0.1f32.to_bits().into(), 0.1f64.to_bits(), 4];
        assert_eq!(out.to_vec().unwrap()[..7], expected);
    }

    fn a_grid_runs_each_thread_of_each_block_once(device) {
        let out = device.zeroed::<u32>(24 * 30).unwrap();
        launch_grid(&kernel(&device, "positions"), Grid::new([2, 3, 4], [5, 3, 2]), &[(&out).into()]).unwrap();
        let position = |item: u32| item / 180 * 1_000_000 + item / 60 % 3 * 100_000 + item / 30 % 2 * 10_000 + item % 30;
        assert_eq!(out.to_vec().unwrap(), (0..24 * 30).map(position).collect::<Vec<_>>());
    }

    fn barriers_order_shared_memory_and_ended_threads_do_not_hold_them(device) {
        let rotate = kernel(&device, "rotate");
        for (threads, active, shared_bytes) in [(1, 1, 4), (100, 100, 400), (1024, 1024, 60_000), (256, 64, 256)] {
            let values = device.upload(&(0..5 * active).collect::<Vec<u32>>()).unwrap();
            let grid = Grid::new([5, 1, 1], [threads, 1, 1]).with_shared_bytes(shared_bytes);
            launch_grid(&rotate, grid, &[(&values).into(), active.into(), 3.into()]).unwrap();
            let expected = (0..5 * active).map(|item| item / active * active + (item + 3) % active + 3000);
            assert_eq!(values.to_vec().unwrap(), expected.collect::<Vec<_>>());
        }
    }

    fn the_lowest_fault_is_reported_and_the_next_launch_works(device) {
        let scale = kernel(&device, "scale");
        let (input, output) = (device.upload(&[3.0f32; 211]).unwrap(), device.zeroed::<f32>(2000).unwrap());
        let args = [(&input).into(), 0.5.into(), (&output).into()];
        for _ in 0..2 {
            let Err(Error::Fault(fault)) = launch_map(&scale, 2000, &args) else { panic!("no fault") };
            assert_eq!(fault.item, 217);
            assert_eq!(fault.location, Some(SourceLocation { file: "src/lib.rs".into(), line: 14, column: 5 }));
            assert_eq!(fault.message, "index out of bounds: the len is 211 but the index is 217");
            let expected = (0..2000).map(|item| if item >= 217 && item % 7 == 0 { 0.0 } else { 1.5 });
            assert_eq!(output.to_vec().unwrap(), expected.collect::<Vec<f32>>());
            launch_map(&scale, 217, &args).unwrap();
        }
    }

    fn threads_that_share_a_kernel_each_get_their_own_fault(device) {
        let scale = kernel(&device, "scale");
        let launch_often = |len: usize| {
            let (input, output) = (device.upload(&[1.0f32; 300]).unwrap(), device.zeroed::<f32>(len).unwrap());
            for _ in 0..10 {
                match launch_map(&scale, 300, &[(&input).into(), 2.0.into(), (&output).into()]) {
                    Err(Error::Fault(fault)) => assert_eq!(fault.item, len as u64),
                    other => assert!(other.is_ok() && len == 300, "{other:?}"),
                }
            }
        };
        thread::scope(|scope| [297, 298, 299, 300].into_iter().for_each(|len| drop(scope.spawn(move || launch_often(len)))));
    }

    fn recursion_gets_more_than_the_usual_stack(device) {
        let reached = device.zeroed::<u32>(255).unwrap();
        launch_map(&kernel(&device, "recurse"), 255, &[30.into(), (&reached).into()]).unwrap();
        assert_eq!(reached.to_vec().unwrap(), [30; 255]);
    }

    fn each_load_has_its_own_globals(device) {
        let out = device.zeroed::<u32>(2).unwrap();
        let count = |identify: &_| launch_grid(identify, one_thread(), &[(&out).into()]).map(|_| out.to_vec().unwrap()[1]);
        let (first, second) = (kernel(&device, "identify"), kernel(&device, "identify"));
        assert_eq!([&first, &first, &second, &first].map(count), [Ok(1), Ok(2), Ok(1), Ok(3)]);
    }
}
