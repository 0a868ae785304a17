//! No text makes the simulator panic. `PROPTEST_CASES` sets how many are tried.

use kernlift_ptx_sim::Device;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::device::EVERY_FORM;
use crate::gpu::{eval_ptx, linear};
use crate::instructions::table;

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

/// Loads `text` and, if that works, runs its entries with a valid pointer in every word of their parameters.
fn exercise(text: &str) {
    let mut device = Device::new();
    let module = match device.load(text) {
        Ok(module) => module,
        Err(error) => {
            return assert!(error.ptx_line().is_some_and(|line| line as usize <= text.lines().count()), "{error}");
        }
    };
    let pointer = device.allocate(2048).unwrap().to_le_bytes();
    for entry in module.entries() {
        let parameters: Vec<_> = pointer.into_iter().cycle().take(entry.parameter_bytes).collect();
        if let Err(error) = device.launch(&module, &entry.name, linear(1, 33), &parameters) {
            assert!(!error.to_string().is_empty());
        }
    }
}

fn config() -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(5000, |cases| cases.parse().unwrap());
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn mutated_modules(text in mutated(vec![EVERY_FORM])) {
        exercise(&text);
    }

    #[test]
    fn mutated_instructions(code in mutated(table().map(|(code, ..)| code).collect())) {
        exercise(&eval_ptx(&code));
    }
}

#[test]
fn truncated_modules() {
    (1..EVERY_FORM.len()).for_each(|end| exercise(&EVERY_FORM[..end]));
}

#[test]
fn deep_nesting_is_refused() {
    for opener in ["{", "mov.b32 d32, (", "mov.b32 d32, -", "x: .callprototype _ {"] {
        let (prefix, repeated) = opener.split_at(if opener.starts_with("mov") { opener.len() - 1 } else { 0 });
        let error = Device::new().load(&eval_ptx(&(prefix.to_owned() + &repeated.repeat(100_000)))).unwrap_err();
        assert!(error.message().contains("nesting"), "{error}");
    }
}
