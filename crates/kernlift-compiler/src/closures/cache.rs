//! The bundles of earlier links. Each is kept for as long as one of its launches is unchanged.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use kernlift_bundle::closures::{self, Line, Packed, Slot};
use serde::{Deserialize, Serialize};

use super::choices::Choice;
use super::compile::Batch;
use super::disk::{read_by_digest, read_json, write_by_digest, write_json};
use super::fingerprint::Fingerprint;
use super::{Compiled, Launch};
use crate::check::Diagnostic;
use crate::frame::Frame;
use crate::{Result, input};

const INDEX: &str = "index";

pub struct Cache<'a> {
    folder: &'a Path,
    bundles: Vec<Cached>,
}

#[derive(Serialize, Deserialize)]
struct Cached {
    file: String,
    #[serde(skip)]
    bytes: Vec<u8>,
    /// The fingerprint and the key of each entry.
    entries: Vec<(Fingerprint, u64)>,
    slots: BTreeMap<u64, Slot>,
}

impl Cached {
    fn entry_of(&self, launch: &Fingerprint) -> Option<usize> {
        self.entries.iter().position(|(entry, _)| entry.digest == launch.digest)
    }

    /// Where its lines are now. `None` if it holds none of `launches`, or cannot be made to tell their lines.
    fn moved_lines(&self, launches: &[Fingerprint]) -> Option<Vec<(Line, u32)>> {
        let (mut moved, mut is_of_use) = (BTreeMap::new(), false);
        for (entry, now) in launches.iter().filter_map(|now| Some((self.entry_of(now)?, now))) {
            is_of_use = true;
            for (then, now) in self.entries[entry].0.lines.iter().zip(&now.lines) {
                // One line may have become two.
                (*moved.entry(*then).or_insert(now.1) == now.1).then_some(())?;
            }
        }
        moved.retain(|then, now| then.1 != *now);
        let quotes_lines = self.slots.values().any(|slot| matches!(slot, Slot::Refused(_)));
        (is_of_use && (moved.is_empty() || !quotes_lines)).then(|| Vec::from_iter(moved))
    }
}

impl<'a> Cache<'a> {
    pub fn open(folder: &'a Path, fingerprints: &[Fingerprint]) -> Self {
        let listed: Vec<Cached> = read_json(&folder.join(INDEX)).unwrap_or_default();
        let of_use = listed.into_iter().filter(|bundle| bundle.moved_lines(fingerprints).is_some());
        let read = |bundle: Cached| Some(Cached { bytes: read_by_digest(&folder.join(&bundle.file))?, ..bundle });
        Self { folder, bundles: of_use.filter_map(read).collect() }
    }

    pub fn holds(&self, fingerprint: &Fingerprint) -> bool {
        self.find(fingerprint).is_some()
    }

    /// The bundle and the entry. The newest is taken, so that launches which were compiled together stay together.
    fn find(&self, fingerprint: &Fingerprint) -> Option<(usize, usize)> {
        self.bundles.iter().enumerate().rev().find_map(|(at, bundle)| Some((at, bundle.entry_of(fingerprint)?)))
    }

    pub fn add(&mut self, fingerprints: &[&Fingerprint], Batch { bundle, keys, slots }: Batch) -> Result<()> {
        let bytes = bundle.to_bytes();
        let file = write_by_digest(self.folder, "klb", &bytes)?;
        let entries = fingerprints.iter().copied().cloned().zip(keys).collect();
        self.bundles.push(Cached { file, bytes, entries, slots });
        Ok(())
    }

    /// Every launch must be held by now.
    pub fn finish(self, launches: &[Launch], fingerprints: &[Fingerprint], choices: &[Choice]) -> Result<Compiled> {
        write_json(&self.folder.join(INDEX), &self.bundles)?;
        let paths: Vec<PathBuf> = self.bundles.iter().map(|bundle| self.folder.join(&bundle.file)).collect();
        for file in input::files_in(self.folder) {
            if file.extension() == Some("klb".as_ref()) && !paths.contains(&file) {
                let _ = fs::remove_file(file);
            }
        }

        let mut compiled = Compiled::default();
        for (launch, fingerprint) in launches.iter().zip(fingerprints) {
            let (bundle, entry) = self.find(fingerprint).expect("what was missing has been added");
            let (key, captures) = (self.bundles[bundle].entries[entry].1, launch.captures.clone());
            compiled.table.launches.push(closures::Launch { key, bundle, entry, captures });
        }
        compiled.table.choices = choices.iter().map(|choice| choice.described.clone()).collect();
        let mut warnings = IndexSet::new();
        for bundle in self.bundles {
            let compiled_as = |choice: &Choice| bundle.slots.get(&choice.reach.digest).cloned().unwrap_or(Slot::Absent);
            let slot = |choice: &Choice| choice.refusal.clone().map_or_else(|| compiled_as(choice), Slot::Refused);
            let slots: Vec<_> = choices.iter().map(slot).collect();
            warnings.extend(
                slots.iter().filter_map(|it| if let Slot::Refused(why) = it { Some(why.clone()) } else { None }),
            );
            let moved = bundle.moved_lines(fingerprints).unwrap_or_default();
            compiled.table.bundles.push(Packed { length: bundle.bytes.len(), slots, moved });
            compiled.bundles.push(bundle.bytes);
        }
        // The user can do nothing about a library's, and most likely never chooses it.
        let is_own = |why: &String| Diagnostic::place_in(why).is_some_and(|it| !Frame::is_library_file(Path::new(it)));
        compiled.warnings.extend(warnings.into_iter().filter(is_own));
        Ok(compiled)
    }
}
