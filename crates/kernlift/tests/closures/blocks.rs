use std::sync::atomic::Ordering::Relaxed;

use kernlift::{Error, shared};

use crate::{device, values};

#[test]
fn a_tree_sums_each_block_between_two_arrays() {
    let (device, input) = (device(), Vec::from_iter(1..=300u64));
    let sums = device.map_blocks([300], [128], (shared(128, 0), shared(128, 0)), |block, (mut from, mut to)| {
        block.fill(&mut from, |thread, _| input.get(thread.position()[0]).copied().unwrap_or(0));
        let mut half = 64;
        while half > 0 {
            block.fill(&mut to, |_, i| if i < half { from[i] + from[i + half] } else { 0 });
            std::mem::swap(&mut from, &mut to);
            half /= 2;
        }
        from[0]
    });
    assert_eq!(values(sums), Vec::from_iter(input.chunks(128).map(|chunk| chunk.iter().sum::<u64>())));
}

#[test]
fn threads_know_their_places_in_three_dimensions() {
    let places = device().map_blocks([5, 3, 4], [2, 2, 3], (), |block, ()| {
        let index = block.index();
        block.phase(|thread| (thread.position(), index, thread.local(), thread.index()))
    });
    let expected = (0..60).map(|i| {
        let [x, y, z] = [i % 5, i / 5 % 3, i / 15];
        ([x, y, z], [x / 2, y / 2, z / 3], [x % 2, y % 2, z % 3], x % 2 + 2 * (y % 2) + 4 * (z % 3))
    });
    assert_eq!(values(places), Vec::from_iter(expected));
}

#[test]
fn a_tile_may_be_larger_than_its_block() {
    let smoothed = device().map_blocks([50], [16], shared(18, 0), |block, mut tile| {
        let start = block.index()[0] as i32 * 16 - 1;
        block.fill(&mut tile, |_, i| (start + i as i32).pow(2));
        block.phase(|thread| tile[thread.index()..][..3].iter().sum::<i32>())
    });
    assert_eq!(values(smoothed), Vec::from_iter((0..50).map(|i| 3 * i * i + 2)));
}

/// rustc gives such code a barrier in each branch, if it may.
#[test]
fn phases_that_test_the_same_thing_meet_at_one_barrier() {
    let device = device();
    let mut counts = device.zeroed::<u32>(5).unwrap();
    let done = device.map_blocks([1000], [96], (shared(5, 0u32), counts.atomics()), |block, (mut own, all)| {
        let bins = block.atomics(&mut own);
        let is_inside = block.phase(|thread| thread.is_inside());
        for step in [1, 10] {
            block.phase(|thread| {
                if is_inside[thread] {
                    thread.atomics(&bins)[thread.position()[0].pow(2) % 5].fetch_add(step, Relaxed);
                }
            });
        }
        block.phase(|thread| {
            if thread.index() < 5 {
                thread.atomics(&all)[thread.index()].fetch_add(own[thread.index()], Relaxed);
            }
        });
    });
    assert_eq!(values(done).len(), 11);
    assert_eq!(counts[..], [2200, 4400, 0, 0, 4400]);
}

#[test]
fn a_warp_exchanges_values_even_when_it_is_short() {
    let exchanged = device().map_blocks([40], [40], (), |block, ()| {
        let own = block.phase(|thread| [thread.index() as u16; 3]);
        let next = block.shuffle(&own, |thread| thread.lane() + 1);
        let votes = block.ballot(|thread| thread.index() % 3 == 0);
        block.phase(|thread| (next[thread], votes[thread]))
    });
    let expected = (0..40)
        .map(|i| ([if i == 31 || i == 39 { i } else { i + 1 }; 3], if i < 32 { 0x4924_9249 } else { 0b1001_0010 }));
    assert_eq!(values(exchanged), Vec::from_iter(expected));
}

#[test]
fn limits_are_the_same_on_every_device() {
    let launch = |size, threads, len| device().map_blocks([size], [threads], shared(len, 0u32), |_, _| 1u8)?.to_vec();
    let refusal = |text: &str| Err(Error::Usage(text.into()));
    assert_eq!(launch(0, 1, 1), Ok(vec![]));
    assert_eq!(launch(1, 1024, 12_288), Ok(vec![1]));
    assert_eq!(launch(1, 0, 1), refusal("a block's size along x is 1 to 1024, not 0"));
    assert_eq!(launch(1, 1, 12_289), refusal("a block has at most 49152 bytes of shared memory, not 49156"));
}

#[test]
fn inline_ptx_agrees_with_its_fallback() {
    let results = device().map(1..40, |i: u32| {
        let (scale, wide) = (i as f32, u64::from(i) << 40);
        kernlift::sleep(i);
        // SAFETY: the instructions only write their results.
        unsafe {
            let cube: f32 = kernlift::ptx!("{ .reg .f32 t; mul.rn.f32 t, %1, %1; mul.rn.f32 %0, t, %1; }" (scale) else {
                scale * scale * scale
            });
            (cube, kernlift::ptx!("shr.u64 %0, %1, %2;" (wide, i) else { wide >> i }))
        }
    });
    assert_eq!(values(results), Vec::from_iter((1..40u64).map(|i| (i.pow(3) as f32, i << 40 >> i))));
}
