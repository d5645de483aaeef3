//! Values and blocks.

use std::collections::HashSet;
use std::iter;

use super::version::{LIFETIME_END, LIFETIME_START};
use super::{Block, Type, Value, context, from_counted, llvm};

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
    Undefined = 14, Poison = 25, Bytes = 16, Integer = 18, InlineAssembly = 23, Instruction = 24
});
numbered!(Opcode {
    Return = 1, Branch = 2, Switch = 3, Invoke = 5, Unreachable = 7, FloatRemainder = 19, Alloca = 26, Load = 27, Store = 28,
    ElementPointer = 29, FloatToUnsigned = 33, FloatToSigned = 34, UnsignedToFloat = 35, SignedToFloat = 36, Phi = 44, Call = 45,
    Select = 46, Fence = 55, CompareExchange = 56, AtomicUpdate = 57, AddressSpaceCast = 60,
    // On integers, unsigned where that matters.
    Add = 8, Subtract = 10, Multiply = 12, Divide = 14, Remainder = 17, ShiftLeft = 20, ShiftRight = 21, And = 23, Or = 24,
    Xor = 25, Truncate = 30, ZeroExtend = 31, Compare = 42,
    SignedDivide = 15, SignedRemainder = 18, SignedShiftRight = 22, SignExtend = 32,
    FloatNegate = 66, FloatAdd = 9, FloatSubtract = 11, FloatMultiply = 13, FloatDivide = 16, FloatTruncate = 37,
    FloatExtend = 38, FloatCompare = 43,
    PointerToInteger = 39, IntegerToPointer = 40, BitCast = 41, Field = 53, WithField = 54, Freeze = 68,
    Lane = 50, WithLane = 51, Pick = 52
});
numbered!(Update { Exchange = 0, Add = 1, Subtract = 2, And = 3, Nand = 4, Or = 5, Xor = 6, SignedMax = 7, SignedMin = 8, Max = 9, Min = 10 });
numbered!(Predicate { Equal = 32, Unequal = 33, Above = 34, AtLeast = 35, Below = 36, AtMost = 37 });
numbered!(Linkage { External = 0, IfUsed = 3, Internal = 8, Private = 9 });
numbered!(Ordering { Relaxed = 2, Acquire = 4, Release = 5, AcquireRelease = 6, Sequential = 7 });

impl Predicate {
    /// The one that holds when this does not.
    pub(crate) fn negated(self) -> Self {
        match self {
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::Above => Self::AtMost,
            Self::AtLeast => Self::Below,
            Self::Below => Self::AtLeast,
            Self::AtMost => Self::Above,
            Self::Other => Self::Other,
        }
    }

    /// The one that says the same with its sides exchanged.
    pub(crate) fn mirrored(self) -> Self {
        match self {
            Self::Above => Self::Below,
            Self::AtLeast => Self::AtMost,
            Self::Below => Self::Above,
            Self::AtMost => Self::AtLeast,
            symmetric => symmetric,
        }
    }
}

/// What a signed comparison's number is above the unsigned one's.
pub(super) const SIGNED: u32 = 4;

impl Value {
    pub(crate) fn integer(bits: u32, value: u64) -> Self {
        llvm!(LLVMConstInt(Type::integer(bits), value, 0))
    }

    /// A pointer that is only a number.
    pub(crate) fn address(value: u64) -> Self {
        llvm!(LLVMConstIntToPtr(Self::integer(64, value), Type::pointer()))
    }

    /// A global's address, as a pointer that can point into any address space.
    pub(crate) fn generic_address(self) -> Self {
        llvm!(LLVMConstAddrSpaceCast(self, Type::pointer()))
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
        let name = self.name();
        // Linking tells two modules' private copies of a function apart by a number.
        let symbol = match name.rsplit_once('.') {
            Some((symbol, number)) if number.parse::<u64>().is_ok() => symbol,
            _ => &name,
        };
        rustc_demangle::try_demangle(symbol)
            .map_or_else(|_| name.clone(), |path| format!("{path:#}"))
    }

    pub(crate) fn set_name(self, name: &str) {
        llvm!(LLVMSetValueName2(self, name.as_ptr(), name.len()));
    }

    pub(crate) fn as_integer(self) -> Option<u64> {
        (self.kind() == Kind::Integer).then(|| llvm!(LLVMConstIntGetZExtValue(self)))
    }

    /// For an integer of up to 64 bits.
    pub(crate) fn as_signed(self) -> Option<i64> {
        (self.kind() == Kind::Integer).then(|| llvm!(LLVMConstIntGetSExtValue(self)))
    }

    /// A constant vector.
    pub(crate) fn of_lanes(lanes: impl IntoIterator<Item = Self>) -> Self {
        let lanes = Vec::from_iter(lanes);
        llvm!(LLVMConstVector(lanes.as_ptr(), lanes.len() as u32))
    }

    /// Those of a vector, if it is a constant.
    pub(crate) fn as_lanes(self) -> Option<Vec<Self>> {
        let count = self.type_of().lanes().filter(|_| llvm!(LLVMIsConstant(self)) != 0)?;
        (0..count).map(|at| llvm!(LLVMGetAggregateElement(self, at))).collect()
    }

