// Deflate and inflate, with zlib's checksum. About one item in eight runs, since each takes 300 KB.
// words: 2
use more_crates::miniz_oxide::{deflate, inflate};
use more_crates::{Input, digest};

more_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 2] {
    if input.below(8) != 0 {
        return [0; 2];
    }
    let packed = deflate::compress_to_vec_zlib(input.text("aaabbc ", 600).as_bytes(), input.below(10) as u8);
    [digest(&packed), digest(inflate::decompress_to_vec_zlib(&packed).unwrap())]
}
