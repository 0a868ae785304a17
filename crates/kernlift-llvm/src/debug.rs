//! Source locations and debug info.

use llvm_sys::debuginfo::LLVMMetadataKind::*;

use crate::library::sys::*;
use crate::{Function, Global, Inst, Metadata, Module, Value, text};

/// A source position, and the calls that it was inlined through.
#[derive(Clone, Copy)]
pub struct DebugLoc(Metadata);

impl Metadata {
    /// The DWARF tag of a type, a subprogram, a namespace or a variable.
    pub fn tag(self) -> Option<u16> {
        let has_tag = self.is_type()
            || matches!(
                llvm!(LLVMGetMetadataKind(self.raw)),
                LLVMDISubprogramMetadataKind | LLVMDINamespaceMetadataKind | LLVMDILocalVariableMetadataKind
            );
        has_tag.then(|| llvm!(LLVMGetDINodeTag(self.raw)))
    }

    /// A field of debug info that is no operand, as LLVM prints it, such as a type's `encoding`.
    pub fn field(self, name: &str) -> Option<String> {
        let text = format!("{self:?}");
        let (_, rest) = text.lines().next()?.rsplit_once(&format!(", {name}: "))?;
        rest.split([',', ')']).next().map(str::to_owned)
    }

    /// 0 for a typedef or a qualifier.
    pub fn type_bits(self) -> Option<u64> {
        self.is_type().then(|| llvm!(LLVMDITypeGetSizeInBits(self.raw)))
    }

    fn is_type(self) -> bool {
        matches!(
            llvm!(LLVMGetMetadataKind(self.raw)),
            LLVMDIBasicTypeMetadataKind
                | LLVMDIDerivedTypeMetadataKind
                | LLVMDICompositeTypeMetadataKind
                | LLVMDISubroutineTypeMetadataKind
        )
    }

    fn is_subprogram(self) -> bool {
        matches!(llvm!(LLVMGetMetadataKind(self.raw)), LLVMDISubprogramMetadataKind)
    }

    /// The subprogram that a local scope is in.
    pub fn subprogram(self) -> Metadata {
        const PARENT: usize = 1;
        if self.is_subprogram() { self } else { self.operand(PARENT).expect("a local scope").subprogram() }
    }

    /// A subprogram's own name in the source, without its path.
    pub fn source_name(self) -> String {
        const NAME: usize = 2;
        self.subprogram().operand(NAME).and_then(Self::as_string).unwrap_or_default()
    }

    /// Of the subprogram of a definition.
    pub fn set_source_name(self, name: &str) {
        const NAME: u32 = 2;
        let name = llvm!(LLVMMDStringInContext2(self.context.0, name.as_ptr().cast(), name.len()));
        llvm!(LLVMReplaceMDNodeOperandWith(self.subprogram().wrapped(), NAME, name));
    }

    /// A subprogram's mangled name, which C functions lack.
    pub fn linkage_name(self) -> Option<String> {
        const LINKAGE_NAME: usize = 3;
        self.subprogram().operand(LINKAGE_NAME)?.as_string()
    }

    /// The names of the namespaces and types that a subprogram or a type is in, from the outside in.
    pub fn namespaces(self) -> Vec<String> {
        const SCOPE: usize = 1;
        const NAME: usize = 2;
        let scopes = std::iter::successors(self.operand(SCOPE), |scope| scope.tag().and_then(|_| scope.operand(SCOPE)));
        let mut names: Vec<_> = scopes.filter_map(|scope| scope.tag().and(scope.operand(NAME))?.as_string()).collect();
        names.reverse();
        names
    }

    /// Where a subprogram starts.
    pub fn start(self) -> DebugLoc {
        let subprogram = self.subprogram();
        DebugLoc::new(llvm!(LLVMDISubprogramGetLine(subprogram.raw)), 0, subprogram, None)
    }
}

impl DebugLoc {
    fn new(line: u32, column: u32, scope: Metadata, inlined_at: Option<Self>) -> Self {
        let (context, caller) = (scope.context, inlined_at.map_or(std::ptr::null_mut(), Self::raw));
        Self(Metadata {
            raw: llvm!(LLVMDIBuilderCreateDebugLocation(context.0, line, column, scope.raw, caller)),
            context,
        })
    }

    pub(crate) fn raw(self) -> LLVMMetadataRef {
        self.0.raw
    }

    /// 0 when unknown.
    pub fn line(self) -> u32 {
        llvm!(LLVMDILocationGetLine(self.raw()))
    }

    /// 0 when unknown.
    pub fn column(self) -> u32 {
        llvm!(LLVMDILocationGetColumn(self.raw()))
    }

    pub fn scope(self) -> Metadata {
        Metadata { raw: llvm!(LLVMDILocationGetScope(self.raw())), ..self.0 }
    }