    /// One of the fields, elements or lanes of a constant, if it has that.
    pub(crate) fn constant_part(self, at: u32) -> Option<Self> {
        llvm!(LLVMGetAggregateElement(self, at))
    }

    /// As [`opcode`](Self::opcode), for a constant expression too.
    pub(crate) fn operation(self) -> Opcode {
        if self.kind() == Kind::Expression {
            llvm!(LLVMGetConstOpcode(self)).into()
        } else {
            self.opcode()
        }
    }

    /// What a constant expression, such as a cast or an offset, starts from. Anything else is its own.
    pub(crate) fn base_constant(self) -> Self {
        if self.kind() == Kind::Expression { self.operands()[0].base_constant() } else { self }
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

    pub(crate) fn set_operand(self, at: usize, new: Self) {
        llvm!(LLVMSetOperand(self, at as u32, new));
    }

    /// In one instruction.
    pub(crate) fn replace_operand(self, old: Self, new: Self) {
        for (at, _) in
            self.operands().into_iter().enumerate().filter(|&(_, operand)| operand == old)
        {
            self.set_operand(at, new);
        }
    }

    /// That of a global, an alloca or an access.
    pub(crate) fn alignment(self) -> u64 {
        llvm!(LLVMGetAlignment(self)).into()
    }

    pub(crate) fn aligned(self, bytes: u64) -> Self {
        llvm!(LLVMSetAlignment(self, bytes as u32));
        self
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

    pub(crate) fn make_variable(self, value: Self) {
        llvm!(LLVMSetInitializer(self, value));
        llvm!(LLVMSetGlobalConstant(self, 0));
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

    pub(crate) fn parameters(self) -> Vec<Self> {
        (0..llvm!(LLVMCountParams(self))).map(|at| llvm!(LLVMGetParam(self, at))).collect()
    }

    /// Every call to a function.
    pub(crate) fn calls(self) -> Vec<Self> {
        let mut seen = HashSet::new();
        let is_call = |user: &Self| user.callee() == Some(self) && seen.insert(*user);
        self.users().into_iter().filter(is_call).collect()
    }

    /// Whether anything uses a function other than by calling it.
    pub(crate) fn is_address_taken(self) -> bool {
        let only_calls =
            |user: &Self| user.callee() == Some(self) && !user.arguments().contains(&self);
        !self.users().iter().all(only_calls)
    }

    /// Moves all the blocks of `other` to the end of this function.
    pub(crate) fn take_blocks(self, other: Self) {
        for block in other.blocks() {
            llvm!(LLVMRemoveBasicBlockFromParent(block));
            llvm!(LLVMAppendExistingBasicBlock(self, block));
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

    pub(crate) fn allocated_type(self) -> Type {
        llvm!(LLVMGetAllocatedType(self))
    }

    /// The type whose size an element pointer's first index counts in.
    pub(crate) fn stride_type(self) -> Type {
        llvm!(LLVMGetGEPSourceElementType(self))
    }

    /// Whether it calls a function whose name starts with `prefix`.
    pub(crate) fn is_call_to(self, prefix: &str) -> bool {
        self.callee().is_some_and(|callee| callee.name().starts_with(prefix))
    }

    pub(crate) fn is_lifetime_marker(self) -> bool {
        self.is_call_to(LIFETIME_START) || self.is_call_to(LIFETIME_END)
    }

    /// Whether it calls through a pointer.
    pub(crate) fn is_indirect_call(self) -> bool {
        self.callee()
            .is_some_and(|callee| matches!(callee.kind(), Kind::Instruction | Kind::Argument))
    }

    /// The address that a load, a store or an atomic operation accesses.
    pub(crate) fn accessed(self) -> Option<Self> {
        match self.opcode() {
            Opcode::Load | Opcode::AtomicUpdate | Opcode::CompareExchange => {
                Some(self.operands()[0])
            }
            Opcode::Store => Some(self.operands()[1]),
            _ => None,
        }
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

    /// For floating-point arithmetic.
    pub(crate) fn fast_math_flags(self) -> u32 {
        llvm!(LLVMGetFastMathFlags(self))
    }

    /// That of a comparison of floats, from 0 for never to 15 for always.
    pub(crate) fn float_predicate(self) -> u32 {
        llvm!(LLVMGetFCmpPredicate(self))
    }

    /// That of a comparison of integers. The signed ones are `Other`.
    pub(crate) fn predicate(self) -> Predicate {
        llvm!(LLVMGetICmpPredicate(self)).into()
    }

    /// As [`predicate`](Self::predicate), with whether it is signed.
    pub(crate) fn relation(self) -> (Predicate, bool) {
        match llvm!(LLVMGetICmpPredicate(self)) {
            signed if signed > Predicate::AtMost as u32 => ((signed - SIGNED).into(), true),
            unsigned => (unsigned.into(), false),
        }
    }

    /// What an atomic update does.
    pub(crate) fn update(self) -> Update {
        llvm!(LLVMGetAtomicRMWBinOp(self)).into()
    }

    /// The outermost field that a `Field` or a `WithField` names.
    pub(crate) fn field_number(self) -> usize {
        self.field_path()[0] as usize
    }

    /// All of them, from the outside in.
    pub(crate) fn field_path(self) -> Vec<u32> {
        let count = llvm!(LLVMGetNumIndices(self)) as usize;
        // SAFETY: the instruction has that many.
        unsafe { std::slice::from_raw_parts(llvm!(LLVMGetIndices(self)), count) }.to_vec()
    }

    /// The operand of a `Pick`, and the lane of that, from which it takes `lane`, unless that is poison.
    pub(crate) fn picked(self, lane: u32) -> Option<(Self, u32)> {
        let (operands, at) = (self.operands(), llvm!(LLVMGetMaskValue(self, lane)));
        let (at, lanes) = (u32::try_from(at).ok()?, operands[0].type_of().lanes()?);
        Some((operands[(at / lanes) as usize], at % lanes))
    }

    /// A conditional branch's.
    pub(crate) fn condition(self) -> Self {
        self.operands()[0]
    }

    /// The name of the intrinsic that it calls, without `llvm.` and the types.
    pub(crate) fn intrinsic(self) -> Option<String> {
        let name = self.callee().filter(|callee| callee.kind() == Kind::Function)?.name();
        let is_type = |word: &&str| word.contains(|letter: char| letter.is_ascii_digit());
        let words = name.strip_prefix("llvm.")?.split('.').take_while(|word| !is_type(word));
        Some(Vec::from_iter(words).join("."))
    }

    /// Whether an `or`'s operands have no bit in common, so that it adds them.
    pub(crate) fn is_disjoint(self) -> bool {
        llvm!(LLVMGetIsDisjoint(self)) != 0
    }

    /// Whether a sum, a difference, a product, a left shift or a truncation promises not to wrap as unsigned.
    pub(crate) fn never_wraps(self) -> bool {
        llvm!(LLVMGetNUW(self)) != 0
    }

    /// For a load or a store.
    pub(crate) fn is_volatile(self) -> bool {
        llvm!(LLVMGetVolatile(self)) != 0
    }

    pub(crate) fn make_volatile(self) {
        llvm!(LLVMSetVolatile(self, 1));
    }

    /// Gives a phi another value.
    pub(crate) fn add_incoming(self, value: Self, from: Block) {
        llvm!(LLVMAddIncoming(self, &raw const value, &raw const from, 1));
    }

    /// A phi's values, each with the block that it comes from.
    pub(crate) fn incoming(self) -> Vec<(Self, Block)> {
        let block = |at| llvm!(LLVMGetIncomingBlock(self, at));
        self.operands().into_iter().zip(0..).map(|(value, at)| (value, block(at))).collect()
    }

    /// For a terminator.
    pub(crate) fn set_successor(self, at: usize, block: Block) {
        llvm!(LLVMSetSuccessor(self, at as u32, block));
    }

    pub(crate) fn is_atomic(self) -> bool {
        llvm!(LLVMIsAtomic(self)) != 0
    }

    pub(crate) fn ordering(self) -> Ordering {
        llvm!(LLVMGetOrdering(self)).into()
    }

    /// Those of a compare-exchange that succeeds, and of one that fails.
    pub(crate) fn exchange_orderings(self) -> [Ordering; 2] {
        [llvm!(LLVMGetCmpXchgSuccessOrdering(self)), llvm!(LLVMGetCmpXchgFailureOrdering(self))]
            .map(Ordering::from)
    }

    pub(crate) fn set_ordering(self, ordering: Ordering) {
        llvm!(LLVMSetOrdering(self, ordering as u32));
    }

    /// Whether its scope is one of the two that Rust has: the thread, or the whole system.
    pub(crate) fn has_host_scope(self) -> bool {
        llvm!(LLVMGetAtomicSyncScopeID(self)) <= 1
    }

    pub(crate) fn has_scope(self, scope: &str) -> bool {
        llvm!(LLVMGetAtomicSyncScopeID(self))
            == llvm!(LLVMGetSyncScopeID(context(), scope.as_ptr(), scope.len()))
    }

    /// Whether it is ordered only within its thread.
    pub(crate) fn has_thread_scope(self) -> bool {
        llvm!(LLVMGetAtomicSyncScopeID(self)) == 0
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

    pub(crate) fn first_instruction(self) -> Value {
        llvm!(LLVMGetFirstInstruction(self)).expect("a block has a terminator")
    }

    pub(crate) fn phis(self) -> Vec<Value> {
        self.instructions().into_iter().take_while(|first| first.opcode() == Opcode::Phi).collect()
    }

    pub(crate) fn first_after_phis(self) -> Value {
        self.instructions()[self.phis().len()]
    }

    pub(crate) fn function(self) -> Value {
        llvm!(LLVMGetBasicBlockParent(self))
    }

    pub(crate) fn move_before(self, other: Self) {
        llvm!(LLVMMoveBasicBlockBefore(self, other));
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
