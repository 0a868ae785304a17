// Searches for bytes and substrings, both ways, through function pointers that are set on first use.
// words: 4
use more_crates::memchr::{memchr_iter, memchr3, memmem, memrchr2};
use more_crates::{Input, digest};

more_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 4] {
    let (text, needle) = (input.text("aaabbc", 300).into_bytes(), input.text("ab", 5).into_bytes());
    [
        digest((memchr3(b'c', b'x', b'y', &text), memrchr2(b'c', b'x', &text))),
        digest(memchr_iter(b'b', &text).count()),
        digest(memmem::find_iter(&text, &needle).collect::<Vec<_>>()),
        digest(memmem::rfind(&text, &needle)),
    ]
}
