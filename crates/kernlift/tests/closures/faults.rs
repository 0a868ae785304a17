use kernlift::{Device, Error, Fault, Result};

use crate::{device, values};

fn fault<T: std::fmt::Debug>(result: Result<T>) -> Fault {
    match result {
        Err(Error::Fault(fault)) => fault,
        other => panic!("{other:?} is no fault"),
    }
}

#[test]
fn a_fault_stays_with_the_buffer_and_passes_to_those_made_from_it() {
    let (device, table) = (Device::default().unwrap(), [7u8; 200]);
    let (mut broken, line) = (device.map(0..1000, |i: usize| table[i]).unwrap(), line!());
    let zipped = device.map(&broken, |x| x + 1).unwrap();
    let captured = device.map(0..1, |_| broken[0]).unwrap();

    let first = fault(captured.to_vec());
    assert_eq!((first.item, &*first.message), (200, "index out of bounds: the len is 200 but the index is 200"));
    let location = first.location.as_ref().unwrap();
    assert!(location.file.ends_with("faults.rs") && location.line == line, "{location}");
    assert_eq!([fault(broken.to_vec()), fault(zipped.to_vec())], [first.clone(), first]);
    assert_eq!(device.wait(), Ok(()));

    broken.write(&[1; 1000]).unwrap();
    assert_eq!(values(device.map(&broken, |x| x + 1)), [2; 1000]);
}

#[test]
fn waiting_gives_a_fault_once() {
    let device = Device::default().unwrap();
    for limit in [9, 3] {
        device.for_each(0..10, |i| assert!(i < limit, "{i} is not below {limit}")).unwrap();
    }
    assert_eq!(fault(device.wait()).message, "9 is not below 9");
    assert_eq!(device.wait(), Ok(()));
}

#[test]
fn a_launch_that_waits_gives_the_fault_itself() {
    let device = device();
    assert_eq!(fault(device.for_each(&mut [4, 0, 0], |x| *x = 8 / *x)).item, 1);
    let overflow = device.reduce(&[200u8; 2], 0, |a, b| a.checked_add(b).expect("too much"));
    assert_eq!(fault(overflow).message, "too much");
}

#[test]
fn a_thread_of_a_block_is_numbered_across_the_launch() {
    let failed =
        device().map_blocks([96], [32], (), |block, ()| block.phase(|thread| assert!(thread.position()[0] < 70)));
    assert_eq!(fault(failed.unwrap().to_vec()).item, 70);
}
