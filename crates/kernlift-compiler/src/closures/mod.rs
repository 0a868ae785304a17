//! Compiles the closures that a program launches, from the bitcode that `cargo_build` kept of its crates.
//!
//! A relink must cost next to nothing, so all that is needed to find the launches and to tell whether they changed
//! comes from summaries of units, which are kept on disk.

mod cache;
mod choices;
mod compile;
mod crates;
mod disk;
mod fingerprint;
mod phases;
mod places;
mod record;
mod selection;
mod shape;
mod statics;
mod summary;

use std::collections::HashSet;
use std::path::Path;

use kernlift_bundle::Target;
use kernlift_bundle::closures::{Shape, Table};

pub use crates::Crates;
pub use disk::{digest, read_json, write_json, write_whole};
pub use record::Record;
pub use summary::symbol_number;

use crate::check::refuse_if_any;
use crate::names::SourcePath;
use crate::{Error, Options, Result};
use cache::Cache;
use crates::Node;
use fingerprint::Reach;

/// How to compile.
#[derive(Debug)]
pub struct Recipe {
    pub targets: Vec<Target>,
    pub options: Options,
    /// Whether to reuse code that edits have only moved. Its faults then have the new lines, its debug info the old.
    pub lines_may_move: bool,
}

#[derive(Default)]
pub struct Compiled {
    pub table: Table,
    pub bundles: Vec<Vec<u8>>,
    /// Whole diagnostics, about functions that the host must not choose.
    pub warnings: Vec<String>,
}

/// A type of closure that is launched.
struct Launch {
    entry: Node,
    key: Node,
    is_map: bool,
    path: SourcePath,
    captures: Shape,
    reach: Reach,
}

/// What is compiled is kept in `folder` for the next time.
pub fn compile(crates: &Crates, recipe: &Recipe, folder: &Path) -> Result<Compiled> {
    let launches = find_launches(crates)?;
    let mut choices = choices::find(crates, &launches)?;
    statics::check(crates, &launches, &mut choices)?;

    let fingerprints = fingerprint::of_all(crates, &launches, &choices, recipe);
    let mut cache = Cache::open(folder, &fingerprints);
    let changed = launches.iter().zip(&fingerprints).filter(|(_, fingerprint)| !cache.holds(fingerprint));
    let (changed, their_fingerprints): (Vec<_>, Vec<_>) = changed.unzip();
    if !changed.is_empty() {
        cache.add(&their_fingerprints, compile::run(crates, &changed, &choices, recipe)?)?;
    }
    cache.finish(&launches, &fingerprints, &choices)
}

fn find_launches(crates: &Crates) -> Result<Vec<Launch>> {
    let (mut launches, mut refusals, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for unit in crates.units_above_runtime() {
        if !crates.symbols(unit)?.may_launch {
            continue;
        }
        let found = crates.launches(unit)?;
        if found.has_foreign_site {
            return Err(Error::Input(format!(
                "this program's kernlift is not of the same version as `cargo kernlift`, which is {}\n  = help: \
                 install the kernlift-cli that has the dependency's version",
                env!("CARGO_PKG_VERSION")
            )));
        }
        for site in found.sites.iter().filter(|site| seen.insert(site.entry.clone())) {
            let lost = || Error::Internal(format!("no bitcode defines the launch `{}`", site.entry));
            let entry = crates.definition(unit, &site.entry)?.ok_or_else(lost)?;
            let key = crates.definition(unit, &site.key)?.ok_or_else(lost)?;
            let described = crates.launches(entry.unit)?.entries.get(&site.entry).ok_or_else(lost)?;
            let path = SourcePath { segments: described.path.clone(), is_rust: true };
            let reach = Reach::from(crates, entry)?;
            match &described.captures {
                Ok(captures) => {
                    launches.push(Launch {
                        entry,
                        key,
                        is_map: described.is_map,
                        path,
                        captures: captures.clone(),
                        reach,
                    });
                }
                Err(unfit) => refusals.push(places::refuse_capture(crates, &reach, &path, unfit)?),
            }
        }
    }
    refuse_all(refusals).map(|()| launches)
}

/// One closure may be launched in several ways, as a reduction's is.
fn refuse_all(refusals: Vec<String>) -> Result<()> {
    refuse_if_any(&Vec::from_iter(indexmap::IndexSet::<String>::from_iter(refusals)))
}
