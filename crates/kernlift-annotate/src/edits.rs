//! Changes to sources. Every byte outside them stays as it was.

use std::collections::BTreeMap;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::rc::Rc;

use crate::source::{Place, Source, shown};

/// One file, before and after.
#[non_exhaustive]
pub struct Change {
    /// Through no symbolic link, and relative if it lies in the current folder.
    pub path: PathBuf,
    /// Empty for a file that does not exist yet.
    pub old: Vec<u8>,
    pub new: Vec<u8>,
}

impl Change {
    /// A unified diff, for `patch -p0`.
    pub fn diff(&self) -> Vec<u8> {
        let name = self.path.as_os_str().as_bytes();
        // `patch` ends a name at a space, unless a tab follows.
        let end: &[u8] = if name.contains(&b' ') { b"\t\n" } else { b"\n" };
        let mut diff = [b"--- ", name, end, b"+++ ", name, end].concat();
        let mut hunks = Vec::new();
        diffy::PatchFormatter::new()
            .suppress_blank_empty(false)
            .write_patch_into(&diffy::create_patch_bytes(&self.old, &self.new), &mut hunks)
            .expect("a vector takes every write");
        diff.extend(hunks.split_inclusive(|&byte| byte == b'\n').skip(2).flatten());
        diff
    }
}

#[derive(PartialEq)]
struct Replacement {
    old: Range<usize>,
    new: Vec<u8>,
}

#[derive(Default)]
pub struct Edits(BTreeMap<PathBuf, (Rc<Source>, Vec<Replacement>)>);

impl Edits {
    /// A `\n` in `text` becomes the file's own line ending. The same edit twice counts once.
    pub fn replace(&mut self, source: &Rc<Source>, old: Range<usize>, text: impl AsRef<[u8]>) {
        let lines: Vec<_> = text.as_ref().split(|&byte| byte == b'\n').collect();
        let replacement = Replacement { old, new: lines.join(source.line_ending()) };
        let (_, replacements) = self.0.entry(source.path.clone()).or_insert_with(|| (source.clone(), Vec::new()));
        if !replacements.contains(&replacement) {
            replacements.push(replacement);
        }
    }

    pub fn insert(&mut self, place: &Place, text: impl AsRef<[u8]>) {
        self.replace(&place.source, place.offset..place.offset, text);
    }

    /// Inserts whole lines before all other edits at `place`, breaking its line if other text comes first.
    pub fn insert_lines(&mut self, place: &Place, lines: impl AsRef<[u8]>) {
        let start = place.source.start_of_line(place.offset);
        if place.source.text[start..place.offset].trim_ascii().is_empty() {
            self.replace(&place.source, start..start, lines);
        } else {
            self.insert(place, [b"\n", lines.as_ref()].concat());
        }
        self.0.entry(place.source.path.clone()).and_modify(|(_, replacements)| replacements.rotate_right(1));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn touches(&self, source: &Source) -> bool {
        self.0.contains_key(&source.path)
    }

    pub fn applied_to(&self, source: &Source) -> Vec<u8> {
        let mut replacements: Vec<_> = self.0.get(&source.path).into_iter().flat_map(|(_, list)| list).collect();
        replacements.sort_by_key(|replacement| (replacement.old.start, replacement.old.end));
        let (mut text, mut copied) = (Vec::new(), 0);
        for Replacement { old, new } in replacements {
            text.extend(&source.text[copied..old.start.max(copied)]);
            text.extend(new);
            copied = copied.max(old.end);
        }
        text.extend(&source.text[copied..]);
        text
    }

    pub fn changes(&self) -> Vec<Change> {
        let change = |(source, _): &(Rc<Source>, _)| Change {
            path: shown(&source.path).to_owned(),
            old: source.text.clone(),
            new: self.applied_to(source),
        };
        self.0.values().map(change).collect()
    }
}
