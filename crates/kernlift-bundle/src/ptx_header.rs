//! Finds the target and the kernels' signatures in PTX text. Instructions are skipped, so any PTX version will do.

use std::iter;

use crate::limits::{PTX_KERNELS, PTX_SIGNATURE_WORDS};
use crate::{DemangleOptions, Element, Entry, EntryKind, Param, ParamKind, ReadError, Scalar, Target, demangle_cpp};

/// Directives, names, numbers and punctuation, without comments and strings.
fn words(mut rest: &str) -> impl Iterator<Item = &str> {
    let in_word = |c: char| c.is_ascii_alphanumeric() || "_$%".contains(c);
    iter::from_fn(move || {
        rest = rest.trim_start();
        while let Some(after) = after_comment_or_string(rest) {
            rest = after.trim_start();
        }
        let first = rest.chars().next()?;
        let length = match first == '.' || in_word(first) {
            true => rest[1..].find(|c| !in_word(c)).map_or(rest.len(), |end| end + 1),
            false => first.len_utf8(),
        };
        let word;
        (word, rest) = rest.split_at(length);
        Some(word)
    })
}

fn after_comment_or_string(text: &str) -> Option<&str> {
    let (opening, close) = match text.as_bytes() {
        [b'/', b'/', ..] => (2, "\n"),
        [b'/', b'*', ..] => (2, "*/"),
        [b'"', ..] => (1, "\""),
        _ => return None,
    };
    Some(text[opening..].split_once(close).map_or("", |(_, after)| after))
}

pub fn target(ptx: &str) -> Result<Target, ReadError> {
    let mut words = words(ptx);
    if words.next() != Some(".version") {
        return Err(ReadError::NotPtx("it does not begin with a `.version` directive in ASCII or UTF-8".into()));
    }
    let capability = words
        .skip_while(|word| *word != ".target")
        .find_map(|word| word.strip_prefix("sm_").or_else(|| word.strip_prefix("compute_")))
        .and_then(|name| name.trim_end_matches(char::is_alphabetic).parse().ok());
    capability.map(Target::Nvidia).ok_or_else(|| ReadError::NotPtx("it has no `.target sm_N` directive".into()))
}

pub fn entries(ptx: &str) -> Result<Vec<Entry>, ReadError> {
    let incomplete = || ReadError::NotPtx("an `.entry` has no name or no body".into());
    let (mut words, mut entries, mut word_count) = (words(ptx), Vec::new(), 0);
    while words.any(|word| word == ".entry") {
        let mut signature = Vec::new();
        let ending = loop {
            match words.next().filter(|word| *word != ".entry").ok_or_else(incomplete)? {
                ending @ ("{" | ";") => break ending,
                word => signature.push(word),
            }
            word_count += 1;
            PTX_SIGNATURE_WORDS.check(word_count)?;
        };
        let (&symbol, rest) = signature.split_first().ok_or_else(incomplete)?;
        // A `.pragma` may stand between the parameters and the body, and ends in a semicolon too.
        if ending == ";" && !rest.contains(&".pragma") {
            continue;
        }
        let params = rest.split(|word| *word == ".param").skip(1).map(param).collect::<Option<_>>();
        let params = params.ok_or_else(|| ReadError::NotPtx(format!("cannot read the parameters of `{symbol}`")))?;
        let name = demangle_cpp(symbol, &DemangleOptions::new().no_params().no_return_type());
        entries.push(Entry::new(name.unwrap_or(symbol.into()), symbol.into(), EntryKind::Kernel, params));
        PTX_KERNELS.check(entries.len())?;
    }
    Ok(entries)
}

/// Takes the words after `.param`, such as `.align 8 .b8 name [ 16 ] ,`.
fn param(words: &[&str]) -> Option<Param> {
    let words = words.split(|word| matches!(*word, "," | ")")).next()?;
    let (class, bits) = words.iter().find_map(|word| {
        let (class, bits) = word.strip_prefix('.')?.split_at_checked(1)?;
        Some((class, bits.parse::<u8>().ok()?))
    })?;
    let size = u32::from(bits / 8);
    let kind = match (words, class, bits) {
        ([.., "[", count, "]"], ..) => ParamKind::Bytes(size.checked_mul(count.parse().ok()?)?),
        _ if words.contains(&".ptr") => {
            ParamKind::Pointer { element: Element { scalar: None, size: 0 }, writable: true }
        }
        (_, "f", 32) => ParamKind::Scalar(Scalar::F32),
        (_, "f", 64) => ParamKind::Scalar(Scalar::F64),
        // nvcc declares signed integers and pointers as `.u` too.
        (_, "u" | "s", 8 | 16 | 32 | 64) => ParamKind::Bits(bits),
        _ => ParamKind::Bytes(size),
    };
    Some(Param { name: String::new(), kind })
}
