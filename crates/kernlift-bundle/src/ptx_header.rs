//! Finds the target and the kernels' signatures in PTX text. Instructions are skipped, so any PTX version will do.

use crate::{Element, Entry, EntryKind, Param, ParamKind, ReadError, Scalar, Target};

/// Directives, names, numbers and punctuation, without comments and strings.
pub fn words(ptx: &str) -> Vec<&str> {
    let in_word = |c: char| c.is_ascii_alphanumeric() || "_$%".contains(c);
    let mut words = Vec::new();
    let mut rest = ptx.trim_start();
    while let Some(first) = rest.chars().next() {
        let skipped = [("//", "\n"), ("/*", "*/"), ("\"", "\"")]
            .into_iter()
            .find_map(|(open, close)| Some(rest.strip_prefix(open)?.split_once(close).map_or("", |(_, after)| after)));
        rest = skipped.unwrap_or_else(|| {
            let length = match first == '.' || in_word(first) {
                true => rest[1..].find(|c| !in_word(c)).map_or(rest.len(), |end| end + 1),
                false => first.len_utf8(),
            };
            words.push(&rest[..length]);
            &rest[length..]
        });
        rest = rest.trim_start();
    }
    words
}

pub fn target(words: &[&str]) -> Result<Target, ReadError> {
    if words.first() != Some(&".version") {
        return Err(ReadError::NotPtx("it does not begin with a `.version` directive in ASCII or UTF-8".into()));
    }
    let capability = words
        .iter()
        .skip_while(|word| **word != ".target")
        .find_map(|word| word.strip_prefix("sm_").or_else(|| word.strip_prefix("compute_")))
        .and_then(|name| name.trim_end_matches(char::is_alphabetic).parse().ok());
    capability.map(Target::Nvidia).ok_or_else(|| ReadError::NotPtx("it has no `.target sm_N` directive".into()))
}

pub fn entries(words: &[&str]) -> Result<Vec<Entry>, ReadError> {
    let mut entries = Vec::new();
    for declaration in words.split(|word| *word == ".entry").skip(1) {
        let header_end = declaration.iter().position(|word| matches!(*word, "{" | ";"));
        let (header, ending) = declaration.split_at(header_end.unwrap_or(0));
        let [symbol, header @ ..] = header else {
            return Err(ReadError::NotPtx("an `.entry` has no name or no body".into()));
        };
        // A `.pragma` may stand between the parameters and the body, and ends in a semicolon too.
        if ending[0] == ";" && !header.contains(&".pragma") {
            continue;
        }
        let params = header.split(|word| *word == ".param").skip(1).map(param).collect::<Option<_>>();
        let params = params.ok_or_else(|| ReadError::NotPtx(format!("cannot read the parameters of `{symbol}`")))?;
        entries.push(Entry {
            name: source_name(symbol),
            symbol: symbol.to_string(),
            kind: EntryKind::Kernel,
            params,
            structs: Default::default(),
        });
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

fn source_name(symbol: &str) -> String {
    let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
    // Without the prefix, a plain name such as `f` would be read as a mangled type.
    let mangled = symbol.starts_with("_Z").then(|| cpp_demangle::Symbol::new(symbol).ok()).flatten();
    mangled.and_then(|mangled| mangled.demangle_with_options(&options).ok()).unwrap_or_else(|| symbol.into())
}
