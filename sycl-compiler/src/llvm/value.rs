//! Values, blocks and types.

use std::iter;

use super::{Block, Type, Value, context, from_c_string, from_counted, llvm};

/// Where a function's own attributes are, as opposed to its result's or a parameter's.
pub(super) const WHOLE_FUNCTION: u32 = u32::MAX;

/// Declares the values of one of the C API's enums that the passes tell apart.
macro_rules! numbered {
    ($name:ident { $($variant:ident = $number:literal),* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum $name {
            $($variant = $number,)*
            Other = -1,
        }

        impl From<u32> for $name {
            fn from(number: u32) -> Self {
                match number {
                    $($number => Self::$variant,)*
                    _ => Self::Other,
                }
            }
        }
    };
}
numbered!(Kind {
    Argument = 0, Function = 5, Alias = 6, Global = 8, Expression = 10, Array = 11, Struct = 12, Vector = 13,
    Bytes = 16, Integer = 18, InlineAssembly = 23, Instruction = 24
});
numbered!(Opcode {
    Return = 1, Branch = 2, Switch = 3, Invoke = 5, Unreachable = 7, FloatRemainder = 19, Alloca = 26, Load = 27, Store = 28,
    ElementPointer = 29, FloatToUnsigned = 33, FloatToSigned = 34, UnsignedToFloat = 35, SignedToFloat = 36, Phi = 44, Call = 45,
    Select = 46, Fence = 55, CompareExchange = 56, AtomicUpdate = 57, AddressSpaceCast = 60
});
numbered!(Linkage { External = 0, IfUsed = 3, Internal = 8, Private = 9 });
numbered!(Ordering { Relaxed = 2, Acquire = 4, Release = 5, AcquireRelease = 6, Sequential = 7 });

pub(super) fn attribute_kind(name: &str) -> u32 {
    llvm!(LLVMGetEnumAttributeKindForName(name.as_ptr(), name.len()))
}

impl Value {
    pub(crate) fn integer(bits: u32, value: u64) -> Self {
        llvm!(LLVMConstInt(llvm!(LLVMIntTypeInContext(context(), bits)), value, 0))
    }

    /// A pointer that is only a number.
    pub(crate) fn address(value: u64) -> Self {
        llvm!(LLVMConstIntToPtr(
            Self::integer(64, value),
            llvm!(LLVMPointerTypeInContext(context(), 0))
        ))
    }

    pub(crate) fn kind(self) -> Kind {
        llvm!(LLVMGetValueKind(self)).into()
    }

    pub(crate) fn type_of(self) -> Type {
        llvm!(LLVMTypeOf(self))
    }

    pub(crate) fn name(self) -> String {
        from_counted(|length| llvm!(LLVMGetValueName2(self, length)))
    }

    /// The name as Rust would write it.
    pub(crate) fn path(self) -> String {
        format!("{:#}", rustc_demangle::demangle(&self.name()))
    }

    pub(crate) fn set_name(self, name: &str) {
        llvm!(LLVMSetValueName2(self, name.as_ptr(), name.len()));
    }

    pub(crate) fn as_integer(self) -> Option<u64> {
        (self.kind() == Kind::Integer).then(|| llvm!(LLVMConstIntGetZExtValue(self)))
    }

    /// The text of a global constant.
    pub(crate) fn as_text(self) -> Option<String> {
        let bytes = self.initializer().filter(|bytes| bytes.kind() == Kind::Bytes)?;
        Some(from_counted(|length| llvm!(LLVMGetAsString(bytes, length))))
    }

    pub(crate) fn assembly_text(self) -> String {
        from_counted(|length| llvm!(LLVMGetInlineAsmAsmString(self, length)))
    }

    pub(crate) fn users(self) -> Vec<Self> {
        let uses =
            iter::successors(llvm!(LLVMGetFirstUse(self)), |&one| llvm!(LLVMGetNextUse(one)));
        uses.map(|one| llvm!(LLVMGetUser(one))).collect()
    }

    /// Those of an instruction or a constant. A call's end with its callee.
    pub(crate) fn operands(self) -> Vec<Self> {
        (0..llvm!(LLVMGetNumOperands(self)).max(0) as u32)
            .filter_map(|at| llvm!(LLVMGetOperand(self, at)))
            .collect()
    }

    pub(crate) fn replace_with(self, new: Self) {
        llvm!(LLVMReplaceAllUsesWith(self, new));
    }

    // Functions and globals.

    pub(crate) fn is_declaration(self) -> bool {
        llvm!(LLVMIsDeclaration(self)) != 0
    }

    pub(crate) fn is_constant(self) -> bool {
        llvm!(LLVMIsGlobalConstant(self)) != 0
    }

    pub(crate) fn make_constant(self, value: Self) {
        llvm!(LLVMSetInitializer(self, value));
        llvm!(LLVMSetGlobalConstant(self, 1));
    }

    pub(crate) fn is_thread_local(self) -> bool {
        llvm!(LLVMIsThreadLocal(self)) != 0
    }

    pub(crate) fn initializer(self) -> Option<Self> {
        (self.kind() == Kind::Global).then(|| llvm!(LLVMGetInitializer(self)))?
    }

    pub(crate) fn signature(self) -> Type {
        llvm!(LLVMGlobalGetValueType(self))
    }

    pub(crate) fn linkage(self) -> Linkage {
        llvm!(LLVMGetLinkage(self)).into()
    }

    /// Also forgets the visibility, section and comdat that went with the old linkage.
    pub(crate) fn set_linkage(self, linkage: Linkage) {
        llvm!(LLVMSetVisibility(self, 0));
        llvm!(LLVMSetSection(self, c"".as_ptr()));
        llvm!(LLVMSetComdat(self, None));
        llvm!(LLVMSetLinkage(self, linkage as u32));
    }

    pub(crate) fn parameter(self, index: u32) -> Self {
        llvm!(LLVMGetParam(self, index))
    }

    pub(crate) fn has_attribute(self, name: &str) -> bool {
        llvm!(LLVMGetEnumAttributeAtIndex(self, WHOLE_FUNCTION, attribute_kind(name))).is_some()
    }

    /// For a function or a call.
    pub(crate) fn add_attribute(self, name: &str) {
        let attribute = llvm!(LLVMCreateEnumAttribute(context(), attribute_kind(name), 0));
        match self.kind() {
            Kind::Function => llvm!(LLVMAddAttributeAtIndex(self, WHOLE_FUNCTION, attribute)),
            _ => llvm!(LLVMAddCallSiteAttribute(self, WHOLE_FUNCTION, attribute)),
        }
    }

    /// For a function or a call.
    pub(crate) fn remove_attribute(self, name: &str) {
        match (self.kind(), attribute_kind(name)) {
            (Kind::Function, 0) => llvm!(LLVMRemoveStringAttributeAtIndex(
                self,
                WHOLE_FUNCTION,
                name.as_ptr(),
                name.len() as u32
            )),
            (Kind::Function, kind) => {
                llvm!(LLVMRemoveEnumAttributeAtIndex(self, WHOLE_FUNCTION, kind))
            }
            (_, kind) => llvm!(LLVMRemoveCallSiteEnumAttribute(self, WHOLE_FUNCTION, kind)),
        }
    }

    pub(crate) fn remove_personality(self) {
        llvm!(LLVMSetPersonalityFn(self, None));
    }

    pub(crate) fn blocks(self) -> Vec<Block> {
        iter::successors(llvm!(LLVMGetFirstBasicBlock(self)), |&block| {
            llvm!(LLVMGetNextBasicBlock(block))
        })
        .collect()
    }

    pub(crate) fn instructions(self) -> Vec<Self> {
        self.blocks().into_iter().flat_map(Block::instructions).collect()
    }

    pub(crate) fn add_block(self) -> Block {
        llvm!(LLVMAppendBasicBlockInContext(context(), self, c"".as_ptr()))
    }

    /// Deletes a function, a global or an instruction that nothing uses.
    pub(crate) fn delete(self) {
        match self.kind() {
            Kind::Function => llvm!(LLVMDeleteFunction(self)),
            Kind::Global => llvm!(LLVMDeleteGlobal(self)),
            _ => llvm!(LLVMInstructionEraseFromParent(self)),
        }
    }

    // Instructions.

    /// `Other` also for what is no instruction.
    pub(crate) fn opcode(self) -> Opcode {
        llvm!(LLVMGetInstructionOpcode(self)).into()
    }

    pub(crate) fn block(self) -> Block {
        llvm!(LLVMGetInstructionParent(self))
    }

    pub(crate) fn function(self) -> Self {
        llvm!(LLVMGetBasicBlockParent(self.block()))
    }

    pub(crate) fn next(self) -> Option<Self> {
        llvm!(LLVMGetNextInstruction(self))
    }

    /// What it calls, if it is a call. That may be a pointer or inline assembly.
    pub(crate) fn callee(self) -> Option<Self> {
        matches!(self.opcode(), Opcode::Call | Opcode::Invoke)
            .then(|| llvm!(LLVMGetCalledValue(self)))
    }

    pub(crate) fn called_signature(self) -> Type {
        llvm!(LLVMGetCalledFunctionType(self))
    }

    pub(crate) fn arguments(self) -> Vec<Self> {
        let mut operands = self.operands();
        operands.pop();
        operands
    }

    pub(crate) fn set_callee(self, function: Self) {
        llvm!(LLVMSetOperand(self, self.arguments().len() as u32, function));
        llvm!(LLVMSetInstructionCallConv(self, llvm!(LLVMGetFunctionCallConv(function))));
    }

    /// Does nothing to an instruction that is not floating-point arithmetic.
    pub(crate) fn add_fast_math_flags(self, flags: u32) {
        if llvm!(LLVMCanValueUseFastMathFlags(self)) != 0 {
            llvm!(LLVMSetFastMathFlags(self, llvm!(LLVMGetFastMathFlags(self)) | flags));
        }
    }

    pub(crate) fn is_atomic(self) -> bool {
        llvm!(LLVMIsAtomic(self)) != 0
    }

    pub(crate) fn ordering(self) -> Ordering {
        llvm!(LLVMGetOrdering(self)).into()
    }

    pub(crate) fn set_ordering(self, ordering: Ordering) {
        llvm!(LLVMSetOrdering(self, ordering as u32));
    }

    pub(crate) fn set_scope(self, scope: &str) {
        llvm!(LLVMSetAtomicSyncScopeID(
            self,
            llvm!(LLVMGetSyncScopeID(context(), scope.as_ptr(), scope.len()))
        ));
    }

    /// The allocas, globals, arguments and other roots that a pointer may be derived from.
    pub(crate) fn origins(self) -> Vec<Self> {
        let (mut found, mut at) = (vec![self], 0);
        let sources = |pointer: Self| match pointer.opcode() {
            Opcode::ElementPointer | Opcode::AddressSpaceCast => pointer.operands()[..1].to_vec(),
            Opcode::Select => pointer.operands()[1..].to_vec(),
            Opcode::Phi => pointer.operands(),
            _ => Vec::new(),
        };
        while let Some(&pointer) = found.get(at) {
            for source in sources(pointer) {
                if !found.contains(&source) {
                    found.push(source);
                }
            }
            at += 1;
        }
        found.retain(|&pointer| sources(pointer).is_empty());
        found
    }
}

impl Block {
    pub(crate) fn instructions(self) -> Vec<Value> {
        iter::successors(llvm!(LLVMGetFirstInstruction(self)), |instruction| instruction.next())
            .collect()
    }

    pub(crate) fn terminator(self) -> Value {
        llvm!(LLVMGetBasicBlockTerminator(self))
    }

    pub(crate) fn successors(self) -> Vec<Self> {
        let terminator = self.terminator();
        (0..llvm!(LLVMGetNumSuccessors(terminator)))
            .map(|at| llvm!(LLVMGetSuccessor(terminator, at)))
            .collect()
    }
}

impl Type {
    pub(crate) fn void() -> Self {
        llvm!(LLVMVoidTypeInContext(context()))
    }

    pub(crate) fn zero(self) -> Value {
        llvm!(LLVMConstNull(self))
    }

    /// The type of a function that returns `self` and takes values like `arguments`.
    pub(crate) fn taking(self, arguments: &[Value]) -> Self {
        let parameters: Vec<_> = arguments.iter().map(|argument| argument.type_of()).collect();
        llvm!(LLVMFunctionType(self, parameters.as_ptr(), parameters.len() as u32, 0))
    }

    /// As textual IR writes it.
    pub(crate) fn name(self) -> String {
        from_c_string(llvm!(LLVMPrintTypeToString(self)))
    }
}
