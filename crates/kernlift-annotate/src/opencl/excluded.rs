//! Finds the excluded files that count on a `#define inline` which is removed.

use std::rc::Rc;

use walkdir::WalkDir;

use super::project::Project;
use crate::inputs::OPENCL_EXTENSIONS;
use crate::message::{self, Message};
use crate::source::{Source, Sources, has_extension};

pub fn warnings(project: &Project, sources: &Sources) -> Vec<Message> {
    let removed: Vec<_> = project.definitions("inline").filter(|(id, _)| project.files[*id].is_editable).collect();
    if removed.is_empty() || sources.excluded().is_empty() {
        return Vec::new();
    }
    let files = sources.excluded().iter().flat_map(|path| WalkDir::new(path).sort_by_file_name()).flatten();
    let kernels = files.filter(|file| has_extension(file.path(), OPENCL_EXTENSIONS));
    let kernels = kernels.filter_map(|file| sources.get(file.path()).ok());
    let (mut warnings, mut warned) = (Vec::new(), Vec::new());
    for root in project.editable().map(|(_, source)| source.clone()).chain(kernels) {
        let program = sources.with_includes(&root, &project.folders);
        let Some((id, define)) = removed.iter().find(|(id, _)| program.contains(&project.files[*id].source)) else {
            continue;
        };
        let at = message::file_and_line(&project.files[*id].source.place_of(define.tokens.start));
        for source in program.into_iter().filter(|source| sources.is_excluded(&source.path)) {
            if let Some(token) = bare_inline(&source).filter(|_| !warned.contains(&source)) {
                let title = format!("this file is excluded, and loses the `#define inline` of {at}");
                warnings.push(Message::new(title, &source.place_of(token), "migrate it too, or write `static inline`"));
                warned.push(source);
            }
        }
    }
    warnings
}

fn bare_inline(source: &Rc<Source>) -> Option<usize> {
    let settles_it = |token| matches!(source.spelling(token), b"static" | b"extern" | b"define" | b"undef");
    let is_bare = |&token: &usize| !token.checked_sub(1).is_some_and(settles_it) && !settles_it(token + 1);
    (0..source.tokens().len()).filter(|&token| source.spelling(token) == b"inline").find(is_bare)
}
