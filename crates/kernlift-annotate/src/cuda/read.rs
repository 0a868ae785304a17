//! Sums up one syntax tree as part of a [`Program`].

use std::collections::{HashMap, HashSet};

use super::files::Files;
use super::index::{Index, Written};
use super::program::{Declaration, Entity, EntityId, Function, FunctionId, Kind, Pass, Program, Root, Spaces};
use super::{labels, nim, spot, uses};
use crate::clang::{Cursor, Location, TranslationUnit};
use crate::flags::Dialect;
use crate::source::{Place, Sources};

/// Functions that both compilers provide on the device with no declaration that says so.
const BUILT_IN_PREFIXES: [&str; 6] =
    ["__builtin_", "__atomic_", "__sync_", "__hip_atomic_", "__nv_", "std::initializer_list::"];
const BUILT_INS: [&str; 2] = [
    "operator new,operator new[],operator delete,operator delete[]",
    "std::move,std::forward,std::isnan,std::isinf,std::isfinite,std::signbit",
];

/// Replaces the first letter of a function that differs from an earlier one only in its spaces.
pub const TWIN_INITIAL: char = '$';

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub unit: usize,
    pub dialect: Dialect,
    pub pass: Pass,
    pub is_nim: bool,
    pub is_separate: bool,
    pub sources: &'a Sources,
}

