//! What a launch reaches, and a number that changes whenever its compiled code might.

use indexmap::IndexSet;
use xxhash_rust::xxh3::Xxh3Default;

use super::choices::{self, Choice};
use super::crates::{Crates, Node};
use super::{Launch, digest};
use crate::{Result, names, passes};

/// The definitions that a root leads to, short of the standard library.
pub struct Reach {
    /// The root is first.
    pub nodes: IndexSet<Node>,
    pub digest: u64,
    /// The mutable statics among them.
    pub state: Vec<Node>,
}

impl Reach {
    pub fn from(crates: &Crates, root: Node) -> Result<Self> {
        Ok(Self::unless(crates, root, |_| false)?.expect("no symbol stops it"))
    }

    /// `None` as soon as the walk meets a symbol that `stops` it.
    pub fn unless(crates: &Crates, root: Node, stops: impl Fn(&str) -> bool) -> Result<Option<Self>> {
        let (mut nodes, mut state, mut digest) = (IndexSet::from([root]), Vec::new(), Xxh3Default::new());
        let mut next = 0;
        while let Some(&node) = nodes.get_index(next) {
            let (symbols, symbol) = (&crates.code(node.unit)?.symbols, crates.symbol(node)?);
            digest.update(&symbol.body().digest.to_le_bytes());
            state.extend(symbol.body().state.map(|_| node));
            // The other names are made up, and depend on the rest of the unit.
            if names::is_mangled(&symbol.name) || !symbol.body().is_local {
                digest.update(symbol.name.as_bytes());
            }
            for name in symbol.body().references.iter().map(|&at| &symbols[at].name) {
                if stops(name) {
                    return Ok(None);
                }
                match crates.definition(node.unit, name)?.filter(|it| nodes.contains(it) || !passes::is_cut(name)) {
                    Some(named) => digest.update(&nodes.insert_full(named).0.to_le_bytes()),
                    None => digest.update(name.as_bytes()),
                }
            }
            next += 1;
        }
        Ok(Some(Self { nodes, digest: digest.digest(), state }))
    }
}

/// One for each launch. `recipe` stands for the compiler and its settings.
pub fn of_all(launches: &[Launch], choices: &[Choice], recipe: u64) -> Vec<u64> {
    let alone = |launch: &Launch| {
        let reaches = choices::open_to(launch, choices).map(|(_, choice)| &choice.reach).chain([&launch.reach]);
        let (mut digests, states): (Vec<_>, Vec<_>) = reaches.map(|it| (it.digest, !it.state.is_empty())).unzip();
        digests.sort_unstable();
        (digest(format!("{recipe} {digests:?}")), states.contains(&true))
    };
    let alone: Vec<_> = launches.iter().map(alone).collect();
    // Launches share statics only if they are compiled together, so those that have any all change when one does.
    let stateful =
        alone.iter().filter(|(_, has_state)| *has_state).fold(0, |all: u64, (own, _)| all.wrapping_add(*own));
    alone
        .into_iter()
        .map(|(own, has_state)| if has_state { digest(format!("{own} {stateful}")) } else { own })
        .collect()
}
