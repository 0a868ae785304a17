//! Making and reading constants.

use llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT;

use crate::{Context, Layout, Opcode, Type, TypeKind, Value, text};

impl Type {
    /// An integer, or a vector with it in every lane. It is truncated or sign-extended to fit.
    pub fn const_int(self, value: i64) -> Value {
        let bits = self.scalar().int_bits().expect("an integer type");
        let value = if bits < 64 { value << (64 - bits) >> (64 - bits) } else { value };
        self.splat(Value(llvm!(LLVMConstInt(self.scalar().0, value as u64, 1))))
    }

    /// A float, or a vector with it in every lane.
    pub fn const_float(self, value: f64) -> Value {
        use TypeKind::*;
        assert!(matches!(self.scalar().kind(), Half | BFloat | Float | Double | Extended | Quad));
        self.splat(Value(llvm!(LLVMConstReal(self.scalar().0, value))))
    }

    pub fn zero(self) -> Value {
        Value(llvm!(LLVMConstNull(self.0)))
    }

    pub fn poison(self) -> Value {
        Value(llvm!(LLVMGetPoison(self.0)))
    }

    /// Inline assembly of this function type, to be called.
    pub fn assembly(self, code: &str, constraints: &str) -> Value {
        assert_eq!(self.kind(), TypeKind::Function);
        let (has_side_effects, aligns_stack, can_throw) = (1, 0, 0);
        Value(llvm!(LLVMGetInlineAsm(
            self.0,
            code.as_ptr().cast(),
            code.len(),
            constraints.as_ptr().cast(),
            constraints.len(),
            has_side_effects,
            aligns_stack,
            LLVMInlineAsmDialectATT,
            can_throw
        )))
    }

    fn splat(self, element: Value) -> Value {
        match self.kind() {
            TypeKind::Vector(_, length) => Value::const_vector(&vec![element; length as usize]),
            _ => element,
        }
    }
}

impl Context {
    /// A struct with nothing between its fields.
    pub fn const_packed_struct(self, fields: &[Value]) -> Value {
        assert!(fields.iter().all(|field| field.is_constant()));
        Value(llvm!(LLVMConstStructInContext(self.0, fields.as_ptr() as _, fields.len() as u32, 1)))
    }

    /// An array of exactly these bytes.
    pub fn const_bytes(self, bytes: &[u8]) -> Value {
        Value(llvm!(LLVMConstStringInContext2(self.0, bytes.as_ptr().cast(), bytes.len(), 1)))
    }
}

impl Value {
    pub fn const_vector(elements: &[Value]) -> Value {
        assert!(!elements.is_empty() && elements.iter().all(|element| element.is_constant()));
        Value(llvm!(LLVMConstVector(elements.as_ptr() as _, elements.len() as u32)))
    }

    pub fn const_space_cast(self, to: Type) -> Value {
        assert!(self.is_constant());
        Value(llvm!(LLVMConstPointerCast(self.0, to.0)))
    }

    pub fn const_to_pointer(self, to: Type) -> Value {
        assert!(self.is_constant() && self.ty().int_bits().is_some() && to.is_pointer());
        Value(llvm!(LLVMConstIntToPtr(self.0, to.0)))
    }

    /// Globals are constants too.
    pub fn is_constant(self) -> bool {
        llvm!(LLVMIsConstant(self.0)) != 0
    }

    /// Zero, a null pointer, or an aggregate of them.
    pub fn is_zero(self) -> bool {
        llvm!(LLVMIsNull(self.0)) != 0
    }

    /// Undef or poison.
    pub fn is_undefined(self) -> bool {
        llvm!(LLVMIsUndef(self.0)) != 0
    }

    /// An integer constant of up to 64 bits, sign-extended.
    pub fn as_int(self) -> Option<i64> {
        self.is_small_int().then(|| llvm!(LLVMConstIntGetSExtValue(self.0)))
    }

    /// An integer constant of up to 64 bits, zero-extended.
    pub fn as_uint(self) -> Option<u64> {
        self.is_small_int().then(|| llvm!(LLVMConstIntGetZExtValue(self.0)))
    }

    fn is_small_int(self) -> bool {
        !llvm!(LLVMIsAConstantInt(self.0)).is_null() && self.ty().int_bits().is_some_and(|bits| bits <= 64)
    }

    pub fn as_float(self) -> Option<f64> {
        Self::present(llvm!(LLVMIsAConstantFP(self.0)))?;
        let mut loses_precision = 0;
        Some(llvm!(LLVMConstRealGetDouble(self.0, &mut loses_precision)))
    }

    /// A constant array of `i8` that is not all zero.
    pub fn as_bytes(self) -> Option<Vec<u8>> {
        Self::present(llvm!(LLVMIsAConstantDataArray(self.0))).filter(|_| llvm!(LLVMIsConstantString(self.0)) != 0)?;
        let mut length = 0;
        let start = llvm!(LLVMGetAsString(self.0, &mut length));
        Some(text::bytes(start, length))
    }

    /// Of a constant struct, array or vector.
    pub fn element(self, index: u32) -> Option<Value> {
        let has_elements = matches!(self.ty().kind(), TypeKind::Struct | TypeKind::Array(..) | TypeKind::Vector(..));
        (self.is_constant() && has_elements).then(|| Self::present(llvm!(LLVMGetAggregateElement(self.0, index))))?
    }

    /// Of an instruction or a constant expression.
    pub fn operation(self) -> Option<Opcode> {
        match self.as_inst() {
            Some(inst) => Some(inst.opcode()),
            None => Self::present(llvm!(LLVMIsAConstantExpr(self.0))).map(|_| llvm!(LLVMGetConstOpcode(self.0))),
        }
    }

    /// The type that a `getelementptr`, as an instruction or a constant, steps through.
    pub fn indexed_type(self) -> Type {
        assert_eq!(self.operation(), Some(Opcode::LLVMGetElementPtr));
        Type(llvm!(LLVMGetGEPSourceElementType(self.0)))
    }

    /// Whether this is a `getelementptr` that promises to stay in its object.
    pub fn is_in_bounds(self) -> bool {
        self.operation() == Some(Opcode::LLVMGetElementPtr) && llvm!(LLVMIsInBounds(self.0)) != 0
    }

    /// What a `getelementptr` adds to its pointer: constant bytes, and other indices with the bytes of each step.
    pub fn offset_terms(self, layout: Layout) -> (i64, Vec<(Value, i64)>) {
        let (mut constant, mut terms) = (0i64, Vec::new());
        let mut ty = self.indexed_type().array(0);
        for index in self.operands().into_iter().skip(1) {
            if let TypeKind::Array(element, _) | TypeKind::Vector(element, _) = ty.kind() {
                let step = layout.size(element) as i64;
                match index.as_int() {
                    Some(index) => constant = constant.wrapping_add(index.wrapping_mul(step)),
                    None => terms.push((index, step)),
                }
                ty = element;
            } else {
                let field = index.element(0).unwrap_or(index).as_uint().expect("a field's number is constant");
                constant = constant.wrapping_add(layout.field_offset(ty, field as usize) as i64);
                ty = ty.fields()[field as usize];
            }
        }
        (constant, terms)
    }
}
