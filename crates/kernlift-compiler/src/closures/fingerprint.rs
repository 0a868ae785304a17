//! What a launch reaches, and a number that changes whenever its compiled code might.

use indexmap::IndexSet;
use kernlift_bundle::closures::Line;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::choices::{self, Choice};
use super::crates::{Crates, Node};
use super::{Launch, Recipe, digest};
use crate::{Result, names, passes};

/// The definitions that a root leads to, short of the standard library.
pub struct Reach {
    /// The root is first.
    pub nodes: IndexSet<Node>,
    pub digest: u64,
    /// The mutable statics among them.
    pub state: Vec<Node>,
    lines: Vec<Line>,
    reads_lines: bool,
}

impl Reach {
    pub fn from(crates: &Crates, root: Node) -> Result<Self> {
        Ok(Self::unless(crates, root, |_| false)?.expect("no symbol stops it"))
    }

    /// `None` as soon as the walk meets a symbol that `stops` it.
    pub fn unless(crates: &Crates, root: Node, stops: impl Fn(&str) -> bool) -> Result<Option<Self>> {
        let (mut nodes, mut state, mut digest) = (IndexSet::from([root]), Vec::new(), Xxh3Default::new());
        let (mut lines, mut reads_lines, mut next) = (Vec::new(), false, 0);
        while let Some(&node) = nodes.get_index(next) {
            let (symbols, symbol) = (&crates.code(node.unit)?.symbols, crates.symbol(node)?);
            digest.update(&[symbol.body().digest, symbol.body().lines.order].map(u64::to_le_bytes).concat());
            lines.extend(&symbol.body().lines.distinct);
            reads_lines |= symbol.body().lines.are_read;
            state.extend(symbol.body().state.map(|_| node));
            // The other names are made up, and depend on the rest of the unit.
            if names::is_mangled(&symbol.name) || !symbol.body().is_local {
                digest.update(symbol.name.as_bytes());
            }
            for name in symbol.body().references.iter().map(|&at| &symbols[at].name) {
                if stops(name) {
                    return Ok(None);
                }
                reads_lines |= name.contains("5panic8location");
                match crates.definition(node.unit, name)?.filter(|it| nodes.contains(it) || !passes::is_cut(name)) {
                    Some(named) => digest.update(&nodes.insert_full(named).0.to_le_bytes()),
                    None => digest.update(name.as_bytes()),
                }
            }
            next += 1;
        }
        Ok(Some(Self { nodes, digest: digest.digest(), state, lines, reads_lines }))
    }
}

/// Equal digests mean that the code is the same, once each of the lines is replaced by the other's.
#[derive(Clone, Serialize, Deserialize)]
pub struct Fingerprint {
    pub digest: u64,
    pub lines: Vec<Line>,
}

/// One for each launch.
pub fn of_all(crates: &Crates, launches: &[Launch], choices: &[Choice], recipe: &Recipe) -> Vec<Fingerprint> {
    let settings = digest(format!("{recipe:?} {}", crates.compiler));
    let alone = |launch: &Launch| {
        let mut reaches = Vec::from_iter(choices::open_to(launch, choices).map(|(_, choice)| &choice.reach));
        reaches.sort_by_key(|reach| reach.digest);
        reaches.push(&launch.reach);
        let digests = Vec::from_iter(reaches.iter().map(|reach| reach.digest));
        let lines = Vec::from_iter(reaches.iter().flat_map(|reach| reach.lines.iter().copied()));
        let pinned = (!recipe.lines_may_move || reaches.iter().any(|reach| reach.reads_lines)).then_some(&lines);
        let digest = digest(format!("{settings} {digests:?} {pinned:?}"));
        (Fingerprint { digest, lines }, reaches.iter().any(|reach| !reach.state.is_empty()))
    };
    let mut all: Vec<_> = launches.iter().map(alone).collect();
    // Launches share statics only if they are compiled together, so those that have any all change when one does.
    let mut stateful: Vec<_> = all.iter_mut().filter_map(|(own, has_state)| has_state.then_some(own)).collect();
    let together = stateful.iter().fold(0, |sum: u64, own| sum.wrapping_add(own.digest));
    stateful.iter_mut().for_each(|own| own.digest = digest(format!("{} {together}", own.digest)));
    all.into_iter().map(|(own, _)| own).collect()
}
