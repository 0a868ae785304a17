//! The kernels of `../kernels` in Rust. Each returns its item's result, which rayon or one of the `entries` stores.

#[cfg(not(feature = "unchecked"))]
macro_rules! at {
    ($slice:ident[$index:expr]) => {
        $slice[$index]
    };
    ($slice:ident[$index:expr] = $value:expr) => {
        $slice[$index] = $value
    };
}

#[cfg(feature = "unchecked")]
macro_rules! at {
    ($slice:ident[$index:expr]) => {
        *unsafe { $slice.get_unchecked($index) }
    };
    ($slice:ident[$index:expr] = $value:expr) => {
        *unsafe { $slice.get_unchecked_mut($index) } = $value
    };
}

pub mod entries;
mod path_tracer;
mod sha256;

pub use path_tracer::path_tracer;
pub use sha256::sha256;

pub const TILE: usize = 16;

unsafe extern "C" {
    safe fn erff(x: f32) -> f32;
}

/// SplitMix64.
fn next_bits(state: &mut u64) -> u64 {
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (*state ^ *state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// From the low half, then from the high one.
fn unit_floats(bits: u64) -> [f32; 2] {
    [bits as u32, (bits >> 32) as u32].map(|half| (half >> 8) as f32 / (1 << 24) as f32)
}

#[inline]
pub fn stream(i: usize, gain: f32, x: &[f32], y: &[f32]) -> f32 {
    at!(x[i]) + gain * at!(y[i])
}

#[inline]
pub fn stencil(i: usize, width: usize, height: usize, depth: usize, heat: &[f32]) -> f32 {
    let centre = at!(heat[i]);
    let along = |place: usize, size: usize, step: usize| {
        let before = if place > 0 { at!(heat[i - step]) } else { centre };
        before + if place < size - 1 { at!(heat[i + step]) } else { centre }
    };
    let (x, y, z) = (i % width, i / width % height, i / width / height);
    let sum = along(x, width, 1) + along(y, height, width) + along(z, depth, width * height);
    centre + 0.1 * (sum - 6.0 * centre)
}

#[inline]
pub fn bilateral(i: usize, width: i32, height: i32, radius: i32, sigmas: [f32; 2], rgb: &[[u8; 3]]) -> [f32; 3] {
    let gaussian = |squared: f32, sigma: f32| (-squared / (2.0 * sigma * sigma)).exp();
    let (x, y, centre) = (i as i32 % width, i as i32 / width, at!(rgb[i]).map(f32::from));
    let (mut sums, mut total) = ([0.0; 3], 0.0);
    for dy in -radius..radius + 1 {
        for dx in -radius..radius + 1 {
            let place = (y + dy).clamp(0, height - 1) * width + (x + dx).clamp(0, width - 1);
            let other = at!(rgb[place as usize]).map(f32::from);
            let [r, g, b] = [0, 1, 2].map(|c| other[c] - centre[c]);
            let weight = gaussian((dx * dx + dy * dy) as f32, sigmas[0]) * gaussian(r * r + g * g + b * b, sigmas[1]);
            sums = [0, 1, 2].map(|c| sums[c] + weight * other[c]);
            total += weight;
        }
    }
    sums.map(|sum| sum / total)
}

#[inline]
pub fn black_scholes(i: usize, rate: f32, volatility: f32, prices: &[f32], strikes: &[f32], years: &[f32]) -> [f32; 2] {
    let normal_below = |x: f32| 0.5 + 0.5 * erff(x * std::f32::consts::FRAC_1_SQRT_2);
    let (price, strike, time) = (at!(prices[i]), at!(strikes[i]), at!(years[i]));
    let spread = volatility * time.sqrt();
    let d1 = ((price / strike).ln() + (rate + 0.5 * volatility * volatility) * time) / spread;
    let discounted = strike * (-rate * time).exp();
    let call = price * normal_below(d1) - discounted * normal_below(d1 - spread);
    [call, call - price + discounted]
}

#[inline]
pub fn n_body(i: usize, count: usize, bodies: &[[f32; 4]]) -> [f32; 3] {
    let own = at!(bodies[i]);
    (0..count).fold([0.0; 3], |[ax, ay, az], j| {
        let [x, y, z, mass] = at!(bodies[j]);
        let (dx, dy, dz) = (x - own[0], y - own[1], z - own[2]);
        let inverse = 1.0 / (dx * dx + dy * dy + dz * dz + 0.01).sqrt();
        let pull = mass * inverse * inverse * inverse;
        [ax + dx * pull, ay + dy * pull, az + dz * pull]
    })
}

#[inline]
pub fn mandelbrot(i: usize, side: usize, limit: u32) -> f32 {
    let (cx, cy) = (-2.0 + 3.0 * (i % side) as f32 / side as f32, -1.5 + 3.0 * (i / side) as f32 / side as f32);
    let (mut x, mut y, mut steps) = (0.0f32, 0.0f32, 0);
    while steps < limit && x * x + y * y <= 4.0 {
        (x, y) = (x * x - y * y + cx, 2.0 * x * y + cy);
        steps += 1;
    }
    steps as f32
}

#[inline]
pub fn monte_carlo(i: usize, samples: u32) -> f32 {
    let mut state = (i as u64) << 32;
    let points = (0..samples).map(|_| unit_floats(next_bits(&mut state)));
    4.0 * points.map(|[x, y]| u32::from(x * x + y * y < 1.0)).sum::<u32>() as f32 / samples as f32
}

#[inline]
pub fn hodgkin_huxley(i: usize, count: usize, step: f64, voltages: &[f64], gates: &[f64]) -> [f64; 3] {
    let without_pole =
        |x: f64, y: f64| if (x / y).abs() < 1e-6 { y * (1.0 - x / y / 2.0) } else { x / ((x / y).exp() - 1.0) };
    let advanced = |which: usize, opening: f64, closing: f64| {
        let (gate, rate) = (at!(gates[which * count + i]), opening + closing);
        gate + (1.0 - (-step * rate).exp()) * (opening / rate - gate)
    };
    let v = at!(voltages[i]);
    [
        advanced(0, 0.1 * without_pole(-(v + 40.0), 10.0), 4.0 * (-(v + 65.0) / 18.0).exp()),
        advanced(1, 0.07 * (-(v + 65.0) / 20.0).exp(), 1.0 / ((-(v + 35.0) / 10.0).exp() + 1.0)),
        advanced(2, 0.01 * without_pole(-(v + 55.0), 10.0), 0.125 * (-(v + 65.0) / 80.0).exp()),
    ]
}

#[inline]
pub fn sparse_product(i: usize, starts: &[u32], columns: &[u32], values: &[f32], vector: &[f32]) -> f32 {
    let entries = at!(starts[i]) as usize..at!(starts[i + 1]) as usize;
    entries.fold(0.0, |sum, k| {
        let column = at!(columns[k]) as usize;
        sum + at!(values[k]) * at!(vector[column])
    })
}

/// The tile whose corner is at `top` and `left`.
#[inline]
pub fn matrix_product(top: usize, left: usize, side: usize, a: &[f32], b: &[f32]) -> [[f32; TILE]; TILE] {
    let tile = |matrix: &[f32], top: usize, left: usize| -> [[f32; TILE]; TILE] {
        std::array::from_fn(|y| *matrix[(top + y) * side + left..].first_chunk().expect("the side is whole tiles"))
    };
    let mut sums = [[0.0; TILE]; TILE];
    for start in (0..side).step_by(TILE) {
        let b_tile = tile(b, start, left);
        for (sums, a_row) in sums.iter_mut().zip(tile(a, top, start)) {
            for (factor, b_row) in a_row.into_iter().zip(&b_tile) {
                sums.iter_mut().zip(b_row).for_each(|(sum, other)| *sum += factor * other);
            }
        }
    }
    sums
}
