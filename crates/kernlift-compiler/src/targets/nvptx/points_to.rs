//! Which memory spaces each value may point into, for each way in which a function is called.
//!
//! Integers are followed like pointers, since a pointer can be copied as one. Memory is summarised by space: a
//! load may give whatever was stored anywhere in the spaces that it may read.

use std::collections::HashMap;

use indexmap::IndexMap;
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Function, Inst, TypeKind, Value};

use super::{GLOBAL, LOCAL, SHARED};

/// Past this many ways of calling one function, the rest share a copy that assumes nothing.
const MAX_USES: usize = 16;

/// A set of address spaces. Null, and any other address that is never accessed, is in none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Spaces(u8);

impl Spaces {
    const EACH: [u32; 3] = [GLOBAL, SHARED, LOCAL];
    const ANY: Self = Self(1 << GLOBAL | 1 << SHARED | 1 << LOCAL);

    fn only(space: u32) -> Self {
        if Self::EACH.contains(&space) { Self(1 << space) } else { Self::ANY }
    }

    fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Returns whether that changed the set.
    fn grow(&mut self, other: Self) -> bool {
        std::mem::replace(self, self.or(other)) != *self
    }

    pub fn contains(self, space: u32) -> bool {
        self.0 & 1 << space != 0
    }

    pub fn single(self) -> Option<u32> {
        self.0.is_power_of_two().then(|| self.0.trailing_zeros())
    }

    fn each(self) -> impl Iterator<Item = u32> {
        Self::EACH.into_iter().filter(move |&space| self.contains(space))
    }
}

/// What holds in a function when its arguments are in given spaces.
#[derive(Default)]
pub struct Facts {
    values: HashMap<Value, Spaces>,
    result: Spaces,
    /// For each call, the index of the use that it makes.
    pub callees: IndexMap<Inst, usize>,
}

impl Facts {
    pub fn of(&self, value: Value) -> Spaces {
        match value.ty().scalar().kind() {
            TypeKind::Pointer { space } if space != 0 => Spaces::only(space),
            _ if value.is_constant() => of_constant(value),
            _ => self.values.get(&value).copied().unwrap_or_default(),
        }
    }
}

fn of_constant(constant: Value) -> Spaces {
    match (constant.as_global(), constant.ty().kind()) {
        (Some(_), TypeKind::Pointer { space }) => Spaces::only(space),
        _ => constant.operands().into_iter().map(of_constant).fold(Spaces::default(), Spaces::or),
    }
}

pub struct PointsTo {
    /// The kernels come first. Some later ones may be left over from before the analysis settled.
    pub uses: IndexMap<(Function, Vec<Spaces>), Facts>,
    use_counts: HashMap<Function, usize>,
    /// Indexed by space.
    stored: [Spaces; LOCAL as usize + 1],
    changed: bool,
}

impl PointsTo {
    /// `initial` is every variable's initialiser.
    pub fn analyse(kernels: &[Function], initial: impl Iterator<Item = Value>) -> Self {
        let mut analysis =
            Self { uses: IndexMap::new(), use_counts: HashMap::new(), stored: Default::default(), changed: true };
        analysis.stored[GLOBAL as usize] = initial.map(of_constant).fold(Spaces::only(GLOBAL), Spaces::or);
        for &kernel in kernels {
            analysis.use_of(kernel, vec![Spaces::only(GLOBAL); kernel.params().len()]);
        }
        while std::mem::take(&mut analysis.changed) {
            let mut index = 0;
            while index < analysis.uses.len() {
                analysis.visit(index);
                index += 1;
            }
        }
        analysis
    }

    fn use_of(&mut self, function: Function, mut args: Vec<Spaces>) -> usize {
        // Whether a number came from global memory is no reason for another copy.
        for (spaces, _) in args.iter_mut().zip(function.params()).filter(|(_, param)| !param.ty().is_pointer()) {
            spaces.grow(Spaces::only(GLOBAL));
        }
        if let Some(index) = self.uses.get_index_of(&(function, args.clone())) {
            return index;
        }
        let count = self.use_counts.entry(function).or_default();
        *count += 1;
        if *count > MAX_USES {
            args.fill(Spaces::ANY);
        }
        let values = function.params().into_iter().zip(args.clone()).collect();
        let entry = self.uses.entry((function, args));
        let index = entry.index();
        entry.or_insert(Facts { values, ..Facts::default() });
        index
    }

    fn visit(&mut self, index: usize) {
        let function = self.uses.get_index(index).expect("a known use").0.0;
        for inst in function.insts() {
            let spaces = self.transfer(index, inst);
            if spaces != Spaces::default() && inst.ty().int_bits() != Some(1) {
                self.changed |= self.uses[index].values.entry(inst.value()).or_default().grow(spaces);
            }
        }
    }

    fn transfer(&mut self, index: usize, inst: Inst) -> Spaces {
        let operands: Vec<_> = inst.operands().into_iter().map(|operand| self.uses[index].of(operand)).collect();
        let all = operands.iter().copied().fold(Spaces::default(), Spaces::or);
        match inst.opcode() {
            LLVMAlloca => Spaces::only(LOCAL),
            // An offset from null is an address that was kept as a number.
            LLVMGetElementPtr if !inst.operand(0).is_zero() => operands[0],
            LLVMLoad => self.load(operands[0]),
            LLVMStore => self.store(operands[1], operands[0]),
            LLVMAtomicRMW => self.store(operands[0], operands[1]),
            LLVMAtomicCmpXchg => self.store(operands[0], operands[2]),
            LLVMRet => {
                self.changed |= self.uses[index].result.grow(all);
                Spaces::default()
            }
            LLVMCall => match inst.called_function() {
                Some(callee) if !callee.is_declaration() => {
                    let used = self.use_of(callee, operands[..operands.len() - 1].to_vec());
                    self.changed |= self.uses[index].callees.insert(inst, used) != Some(used);
                    self.uses[used].result
                }
                _ if copies_memory(inst) => self.store(operands[0], self.load(operands[1])),
                _ => operands[..operands.len() - 1].iter().copied().fold(Spaces::default(), Spaces::or),
            },
            _ => all,
        }
    }

    fn load(&self, from: Spaces) -> Spaces {
        from.each().map(|space| self.stored[space as usize]).fold(Spaces::default(), Spaces::or)
    }

    /// Returns what may have been there.
    fn store(&mut self, to: Spaces, value: Spaces) -> Spaces {
        for space in to.each() {
            self.changed |= self.stored[space as usize].grow(value);
        }
        self.load(to)
    }
}

pub fn copies_memory(inst: Inst) -> bool {
    let name = inst.called_function().and_then(Function::intrinsic_name);
    matches!(name.as_deref(), Some("llvm.memcpy" | "llvm.memcpy.inline" | "llvm.memmove"))
}
