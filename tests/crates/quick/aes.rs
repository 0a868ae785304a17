// Key schedules, and blocks both ways, alone and in batches. The host uses AES-NI for these.
// words: 2
use quick_crates::aes::cipher::{BlockCipherDecrypt, BlockCipherEncrypt, KeyInit};
use quick_crates::aes::{Aes128, Aes256, Block};
use quick_crates::{Input, digest};

quick_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 2] {
    let mut blocks = [(); 9].map(|()| Block::from(input.bytes::<16>()));
    let count = 1 + input.below(9);
    Aes128::new(&input.bytes::<16>().into()).encrypt_blocks(&mut blocks[..count]);
    let mut block = blocks[0];
    Aes256::new(&input.bytes::<32>().into()).decrypt_block(&mut block);
    [digest(blocks), digest(block)]
}
