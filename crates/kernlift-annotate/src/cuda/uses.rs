//! Walks a function's body, and lists what it needs.

use clang_sys::*;

use super::hidden_calls::HiddenCalls;
use super::index::Written;
use super::program::{Obstacle, Target, Use};
use super::read::Reader;
use super::{labels, nim};
use crate::clang::Cursor;
use crate::flags::Dialect;

const THREAD_VARIABLES: [&str; 5] = ["threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize"];

#[derive(Clone, Copy)]
struct Node<'u> {
    cursor: Cursor<'u>,
    /// The outermost `a[i]` around it.
    subscript: Option<Cursor<'u>>,
    /// Whether `new` makes it, so that no scope ends its life.
    is_allocated: bool,
}

struct Walk<'r, 'a, 'u> {
    reader: &'r mut Reader<'a, 'u>,
    /// Expressions nest too deeply for recursion.
    pending: Vec<Node<'u>>,
    uses: Vec<Use>,
    is_pattern: bool,
    /// Those whose first values were searched for functions.
    constants: Vec<Cursor<'u>>,
}

pub fn of<'u>(definition: Cursor<'u>, reader: &mut Reader<'_, 'u>) -> Vec<Use> {
    let is_pattern = definition.is_template() || definition.owners().any(Cursor::is_template);
    let mut walk = Walk { reader, pending: Vec::new(), uses: Vec::new(), is_pattern, constants: Vec::new() };
    if definition.is_function() {
        walk.function(definition);
    } else {
        walk.addresses_in(definition);
    }
    while let Some(node) = walk.pending.pop() {
        walk.visit(node);
    }
    walk.uses
}

impl<'u> Node<'u> {
    fn of(cursor: Cursor<'u>) -> Self {
        Self { cursor, subscript: None, is_allocated: false }
    }
}

