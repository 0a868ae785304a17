//! The bundles of earlier links. Each is kept for as long as one of its launches is unchanged.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use kernlift_bundle::closures::{self, Packed, Slot};
use serde::{Deserialize, Serialize};

use super::choices::Choice;
use super::compile::Batch;
use super::summary::{read_json, write_json, write_whole};
use super::{Compiled, Launch, digest};
use crate::{Result, input};

const INDEX: &str = "bundles.json";

pub struct Cache<'a> {
    folder: &'a Path,
    bundles: Vec<Cached>,
}

#[derive(Serialize, Deserialize)]
struct Cached {
    file: String,
    /// The fingerprint and the key of each entry.
    entries: Vec<(u64, u64)>,
    slots: BTreeMap<u64, Slot>,
}

impl<'a> Cache<'a> {
    pub fn open(folder: &'a Path, fingerprints: &[u64]) -> Self {
        let mut bundles: Vec<Cached> = read_json(&folder.join(INDEX)).unwrap_or_default();
        let is_of_use = |bundle: &Cached| bundle.entries.iter().any(|(it, _)| fingerprints.contains(it));
        bundles.retain(|bundle| is_of_use(bundle) && folder.join(&bundle.file).exists());
        Self { folder, bundles }
    }

    pub fn holds(&self, fingerprint: u64) -> bool {
        self.find(fingerprint).is_some()
    }

    /// The bundle and the entry. The newest is taken, so that launches which were compiled together stay together.
    fn find(&self, fingerprint: u64) -> Option<(usize, usize)> {
        let entry_in = |bundle: &Cached| bundle.entries.iter().position(|entry| entry.0 == fingerprint);
        self.bundles.iter().enumerate().rev().find_map(|(at, bundle)| Some((at, entry_in(bundle)?)))
    }

    pub fn add(&mut self, fingerprints: &[u64], Batch { bundle, keys, slots }: Batch) -> Result<()> {
        let bytes = bundle.to_bytes();
        let file = format!("{:016x}.klb", digest(&bytes));
        write_whole(&self.folder.join(&file), &bytes)?;
        self.bundles.push(Cached { file, entries: fingerprints.iter().copied().zip(keys).collect(), slots });
        Ok(())
    }

    /// Every launch must be held by now.
    pub fn finish(self, launches: &[Launch], fingerprints: &[u64], choices: &[Choice]) -> Result<Compiled> {
        write_json(&self.folder.join(INDEX), &self.bundles)?;
        let paths: Vec<PathBuf> = self.bundles.iter().map(|bundle| self.folder.join(&bundle.file)).collect();
        for file in input::files_in(self.folder) {
            if file.extension() == Some("klb".as_ref()) && !paths.contains(&file) {
                let _ = fs::remove_file(file);
            }
        }

        let mut compiled = Compiled::default();
        for (launch, &fingerprint) in launches.iter().zip(fingerprints) {
            let (bundle, entry) = self.find(fingerprint).expect("what was missing has been added");
            let (key, captures) = (self.bundles[bundle].entries[entry].1, launch.captures.clone());
            compiled.table.launches.push(closures::Launch { key, bundle, entry, captures });
        }
        compiled.table.choices = choices.iter().map(|choice| choice.described.clone()).collect();
        let mut warnings = IndexSet::new();
        for (bundle, path) in self.bundles.iter().zip(&paths) {
            let compiled_as = |choice: &Choice| bundle.slots.get(&choice.reach.digest).cloned().unwrap_or(Slot::Absent);
            let slot = |choice: &Choice| choice.refusal.clone().map_or_else(|| compiled_as(choice), Slot::Refused);
            let (slots, bytes): (Vec<_>, _) = (choices.iter().map(slot).collect(), input::read_file(path)?);
            warnings.extend(
                slots.iter().filter_map(|it| if let Slot::Refused(why) = it { Some(why.clone()) } else { None }),
            );
            compiled.table.bundles.push(Packed { length: bytes.len(), slots });
            compiled.bundles.push(bytes);
        }
        compiled.warnings.extend(warnings);
        Ok(compiled)
    }
}