    pub fn inlined_at(self) -> Option<Self> {
        self.0.context.metadata(llvm!(LLVMDILocationGetInlinedAt(self.raw()))).map(Self)
    }

    /// The compiler's working folder, and the file's name as it was given.
    pub fn file(self) -> Option<(String, String)> {
        let file = self.0.context.metadata(llvm!(LLVMDIScopeGetFile(self.scope().raw)))?.raw;
        let (mut folder_length, mut name_length) = (0, 0);
        let folder = llvm!(LLVMDIFileGetDirectory(file, &mut folder_length));
        let name = llvm!(LLVMDIFileGetFilename(file, &mut name_length));
        Some((text::borrowed(folder, folder_length as usize), text::borrowed(name, name_length as usize)))
    }

    /// The same position, for an instruction that was copied into the function of `subprogram`.
    pub fn moved_to(self, subprogram: Metadata) -> Self {
        match self.inlined_at() {
            Some(caller) => Self::new(self.line(), self.column(), self.scope(), Some(caller.moved_to(subprogram))),
            None => Self::new(self.line(), self.column(), subprogram, None),
        }
    }
}

impl Inst {
    pub fn location(self) -> Option<DebugLoc> {
        self.ty().context().metadata(llvm!(LLVMInstructionGetDebugLoc(self.raw()))).map(DebugLoc)
    }

    pub fn set_location(self, location: Option<DebugLoc>) {
        llvm!(LLVMInstructionSetDebugLoc(self.raw(), location.map_or(std::ptr::null_mut(), DebugLoc::raw)));
    }

    /// The source variables that are declared just before this instruction: the address and the name of each.
    pub fn declared_variables(self) -> Vec<(Value, String)> {
        const NAME: usize = 1;
        let is_declaration = |&record: &LLVMDbgRecordRef| {
            matches!(llvm!(LLVMDbgRecordGetKind(record)), llvm_sys::LLVMDbgRecordKind::LLVMDbgRecordDeclare)
        };
        let read = |record| {
            let variable = self.ty().context().metadata(llvm!(LLVMDbgVariableRecordGetVariable(record)))?;
            Value::present(llvm!(LLVMDbgVariableRecordGetValue(record, 0))).zip(variable.operand(NAME)?.as_string())
        };
        let records = text::list(llvm!(LLVMGetFirstDbgRecord(self.raw())), |it| llvm!(LLVMGetNextDbgRecord(it)));
        records.filter(is_declaration).filter_map(read).collect()
    }
}

impl Global {
    /// A variable's description.
    pub fn debug_variable(self) -> Option<Metadata> {
        self.is_variable().then(|| self.metadata("dbg"))??.operand(0)
    }
}

impl Function {
    pub fn subprogram(self) -> Option<Metadata> {
        self.ty().context().metadata(llvm!(LLVMGetSubprogram(self.raw())))
    }

    pub(crate) fn set_subprogram(self, subprogram: Option<Metadata>) {
        assert!(subprogram.is_none_or(Metadata::is_subprogram));
        llvm!(LLVMSetSubprogram(self.raw(), subprogram.map_or(std::ptr::null_mut(), |subprogram| subprogram.raw)));
    }
}

impl Module {
    /// Gives a wrapper or a copy of `original` a subprogram of its own, at the same place in the source, and returns
    /// that place. Without one, the lines of whatever it holds or inlines are lost.
    pub fn describe_like(&self, function: Function, original: Function) -> Option<DebugLoc> {
        const UNIT: usize = 5;
        const TYPE: usize = 4;
        let model = original.subprogram()?;
        let (name, symbol, line) = (model.source_name(), function.name(), model.start().line());
        let file = llvm!(LLVMDIScopeGetFile(model.raw));
        let builder = llvm!(LLVMCreateDIBuilder(self.raw()));
        let (is_local, is_definition, flags, is_optimised) = (0, 1, 0, 1);
        let raw = llvm!(LLVMDIBuilderCreateFunction(
            builder,
            file,
            name.as_ptr().cast(),
            name.len(),
            symbol.as_ptr().cast(),
            symbol.len(),
            file,
            line,
            model.operand(TYPE).map_or(std::ptr::null_mut(), |ty| ty.raw),
            is_local,
            is_definition,
            line,
            flags,
            is_optimised
        ));
        llvm!(LLVMDIBuilderFinalizeSubprogram(builder, raw));
        llvm!(LLVMDisposeDIBuilder(builder));
        let subprogram = Metadata { raw, ..model };
        llvm!(LLVMReplaceMDNodeOperandWith(subprogram.wrapped(), UNIT as u32, model.operand(UNIT)?.raw));
        function.set_subprogram(Some(subprogram));
        Some(subprogram.start())
    }
}
