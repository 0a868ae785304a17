// Trait objects, closures and function pointers that are chosen at run time, behind `black_box`.
// prebuilt: -Copt-level=3
use std::hint::black_box;

trait Shape {
    fn area(&self) -> u64;
    fn sides(&self) -> u64;
}

struct Square(u64);
struct Triangle(u64, u64);

impl Shape for Square {
    fn area(&self) -> u64 {
        self.0 * self.0
    }
    fn sides(&self) -> u64 {
        4
    }
}

impl Shape for Triangle {
    fn area(&self) -> u64 {
        // fault 1, item 1: attempt to divide by zero
        self.0 * 1000 / self.1
    }
    fn sides(&self) -> u64 {
        3
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernel(i: u64, input: *const u64, out: *mut u64) {
    let (selector, x) = unsafe { (*input, *input.add(i as usize)) };
    let (square, triangle) = (Square(x >> 40), Triangle(x & 0xffff, 1 - selector));
    let shape = black_box([&square as &dyn Shape, &triangle][i as usize % 2]);
    let (add, flip) = (|v: u64| v.wrapping_add(x), |v: u64| v ^ i);
    let step: &dyn Fn(u64) -> u64 = if x & 8 == 0 { &add } else { &flip };
    let finish = black_box([u64::swap_bytes, u64::reverse_bits, |v| v / 3][(x % 3) as usize]);
    unsafe { *out.add(i as usize) = finish(step(shape.area() * 8 + shape.sides())) };
}
