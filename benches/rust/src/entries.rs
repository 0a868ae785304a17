//! Maps with the parameters of those in C.
#![allow(clippy::too_many_arguments)]

pub fn stream(i: usize, gain: f32, x: &[f32], y: &[f32], out: &mut [f32]) {
    at!(out[i] = crate::stream(i, gain, x, y));
}

pub fn stencil(i: usize, width: usize, height: usize, depth: usize, heat: &[f32], out: &mut [f32]) {
    at!(out[i] = crate::stencil(i, width, height, depth, heat));
}

pub fn bilateral(
    i: usize,
    width: i32,
    height: i32,
    radius: i32,
    space: f32,
    colour: f32,
    rgb: &[[u8; 3]],
    out: &mut [[f32; 3]],
) {
    at!(out[i] = crate::bilateral(i, width, height, radius, [space, colour], rgb));
}

pub fn black_scholes(
    i: usize,
    rate: f32,
    volatility: f32,
    prices: &[f32],
    strikes: &[f32],
    years: &[f32],
    out: &mut [[f32; 2]],
) {
    at!(out[i] = crate::black_scholes(i, rate, volatility, prices, strikes, years));
}

pub fn n_body(i: usize, count: usize, bodies: &[[f32; 4]], out: &mut [[f32; 3]]) {
    at!(out[i] = crate::n_body(i, count, bodies));
}

pub fn mandelbrot(i: usize, side: usize, limit: u32, out: &mut [f32]) {
    at!(out[i] = crate::mandelbrot(i, side, limit));
}

pub fn monte_carlo(i: usize, samples: u32, out: &mut [f32]) {
    at!(out[i] = crate::monte_carlo(i, samples));
}

pub fn sha256(i: usize, times: usize, messages: &[[u32; 8]], out: &mut [[u32; 8]]) {
    at!(out[i] = crate::sha256(i, times, messages));
}

pub fn hodgkin_huxley(i: usize, count: usize, step: f64, voltages: &[f64], gates: &[f64], out: &mut [f64]) {
    for (which, gate) in crate::hodgkin_huxley(i, count, step, voltages, gates).into_iter().enumerate() {
        at!(out[which * count + i] = gate);
    }
}

pub fn sparse_product(i: usize, starts: &[u32], columns: &[u32], values: &[f32], vector: &[f32], out: &mut [f32]) {
    at!(out[i] = crate::sparse_product(i, starts, columns, values, vector));
}

pub fn path_tracer(i: usize, side: usize, samples: u32, count: u32, spheres: &[[f32; 8]], out: &mut [[f32; 3]]) {
    at!(out[i] = crate::path_tracer(i, side, samples, count, spheres));
}
