// Checksums, at once and combined from parts. The host uses carry-less products for these.
// words: 2
use more_crates::{Input, crc32fast};

more_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 2] {
    let message = input.bytes::<400>();
    let (start, end) = message.split_at(input.below(401));
    let [mut first, mut second] = [(); 2].map(|()| crc32fast::Hasher::new());
    first.update(start);
    second.update(end);
    first.combine(&second);
    [crc32fast::hash(start).into(), first.finalize().into()]
}
