//! Spells out the padding in initial values. Left to a back end, it may not be the host's.

use kernlift_llvm::{Builder, Global, Layout, Module, Type, TypeKind, Value};

/// NVPTX writes a three-element vector or an `i80` without padding, which shifts everything that follows. Runs after
/// the optimiser, which makes tables of its own.
pub fn run(module: &Module) {
    for variable in module.variables() {
        if variable.initializer().is_some_and(|value| !value.is_zero() && !value.is_undefined()) {
            spell_out(module, variable, &|ty| has_padded_number(module.layout(), ty));
        }
    }
}

/// Leaves no type that `is_affected` in the variable.
pub fn spell_out(module: &Module, variable: Global, is_affected: &dyn Fn(Type) -> bool) {
    let Some(value) = variable.initializer().filter(|value| is_affected(value.ty())) else { return };
    let size = module.layout().size(value.ty());
    let bytes = module.context().int(8).array(size);
    if value.is_zero() || value.is_undefined() {
        return replace(module, variable, if value.is_zero() { bytes.zero() } else { bytes.poison() });
    }
    // It only folds constants, so it can stand anywhere.
    let builder = Builder::at_start(module.definitions()[0].entry_block());
    let mut flat = Flat { layout: module.layout(), builder: &builder, is_affected, parts: Vec::new(), end: 0 };
    flat.add(value, 0);
    flat.pad_to(size);
    replace(module, variable, module.context().const_packed_struct(&flat.parts));
}

fn has_padded_number(layout: Layout, ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Struct => ty.fields().into_iter().any(|field| has_padded_number(layout, field)),
        TypeKind::Array(element, _) => has_padded_number(layout, element),
        TypeKind::Vector(element, _) if layout.bits(element) != 8 * layout.size(element) => false,
        _ => layout.bits(ty).div_ceil(8) < layout.size(ty),
    }
}

struct Flat<'a> {
    layout: Layout,
    builder: &'a Builder,
    is_affected: &'a dyn Fn(Type) -> bool,
    parts: Vec<Value>,
    end: u64,
}

impl Flat<'_> {
    fn add(&mut self, value: Value, offset: u64) {
        let (layout, ty) = (self.layout, value.ty());
        let starts: Vec<u64> = match ty.kind() {
            _ if !(self.is_affected)(ty) => return self.push(value, offset),
            TypeKind::Struct => (0..ty.fields().len()).map(|field| layout.field_offset(ty, field)).collect(),
            TypeKind::Array(element, length) => (0..length).map(|at| at * layout.size(element)).collect(),
            TypeKind::Vector(element, length) => (0..length.into()).map(|at: u64| at * layout.size(element)).collect(),
            _ => {
                return self
                    .push(self.builder.resize(value, ty.context().int(8 * layout.size(ty) as u32), false), offset);
            }
        };
        for (at, start) in (0..).zip(starts) {
            self.add(self.builder.extract_member(value, at), offset + start);
        }
    }

    fn push(&mut self, value: Value, offset: u64) {
        self.pad_to(offset);
        self.parts.push(value);
        self.end = offset + self.layout.size(value.ty());
    }

    fn pad_to(&mut self, offset: u64) {
        if offset > self.end {
            self.parts.push(self.builder.context().int(8).array(offset - self.end).zero());
        }
    }
}

fn replace(module: &Module, old: Global, value: Value) {
    let (name, TypeKind::Pointer { space }) = (old.name(), old.ty().kind()) else {
        unreachable!("a symbol is an address")
    };
    old.set_name("");
    let new = module.add_variable(&name, value.ty(), space);
    new.set_initializer(value);
    new.set_linkage(old.linkage());
    new.set_read_only(old.is_read_only());
    new.set_align(old.align().max(module.layout().align(old.value_type())));
    old.replace_uses_with(new.value());
    old.erase();
}
