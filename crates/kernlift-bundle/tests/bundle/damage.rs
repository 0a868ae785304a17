//! Changes a valid input in a few places. Most changes keep its syntax, so that they get far into a reader.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

const NUMBERS: [i128; 14] =
    [0, 1, 2, 7, 64, 129, 255, 65535, u32::MAX as i128, 1 << 32, 1 << 63, u64::MAX as i128, 1 << 64, -1];

#[derive(Clone, Debug)]
enum Change {
    Number(i128),
    /// Into another word of the input.
    Word(Index),
    Noise(Vec<u8>),
    Remove(usize),
    Repeat(usize),
    Truncate,
}

pub fn damaged(valid: impl Into<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let change = prop_oneof![
        8 => select(&NUMBERS).prop_map(Change::Number),
        3 => any::<Index>().prop_map(Change::Word),
        1 => vec(any::<u8>(), 1..4).prop_map(Change::Noise),
        1 => ".{1,3}".prop_map(|text| Change::Noise(text.into())),
        2 => (1..40usize).prop_map(Change::Remove),
        1 => (1..40usize).prop_map(Change::Repeat),
        1 => Just(Change::Truncate),
    ];
    let valid = valid.into();
    vec((any::<Index>(), change), 1..4).prop_map(move |changes| changes.into_iter().fold(valid.clone(), changed))
}

fn changed(bytes: Vec<u8>, (place, change): (Index, Change)) -> Vec<u8> {
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut pieces: Vec<_> = bytes.chunk_by(|one, next| is_in_word(one) && is_in_word(next)).collect();
    let starting = |fits: fn(&u8) -> bool, choice: Index| {
        let all: Vec<_> = (0..pieces.len()).filter(|&at| fits(&pieces[at][0])).collect();
        (!all.is_empty()).then(|| *choice.get(&all))
    };
    let at = place.index(bytes.len() + 1);
    let span = |length: usize| at..bytes.len().min(at + length);
    match change {
        Change::Number(number) => {
            let (Some(at), text) = (starting(u8::is_ascii_digit, place), number.to_string()) else { return bytes };
            [&pieces[..at], &[text.as_bytes()], &pieces[at + 1..]].concat().concat()
        }
        Change::Word(other) => {
            let [Some(at), Some(other)] = [place, other].map(|choice| starting(u8::is_ascii_alphabetic, choice)) else {
                return bytes;
            };
            pieces[at] = pieces[other];
            pieces.concat()
        }
        Change::Noise(noise) => [&bytes[..at], &noise, &bytes[span(1).end..]].concat(),
        Change::Remove(length) => [&bytes[..at], &bytes[span(length).end..]].concat(),
        Change::Repeat(length) => [&bytes[..span(length).end], &bytes[at..]].concat(),
        Change::Truncate => bytes[..at].to_vec(),
    }
}
