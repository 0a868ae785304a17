//! What all functions of the output share: types, helpers, and the names of functions and variables.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use indexmap::{IndexMap, IndexSet};
use kernlift_bundle::opencl::Need;
use kernlift_llvm::{Builder, Function, Inst, Layout, Module, Opcode, Type, TypeKind, Value};

use super::body::Written;
use super::names::{self, Names};
use super::pointers::Pointers;
use super::variables::Variables;
use crate::targets::opencl::inlining::{self, Inlining};
use crate::targets::spaces::Spaces;

/// Declarations with a blank line between them. `$` stands for a number of bits or a float type.
const HELPERS: &str = include_str!("helpers.cl");

pub struct Unit {
    pub layout: Layout,
    /// Only folds constants.
    pub folder: Builder,
    pub names: Names,
    pub functions: HashMap<Function, String>,
    pub kernels: HashMap<Function, String>,
    pub inlining: HashMap<Function, Inlining>,
    pub variables: Variables,
    pub pointers: Pointers,
    pub written: HashMap<Function, Written>,
    /// By name, each after those that it uses.
    pub declarations: RefCell<IndexMap<String, String>>,
    structs: RefCell<IndexSet<Type>>,
    pub needs: RefCell<BTreeSet<Need>>,
    /// The first thing that could not be written.
    pub problem: RefCell<Option<String>>,
}

impl Unit {
    pub fn new(
        module: &Module,
        entries: &[Function],
        functions: &IndexSet<Function>,
        accesses: Vec<(Inst, Vec<(usize, Spaces)>)>,
    ) -> Self {
        let mut names = Names::default();
        let kernels = entries.iter().map(|&entry| (entry, names.claim_for_kernel(&entry.name()))).collect();
        let name = |&function: &Function| {
            let end = if entries.contains(&function) { " item" } else { "" };
            (function, names.claim(&(names::short(&function.name()) + end), None))
        };
        Self {
            layout: module.layout(),
            folder: Builder::at_start(functions[0].entry_block()),
            functions: functions.iter().map(name).collect(),
            kernels,
            inlining: inlining::choose(entries),
            variables: Variables::place(module, entries, &mut names),
            names,
            pointers: Pointers::of(module, functions, accesses),
            written: HashMap::new(),
            declarations: RefCell::default(),
            structs: RefCell::default(),
            needs: RefCell::default(),
            problem: RefCell::default(),
        }
    }

    pub fn need(&self, need: Need) {
        self.needs.borrow_mut().insert(need);
    }

    /// Fails the output, and returns something to go on with.
    pub fn refuse(&self, problem: String) -> String {
        self.problem.borrow_mut().get_or_insert(problem);
        "0".into()
    }

    /// Returns `name`, which `text` declares.
    pub fn declare(&self, name: String, text: impl FnOnce(&str) -> String) -> String {
        if !self.declarations.borrow().contains_key(&name) {
            let text = text(&name);
            self.declarations.borrow_mut().insert(name.clone(), text);
        }
        name
    }

    /// Declares one of [`HELPERS`], and those that it uses.
    pub fn helper(&self, name: &str, variant: &str) -> String {
        self.declare(name.replace('$', variant), |_| {
            let text = HELPERS.split("\n\n").find(|&text| declared_name(text) == name).expect("there is such a helper");
            let words: Vec<_> = text.split(|character| !is_in_name(character)).collect();
            for used in HELPERS.split("\n\n").map(declared_name).filter(|&it| it != name && words.contains(&it)) {
                self.helper(used, variant);
            }
            text.trim_end().replace('$', variant) + "\n"
        })
    }

    /// Declares the helper for integers as wide as `ty`.
    pub fn wide_helper(&self, name: &str, ty: Type) -> String {
        self.helper(&format!("kl_{name}$"), &(64 * self.word_count(ty)).to_string())
    }

    pub fn word_count(&self, ty: Type) -> usize {
        self.layout.bits(ty).div_ceil(64) as usize
    }

    /// An integer lies in the smallest of these types that holds it, with zeros above. None is narrower than `uint`,
    /// which C would promote to a signed type. A pointer is a number here.
    pub fn type_name(&self, ty: Type) -> String {
        match ty.kind() {
            TypeKind::Void => "void".into(),
            TypeKind::Int(1) => "bool".into(),
            TypeKind::Int(..=32) => "uint".into(),
            TypeKind::Int(..=64) | TypeKind::Pointer { .. } => "ulong".into(),
            TypeKind::Int(_) => self.wide_helper("u", ty),
            TypeKind::Float => "float".into(),
            TypeKind::Double => {
                self.need(Need::Doubles);
                "double".into()
            }
            TypeKind::Struct | TypeKind::Array(..) | TypeKind::Vector(..) => {
                let number = self.structs.borrow_mut().insert_full(ty).0;
                self.declare(format!("kl_struct{number}"), |name| {
                    format!("typedef struct {{ {}}} {name};\n", self.fields(ty))
                })
            }
            _ => self.refuse(format!("it has a value of type `{ty:?}`")),
        }
    }

    fn fields(&self, ty: Type) -> String {
        match (ty.kind(), member_count(ty)) {
            (_, 0) => "char none; ".into(),
            (TypeKind::Array(lane, _) | TypeKind::Vector(lane, _), count) => {
                format!("{} e[{count}]; ", self.type_name(lane))
            }
            _ => {
                ty.fields().into_iter().enumerate().map(|(at, it)| format!("{} f{at}; ", self.type_name(it))).collect()
            }
        }
    }

    /// The bits of a plain number, lowest first.
    pub fn words(&self, constant: Value) -> Option<Vec<u64>> {
        let (ty, context) = (constant.ty(), constant.ty().context());
        if constant.is_undefined() || constant.is_zero() {
            return Some(vec![0; self.word_count(ty)]);
        }
        if !constant.is_constant() || constant.operation().is_some() || ty.is_pointer() {
            return None;
        }
        let bits = self.folder.bitcast(constant, context.int(self.layout.bits(ty) as u32));
        let word = |at: usize| {
            let shifted = self.folder.binary(Opcode::LLVMLShr, bits, bits.ty().const_int(64 * at as i64));
            self.folder.resize(shifted, context.int(64), false).as_uint()
        };
        (0..self.word_count(ty)).map(word).collect()
    }
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || character == '$'
}

/// The word before the first bracket of a function, or the last word of a type.
fn declared_name(helper: &str) -> &str {
    let line = helper.lines().find(|line| line.starts_with("INLINE") || line.starts_with("typedef"));
    let head = line.and_then(|line| line.split('(').next()).unwrap_or_default();
    head.rsplit(|character| !is_in_name(character)).find(|word| !word.is_empty()).unwrap_or_default()
}

pub fn member_count(ty: Type) -> u64 {
    match ty.kind() {
        TypeKind::Array(_, count) => count,
        TypeKind::Vector(_, count) => count.into(),
        _ => ty.fields().len() as u64,
    }
}
