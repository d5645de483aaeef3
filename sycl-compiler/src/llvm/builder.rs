//! Adds instructions.

use super::api::RawBuilder;
use super::attributes::WHOLE_FUNCTION;
use super::{Block, Module, Ordering, Predicate, Type, Value, context, llvm};

pub(crate) struct Builder(pub(super) RawBuilder);

impl Builder {
    pub(crate) fn at_end(block: Block) -> Self {
        let builder = Self(llvm!(LLVMCreateBuilderInContext(context())));
        llvm!(LLVMPositionBuilderAtEnd(builder.0, block));
        builder
    }

    /// What it adds has the source location of `instruction`.
    pub(crate) fn before(instruction: Value) -> Self {
        let builder = Self::at_end(instruction.block());
        llvm!(LLVMPositionBuilderBefore(builder.0, instruction));
        builder.locate_as(instruction);
        builder
    }

    /// Before everything in `function`.
    pub(crate) fn at_start(function: Value) -> Self {
        Self::before(function.blocks()[0].first_instruction())
    }

    /// Goes on at the end of `block`.
    pub(crate) fn enter(&self, block: Block) {
        llvm!(LLVMPositionBuilderAtEnd(self.0, block));
    }

    pub(crate) fn block(&self) -> Block {
        llvm!(LLVMGetInsertBlock(self.0))
    }

    /// New ones, in the same function.
    pub(crate) fn new_blocks<const N: usize>(&self) -> [Block; N] {
        [(); N].map(|()| self.block().function().add_block())
    }

    /// Gives what it adds the source location of `instruction`.
    pub(crate) fn locate_as(&self, instruction: Value) {
        llvm!(LLVMSetCurrentDebugLocation2(self.0, llvm!(LLVMInstructionGetDebugLoc(instruction))));
    }

    /// Moves an instruction here.
    pub(crate) fn take(&self, instruction: Value) {
        self.locate_as(instruction);
        llvm!(LLVMInstructionRemoveFromParent(instruction));
        llvm!(LLVMInsertIntoBuilder(self.0, instruction));
    }

    /// Adds a copy of an instruction, with other operands.
    pub(crate) fn copy(&self, instruction: Value, operands: &[Value]) -> Value {
        let copy = llvm!(LLVMInstructionClone(instruction));
        (0..).zip(operands).for_each(|(at, &operand)| llvm!(LLVMSetOperand(copy, at, operand)));
        llvm!(LLVMInsertIntoBuilder(self.0, copy));
        copy
    }

    pub(crate) fn branch_if(&self, condition: Value, then: Block, otherwise: Block) {
        llvm!(LLVMBuildCondBr(self.0, condition, then, otherwise));
    }

    /// A `value` of the type `void` stands for none.
    pub(crate) fn leave(&self, value: Value) {
        llvm!(LLVMBuildRet(self.0, Some(value).filter(|_| value.type_of() != Type::void())));
    }

    pub(crate) fn leave_with_nothing(&self) {
        llvm!(LLVMBuildRet(self.0, None));
    }

    pub(crate) fn unreachable(&self) {
        llvm!(LLVMBuildUnreachable(self.0));
    }

    /// It is in the address space that the module's target has for those.
    pub(crate) fn alloca(&self, of: Type) -> Value {
        llvm!(LLVMBuildAlloca(self.0, of, c"".as_ptr()))
    }

    pub(crate) fn load(&self, of: Type, from: Value) -> Value {
        llvm!(LLVMBuildLoad2(self.0, of, from, c"".as_ptr()))
    }

    pub(crate) fn store(&self, value: Value, to: Value) -> Value {
        llvm!(LLVMBuildStore(self.0, value, to))
    }

    /// The address `index` values of the type `of` after `pointer`, in the same object.
    pub(crate) fn element(&self, of: Type, pointer: Value, index: Value) -> Value {
        llvm!(LLVMBuildInBoundsGEP2(self.0, of, pointer, &raw const index, 1, c"".as_ptr()))
    }

    /// As [`element`](Self::element), but it may lie outside the object.
    pub(crate) fn wrapping_element(&self, of: Type, pointer: Value, index: Value) -> Value {
        llvm!(LLVMBuildGEP2(self.0, of, pointer, &raw const index, 1, c"".as_ptr()))
    }

    pub(crate) fn offset(&self, pointer: Value, bytes: u64) -> Value {
        self.element(Type::integer(8), pointer, Value::integer(32, bytes))
    }

    /// The same address, as a pointer that can point into any address space.
    pub(crate) fn generic_address(&self, pointer: Value) -> Value {
        llvm!(LLVMBuildPointerCast(self.0, pointer, Type::pointer(), c"".as_ptr()))
    }

    /// It wraps.
    pub(crate) fn add(&self, left: Value, right: Value) -> Value {
        llvm!(LLVMBuildAdd(self.0, left, right, c"".as_ptr()))
    }

    /// It wraps.
    pub(crate) fn multiply(&self, left: Value, right: Value) -> Value {
        llvm!(LLVMBuildMul(self.0, left, right, c"".as_ptr()))
    }

    /// It wraps.
    pub(crate) fn subtract(&self, left: Value, right: Value) -> Value {
        llvm!(LLVMBuildSub(self.0, left, right, c"".as_ptr()))
    }

