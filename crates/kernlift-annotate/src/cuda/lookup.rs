//! Looks up a class's members and bases, and the functions that take it, as C++ does for a call that nobody wrote.

use clang_sys::*;

use super::index::Index;
use crate::clang::{Cursor, Type};

impl<'u> Index<'u> {
    pub fn has_virtual_destructor(&self, class: Cursor<'u>) -> bool {
        self.members_named(class, &format!("~{}", class.name())).iter().any(|destructor| destructor.is_virtual())
            || self.bases(class).into_iter().any(|base| self.has_virtual_destructor(base))
    }

    pub fn all_members(&self, class: Cursor<'u>) -> Vec<Cursor<'u>> {
        let mut members = class.definition().map(Cursor::children).unwrap_or_default();
        members.extend(self.members.get(&class).into_iter().flatten());
        members.retain(|member| member.is_function() && !member.is_template());
        members
    }

    pub fn members_named(&self, class: Cursor<'u>, name: &str) -> Vec<Cursor<'u>> {
        self.all_members(class).into_iter().filter(|member| member.name() == name).collect()
    }

    pub fn inherited(&self, class: Cursor<'u>, name: &str) -> Vec<Cursor<'u>> {
        let own = self.members_named(class, name);
        if own.is_empty() {
            self.bases(class).into_iter().flat_map(|base| self.inherited(base, name)).collect()
        } else {
            own
        }
    }

    /// Functions outside classes whose first parameter is of this class, or of one of its bases.
    pub fn taking(&self, type_: Type<'u>, name: &str) -> Vec<Cursor<'u>> {
        let Some(class) = type_.class() else { return Vec::new() };
        let takes_it = |it: &Cursor<'u>| {
            it.arguments().first().is_some_and(|it| it.type_().without_reference().class() == Some(class))
        };
        let own: Vec<_> = self.free_functions.get(name).into_iter().flatten().copied().filter(takes_it).collect();
        if own.is_empty() {
            self.bases(class).into_iter().flat_map(|base| self.taking(base.type_(), name)).collect()
        } else {
            own
        }
    }

    pub fn bases(&self, class: Cursor<'u>) -> Vec<Cursor<'u>> {
        match class.type_().bases() {
            Some(bases) => bases.into_iter().filter_map(|base| base.type_().class()).collect(),
            None => self.bases_from_pattern(class),
        }
    }

    /// Before 21, libclang lists an instance's bases only as its template has them.
    fn bases_from_pattern(&self, class: Cursor<'u>) -> Vec<Cursor<'u>> {
        let own = class.definition().map(Cursor::children).unwrap_or_default();
        let pattern = class.template().and_then(Cursor::definition).filter(|_| own.is_empty());
        let specifiers =
            pattern.map_or(own, Cursor::children).into_iter().filter(|it| it.kind() == CXCursor_CXXBaseSpecifier);
        let argument = |type_: Type<'u>| {
            Some(class.type_().template_argument(type_.plain_name().strip_prefix("type-parameter-0-")?.parse().ok()?))
        };
        let mut bases = Vec::new();
        for base in specifiers.map(Cursor::type_) {
            bases.extend(argument(base).unwrap_or(base).class());
            let Some(template) = base.declaration().filter(|it| it.is_template()) else { continue };
            let first_argument = argument(base.template_argument(0)).map(Type::plain_name);
            bases.extend(self.members.keys().filter(|&&other| {
                let is_made_from_it =
                    other.template().map(Cursor::first_declaration) == Some(template) && Some(template) != pattern;
                is_made_from_it
                    && first_argument
                        .as_ref()
                        .is_none_or(|name| *name == other.type_().template_argument(0).plain_name())
            }));
        }
        bases
    }
}
