//! Types, and the constants that are made from them.

use super::{Type, Value, context, from_c_string, llvm};

impl Type {
    pub(crate) fn void() -> Self {
        llvm!(LLVMVoidTypeInContext(context()))
    }

    pub(crate) fn integer(bits: u32) -> Self {
        llvm!(LLVMIntTypeInContext(context(), bits))
    }

    /// One that can point into any address space.
    pub(crate) fn pointer() -> Self {
        llvm!(LLVMPointerTypeInContext(context(), 0))
    }

    pub(crate) fn bytes(count: u64) -> Self {
        llvm!(LLVMArrayType2(Self::integer(8), count))
    }

    pub(crate) fn structure(fields: &[Self]) -> Self {
        llvm!(LLVMStructTypeInContext(context(), fields.as_ptr(), fields.len() as u32, 0))
    }

    /// The type of a function that returns `self`.
    pub(crate) fn function(self, parameters: &[Self]) -> Self {
        llvm!(LLVMFunctionType(self, parameters.as_ptr(), parameters.len() as u32, 0))
    }

    /// The type of a function that returns `self` and takes values like `arguments`.
    pub(crate) fn taking(self, arguments: &[Value]) -> Self {
        self.function(&arguments.iter().map(|argument| argument.type_of()).collect::<Vec<_>>())
    }

    /// What a function of this type returns.
    pub(crate) fn result(self) -> Self {
        llvm!(LLVMGetReturnType(self))
    }

    /// Its width, if it is an integer.
    pub(crate) fn integer_bits(self) -> Option<u32> {
        const INTEGER: u32 = 8;
        (llvm!(LLVMGetTypeKind(self)) == INTEGER).then(|| llvm!(LLVMGetIntTypeWidth(self)))
    }

    pub(crate) fn zero(self) -> Value {
        llvm!(LLVMConstNull(self))
    }

    pub(crate) fn all_ones(self) -> Value {
        llvm!(LLVMConstAllOnes(self))
    }

    /// A value that nothing may depend on.
    pub(crate) fn poison(self) -> Value {
        llvm!(LLVMGetPoison(self))
    }

    /// A constant of this struct type.
    pub(crate) fn with_fields(self, fields: &[Value]) -> Value {
        llvm!(LLVMConstNamedStruct(self, fields.as_ptr(), fields.len() as u32))
    }

    /// As textual IR writes it.
    pub(crate) fn name(self) -> String {
        from_c_string(llvm!(LLVMPrintTypeToString(self)))
    }
}