pub struct Reader<'a, 'u> {
    pub context: Context<'a>,
    pub files: Files<'a>,
    pub index: &'a Index<'u>,
    program: &'a mut Program,
    tree: &'u TranslationUnit,
    /// By the location of its name, which its instances share.
    written: HashMap<u32, (Written<'u>, EntityId)>,
    /// A declaration also shows the attributes of earlier ones.
    seen_attributes: HashSet<u32>,
    /// HIP lets a `__device__` function overload a host function. Here the two are one entity with two bodies.
    device_bodies: HashMap<EntityId, Cursor<'u>>,
    ids: HashMap<Cursor<'u>, FunctionId>,
    unread: Vec<(FunctionId, Cursor<'u>)>,
}

pub fn add(program: &mut Program, tree: &TranslationUnit, context: Context) {
    let mut files = Files::new(context.sources);
    let index = Index::of(tree, &mut files);
    let (written, seen_attributes, device_bodies, ids, unread) = Default::default();
    let mut reader =
        Reader { context, files, index: &index, program, tree, written, seen_attributes, device_bodies, ids, unread };
    for written in &index.written {
        reader.declare(*written);
    }
    let instantiated: HashSet<_> = index.instances.iter().map(|instance| instance.location().identity()).collect();
    for &Written { cursor, is_pattern, .. } in index.written.iter().filter(|written| written.cursor.is_definition()) {
        let spaces = reader.spaces_as_written(cursor);
        let is_unused_kernel = spaces.kernel && !instantiated.contains(&cursor.location().identity());
        let is_code = if cursor.is_function() { !is_pattern || is_unused_kernel } else { !is_pattern && spaces.device };
        if is_code {
            reader.add_definition(cursor);
        }
    }
    for &instance in &index.instances {
        if reader.files.place(instance.location()).is_some() || labels::spaces(labels::of(instance)).kernel {
            reader.add_definition(instance);
        }
    }
    while let Some((id, definition)) = reader.unread.pop() {
        reader.program.functions[id].uses = uses::of(definition, &mut reader);
    }
}

impl<'u> Reader<'_, 'u> {
    fn add_definition(&mut self, definition: Cursor<'u>) {
        let id = self.function(definition);
        let spaces = self.program.spaces_of(id);
        let function = &mut self.program.functions[id];
        let is_exported =
            self.context.is_separate && function.symbol.is_some() && !function.is_generic && !definition.is_inline();
        if spaces.kernel {
            function.root = Some(Root::Kernel);
        } else if spaces.is_device_only() || spaces.device && is_exported || !definition.is_function() {
            function.root = Some(Root::DeviceCode);
        }
    }

    fn spaces_as_written(&self, cursor: Cursor<'u>) -> Spaces {
        let written = self.written.get(&cursor.location().identity());
        written.map(|&(_, entity)| self.program.entities[entity].spaces()).unwrap_or_default()
    }

    pub fn declare(&mut self, written: Written<'u>) -> EntityId {
        let cursor = written.cursor;
        if let Some(&(_, entity)) = self.written.get(&cursor.location().identity()) {
            return entity;
        }
        let entity = self.entity(cursor);
        let is_new = |(attribute, label): &(Cursor, String)| {
            self.seen_attributes.insert(attribute.location().identity()) || label == "global"
        };
        let spaces = labels::spaces(labels::of(cursor).filter(is_new));
        if spaces.is_device_only() && cursor.is_definition() {
            self.device_bodies.insert(entity, cursor);
        }
        let spot = match is_lambda(cursor, self.tree, &mut self.files) {
            true => spot::in_lambda(cursor, self.tree, &mut self.files),
            false => spot::in_declaration(written, self.tree, &mut self.files),
        };
        let body = self.program.entities[entity].stub.and_then(|_| spot::braces(cursor));
        self.program.entities[entity].declarations.push(Declaration { spot, spaces, body });
        self.written.insert(cursor.location().identity(), (written, entity));
        entity
    }

    fn entity(&mut self, cursor: Cursor<'u>) -> EntityId {
        let Context { unit, dialect, is_nim, .. } = self.context;
        let symbol = self.key(cursor);
        if let Some(&known) = self.program.entity_ids.get(&(unit, symbol.clone())) {
            return known;
        }
        let template = cursor.template().filter(|template| dialect == Dialect::Hip && template.is_template());
        let template = template.map(|template| (unit, self.key(template)));
        let template = template.and_then(|key| self.program.entity_ids.get(&key).copied());
        let stub = nim::stub(&cursor.full_name()).filter(|_| is_nim && cursor.is_function());
        self.program.entities.push(Entity { dialect, declarations: Vec::new(), template, stub });
        self.program.entity_ids.insert((unit, symbol), self.program.entities.len() - 1);
        self.program.entities.len() - 1
    }

    /// The same in every pass. A symbol leaves out what tells constrained templates, lambdas or local classes apart.
    fn key(&mut self, cursor: Cursor<'u>) -> String {
        let (name, symbol) = (cursor.name(), cursor.symbol());
        if let Some(Place { source, offset }) =
            self.files.place(cursor.location()).filter(|_| name.starts_with(TWIN_INITIAL))
        {
            return symbol.replace(&name, &String::from_utf8_lossy(source.spelling(source.token_at(offset))));
        }
        let is_ambiguous =
            cursor.is_template() || cursor.owners().any(|owner| owner.is_template() || owner.is_function());
        let first = cursor.first_declaration().location();
        if !is_ambiguous {
            return symbol;
        }
        format!("{symbol} {:?} {:?}", first.in_file(), self.tree.spelled(first).and_then(Location::in_file))
    }

    /// Its body is read later. A variable counts as a function that works out its first value.
    pub fn function(&mut self, cursor: Cursor<'u>) -> FunctionId {
        let first = cursor.first_declaration();
        if let Some(&id) = self.ids.get(&first) {
            return id;
        }
        let mut body = if cursor.is_definition() { Some(cursor) } else { cursor.definition() };
        let cursor = body.unwrap_or(cursor);
        let (mut name, place) = (cursor.full_name(), self.files.place(cursor.location()));
        let mut is_generic = cursor.template().is_some();
        let is_own = place.is_some() && (is_generic || self.files.place(first.location()).is_some());
        let is_lambda = is_own && is_lambda(cursor, self.tree, &mut self.files);
        let kind = if is_implicit(first) || is_lambda && name != "operator()" {
            body = Some(cursor);
            Kind::Implicit
        } else if !is_own || is_built_in(&name) && first.class().is_none() {
            self.foreign(cursor, &name)
        } else {
            let entity = self.declare(Written::alone(cursor));
            let (written, _) = self.written[&cursor.location().identity()];
            is_generic = written.is_pattern || written.cursor.first_declaration() != first;
            // A template that names an instance does not make it, and its pattern is the next best thing.
            body = if is_generic {
                body.or(written.cursor.definition())
            } else {
                self.device_bodies.get(&entity).copied().or(body)
            };
            if is_lambda {
                name = "a lambda".into();
                Kind::Lambda {
                    entity,
                    within: cursor.owners().find(|owner| owner.is_function()).map(|outer| self.function(outer)),
                }
            } else if cursor.is_function() {
                Kind::Written(entity)
            } else if self.program.entities[entity].spaces().device {
                Kind::Implicit
            } else {
                Kind::Constant(entity)
            }
        };
        let id = self.program.functions.len();
        // A library's own functions matter only where they can call the user's.
        let is_read = !matches!(kind, Kind::Foreign { spaces, is_constexpr } if !is_generic || !spaces.has_device() && !is_constexpr);
        self.unread.extend(body.or(cursor.is_virtual().then_some(cursor)).filter(|_| is_read).map(|body| (id, body)));
        self.ids.insert(first, id);
        self.program.functions.push(Function {
            name,
            place,
            unit: self.context.unit,
            dialect: self.context.dialect,
            pass: self.context.pass,
            kind,
            symbol: cursor.has_external_linkage().then(|| cursor.symbol()),
            lacks_body: body.is_none() && !cursor.is_pure(),
            is_generic,
            root: None,
            uses: Vec::new(),
        });
        id
    }

    /// The vendors declare the C library again, or overload it, for the device. So every function of that name counts.
    fn foreign(&self, function: Cursor<'u>, name: &str) -> Kind {
        if is_built_in(name) {
            return Kind::Foreign { spaces: Spaces { host: true, device: true, kernel: false }, is_constexpr: false };
        }
        let spaces = self.spaces_of_namesakes(function, name) | spaces_of(function);
        let is_lambda = || function.name() == "operator()" && function.owners().any(Cursor::is_function);
        let is_constexpr = !spaces.has_device() && (function.printed().contains("constexpr ") || is_lambda());
        // NVIDIA declares those of <cmath> again too, but in a way that clang refuses.
        let is_like_c = is_constexpr || function.template().is_none();
        let in_c = name.strip_prefix("std::").filter(|name| is_like_c && !["min", "max"].contains(name));
        match in_c.map(|name| self.spaces_of_namesakes(function, name)) {
            Some(in_c) if in_c.device => Kind::Foreign { spaces: spaces | in_c, is_constexpr: false },
            _ => Kind::Foreign { spaces, is_constexpr },
        }
    }

    fn spaces_of_namesakes(&self, function: Cursor<'u>, full_name: &str) -> Spaces {
        let is_named = function.class().is_none() && !function.name().starts_with("operator");
        let all = self.index.free_functions.get(&function.name()).filter(|_| is_named).into_iter().flatten();
        all.filter(|other| other.location().is_in_system_header() && other.full_name() == full_name)
            .fold(Spaces::default(), |spaces, other| spaces | spaces_of(*other))
    }
}

fn spaces_of(declaration: Cursor) -> Spaces {
    let labelled = labels::spaces(labels::of(declaration));
    // glibc declares `__expf` and its kin, but only the device has them.
    let is_for_host = !labelled.has_device() && !declaration.name().starts_with("__");
    Spaces { host: labelled.host || is_for_host, ..labelled }
}

fn is_built_in(name: &str) -> bool {
    BUILT_INS.iter().any(|names| names.split(',').any(|known| known == name))
        || BUILT_IN_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

fn is_implicit(first: Cursor) -> bool {
    let is_comparison = || ["operator==", "operator<=>"].contains(&&*first.name());
    first.is_defaulted() || first.is_inherited_constructor() || is_comparison() && first.printed().contains("= default")
}

fn is_lambda(member: Cursor, tree: &TranslationUnit, files: &mut Files) -> bool {
    let start = member.class().and_then(|class| files.place(tree.spelled(class.location())?));
    start.is_some_and(|start| start.source.text.get(start.offset) == Some(&b'['))
}
