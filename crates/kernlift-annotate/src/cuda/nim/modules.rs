//! Nim writes one C++ file for each module, and only inline procs are in every file that calls them. Device code is not
//! linked across files, so the procs that a kernel needs from other modules are copied to the end of its own.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use super::{ON_DEVICE, is_generated, stub};
use crate::source::{Source, Sources};

/// A declaration at the top level.
struct Item {
    tokens: Range<usize>,
    name: usize,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// It may be repeated.
    Declaration,
    /// A type, or something `static`. Each file has its own.
    Local,
    /// The program has one, so the host's pass must not see a second.
    Function,
    Variable,
}

struct Module<'a> {
    source: &'a Source,
    items: Vec<Item>,
    by_name: HashMap<&'a [u8], Vec<usize>>,
}

/// The text of `source`, and after it what its device code needs from the files beside it. None if it needs nothing.
pub fn with_imports(source: &Rc<Source>, sources: &Sources) -> Option<Vec<u8>> {
    if !is_generated(source) {
        return None;
    }
    // The folder may hold files of earlier builds too. The newest come first.
    let mut files: Vec<_> = source.path.parent()?.read_dir().ok()?.flatten().collect();
    files.retain(|file| file.file_name().as_encoded_bytes().ends_with(b".nim.cpp"));
    files.sort_by_cached_key(|file| std::cmp::Reverse(file.metadata().and_then(|it| it.modified()).ok()));
    let others: Vec<_> =
        files.iter().filter_map(|file| sources.get(&file.path()).ok()).filter(|it| it != source).collect();

    let mut modules = BTreeMap::from([(None, Module::of(source))]);
    let wanted = wanted(&mut modules, &others);
    let own = &modules[&None];
    let mut defined: HashSet<_> =
        own.items.iter().filter(|it| it.kind != Kind::Declaration).map(|it| own.name(it)).collect();
    let mut text = source.text.clone();
    for (index, items) in &wanted {
        modules[index].copy(items, &mut defined, &mut text);
    }
    (!wanted.is_empty()).then_some(text)
}

/// An index among the other files, or None for the kernel's own.
type ModuleId = Option<usize>;

/// The procs and constants of other modules that device code names, however indirectly.
fn wanted<'a>(
    modules: &mut BTreeMap<ModuleId, Module<'a>>,
    others: &'a [Rc<Source>],
) -> BTreeMap<ModuleId, BTreeSet<usize>> {
    let own = &modules[&None];
    let is_device_code = |item: &&Item| own.has(item, b"__global__") || own.has(item, b"__device__");
    let mut pending: Vec<_> = own.items.iter().filter(is_device_code).map(|item| (None, own.name(item))).collect();
    let (mut seen, mut wanted) = (HashSet::new(), BTreeMap::<_, BTreeSet<_>>::new());
    while let Some((user, name)) = pending.pop() {
        let Some(name_text) = str::from_utf8(name).ok().filter(|name| stub(name).is_none()) else { continue };
        if !modules[&user].by_name.contains_key(name) || !seen.insert((user, name)) {
            continue;
        }
        let found = [None, user].into_iter().find_map(|id| Some((id, modules[&id].definition(name)?))).or_else(|| {
            let mut mentioning = others.iter().enumerate().filter(|(_, other)| other.mentions(name_text));
            mentioning.find_map(|(index, other)| {
                let module = modules.entry(Some(index)).or_insert_with(|| Module::of(other));
                module
                    .definition(name)
                    .filter(|&item| module.items[item].kind != Kind::Local)
                    .map(|item| (Some(index), item))
            })
        });
        let Some((id, index)) = found else { continue };
        let (module, item) = (&modules[&id], &modules[&id].items[index]);
        let is_the_hosts = item.kind == Kind::Variable && !module.has(item, b"NIM_CONST");
        if id.is_some() && (is_the_hosts || module.has(item, b"__global__")) {
            continue;
        }
        if id.is_some() && item.kind != Kind::Local {
            wanted.entry(id).or_default().insert(index);
        }
        pending.extend(module.words(item.tokens.clone()).map(|word| (id, word)));
    }
    wanted
}

impl<'a> Module<'a> {
    fn of(source: &'a Source) -> Self {
        let mut module = Self { source, items: Vec::new(), by_name: HashMap::new() };
        let mut start = 0;
        while let Some(first) = (start..source.tokens().len()).find(|&token| source.tokens()[token].directive.is_none())
        {
            let item = item_at(source, first);
            start = item.tokens.end;
            module.by_name.entry(source.spelling(item.name)).or_default().push(module.items.len());
            module.items.push(item);
        }
        module
    }

