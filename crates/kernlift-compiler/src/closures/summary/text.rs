//! Digests of definitions, from a module's text, which alone has every flag and attribute.
//!
//! The text numbers metadata and groups of attributes by their place in the module, so each such number is replaced by
//! a digest of what it stands for.

use std::collections::HashMap;

use xxhash_rust::xxh3::Xxh3Default;

/// Starts the name of each definition, before its number.
pub const NUMBERED: &str = "kernlift.defined.";

/// Lines are left out.
const LINE_FIELDS: [&str; 4] = [" = !DILocation(line: ", " = distinct !DILocation(line: ", "line: ", "scopeLine: "];

struct Digester<'a> {
    /// The text of each `!1`, `#2` and named type.
    meanings: HashMap<&'a str, &'a str>,
    known: HashMap<&'a str, u64>,
}

pub fn digests(module: &str) -> HashMap<usize, u64> {
    let (mut meanings, mut definitions) = (HashMap::new(), Vec::new());
    let mut rest = module;
    while !rest.is_empty() {
        let end = if rest.starts_with("define ") { "\n}\n" } else { "\n" };
        let (item, after) = rest.split_once(end).unwrap_or((rest, ""));
        let item = item.strip_prefix("attributes ").unwrap_or(item);
        if item.starts_with(['!', '#', '%']) {
            meanings.extend(item.split_at_checked(token_length(item)));
        } else if item.starts_with('@') || item.starts_with("define ") {
            definitions.extend(number_of(item).map(|number| (number, item)));
        }
        rest = after;
    }
    let mut digester = Digester { meanings, known: HashMap::new() };
    definitions.into_iter().map(|(number, text)| (number, digester.digest(text))).collect()
}

fn number_of(definition: &str) -> Option<usize> {
    let name = &definition[definition.find('@')?..];
    name[1..token_length(name)].strip_prefix(NUMBERED)?.parse().ok()
}

/// Of the string at the start of `text`, or of the sign there and the name that follows it.
fn token_length(text: &str) -> usize {
    let opening = [0, 1].into_iter().find(|&at| text.as_bytes().get(at) == Some(&b'"'));
    let length = match opening {
        Some(at) => text[at + 1..].find('"').map(|inside| at + inside + 2),
        None => text[1..].find(|it: char| !it.is_ascii_alphanumeric() && !"-$._".contains(it)).map(|name| name + 1),
    };
    length.unwrap_or(text.len())
}

impl<'a> Digester<'a> {
    fn digest(&mut self, mut text: &'a str) -> u64 {
        let mut digest = Xxh3Default::new();
        while let Some(start) = text.bytes().position(|byte| matches!(byte, b'"' | b'@' | b'!' | b'#' | b'%')) {
            let (token, rest) = text[start..].split_at(token_length(&text[start..]));
            digest.update(&text.as_bytes()[..=start]);
            if let Some(meaning) = self.meaning(token) {
                digest.update(&meaning.to_le_bytes());
            }
            let is_number = token.starts_with(['!', '#']) && token[1..].starts_with(|it: char| it.is_ascii_digit());
            if !is_number && !token.starts_with('@') {
                digest.update(token.as_bytes());
            }
            text = rest;
        }
        digest.update(text.as_bytes());
        digest.digest()
    }

    fn meaning(&mut self, token: &'a str) -> Option<u64> {
        if let Some(&known) = self.known.get(token) {
            return Some(known);
        }
        let text = *self.meanings.get(token)?;
        // A node may name itself.
        self.known.insert(token, 0);
        // Every edit of a file changes its checksum, and a unit lists all that is in it.
        let ends = [", checksumkind: ", "!DICompileUnit("].into_iter().filter_map(|start| text.find(start));
        let fields = text[..ends.min().unwrap_or(text.len())].split(", ");
        let is_line = |field: &&str| LINE_FIELDS.iter().any(|name| field.starts_with(name)) && text.contains("!DI");
        let digests = fields.filter(|field| !is_line(field)).flat_map(|field| self.digest(field).to_le_bytes());
        let digest = super::digest(Vec::from_iter(digests));
        self.known.insert(token, digest);
        Some(digest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MODULE: &str = "%pair = type { i32, i32 }\n\
        @kernlift.defined.0 = internal constant [3 x i8] c\"@a!\"\n\
        define internal void @kernlift.defined.1(ptr %p) #0 {\n\
        \x20 %q = getelementptr %pair, ptr %p, i64 1, !dbg !3\n  call void @other(ptr %q)\n  ret void\n}\n\
        attributes #0 = { nounwind }\n\
        !3 = !DILocation(line: 7, column: 2, scope: !4)\n\
        !4 = distinct !{!4, !5}\n\
        !5 = !DIFile(filename: \"a.rs\", checksumkind: CSK_MD5, checksum: \"11\")\n";

    fn changed_by(old: &str, new: &str) -> Vec<usize> {
        assert!(MODULE.contains(old));
        let (before, after) = (digests(MODULE), digests(&MODULE.replace(old, new)));
        (0..2).filter(|number| before[number] != after[number]).collect()
    }

    #[test]
    fn numbering_names_lines_and_checksums_do_not_count() {
        for (old, new) in [("!3", "!30"), ("#0", "#5"), ("7", "8"), ("@other", "@\"an other\""), ("\"11\"", "\"22\"")] {
            assert_eq!(changed_by(old, new), [0; 0], "{old}");
        }
    }

    #[test]
    fn what_the_numbers_stand_for_counts() {
        for (old, new) in [("i32, i32", "i32, i64"), ("nounwind", "cold"), ("column: 2", "column: 3"), ("a.rs", "b.rs")]
        {
            assert_eq!(changed_by(old, new), [1], "{old}");
        }
        assert_eq!(changed_by("@a!", "@b!"), [0]);
    }
}