    /// The same integer at another width, cut off or extended with its sign.
    pub(crate) fn resize_signed(&self, integer: Value, bits: u32) -> Value {
        llvm!(LLVMBuildIntCast2(self.0, integer, Type::integer(bits), 1, c"".as_ptr()))
    }

    pub(crate) fn equal(&self, left: Value, right: Value) -> Value {
        self.compare(Predicate::Equal, left, right)
    }

    pub(crate) fn compare(&self, predicate: Predicate, left: Value, right: Value) -> Value {
        llvm!(LLVMBuildICmp(self.0, predicate as u32, left, right, c"".as_ptr()))
    }

    pub(crate) fn select(&self, condition: Value, then: Value, otherwise: Value) -> Value {
        llvm!(LLVMBuildSelect(self.0, condition, then, otherwise, c"".as_ptr()))
    }

    pub(crate) fn with_field(&self, whole: Value, index: usize, field: Value) -> Value {
        llvm!(LLVMBuildInsertValue(self.0, whole, field, index as u32, c"".as_ptr()))
    }

    pub(crate) fn field(&self, whole: Value, index: usize) -> Value {
        llvm!(LLVMBuildExtractValue(self.0, whole, index as u32, c"".as_ptr()))
    }

    pub(crate) fn branch(&self, to: Block) {
        llvm!(LLVMBuildBr(self.0, to));
    }

    /// Goes to the block whose position is `selector`, a 32-bit integer.
    pub(crate) fn switch(&self, selector: Value, blocks: &[Block]) {
        let switch = llvm!(LLVMBuildSwitch(self.0, selector, blocks[0], blocks.len() as u32));
        for (position, &block) in blocks.iter().enumerate().skip(1) {
            llvm!(LLVMAddCase(switch, Value::integer(32, position as u64), block));
        }
    }

    /// The value that goes with the block that control came from.
    pub(crate) fn choose(&self, values: &[Value], blocks: &[Block]) -> Value {
        assert_eq!(values.len(), blocks.len());
        if values.iter().all(|&value| value == values[0]) {
            return values[0];
        }
        let phi = self.phi(values[0].type_of());
        llvm!(LLVMAddIncoming(phi, values.as_ptr(), blocks.as_ptr(), values.len() as u32));
        phi
    }

    /// It has no values yet.
    pub(crate) fn phi(&self, of: Type) -> Value {
        llvm!(LLVMBuildPhi(self.0, of, c"".as_ptr()))
    }

    fn call_as(&self, signature: Type, callee: Value, arguments: &[Value]) -> Value {
        llvm!(LLVMBuildCall2(
            self.0,
            signature,
            callee,
            arguments.as_ptr(),
            arguments.len() as u32,
            c"".as_ptr()
        ))
    }

    pub(crate) fn call(&self, function: Value, arguments: &[Value]) -> Value {
        let call = self.call_as(function.signature(), function, arguments);
        llvm!(LLVMSetInstructionCallConv(call, llvm!(LLVMGetFunctionCallConv(function))));
        call
    }

    /// Calls the function called `name`, declaring it if need be.
    pub(crate) fn call_by_name(
        &self,
        module: &Module,
        name: &str,
        result: Type,
        arguments: &[Value],
    ) -> Value {
        let signature = result.taking(arguments);
        self.call_as(signature, module.declare(name, signature), arguments)
    }

    /// A call in the manner and at the location of `model`. Its operands' attributes are not copied,
    /// as they may promise what holds only for `model`'s.
    pub(crate) fn call_like(&self, model: Value, callee: Value, arguments: &[Value]) -> Value {
        self.locate_as(model);
        let call = self.call_as(model.called_signature(), callee, arguments);
        llvm!(LLVMSetInstructionCallConv(call, llvm!(LLVMGetInstructionCallConv(model))));
        let count = llvm!(LLVMGetCallSiteAttributeCount(model, WHOLE_FUNCTION)) as usize;
        let mut attributes = Vec::with_capacity(count);
        llvm!(LLVMGetCallSiteAttributes(model, WHOLE_FUNCTION, attributes.as_mut_ptr()));
        // SAFETY: LLVM has just written that many.
        unsafe { attributes.set_len(count) };
        attributes
            .into_iter()
            .for_each(|attribute| llvm!(LLVMAddCallSiteAttribute(call, WHOLE_FUNCTION, attribute)));
        call
    }

    /// The atomic update `model`, relaxed, on other operands.
    pub(crate) fn update_like(&self, model: Value, at: Value, value: Value) -> Value {
        let (update, relaxed) = (llvm!(LLVMGetAtomicRMWBinOp(model)), Ordering::Relaxed as u32);
        llvm!(LLVMBuildAtomicRMW(self.0, update, at, value, relaxed, 0))
    }

    /// It is relaxed.
    pub(crate) fn compare_exchange(&self, at: Value, expected: Value, new: Value) -> Value {
        let relaxed = Ordering::Relaxed as u32;
        llvm!(LLVMBuildAtomicCmpXchg(self.0, at, expected, new, relaxed, relaxed, 0))
    }

    pub(crate) fn fence(&self, ordering: Ordering, scope: &str) {
        llvm!(LLVMBuildFenceSyncScope(self.0, ordering as u32, 0, c"".as_ptr())).set_scope(scope);
    }
}

impl Drop for Builder {
    fn drop(&mut self) {
        llvm!(LLVMDisposeBuilder(self.0));
    }
}
