//! Refuses a mutable `static` that the host and a device would each have a differing copy of.

use std::collections::HashSet;

use super::choices::Choice;
use super::crates::{Crates, Node};
use super::fingerprint::Reach;
use super::places::Linked;
use super::summary::State;
use super::{Launch, refuse_all, symbol_number};
use crate::check::Diagnostic;
use crate::names::SourcePath;
use crate::{Result, passes};

const HELP: &str = "read it on the host and capture the value, or keep it in a `Buffer`; \
    a `LazyLock` computes its value on each device";

struct Program<'a> {
    crates: &'a Crates,
    /// The functions that some device runs.
    on_device: HashSet<&'a str>,
}

pub fn check(crates: &Crates, launches: &[Launch], choices: &mut [Choice]) -> Result<()> {
    let mut program = Program { crates, on_device: HashSet::new() };
    launches.iter().try_for_each(|launch| program.add(&launch.reach))?;
    let refusals = launches.iter().map(|launch| program.refusal(&launch.reach, Some(&launch.path)));
    refuse_all(refusals.filter_map(Result::transpose).collect::<Result<_>>()?)?;

    // These come last, since the host may well be all that ever calls one.
    choices.iter().try_for_each(|choice| program.add(&choice.reach))?;
    for choice in choices.iter_mut().filter(|choice| choice.refusal.is_none()) {
        choice.refusal = program.refusal(&choice.reach, None)?;
    }
    Ok(())
}

impl Program<'_> {
    fn add(&mut self, reach: &Reach) -> Result<()> {
        for &node in &reach.nodes {
            self.on_device.insert(&self.crates.symbol(node)?.name);
        }
        Ok(())
    }

    /// Without a `path`, the code goes by the name of its first function.
    fn refusal(&self, reach: &Reach, path: Option<&SourcePath>) -> Result<Option<String>> {
        let stale = |&variable: &Node| self.host_user(variable).map(|user| Some((variable, user?))).transpose();
        let Some((variable, user)) = reach.state.iter().find_map(stale).transpose()? else { return Ok(None) };
        let (code, variable) = (Linked::of(self.crates, reach)?, &self.crates.symbol(variable)?.name);
        let path = path.cloned().unwrap_or_else(|| SourcePath::of(&code.start().symbol));
        let [name, user] =
            [variable, &self.crates.symbol(user)?.name].map(|it| SourcePath::of(it).seen_from(path.crate_name()));
        let title = format!(
            "`{}` cannot run on a device: it would have its own copy of the static `{name}`, which may change and \
             which `{user}` uses on the host",
            path.within_crate().join("::")
        );
        Ok(Some(Diagnostic::at(code.use_of(variable), title, HELP).render()))
    }

    /// A function that only the host runs and that leads to `variable`, if anything may write that.
    fn host_user(&self, variable: Node) -> Result<Option<Node>> {
        let state = self.crates.symbol(variable)?.body().state;
        if state == Some(State::Lazy) || !self.may_be_written(variable)? {
            return Ok(None);
        }
        // Each with the first function on the way that no device runs.
        let (mut pending, mut seen) = (vec![(variable, None)], HashSet::new());
        while let Some((node, host_user)) = pending.pop() {
            for user in self.users(node)?.into_iter().filter(|&user| seen.insert(user)) {
                let symbol = self.crates.symbol(user)?;
                let is_hosts = symbol.body().is_function && !self.on_device.contains(symbol.name.as_str());
                let is_shared_cache =
                    state == Some(State::Cache) && host_user.is_none() && symbol.body().is_function && !is_hosts;
                // The runtime calls every closure on the host, but only where there are no devices.
                if is_shared_cache || passes::closures::is_work(&symbol.name) {
                    continue;
                }
                let host_user = host_user.or(is_hosts.then_some(user));
                // A library's function counts only if the program can get to it.
                if is_hosts && self.crates.is_in_root(user.unit) {
                    return Ok(host_user);
                }
                pending.push((user, host_user));
            }
        }
        Ok(None)
    }

    fn may_be_written(&self, variable: Node) -> Result<bool> {
        let mut mentions = self.mentions(variable)?.into_iter();
        mentions.try_fold(false, |may, mention| Ok(may || self.crates.symbol(mention)?.may_be_written))
    }

    /// The definition, and its declarations in other units.
    fn mentions(&self, node: Node) -> Result<Vec<Node>> {
        let (symbol, mut mentions) = (self.crates.symbol(node)?, vec![node]);
        let number = symbol_number(&symbol.name);
        for unit in self.crates.users_units().filter(|_| !symbol.body().is_local) {
            if self.crates.symbols(unit)?.imported.binary_search(&number).is_ok() {
                mentions.extend(self.crates.code(unit)?.index_of(&symbol.name).map(|symbol| Node { unit, symbol }));
            }
        }
        Ok(mentions)
    }

    fn users(&self, node: Node) -> Result<Vec<Node>> {
        let mut users = Vec::new();
        for Node { unit, symbol: used } in self.mentions(node)? {
            let symbols = self.crates.code(unit)?.symbols.iter().enumerate();
            let using = symbols.filter(|(_, it)| it.body.as_ref().is_some_and(|body| body.references.contains(&used)));
            users.extend(using.map(|(symbol, _)| Node { unit, symbol }));
        }
        Ok(users)
    }
}
