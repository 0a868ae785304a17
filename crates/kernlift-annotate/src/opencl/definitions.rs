//! Makes sure that each use of `INLINE` and `NOINLINE` comes after a definition.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::rc::Rc;

use super::Macro;
use super::project::{FileId, Project};
use crate::edits::Edits;
use crate::source::{Place, Source, has_extension};

/// OpenCL C 1.1 has no `static`, nor need it have the second macro. A header may be read by the host's compiler too.
const LACKS_STATIC: &str =
    "#if (defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)) && __OPENCL_C_VERSION__ < 120";

/// Where each file knows one macro.
struct Visibility<'a> {
    project: &'a Project,
    /// The offset from which a file's own text defines it.
    defined: HashMap<FileId, usize>,
}

/// `removed` has the blocks that redefined `inline`. The definitions take the place of one where they can.
pub fn provide(
    project: &Project,
    first_uses: &HashMap<(FileId, Macro), usize>,
    removed: &HashMap<FileId, Range<usize>>,
    edits: &mut Edits,
) {
    let mut blocks: BTreeMap<FileId, Vec<Macro>> = BTreeMap::new();
    let mut includers = Vec::new();
    let first_use =
        |id: FileId| Macro::ALL.iter().filter_map(|&it| first_uses.get(&(id, it)).copied()).min().unwrap_or(usize::MAX);
    let block_offset = |id: FileId| {
        // What the header includes may use the macros.
        let inclusions = project.files[id].inclusions.iter().filter(|it| first_use(it.file) < usize::MAX);
        let needed = inclusions.map(|inclusion| inclusion.offset).fold(first_use(id), usize::min);
        removed
            .get(&id)
            .map(|block| block.start)
            .filter(|&start| start < needed)
            .unwrap_or_else(|| top(&project.files[id].source))
    };
    for name in Macro::ALL {
        let users: Vec<_> =
            includes_first(project).into_iter().filter(|&id| first_uses.contains_key(&(id, name))).collect();
        let mut visibility = Visibility { project, defined: HashMap::new() };
        for (id, directive) in project.definitions(name.name()) {
            visibility.defined.entry(id).or_insert(directive.bytes.end);
        }
        let homes = project.macro_header.map_or_else(|| removed.keys().copied().collect(), |header| vec![header]);
        for home in homes
            .into_iter()
            .filter(|home| !users.is_empty() && !visibility.defined.contains_key(home))
            .collect::<Vec<_>>()
        {
            visibility.defined.insert(home, block_offset(home));
            blocks.entry(home).or_default().push(name);
        }
        for id in users {
            if visibility.is_known(id, first_uses[&(id, name)], &mut HashSet::new(), &mut HashSet::new()) {
                continue;
            }
            visibility.defined.insert(id, 0);
            match project.macro_header.filter(|&header| header != id) {
                Some(header) => includers.push((id, header)),
                None => blocks.entry(id).or_default().push(name),
            }
        }
    }
    for (id, macros) in blocks {
        let source = &project.files[id].source;
        let text: Vec<_> = macros.into_iter().map(definition).collect();
        let offset = block_offset(id);
        let gap = if source.text.is_empty() || removed.get(&id).is_some_and(|block| block.start == offset) {
            ""
        } else {
            "\n"
        };
        edits.insert_lines(&source.place(offset), text.join("\n") + gap);
    }
    includers.sort_unstable();
    includers.dedup();
    for (id, header) in includers {
        let (source, header) = (&project.files[id].source, &project.files[header].source.path);
        let name = pathdiff::diff_paths(header, source.path.with_file_name("")).unwrap_or_else(|| header.clone());
        edits.insert_lines(
            &after_includes(source, first_use(id)),
            [b"#include \"", name.as_os_str().as_bytes(), b"\"\n"].concat(),
        );
    }
}

