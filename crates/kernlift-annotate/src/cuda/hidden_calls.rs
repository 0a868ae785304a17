//! Works out the calls that C++ makes unasked and libclang does not show: of destructors, of the constructors of
//! bases and members, and of the functions behind `new`, `delete`, structured bindings and a range's `for`.

use clang_sys::*;

use super::index::Index;
use crate::clang::{Cursor, Type};

pub struct HiddenCalls<'a, 'u> {
    index: &'a Index<'u>,
    pub functions: Vec<Cursor<'u>>,
    /// Written elsewhere, and run here.
    pub expressions: Vec<Cursor<'u>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Special {
    Default,
    Copy,
    Move,
    Destroy,
}

impl<'a, 'u> HiddenCalls<'a, 'u> {
    pub fn new(index: &'a Index<'u>) -> Self {
        Self { index, functions: Vec::new(), expressions: Vec::new() }
    }

    pub fn destroy(&mut self, type_: Type<'u>) {
        self.special(type_, Special::Destroy);
    }

    pub fn in_special_member(&mut self, function: Cursor<'u>) {
        let Some(class) = function.class() else { return };
        let is_constructor = function.kind() == CXCursor_Constructor;
        if function.kind() == CXCursor_Destructor {
            self.in_parts(class, Special::Destroy, &[]);
        } else if function.is_defaulted() && function.is_copy_constructor() {
            self.in_parts(class, Special::Copy, &[]);
        } else if function.is_defaulted() && function.is_move_constructor() {
            self.in_parts(class, Special::Move, &[]);
        } else if function.is_inherited_constructor() {
            let base = self.index.bases(class).into_iter().find(|base| base.name() == function.name());
            let parameters =
                |function: Cursor| function.arguments().iter().map(|it| it.type_().plain_name()).collect::<Vec<_>>();
            let constructors = base.map(|base| self.index.members_named(base, &base.name())).unwrap_or_default();
            self.functions.extend(constructors.into_iter().filter(|other| parameters(*other) == parameters(function)));
            self.in_parts(class, Special::Default, base.as_slice());
        } else if is_constructor {
            // Each initialiser follows a reference to its member, or to the type of its base.
            let children = function.children();
            let initialised = |pair: &[Cursor<'u>]| match pair[0].kind() {
                CXCursor_MemberRef => pair[0].referenced(),
                _ => pair[1].type_().class(),
            };
            let written: Vec<_> =
                children.windows(2).filter(|pair| pair[1].is_expression()).filter_map(initialised).collect();
            if !written.contains(&class) {
                self.in_parts(class, Special::Default, &written);
            }
        }
    }

    pub fn in_captures(&mut self, lambda: Cursor<'u>) {
        for capture in lambda.type_().fields() {
            self.special(capture.type_(), Special::Copy);
        }
        self.destroy(lambda.type_());
    }

    /// libclang shows an aggregate's braces as they are written, without conversions and without what they leave out.
    pub fn in_list(&mut self, list: Cursor<'u>, is_destroyed: bool) {
        self.initialise(list.type_(), &mut vec![list]);
        if is_destroyed {
            self.destroy(list.type_());
        }
    }

    /// Takes what initialises one object from the end of `values`.
    fn initialise(&mut self, type_: Type<'u>, values: &mut Vec<Cursor<'u>>) {
        let Some(&value) = values.last() else { return self.special(type_, Special::Default) };
        let is_list = matches!(value.kind(), CXCursor_InitListExpr | CXCursor_CXXParenListInitExpr);
        let class = type_.class().filter(|_| !type_.is_array());
        let constructors = class.map(|class| self.index.members_named(class, &class.name())).unwrap_or_default();
        let is_aggregate = type_.is_array() || class.is_some() && constructors.iter().all(|it| it.is_defaulted());
        let is_whole = class.is_some() && value.type_().class() == class
            || value.kind() == CXCursor_StringLiteral && type_.is_array();
        if is_aggregate && !is_list && !is_whole {
            let before = values.len();
            self.initialise_parts(type_, values);
            return values.truncate(before - 1);
        }
        values.pop();
        if let Some(other) = value.type_().class().filter(|_| !is_list && !is_whole && !type_.is_reference()) {
            self.convert(other, type_);
        }
        let mut arguments = if is_list { value.children() } else { vec![value] };
        if is_aggregate && is_list {
            arguments.reverse();
            self.initialise_parts(type_, &mut arguments);
        } else if is_whole && !is_list {
            if !matches!(value.kind(), CXCursor_CallExpr | CXCursor_UnexposedExpr | CXCursor_CXXFunctionalCastExpr) {
                self.special(type_, Special::Copy);
            }
        } else {
            let takes = |constructor: &Cursor| {
                let parameters = constructor.arguments();
                let rest_has_defaults = parameters.get(arguments.len()).is_none_or(|next| next.initialiser().is_some());
                parameters.len() >= arguments.len()
                    && rest_has_defaults
                    && !constructor.is_copy_constructor()
                    && !constructor.is_move_constructor()
            };
            let matches = |constructor: &Cursor| {
                constructor
                    .arguments()
                    .iter()
                    .zip(&arguments)
                    .all(|(a, b)| a.type_().plain_name() == b.type_().plain_name())
            };
            for constructor in preferring(constructors.into_iter().filter(takes), matches) {
                self.call(constructor, arguments.len());
            }
        }
    }

