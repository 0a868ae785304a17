use std::sync::atomic::Ordering::Relaxed;

use kernlift::{Device, Error, Plain};

use crate::{device, values};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Dot,
    Circle(f32),
    Box { sides: [u8; 3], is_open: bool },
}

#[test]
fn elements_may_be_tuples_arrays_and_enums() {
    let device = device();
    let shapes = [Shape::Dot, Shape::Circle(2.0), Shape::Box { sides: [2, 3, 4], is_open: true }];
    let measure = |shape| match shape {
        Shape::Dot => (None, Shape::Circle(1.0), 'd'),
        Shape::Circle(radius) => (Some(f64::from(radius * radius)), Shape::Dot, 'c'),
        Shape::Box { sides: [a, b, c], is_open } => {
            (Some(f64::from(a * b)), Shape::Box { sides: [c; 3], is_open }, 'é')
        }
    };
    assert_eq!(values(device.map(&device.upload(&shapes).unwrap(), measure)), shapes.map(measure));
}

#[test]
fn ranges_of_any_integer_and_dimension_count_up() {
    let device = device();
    assert_eq!(values(device.map((-2..2i8, 252..=255u8), |pair| pair)), [(-2, 252), (-1, 253), (0, 254), (1, 255)]);
    let (points, mut expected) = (device.map([1..4, 0..2, 5..7u32], |point| point), Vec::new());
    (5..7).for_each(|z| (0..2).for_each(|y| (1..4).for_each(|x| expected.push([x, y, z]))));
    assert_eq!(values(points), expected);
}

fn doubled<T: Plain + std::ops::Add<Output = T>>(device: &Device, input: &[T]) -> Vec<T> {
    values(device.map(input, |x| x + x))
}

#[test]
fn a_generic_launch_has_code_for_each_type() {
    let device = device();
    assert_eq!(doubled(&device, &[1u8, 100]), [2, 200]);
    assert_eq!(doubled(&device, &[0.25f64]), [0.5]);
    assert!(doubled::<u8>(&device, &[]).is_empty());
}

#[test]
fn a_plain_function_can_be_launched() {
    assert_eq!(values(device().map(&vec![4.0, 9.0], f32::sqrt)), [2.0, 3.0]);
}

#[test]
fn zipped_items_change_buffers_and_the_hosts_slices() {
    let device = device();
    let (mut on_host, mut on_device) = (vec![1u32; 1000], device.zeroed::<u64>(1000).unwrap());
    let change = |(i, a, b): (u32, &mut u32, &mut u64)| (*a, *b) = (*a + i, u64::from(i) << 32);
    device.for_each((0..1000, &mut on_host, &mut on_device), change).unwrap();
    assert!(on_host.iter().copied().eq(1..1001));
    assert!(on_device.iter().copied().eq((0..1000).map(|i| i << 32)));

    let unequal = device.for_each((0..999, &mut on_host, &mut on_device), change);
    assert_eq!(unequal, Err(Error::Usage("cannot zip 999 items with 1000 items".into())));
}

#[test]
fn chunks_and_atomics_are_seen_by_the_host_afterwards() {
    let device = device();
    let (mut rows, mut total) = (device.upload(&[3, 1, 2, 9, 8, 7, 5, 4u8]).unwrap(), device.zeroed::<f32>(1).unwrap());
    assert_eq!((rows[0], total[0]), (3, 0.0));
    let sort = device.for_each((rows.chunks_mut(3), total.atomics()), |(row, total)| {
        row.reverse();
        total[0].fetch_add(row.len() as f32, Relaxed);
    });
    assert_eq!((sort, &rows[..], total[0]), (Ok(()), &[2, 1, 3, 7, 8, 9, 4, 5][..], 8.0));
}

#[test]
fn launches_run_in_order_from_many_threads_and_openings() {
    let device = device();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                let mut state = device.upload(&[1u64; 70]).unwrap();
                // Each opening of the simulator has its own memory.
                let other = if device.info().name == "ptx-sim" { device.clone() } else { Device::default().unwrap() };
                for step in 0..600 {
                    let device = if step % 7 == 0 { &other } else { &device };
                    device.for_each(&mut state, |x| *x = (*x * 3 + step) % 1009).unwrap();
                }
                assert_eq!(state[..], [(0..600).fold(1, |x, step| (x * 3 + step) % 1009); 70]);
            });
        }
    });
}