impl<'a, 'u> Walk<'_, 'a, 'u> {
    fn function(&mut self, function: Cursor<'u>) {
        let runs = |child: &Cursor| match child.kind() {
            CXCursor_CompoundStmt | CXCursor_CXXTryStmt => true,
            // Any other function's expressions are in its type.
            _ => {
                child.is_expression()
                    && function.class().is_some_and(|class| function.name().starts_with(&class.name()))
            }
        };
        self.pending.extend(function.children().into_iter().filter(runs).rev().map(Node::of));
        self.hidden(function, |calls| calls.in_special_member(function));
        // nvcc wants the same spaces on all functions of one slot in a vtable.
        if function.is_virtual() {
            let overriders = self.reader.index.overriders.get(&function.first_declaration());
            for other in function.overridden().into_iter().chain(overriders.into_iter().flatten().copied()) {
                self.call(function, other);
            }
        }
    }

    fn visit(&mut self, node: Node<'u>) {
        let cursor = node.cursor;
        let mut children = match cursor.kind() {
            // Never run.
            CXCursor_UnaryExpr | CXCursor_RequiresExpr | CXCursor_ConceptSpecializationExpr => return,
            CXCursor_VarDecl | CXCursor_UnexposedDecl => return self.local(cursor),
            CXCursor_FunctionDecl if self.reader.files.place(cursor.location()).is_some() => {
                self.reader.declare(Written::alone(cursor));
                return;
            }
            _ if cursor.is_declaration() => return,
            _ => cursor.children(),
        };
        match cursor.kind() {
            CXCursor_CallExpr => self.call_expression(node),
            CXCursor_DeclRefExpr | CXCursor_MemberRefExpr => match cursor.referenced() {
                Some(function) if function.is_function() => self.call(cursor, function),
                Some(variable) if variable.has_global_storage() && !self.is_pattern => self.global(node, variable),
                _ => {}
            },
            CXCursor_OverloadedDeclRef if self.is_pattern => {
                if let [only] = cursor.candidates()[..] {
                    self.call(cursor, only);
                }
            }
            CXCursor_LambdaExpr if !self.is_pattern => {
                let members = cursor.type_().class().map(Cursor::children).unwrap_or_default();
                for operator in
                    members.into_iter().filter(|member| member.name() == "operator()" && !member.is_template())
                {
                    let lambda = self.reader.function(operator);
                    self.add(cursor, Target::Lambda(lambda));
                }
                self.hidden(cursor, |calls| calls.in_captures(cursor));
                children.pop();
            }
            CXCursor_InitListExpr | CXCursor_CXXParenListInitExpr => {
                self.hidden(cursor, |calls| calls.in_list(cursor, !node.is_allocated))
            }
            CXCursor_CXXForRangeStmt => self.hidden(cursor, |calls| calls.in_range_for(cursor)),
            CXCursor_CXXNewExpr => self.hidden(cursor, |calls| calls.in_new(cursor)),
            CXCursor_CXXDeleteExpr => self.hidden(cursor, |calls| calls.in_delete(cursor)),
            CXCursor_CXXThrowExpr | CXCursor_CXXTryStmt => {
                return self.add(cursor, Target::Obstacle(Obstacle::Exceptions));
            }
            CXCursor_CXXTypeidExpr | CXCursor_CXXDynamicCastExpr => {
                return self.add(cursor, Target::Obstacle(Obstacle::TypeInformation));
            }
            _ => {}
        }
        let subscript = node.subscript.or((cursor.kind() == CXCursor_ArraySubscriptExpr).then_some(cursor));
        let is_allocated = cursor.kind() == CXCursor_CXXNewExpr;
        self.pending.extend(children.into_iter().rev().map(|cursor| Node { cursor, subscript, is_allocated }));
    }

    fn call_expression(&mut self, Node { cursor: call, is_allocated, .. }: Node<'u>) {
        let callee = call.referenced().filter(|callee| callee.is_function());
        if let Some(callee) = callee {
            self.call(call, callee);
            // A default argument stands nowhere, and hides its expression. An operator's object is no parameter.
            let pairs = call.arguments().into_iter().rev().zip(callee.arguments().into_iter().rev());
            let defaulted = pairs.filter(|(argument, _)| argument.start().identity() == 0);
            self.pending.extend(defaulted.filter_map(|(_, parameter)| parameter.initialiser()).map(Node::of));
        }
        let makes_object = callee.is_none_or(|callee| !callee.result_type().is_reference());
        if makes_object && !is_allocated {
            self.hidden(call, |calls| calls.destroy(call.type_()));
        }
    }

    fn local(&mut self, variable: Cursor<'u>) {
        if labels::of(variable).any(|(_, label)| label == "shared") {
            self.add(variable, Target::DeviceOnly);
        }
        if variable.type_().is_array() {
            self.pending.extend(variable.children().into_iter().map(Node::of));
        } else {
            self.pending.extend(variable.initialiser().map(Node::of));
        }
        if variable.kind() == CXCursor_UnexposedDecl {
            self.hidden(variable, |calls| calls.in_bindings(variable));
        }
    }

    fn global(&mut self, node: Node<'u>, variable: Cursor<'u>) {
        let (name, type_) = (variable.full_name(), variable.type_().without_reference());
        let is_own = self.reader.files.place(variable.location()).is_some();
        if !is_own && THREAD_VARIABLES.contains(&&*name) {
            return self.add(node.cursor, Target::DeviceOnly);
        }
        let is_local = variable.owner().is_some_and(Cursor::is_function) && !variable.is_extern();
        if is_local || labels::spaces(labels::of(variable)).device || !is_own && type_.is_const() {
            return;
        }
        let definition =
            variable.definition().filter(|definition| definition.initialiser().is_some()).unwrap_or(variable);
        let is_aggregate = type_.is_array() || type_.class().is_some();
        let is_known = || is_aggregate || type_.is_pointer() || definition.is_constant() || node.cursor.is_constant();
        let is_nim_constant = self.reader.context.is_nim
            && (type_.is_const() && is_aggregate
                || self.reader.files.place(variable.start()).is_some_and(nim::declares_constant));
        let target = if is_nim_constant {
            Target::Function(self.reader.function(variable))
        } else if !type_.is_const() || definition.initialiser().is_none() && definition.is_extern() || !is_known() {
            Target::Obstacle(Obstacle::Variable(name))
        } else if type_.is_array()
            && self.reader.context.dialect == Dialect::Cuda
            && !node.subscript.is_some_and(Cursor::is_constant)
        {
            Target::Obstacle(Obstacle::Table(name))
        } else {
            return self.addresses_in(definition);
        };
        self.add(node.cursor, target);
    }

    /// The compiler works out a global's first value, so only the addresses in that reach the device.
    fn addresses_in(&mut self, variable: Cursor<'u>) {
        if self.constants.contains(&variable) {
            return;
        }
        self.constants.push(variable);
        let mut pending: Vec<_> = variable.initialiser().into_iter().collect();
        while let Some(cursor) = pending.pop() {
            match cursor.referenced().filter(|_| cursor.kind() == CXCursor_DeclRefExpr) {
                Some(function) if function.is_function() => self.call(cursor, function),
                Some(other) if other.has_global_storage() && self.reader.context.is_nim => {
                    self.global(Node::of(cursor), other)
                }
                _ if cursor.kind() == CXCursor_CallExpr => pending.extend(cursor.arguments()),
                _ => pending.extend(cursor.children().into_iter().rev()),
            }
        }
    }

    fn hidden(&mut self, at: Cursor<'u>, find: impl FnOnce(&mut HiddenCalls<'a, 'u>)) {
        let mut calls = HiddenCalls::new(self.reader.index);
        find(&mut calls);
        self.pending.extend(calls.expressions.into_iter().map(Node::of));
        for function in calls.functions {
            if !function.is_deleted() && !is_never_made(function) {
                self.call(at, function);
            }
        }
    }

    fn call(&mut self, at: Cursor<'u>, function: Cursor<'u>) {
        if function.is_function() {
            let id = self.reader.function(function);
            self.add(at, Target::Function(id));
        }
    }

    fn add(&mut self, at: Cursor<'u>, target: Target) {
        if self.uses.iter().all(|known| known.target != target) {
            self.uses.push(Use { place: self.reader.files.place(at.location()), target });
        }
    }
}

/// Whether `member` is one of a class template that nothing has needed.
fn is_never_made(member: Cursor) -> bool {
    member.template().is_some() && member.definition().is_none() && !member.is_defaulted()
}
