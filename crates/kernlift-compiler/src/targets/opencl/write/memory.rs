//! Loads, stores, copies and fills. Each goes through a type that may alias any other, and that has its alignment.

use kernlift_llvm::{Inst, Type};

use super::body::Body;
use super::integers::masked;
use super::pointers::Space;
use super::routines::Routine;
use super::unit::Unit;
use super::values::bare;
use crate::targets::bulk::alignment;

/// Of a GPU's widest access, into which a compiler may join narrow ones.
const MOST_USEFUL_ALIGN: u64 = 16;

/// The type that holds `ty` in memory, or as a kernel's parameter.
pub fn narrow_type(unit: &Unit, ty: Type) -> String {
    match ty.int_bits() {
        Some(..=8) => "uchar".into(),
        Some(..=16) => "ushort".into(),
        _ => unit.type_name(ty),
    }
}

/// For a `base` type of `size` bytes.
pub fn typedef(unit: &Unit, base: &str, size: u64, align: u64) -> String {
    if size == 1 {
        return base.into();
    }
    let (suffix, more) = match align == size {
        true => Default::default(),
        false => (format!("_align{align}"), format!(", aligned({align})")),
    };
    unit.declare(format!("kl_{base}{suffix}"), |name| {
        format!("typedef {base} __attribute__((may_alias{more})) {name};\n")
    })
}

fn unit_type(unit: &Unit, size: u64) -> String {
    typedef(unit, ["uchar", "ushort", "uint", "ulong"][size.ilog2() as usize], size, size)
}

fn volatile_if(is_volatile: bool) -> &'static str {
    if is_volatile { "volatile " } else { "" }
}

impl Body<'_> {
    pub fn load(&self, inst: Inst) -> String {
        if self.unit.pointers.is_variable(inst.operand(0)) {
            return self.own(inst.operand(0));
        }
        let text = self.access(inst, 0, inst.ty(), None);
        match inst.ty().int_bits() {
            Some(bits) if bits % 8 != 0 => masked(text, bits),
            // Overloaded built-ins must see the type that holds it.
            Some(8 | 16) => format!("(uint){text}"),
            _ => text,
        }
    }

    pub fn store(&self, inst: Inst) -> String {
        let (value, place) = (inst.operand(0), inst.operand(1));
        if self.unit.pointers.is_variable(place) {
            return format!("{} = {};", self.own(place), bare(&self.given_to(place, value)));
        }
        self.access(inst, 1, value.ty(), Some(self.value(value))) + ";"
    }

    fn access(&self, inst: Inst, at: usize, ty: Type, stored: Option<String>) -> String {
        let (base, size, spaces) =
            (narrow_type(self.unit, ty), self.unit.layout.bits(ty).div_ceil(8), self.unit.pointers.spaces(inst, at));
        let is_joinable = spaces == [Space::Global] || spaces == [Space::Local];
        let align = u64::from(inst.align()).min(if is_joinable { MOST_USEFUL_ALIGN } else { size });
        let (held, volatile) = (typedef(self.unit, &base, size, align), volatile_if(inst.is_volatile()));
        // Intel's compiler crashes when it vectorises some loops that choose between private and other memory.
        let place = |space: Space, pointer: &str| {
            let volatile = volatile_if(inst.is_volatile() || space == Space::Private && spaces.len() > 1);
            format!("*({volatile}__{} {held} *){pointer}", space.name())
        };
        if let [space] = spaces[..] {
            let pointer = inst.operand(at);
            let place = place(space, &self.unit.pointers.form(pointer).untagged(self.own(pointer), space));
            return stored.map_or_else(|| place.clone(), |value| format!("{place} = {}", bare(&value)));
        }
        let is_load = stored.is_none();
        let body = |spaces: &[Space]| {
            let place = place(spaces[0], "at");
            vec![if is_load { format!("return {place};") } else { format!("{place} = value;") }]
        };
        let (verb, result) = if is_load { ("load", &*base) } else { ("store", "void") };
        let name = format!("kl_{verb}_{volatile}{}", held.trim_start_matches("kl_")).replace(' ', "_");
        let others = stored.into_iter().map(|value| (&*base, "value", value)).collect();
        self.call_routine(inst, &Routine { name, result, pointers: &[(at, "at")], others, body: &body })
    }

    /// The largest unit that the first `pointers` operands are aligned for, and whether the access is volatile.
    fn unit_of(&self, inst: Inst, pointers: usize) -> (u64, &'static str) {
        ((0..pointers).map(|at| alignment(inst, at)).fold(8, u64::min), volatile_if(!inst.operand(3).is_zero()))
    }

    pub fn copy(&self, inst: Inst, may_overlap: bool) -> String {
        let (size, volatile) = self.unit_of(inst, 2);
        let body = |spaces: &[Space]| {
            let step = |size| {
                let [to, from] =
                    [0, 1].map(|at| format!("({volatile}__{} {} *)", spaces[at].name(), unit_type(self.unit, size)));
                format!("*{to}(to + at) = *{from}(from + at);")
            };
            let mut lines = Vec::new();
            if may_overlap && spaces[0] == spaces[1] {
                lines.push("if ((ulong)to > (ulong)from) {".into());
                lines.push("    ulong at = bytes;".into());
                lines.extend((size > 1).then(|| format!("    while (at % {size}) at--, {}", step(1))));
                lines.extend([
                    format!("    while (at) at -= {size}, {}", step(size)),
                    "    return;".into(),
                    "}".into(),
                ]);
            }
            [lines, forwards(size, step)].concat()
        };
        let name = format!("kl_{}{size}{}", if may_overlap { "move" } else { "copy" }, volatile.trim());
        let others = vec![("ulong", "bytes", self.value(inst.operand(2)))];
        self.call_routine(
            inst,
            &Routine { name, result: "void", pointers: &[(0, "to"), (1, "from")], others, body: &body },
        )
    }

    pub fn fill(&self, inst: Inst) -> String {
        let (size, volatile) = self.unit_of(inst, 1);
        let body = |spaces: &[Space]| {
            forwards(size, |size| {
                let (space, ty, ones) = (spaces[0].name(), unit_type(self.unit, size), "01".repeat(size as usize));
                format!("*({volatile}__{space} {ty} *)(to + at) = byte * 0x{ones}ul;")
            })
        };
        let others =
            vec![("uint", "byte", self.value(inst.operand(1))), ("ulong", "bytes", self.value(inst.operand(2)))];
        let name = format!("kl_fill{size}{}", volatile.trim());
        self.call_routine(inst, &Routine { name, result: "void", pointers: &[(0, "to")], others, body: &body })
    }
}

/// Whole units, and then bytes.
fn forwards(size: u64, step: impl Fn(u64) -> String) -> Vec<String> {
    let mut lines = vec!["ulong at = 0;".into(), format!("for (; bytes - at >= {size}; at += {size}) {}", step(size))];
    lines.extend((size > 1).then(|| format!("for (; at < bytes; at++) {}", step(1))));
    lines
}
