//! The constants by which the runtime marks a launch, and the types of the closures.

use std::collections::BTreeMap;

use kernlift_bundle::closures::{SITE_MAGIC, Shape};
use kernlift_llvm::{Function, Module};
use serde::{Deserialize, Serialize};

use super::Summary;
use crate::closures::shape::{self, Unfit};
use crate::passes::closures::is_entry;
use crate::references::symbols_in;
use crate::{Error, Result};

#[derive(Serialize, Deserialize)]
pub struct Launches {
    pub sites: Vec<Site>,
    /// Whether another version of the runtime made one.
    pub has_foreign_site: bool,
    /// Those that this unit defines, by symbol.
    pub entries: BTreeMap<String, Entry>,
}

/// The symbols of its two functions.
#[derive(Serialize, Deserialize)]
pub struct Site {
    pub key: String,
    pub entry: String,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub is_map: bool,
    /// Of the user's closure.
    pub path: Vec<String>,
    pub captures: std::result::Result<Shape, Unfit>,
}

impl Summary for Launches {
    const KIND: &str = "launches";

    fn of(module: &Module) -> Result<Self> {
        let mut launches = Self { sites: Vec::new(), has_foreign_site: false, entries: BTreeMap::new() };
        for constant in module.variables().into_iter().filter_map(|variable| variable.initializer()) {
            let named: Vec<_> = symbols_in(constant).into_iter().map(|global| global.name()).collect();
            let magic = || constant.element(0)?.as_bytes();
            match &named[..] {
                [key, entry] if is_entry(entry) && magic().is_some_and(|magic| magic == SITE_MAGIC) => {
                    launches.sites.push(Site { key: key.clone(), entry: entry.clone() });
                }
                _ => launches.has_foreign_site |= named.iter().any(|name| is_entry(name)),
            }
        }
        for function in module.definitions().into_iter().filter(|function| is_entry(&function.name())) {
            launches.entries.insert(function.name(), Entry::of(function)?);
        }
        Ok(launches)
    }
}

impl Entry {
    fn of(function: Function) -> Result<Self> {
        let work = shape::params(function).and_then(|params| params.last().copied());
        let work = work.ok_or_else(|| Error::Internal(format!("`{}` has no debug info", function.name())))?.base();
        Ok(Self { is_map: function.params().len() == 2, path: shape::users_closure(work), captures: shape::of(work) })
    }
}
