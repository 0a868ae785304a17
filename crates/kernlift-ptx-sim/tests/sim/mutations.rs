//! No text makes the simulator panic or take much memory. `PROPTEST_CASES` sets how many are tried.

use kernlift_ptx_sim::{Device, Module};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::checks;
use crate::device::EVERY_FORM;
use crate::gpu::{eval_ptx, linear};
use crate::instructions::table;
use crate::limits::load_within;

const ODD_WORDS: &str =
    "0 1 -1 3 64 255 4294967296 0xffffffffffffffff 1e9 é \" \\ /* _ {} [] () .v8 .b128 .b8 .pred .f64 .reg .param";

/// Splits before each dot and around other punctuation, so that modifiers and operands are words of their own.
fn words(text: &str) -> Vec<&str> {
    let is_plain = |c: char| c.is_alphanumeric() || "_%$".contains(c);
    let (mut words, mut start, mut previous) = (Vec::new(), 0, ' ');
    for (index, c) in text.char_indices() {
        if !is_plain(c) || !(is_plain(previous) || previous == '.') {
            words.push(&text[start..index]);
            start = index;
        }
        previous = c;
    }
    words.push(&text[start..]);
    words
}

/// Deletes, inserts or replaces a few words of one of `texts`, with words from any of them.
fn mutated(texts: Vec<&'static str>) -> impl Strategy<Value = String> {
    let donors = texts.iter().flat_map(|text| words(text)).filter(|word| !word.trim().is_empty());
    let donor =
        prop_oneof![3 => select(donors.collect::<Vec<_>>()), 1 => select(ODD_WORDS.split(' ').collect::<Vec<_>>())];
    (select(texts), prop::collection::vec((any::<Index>(), 0..4, donor), 1..3)).prop_map(|(text, edits)| {
        let mut words = words(text);
        for (at, action, donor) in edits {
            let at = at.index(words.len());
            match action {
                0 => words[at] = "",
                1 => words.insert(at, donor),
                _ => words[at] = donor,
            }
        }
        words.concat()
    })
}

/// Overwrites, inserts or deletes a few bytes.
fn garbled(text: &'static str) -> impl Strategy<Value = String> {
    let byte = prop_oneof![4 => 0x20..0x7f_u8, 1 => any::<u8>()];
    prop::collection::vec((any::<Index>(), 0..2_usize, prop::collection::vec(byte, 0..2)), 1..4).prop_map(|edits| {
        let mut bytes = text.as_bytes().to_vec();
        for (at, removed, inserted) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..at + removed, inserted);
        }
        String::from_utf8_lossy(&bytes).into_owned()
    })
}

/// Replaces a few runs of `pieces` with others, which may be repeated.
fn spliced(pieces: Vec<&'static str>) -> impl Strategy<Value = String> {
    let edit = (any::<[Index; 2]>(), 0..4_usize, 0..8_usize, select(&[1, 1, 1, 2, 100][..]));
    prop::collection::vec(edit, 1..3).prop_map(move |edits| {
        let mut result = pieces.clone();
        for ([to, from], removed, copied, times) in edits {
            let (to, from) = (to.index(result.len() - removed), from.index(pieces.len() - copied));
            result.splice(to..to + removed, pieces[from..from + copied].repeat(times));
        }
        result.concat()
    })
}

fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// An error must name a line of the text.
fn load(device: &mut Device, text: &str) -> Option<Module> {
    let is_in_text = |line: u32| line as usize <= text.lines().count();
    load_within(64, device, text).inspect_err(|error| assert!(error.ptx_line().is_some_and(is_in_text), "{error}")).ok()
}

/// Loads `text` and, if that works, runs its entries with a valid pointer in every word of their parameters.
fn exercise(text: &str) {
    let mut device = Device::new();
    let Some(module) = load(&mut device, text) else { return };
    let pointer = device.allocate(2048).unwrap().to_le_bytes();
    for entry in module.entries() {
        let parameters: Vec<_> = pointer.into_iter().cycle().take(entry.parameter_bytes).collect();
        if let Err(error) = device.launch(&module, &entry.name, linear(1, 33), &parameters) {
            assert!(!error.to_string().is_empty());
        }
    }
}

/// For tests whose cases take `cost` times as long as most.
fn config(cost: u32) -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(5000, |cases| cases.parse().unwrap()) / cost;
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(config(1))]

    #[test]
    fn mutated_modules(text in mutated(vec![EVERY_FORM])) {
        exercise(&text);
    }

    #[test]
    fn mutated_instructions(code in mutated(table().map(|(code, ..)| code).collect())) {
        exercise(&eval_ptx(&code));
    }

    #[test]
    fn garbled_modules(text in garbled(EVERY_FORM)) {
        exercise(&text);
    }

    #[test]
    fn spliced_modules(text in prop_oneof![spliced(words(EVERY_FORM)), spliced(lines(EVERY_FORM))]) {
        // A label that has moved may make a loop that rightly never ends.
        exercise(&text.replace("bra $L__done", "ret"));
        load(&mut Device::new(), &text);
    }
}

proptest! {
    #![proptest_config(config(10))]

    /// Its kernels loop, so they are only loaded.
    #[test]
    fn damaged_output_of_nvcc(
        text in prop_oneof![mutated(vec![&checks::PTX]), garbled(&checks::PTX), spliced(lines(&checks::PTX))]
    ) {
        load(&mut Device::new(), &text);
    }
}

#[test]
fn truncated_modules() {
    (1..EVERY_FORM.len()).for_each(|end| exercise(&EVERY_FORM[..end]));
}
