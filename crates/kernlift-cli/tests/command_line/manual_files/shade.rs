use std::sync::atomic::{AtomicU32, Ordering};

trait Shape { fn area(&self) -> f32; }
struct Disc(f32);
struct Square(f32);
impl Shape for Disc { fn area(&self) -> f32 { self.0.powf(2.0) * 3.14 } }
impl Shape for Square { fn area(&self) -> f32 { self.0 * self.0 } }

fn fib(n: usize) -> u32 { if n < 2 { 1 } else { fib(n - 1) + fib(n - 2) } }
fn weight(x: f32) -> f32 { (-x).exp().sqrt() }
fn trace<T: std::fmt::Debug>(value: T) { eprintln!("{value:?}") }

pub fn shade(i: usize, hits: &[AtomicU32], out: &mut [f32]) {
    let shape: &dyn Shape = if i % 2 == 0 { &Disc(out[i]) } else { &Square(2.0) };
    let mut near = [out[i], 2.0, 1.0, out[0], 7.0];
    near.sort_unstable_by(|a, b| weight(*a).total_cmp(&weight(*b)));
    trace(i); trace(near);
    hits[0].fetch_add(fib(i), Ordering::Relaxed);
    out[i] = shape.area() + near[0];
}