    fn name(&self, item: &Item) -> &'a [u8] {
        self.source.spelling(item.name)
    }

    fn words(&self, tokens: Range<usize>) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let source = self.source;
        tokens.filter(|&token| source.is_word(token)).map(|token| source.spelling(token))
    }

    fn has(&self, item: &Item, specifier: &[u8]) -> bool {
        self.words(item.tokens.start..item.name).any(|word| word == specifier)
    }

    fn definition(&self, name: &[u8]) -> Option<usize> {
        self.by_name.get(name)?.iter().copied().find(|&index| self.items[index].kind != Kind::Declaration)
    }

    fn text(&self, tokens: Range<usize>) -> &'a [u8] {
        &self.source.text[self.source.start_of(tokens.start)..self.source.end_of(tokens.end - 1)]
    }

    /// Appends the `wanted` items, and all that they need in order to compile, but for what is `defined` already.
    fn copy(&self, wanted: &BTreeSet<usize>, defined: &mut HashSet<&'a [u8]>, text: &mut Vec<u8>) {
        // Of another proc or variable, a declaration is enough.
        let copied = |index: usize| match &self.items[index] {
            item if wanted.contains(&index) || matches!(item.kind, Kind::Declaration | Kind::Local) => {
                item.tokens.clone()
            }
            item => item.tokens.start..item.name + 1,
        };
        let (mut needed, mut pending) = (BTreeSet::new(), Vec::from_iter(wanted.iter().copied()));
        while let Some(index) = pending.pop() {
            if needed.insert(index) {
                let words = self.words(copied(index)).filter(|word| !defined.contains(word));
                pending.extend(words.filter_map(|word| self.by_name.get(word)).flatten());
            }
        }
        text.push(b'\n');
        for directive in &self.source.lexed().directives {
            if matches!(self.source.word_of(directive, 0), b"include" | b"define")
                && !self.source.is_conditional(directive.tokens.start)
            {
                text.extend(&self.source.text[directive.bytes.clone()]);
            }
        }
        for index in needed {
            let (item, whole) = (&self.items[index], self.text(self.items[index].tokens.clone()));
            match item.kind {
                Kind::Declaration | Kind::Local => text.extend([whole, b"\n"].concat()),
                Kind::Variable => {
                    text.extend([b"extern ", self.text(item.tokens.start..item.name + 1), b";\n"].concat())
                }
                Kind::Function => {}
            }
            if wanted.contains(&index) {
                // Another module's kernel may have a copy too.
                let inline: &[u8] =
                    if item.kind == Kind::Function && !whole.starts_with(b"extern") { b"inline " } else { b"" };
                text.extend([ON_DEVICE.as_bytes(), inline, whole, b"\n#endif\n"].concat());
            }
            defined.extend((item.kind == Kind::Local).then(|| self.name(item)));
        }
    }
}

fn item_at(source: &Source, first: usize) -> Item {
    let (mut token, mut name, mut is_named, mut has_parameters, mut has_braces) = (first, first, false, false, false);
    while !(matches!(source.spelling(token), b";" | b"") || has_parameters && has_braces) {
        let word = source.spelling(token);
        let next = if matches!(word, b"(" | b"[" | b"{") { source.past_brackets(token) } else { token + 1 };
        match word {
            _ if is_named => {}
            b"(" if source.spelling(name) == b"NIM_ALIGN" => {}
            // As in `N_NIMCALL(type, name)(parameters)`.
            b"(" => {
                (name, is_named, has_parameters) =
                    (if source.spelling(name).starts_with(b"N_") { next - 2 } else { name }, true, true)
            }
            b"=" | b"[" | b":" => is_named = true,
            _ if source.is_word(token) => name = token,
            _ => {}
        }
        has_braces |= word == b"{";
        token = next;
    }
    let has = |specifier: &[u8]| (first..name).any(|token| source.spelling(token) == specifier);
    let is_type = has(b"typedef") || has(b"struct") || has(b"union");
    let kind = match () {
        _ if has(b"typedef") || has_braces && (is_type || has(b"static")) => Kind::Local,
        _ if has_parameters && has_braces => Kind::Function,
        _ if has_parameters || is_type || has(b"extern") => Kind::Declaration,
        _ if has(b"static") => Kind::Local,
        _ => Kind::Variable,
    };
    let end = if has_parameters && has_braces { token } else { (token + 1).min(source.tokens().len()) };
    Item { tokens: first..end, name, kind }
}