fn definition(which: Macro) -> String {
    let (name, hint) = (which.name(), if which == Macro::Inline { "inline" } else { "__attribute__((noinline))" });
    let without_static = if which == Macro::Inline { name.to_owned() } else { format!("{name} {hint}") };
    let choice = format!("{LACKS_STATIC}\n#define {without_static}\n#else\n#define {name} static {hint}\n#endif\n");
    format!("#ifndef {name}\n{choice}#endif\n")
}

impl Visibility<'_> {
    fn is_defined_before(&self, id: FileId, offset: usize, open: &mut HashSet<FileId>) -> bool {
        if !open.insert(id) {
            return false;
        }
        let mut inclusions =
            self.project.files[id].inclusions.iter().filter(|it| it.offset <= offset && !it.is_conditional);
        self.defined.get(&id).is_some_and(|&from| from <= offset)
            || inclusions.any(|it| self.is_defined_before(it.file, usize::MAX, open))
    }

    /// A header may count on the files that include it. A `.cl` file may be compiled alone.
    /// `served` remembers the headers whose includers all know it, since very many ways may lead to each.
    fn is_known(&self, id: FileId, offset: usize, outer: &mut HashSet<FileId>, served: &mut HashSet<FileId>) -> bool {
        if served.contains(&id) || self.is_defined_before(id, offset, &mut outer.clone()) {
            return true;
        }
        let files = self.project.files.iter().enumerate();
        let includers = files.flat_map(|(from, file)| {
            file.inclusions.iter().filter(|it| it.file == id).map(move |it| (from, it.offset))
        });
        let includers: Vec<_> = includers.filter(|(from, _)| *from != id && !outer.contains(from)).collect();
        outer.insert(id);
        let is_known = !has_extension(&self.project.files[id].source.path, &["cl"])
            && !includers.is_empty()
            && includers.into_iter().all(|(from, offset)| self.is_known(from, offset - 1, outer, served));
        outer.remove(&id);
        served.extend(is_known.then_some(id));
        is_known
    }
}

/// Each file after those that it includes, so that one definition serves as many as it can.
fn includes_first(project: &Project) -> Vec<FileId> {
    fn visit(project: &Project, id: FileId, seen: &mut [bool], order: &mut Vec<FileId>) {
        if !std::mem::replace(&mut seen[id], true) {
            project.files[id].inclusions.iter().for_each(|inclusion| visit(project, inclusion.file, seen, order));
            order.push(id);
        }
    }
    let (mut seen, mut order) = (vec![false; project.files.len()], Vec::new());
    (0..project.files.len()).for_each(|id| visit(project, id, &mut seen, &mut order));
    order
}

/// After a licence, an include guard or `#pragma once`, but before the comment of the first declaration.
fn top(source: &Source) -> usize {
    let directives = &source.lexed().directives;
    let is_once = |it: &&crate::lexer::Directive| it.tokens.start == 0 && source.word_of(it, 1) == b"once";
    let opening = if source.has_guard() { directives.get(1) } else { directives.first().filter(is_once) };
    let (from, token) = opening.map_or((source.start(), 0), |it| (it.bytes.end, it.tokens.end));
    let mut at = from;
    let mut is_in_comment = false;
    let mut last_gap = from;
    for line in source.text[from..source.start_of(token)].split_inclusive(|&byte| byte == b'\n') {
        at += line.len();
        let last = |mark: &[u8]| memchr::memmem::rfind(line, mark);
        is_in_comment = if last(b"/*") == last(b"*/") { is_in_comment } else { last(b"/*") > last(b"*/") };
        if line.trim_ascii().is_empty() && line.ends_with(b"\n") && !is_in_comment {
            last_gap = at;
        }
    }
    last_gap
}

fn after_includes(source: &Rc<Source>, before: usize) -> Place {
    let is_outside_braces = |token: usize| source.tokens()[token].depth == 0;
    let includes = source.includes().filter(|it| !it.is_conditional && is_outside_braces(it.directive.tokens.start));
    source.place(
        includes.map(|it| it.directive.bytes.end).filter(|&end| end <= before).last().unwrap_or_else(|| top(source)),
    )
}
