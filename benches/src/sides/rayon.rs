//! The kernels in Rust, built natively.

use std::ptr::with_exposed_provenance_mut;
use std::slice;

use bench_kernels::*;
use bytemuck::Pod;
use rayon::prelude::*;

use super::{Side, by_the_clock};
use crate::workloads::Workload;

pub fn side(name: &'static str) -> Side<'static> {
    by_the_clock(move |workload| {
        run(name, workload);
        Ok(())
    })
}

fn run(name: &str, workload: &Workload) {
    let words = Words(workload.values.iter().map(|value| value.word()).collect());
    let (size, float) = (|at: usize| words.0[at].0 as usize, |at: usize| f32::from_bits(words.0[at].0 as u32));
    match name {
        "stream" => {
            let (gain, x, y) = (float(0), words.input(1), words.input(2));
            words.fill(|i| stream(i, gain, x, y));
        }
        "stencil" => {
            let ([width, height, depth], heat) = ([0, 1, 2].map(size), words.input(3));
            words.fill(|i| stencil(i, width, height, depth, heat));
        }
        "bilateral" => {
            let ([width, height, radius], sigmas) = ([0, 1, 2].map(|at| size(at) as i32), [3, 4].map(float));
            words.fill(|i| bilateral(i, width, height, radius, sigmas, words.input(5)));
        }
        "black_scholes" => {
            let ([rate, volatility], [prices, strikes, years]) =
                ([0, 1].map(float), [2, 3, 4].map(|at| words.input(at)));
            words.fill(|i| black_scholes(i, rate, volatility, prices, strikes, years));
        }
        "n_body" => words.fill(|i| n_body(i, size(0), words.input(1))),
        "mandelbrot" => words.fill(|i| mandelbrot(i, size(0), size(1) as u32)),
        "monte_carlo" => words.fill(|i| monte_carlo(i, size(0) as u32)),
        "sha256" => words.fill(|i| sha256(i, size(0), words.input(1))),
        "hodgkin_huxley" => {
            let (count, step, voltages, gates) =
                (size(0), f64::from_bits(words.0[1].0), words.input(2), words.input(3));
            words.with_output(|out: &mut [f64]| {
                let (m, rest) = out.split_at_mut(count);
                let (h, n) = rest.split_at_mut(count);
                (m, h, n).into_par_iter().enumerate().for_each(|(i, (m, h, n))| {
                    [*m, *h, *n] = hodgkin_huxley(i, count, step, voltages, gates);
                });
            });
        }
        "sparse_product" => {
            let ([starts, columns], [values, vector]) =
                ([0, 1].map(|at| words.input(at)), [2, 3].map(|at| words.input(at)));
            words.fill(|i| sparse_product(i, starts, columns, values, vector));
        }
        "matrix_product" => words.with_output(|out| multiply(size(0), words.input(1), words.input(2), out)),
        "path_tracer" => words.fill(|i| path_tracer(i, size(0), size(1) as u32, size(2) as u32, words.input(3))),
        _ => unreachable!("each name has a kernel"),
    }
}

fn multiply(side: usize, a: &[f32], b: &[f32], out: &mut [f32]) {
    out.par_chunks_mut(TILE * side).enumerate().for_each(|(band, rows)| {
        for left in (0..side).step_by(TILE) {
            for (row, sums) in rows.chunks_mut(side).zip(matrix_product(band * TILE, left, side, a, b)) {
                row[left..][..TILE].copy_from_slice(&sums);
            }
        }
    });
}

/// Those of a workload on `cpu`, which outlives them.
struct Words(Vec<(u64, usize)>);

impl Words {
    fn input<T: Pod>(&self, at: usize) -> &[T] {
        let (address, bytes) = self.0[at];
        // SAFETY: it is a buffer in the host's memory, which nothing writes.
        unsafe { slice::from_raw_parts(with_exposed_provenance_mut(address as usize), bytes / size_of::<T>()) }
    }

    fn with_output<T: Pod>(&self, write: impl FnOnce(&mut [T])) {
        let (address, bytes) = self.0[self.0.len() - 1];
        // SAFETY: it is a buffer in the host's memory, which nothing else uses meanwhile.
        write(unsafe {
            slice::from_raw_parts_mut(with_exposed_provenance_mut(address as usize), bytes / size_of::<T>())
        });
    }

    fn fill<T: Pod + Send>(&self, item: impl Fn(usize) -> T + Sync) {
        self.with_output(|out| out.par_iter_mut().enumerate().for_each(|(i, place)| *place = item(i)));
    }
}
