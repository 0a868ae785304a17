//! Lists the declarations of one syntax tree, so that those which no expression names can be looked up.

use std::collections::{HashMap, HashSet};

use clang_sys::*;

use super::files::Files;
use crate::clang::{Cursor, TranslationUnit};

/// A function or a variable, where the user wrote it.
#[derive(Clone, Copy)]
pub struct Written<'u> {
    pub cursor: Cursor<'u>,
    /// The declaration before it, and the one around it.
    pub previous: Option<Cursor<'u>>,
    pub parent: Option<Cursor<'u>>,
    pub is_pattern: bool,
}

#[derive(Default)]
pub struct Index<'u> {
    pub written: Vec<Written<'u>>,
    /// The functions that were made from templates, the library's included. All have bodies.
    pub instances: Vec<Cursor<'u>>,
    /// Functions outside classes, by name.
    pub free_functions: HashMap<String, Vec<Cursor<'u>>>,
    /// The instances that belong to each class. libclang lists no members for a class that was made from a template.
    pub members: HashMap<Cursor<'u>, Vec<Cursor<'u>>>,
    /// For each virtual function, all that override it, however indirectly.
    pub overriders: HashMap<Cursor<'u>, Vec<Cursor<'u>>>,
}

impl<'u> Index<'u> {
    pub fn of(tree: &'u TranslationUnit, files: &mut Files) -> Self {
        let mut index = Self::default();
        // An instance may be listed before the namespace that holds its pattern.
        let stands_elsewhere = |cursor: &Cursor| cursor.surroundings().is_some_and(Cursor::is_declaration);
        let may_be_instance = |cursor: &Cursor| {
            cursor.is_function() && !cursor.is_template() && (cursor.template().is_some() || stands_elsewhere(cursor))
        };
        let (doubtful, certain): (Vec<_>, Vec<_>) = tree.declarations().into_iter().partition(may_be_instance);
        index.add_all(certain, None, false, files);
        let patterns: HashSet<_> = index.written.iter().map(|written| written.cursor.location().identity()).collect();
        for function in doubtful {
            let is_own = files.place(function.location()).is_some();
            if is_own && !patterns.contains(&function.location().identity()) && !stands_elsewhere(&function) {
                index.written.push(Written::alone(function));
            } else if function.is_definition() {
                index.instances.push(function);
            }
            match function.class() {
                Some(class) => index.members.entry(class).or_default().push(function),
                None => index.free_functions.entry(function.name()).or_default().push(function),
            }
            index.add_override(function);
        }
        index
    }

    fn add_all(&mut self, cursors: Vec<Cursor<'u>>, parent: Option<Cursor<'u>>, is_pattern: bool, files: &mut Files) {
        let mut previous = None;
        for declaration in cursors.into_iter().filter(|cursor| cursor.is_declaration()) {
            let befriended =
                (declaration.kind() == CXCursor_FriendDecl).then(|| declaration.children()).into_iter().flatten();
            let cursor = befriended.into_iter().find(|child| child.is_function()).unwrap_or(declaration);
            let is_own = files.place(cursor.location()).is_some();
            let is_scope = matches!(cursor.kind(), CXCursor_Namespace | CXCursor_LinkageSpec | CXCursor_UnexposedDecl);
            let is_pattern = is_pattern || cursor.is_template() || is_own && cursor.owners().any(Cursor::is_template);
            if cursor.is_function() || cursor.kind() == CXCursor_VarDecl {
                self.written.extend(is_own.then_some(Written { cursor, previous, parent, is_pattern }));
                if cursor.kind() == CXCursor_FunctionDecl && !is_pattern || !is_own && cursor.is_template() {
                    self.free_functions.entry(cursor.name()).or_default().push(cursor);
                }
                self.add_override(cursor);
            } else if is_scope || is_own && (cursor.is_class() || cursor.is_template()) {
                self.add_all(cursor.children(), Some(cursor), is_pattern, files);
            }
            previous = Some(declaration);
        }
    }

    fn add_override(&mut self, method: Cursor<'u>) {
        let mut bases = if method.is_virtual() { method.overridden() } else { Vec::new() };
        while let Some(base) = bases.pop() {
            self.overriders.entry(base.first_declaration()).or_default().push(method);
            bases.extend(base.overridden());
        }
    }
}

impl<'u> Written<'u> {
    pub fn alone(cursor: Cursor<'u>) -> Self {
        Self { cursor, previous: None, parent: None, is_pattern: false }
    }
}
