use crate::{device, values};

/// The grouping that the manual promises.
fn sum(values: &[f32]) -> f32 {
    let totals: Vec<f32> = values.chunks(32).map(|run| run.iter().fold(0.0, |a, b| a + b)).collect();
    if totals.len() > 1 { sum(&totals) } else { totals.first().copied().unwrap_or(0.0) }
}

fn running_sums(values: &[f32]) -> Vec<f32> {
    let ends = if values.len() > 32 { running_sums(&Vec::from_iter(values.chunks(32).map(sum))) } else { Vec::new() };
    let mut sums = values.to_vec();
    for (run, start) in sums.chunks_mut(32).zip([0.0].into_iter().chain(ends)) {
        run.iter_mut().fold(start, |total, value| {
            *value += total;
            *value
        });
    }
    sums
}

#[test]
fn sums_of_floats_have_the_promised_bits() {
    let device = device();
    for len in [0, 1, 32, 33, 1024, 1025, 40_000] {
        let input: Vec<f32> = (1..=len).map(|i| 1e4 / (i * 7919 % 1013 + 1) as f32).collect();
        let (buffer, add) = (device.upload(&input).unwrap(), |a, b| a + b);
        assert_eq!(device.reduce(&buffer, 0.0, add), Ok(sum(&input)), "{len}");
        assert_eq!(values(device.scan(&buffer, 0.0, add)), running_sums(&input), "{len}");
        assert!(len < 1024 || sum(&input) != input.iter().sum::<f32>(), "the grouping makes no difference for {len}");
    }
}

#[test]
fn the_order_of_the_items_is_kept() {
    let (device, modulus) = (device(), 10_007);
    let lines: Vec<(u64, u64)> = (0..2000).map(|i| (i % 13 + 1, i)).collect();
    let compose = |(a, b): (u64, u64), (c, d): (u64, u64)| (a * c % modulus, (b * c + d) % modulus);
    let mut total = (1, 0);
    let advance = |&line| {
        total = compose(total, line);
        total
    };
    assert_eq!(values(device.scan(&lines, (1, 0), compose)), Vec::from_iter(lines.iter().map(advance)));
    assert_eq!(device.reduce(&lines, (1, 0), compose), Ok(total));
}
