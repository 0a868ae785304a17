// The shortest text of floats of every size.
// words: 4
use quick_crates::{Input, digest, ryu};

quick_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 4] {
    let mut buffer = ryu::Buffer::new();
    [
        digest(buffer.format(f64::from_bits(input.word()))),
        digest(buffer.format(f64::from_bits(input.word() >> 13))),
        digest(buffer.format(input.below(100_000) as f64 / 100.0)),
        digest(buffer.format(f32::from_bits(input.word() as u32))),
    ]
}