    fn initialise_parts(&mut self, type_: Type<'u>, values: &mut Vec<Cursor<'u>>) {
        if type_.is_array() {
            // One element past the last value stands for all the rest.
            for _ in 0..type_.length().min(values.len() + 1) {
                self.initialise(type_.element(), values);
            }
        } else if let Some(class) = type_.class() {
            self.index.bases(class).into_iter().for_each(|base| self.initialise(base.type_(), values));
            for field in type_.fields() {
                match default_value(field) {
                    Some(value) if values.is_empty() => self.expressions.push(value),
                    _ => self.initialise(field.type_(), values),
                }
            }
        }
    }

    /// Only the loop's variable shows a trace of the iterator: its first value is `*__begin`.
    pub fn in_range_for(&mut self, statement: Cursor<'u>) {
        let element =
            statement.children().into_iter().find(|child| child.is_declaration()).and_then(Cursor::initialiser);
        let is_iterator =
            |cursor: Cursor| cursor.kind() == CXCursor_DeclRefExpr && cursor.name().starts_with("__begin");
        let Some(iterator) = element.and_then(|element| find(element, &is_iterator)?.referenced()) else { return };
        let Some(first) = iterator.initialiser() else { return };
        self.expressions.push(first);
        let mut sentinel = iterator.type_();
        if let Some(begin) = find(first, &|cursor| cursor.kind() == CXCursor_CallExpr && cursor.name() == "begin")
            .and_then(Cursor::referenced)
        {
            let takes = |function: Cursor<'u>| function.arguments().first().map(|it| it.type_().without_reference());
            let mut ends = match (begin.class(), takes(begin)) {
                (Some(class), _) => self.index.inherited(class, "end"),
                (None, range) => range.map(|range| self.index.taking(range, "end")).unwrap_or_default(),
            };
            let is_const =
                |function: Cursor<'u>| function.is_const_method() || takes(function).is_some_and(Type::is_const);
            ends.sort_by_key(|end| is_const(*end) != is_const(begin));
            sentinel = ends.first().map_or(sentinel, |end| end.result_type());
            self.functions.extend(ends.first());
        }
        let Some(class) = iterator.type_().class() else { return };
        let operators = |name: &str, count: usize| -> Vec<_> {
            let members = self.index.inherited(class, name).into_iter().filter(|it| it.arguments().len() + 1 == count);
            let all = members.chain(
                self.index.taking(iterator.type_(), name).into_iter().filter(|it| it.arguments().len() == count),
            );
            let fits = |it: &Cursor<'u>| {
                count == 1
                    || it.arguments().last().is_some_and(|last| last.type_().plain_name() == sentinel.plain_name())
            };
            preferring(all, fits)
        };
        let unequal = Some(operators("operator!=", 2)).filter(|found| !found.is_empty());
        let called = [operators("operator++", 1), unequal.unwrap_or_else(|| operators("operator==", 2))].concat();
        // An operator may take the iterator by value.
        if called.iter().flat_map(|it| it.arguments()).any(|parameter| parameter.type_().class() == Some(class)) {
            self.special(iterator.type_(), Special::Copy);
        }
        self.functions.extend(called);
        self.destroy(sentinel);
    }

    pub fn in_bindings(&mut self, declaration: Cursor<'u>) {
        let whole = declaration.type_().without_reference();
        let members = whole.class().map(|class| self.index.inherited(class, "get")).unwrap_or_default();
        let getters = members.into_iter().chain(self.index.taking(whole, "get"));
        self.functions.extend(getters.filter(|getter| getter.template().is_some_and(Cursor::is_template)));
    }

    pub fn in_new(&mut self, expression: Cursor<'u>) {
        let made = expression.type_().pointee();
        let placement = expression.children().into_iter().filter(|child| child.is_expression());
        let placement: Vec<_> = placement.map(|argument| argument.type_().plain_name()).collect();
        let is_placed =
            |it: &Cursor| it.arguments().get(1).is_some_and(|it| placement.contains(&it.type_().plain_name()));
        for name in ["operator new", "operator new[]"] {
            let global = self.index.free_functions.get(name).into_iter().flatten().copied().filter(is_placed);
            let own = made.class().map(|class| self.index.inherited(class, name)).unwrap_or_default();
            self.functions.extend(global.chain(own));
        }
        // Its vtable then holds the destructor, and `delete` may name only a base.
        if made.class().is_some_and(|class| self.index.has_virtual_destructor(class)) {
            self.destroy(made);
        }
    }

    pub fn in_delete(&mut self, expression: Cursor<'u>) {
        let Some(deleted) = expression.children().first().map(|pointer| pointer.type_().pointee()) else { return };
        self.destroy(deleted);
        for name in ["operator delete", "operator delete[]"] {
            self.functions.extend(deleted.class().map(|class| self.index.inherited(class, name)).unwrap_or_default());
        }
    }

    fn call(&mut self, function: Cursor<'u>, given_arguments: usize) {
        self.functions.push(function);
        self.expressions.extend(function.arguments().into_iter().skip(given_arguments).filter_map(Cursor::initialiser));
    }

    /// By the operator that gives `wanted`, or else by any that gives a number for a number.
    fn convert(&mut self, class: Cursor<'u>, wanted: Type<'u>) {
        let is_conversion =
            |it: &Cursor<'u>| it.kind() == CXCursor_ConversionFunction && it.result_type().class() == wanted.class();
        let conversions = self.index.all_members(class).into_iter().filter(is_conversion);
        self.functions.extend(preferring(conversions, |it| it.result_type().plain_name() == wanted.plain_name()));
        self.index.bases(class).into_iter().for_each(|base| self.convert(base, wanted));
    }

    fn special(&mut self, type_: Type<'u>, special: Special) {
        let Some(class) = type_.class() else { return };
        let name = if special == Special::Destroy { format!("~{}", class.name()) } else { class.name() };
        let members = self.index.members_named(class, &name);
        let of_kind = |special| {
            members.iter().copied().find(|member| match special {
                Special::Default => member.is_default_constructor(),
                Special::Copy => member.is_copy_constructor(),
                Special::Move => member.is_move_constructor(),
                Special::Destroy => true,
            })
        };
        match of_kind(special).or_else(|| of_kind(Special::Copy).filter(|_| special == Special::Move)) {
            Some(member) => self.call(member, 0),
            None => self.in_parts(class, special, &[]),
        }
    }

    fn in_parts(&mut self, class: Cursor<'u>, special: Special, except: &[Cursor<'u>]) {
        for base in self.index.bases(class).into_iter().filter(|base| !except.contains(base)) {
            self.special(base.type_(), special);
        }
        for field in class.type_().fields().into_iter().filter(|field| !except.contains(field)) {
            match default_value(field).filter(|_| special == Special::Default) {
                Some(value) => self.expressions.push(value),
                None if class.kind() != CXCursor_UnionDecl => self.special(field.type_(), special),
                None => {}
            }
        }
    }
}

/// The exact overloads, or else all of them.
fn preferring<'u>(
    overloads: impl Iterator<Item = Cursor<'u>>,
    is_exact: impl Fn(&Cursor<'u>) -> bool,
) -> Vec<Cursor<'u>> {
    let (exact, others): (Vec<_>, Vec<_>) = overloads.partition(is_exact);
    if exact.is_empty() { others } else { exact }
}

/// A member's own initialiser. An expression of another class is part of its type.
fn default_value<'u>(field: Cursor<'u>) -> Option<Cursor<'u>> {
    field
        .children()
        .pop()
        .filter(|last| last.is_expression() && last.type_().class() == field.type_().without_reference().class())
}

fn find<'u>(cursor: Cursor<'u>, is_wanted: &dyn Fn(Cursor<'u>) -> bool) -> Option<Cursor<'u>> {
    if is_wanted(cursor) {
        Some(cursor)
    } else {
        cursor.children().into_iter().find_map(|child| find(child, is_wanted))
    }
}
