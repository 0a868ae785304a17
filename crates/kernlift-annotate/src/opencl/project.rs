//! The sources that were named, and all that they include.

use std::collections::HashSet;
use std::iter;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::flags::Flags;
use crate::lexer::Directive;
use crate::source::{Source, Sources, current_folder};
use crate::{Error, Request, Result};

pub type FileId = usize;

pub struct File {
    pub source: Rc<Source>,
    pub is_editable: bool,
    pub inclusions: Vec<Inclusion>,
}

pub struct Inclusion {
    pub file: FileId,
    /// Where the directive ends.
    pub offset: usize,
    pub is_conditional: bool,
}

pub struct Project {
    pub files: Vec<File>,
    pub macro_header: Option<FileId>,
    /// Where headers are sought.
    pub folders: Vec<PathBuf>,
    /// For each file, itself and all that it includes.
    closures: Vec<HashSet<FileId>>,
}

impl Project {
    pub fn of(named: &[Rc<Source>], request: &Request, sources: &Sources) -> Result<Self> {
        let here = current_folder()?;
        let mut folders = Flags::parse(&request.compiler_flags, &here)?.include_folders();
        folders.extend(request.files.iter().filter(|path| path.is_dir()).cloned());
        let header = request.macro_header.as_deref().map(|path| macro_header(&here.join(path), sources)).transpose()?;
        let mut all: Vec<Rc<Source>> = Vec::new();
        for source in named.iter().chain(&header).flat_map(|source| sources.with_includes(source, &folders)) {
            if !all.contains(&source) {
                all.push(source);
            }
        }
        let id_of =
            |path: PathBuf| sources.get(&path).ok().and_then(|source| all.iter().position(|known| *known == source));
        let file = |source: &Rc<Source>| {
            let inclusions = source.includes().filter_map(|include| {
                let file = id_of(source.resolve(&include, &folders)?)?;
                Some(Inclusion { file, offset: include.directive.bytes.end, is_conditional: include.is_conditional })
            });
            let is_asked_for = !request.leave_includes || named.contains(source) || header.as_ref() == Some(source);
            File {
                source: source.clone(),
                is_editable: is_asked_for && !sources.is_excluded(&source.path),
                inclusions: inclusions.collect(),
            }
        };
        let files: Vec<_> = all.iter().map(file).collect();
        let closures = (0..files.len()).map(|start| closure(&files, start)).collect();
        Ok(Self {
            macro_header: all.iter().position(|source| Some(source) == header.as_ref()),
            files,
            folders,
            closures,
        })
    }

    pub fn editable(&self) -> impl Iterator<Item = (FileId, &Rc<Source>)> {
        self.files.iter().enumerate().filter(|(_, file)| file.is_editable).map(|(id, file)| (id, &file.source))
    }

    /// Whether one program may hold both.
    pub fn are_related(&self, one: FileId, other: FileId) -> bool {
        self.closures.iter().any(|closure| closure.contains(&one) && closure.contains(&other))
    }

    /// Each `#define` of `name`.
    pub fn definitions(&self, name: &str) -> impl Iterator<Item = (FileId, &Directive)> {
        self.files.iter().enumerate().flat_map(move |(id, File { source, .. })| {
            let defines =
                move |it: &&Directive| source.word_of(it, 0) == b"define" && source.word_of(it, 1) == name.as_bytes();
            iter::repeat(id).zip(source.lexed().directives.iter().filter(defines))
        })
    }
}

/// It may not exist yet.
fn macro_header(path: &Path, sources: &Sources) -> Result<Rc<Source>> {
    let header = match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if !path.exists() => {
            Source::new(folder.canonicalize().map_err(|error| Error::unreadable(folder, error))?.join(name), Vec::new())
        }
        _ => sources.get(path)?,
    };
    if sources.is_excluded(&header.path) {
        return Err(Error::Usage("the macro header is excluded, so the definitions cannot go there".into()));
    }
    Ok(header)
}

fn closure(files: &[File], start: FileId) -> HashSet<FileId> {
    let (mut found, mut pending) = (HashSet::new(), vec![start]);
    while let Some(file) = pending.pop() {
        if found.insert(file) {
            pending.extend(files[file].inclusions.iter().map(|inclusion| inclusion.file));
        }
    }
    found
}
