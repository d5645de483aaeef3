//! Types, and the constants that are made from them.

use super::{Type, Value, context, from_c_string, llvm};

const FLOAT: u32 = 2;
const DOUBLE: u32 = 3;
const INTEGER: u32 = 8;
const STRUCT: u32 = 10;
const ARRAY: u32 = 11;
const POINTER: u32 = 12;
const VECTOR: u32 = 13;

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

    pub(crate) fn pointer_into(address_space: u32) -> Self {
        llvm!(LLVMPointerTypeInContext(context(), address_space))
    }

    /// That which it leads into, if it is a pointer.
    pub(crate) fn address_space(self) -> Option<u32> {
        (llvm!(LLVMGetTypeKind(self)) == POINTER).then(|| llvm!(LLVMGetPointerAddressSpace(self)))
    }

    /// Whether it is `f32` or `f64`.
    pub(crate) fn is_float(self) -> bool {
        matches!(llvm!(LLVMGetTypeKind(self)), FLOAT | DOUBLE)
    }

    /// How many elements it has, if it is an array.
    pub(crate) fn length(self) -> Option<u64> {
        (llvm!(LLVMGetTypeKind(self)) == ARRAY).then(|| llvm!(LLVMGetArrayLength2(self)))
    }

    pub(crate) fn bytes(count: u64) -> Self {
        llvm!(LLVMArrayType2(Self::integer(8), count))
    }

    pub(crate) fn array(self, count: u64) -> Self {
        llvm!(LLVMArrayType2(self, count))
    }

    pub(crate) fn vector(self, lanes: u32) -> Self {
        llvm!(LLVMVectorType(self, lanes))
    }

    /// How many it has, if it is a vector.
    pub(crate) fn lanes(self) -> Option<u32> {
        (llvm!(LLVMGetTypeKind(self)) == VECTOR).then(|| llvm!(LLVMGetVectorSize(self)))
    }

    /// That of a vector or an array.
    pub(crate) fn element(self) -> Self {
        llvm!(LLVMGetElementType(self))
    }

    /// Those of a struct.
    pub(crate) fn fields(self) -> Option<Vec<Self>> {
        let field = |at| llvm!(LLVMStructGetTypeAtIndex(self, at));
        (llvm!(LLVMGetTypeKind(self)) == STRUCT)
            .then(|| (0..llvm!(LLVMCountStructElementTypes(self))).map(field).collect())
    }

    /// Its width, if it is an integer, a pointer, an `f32` or an `f64`.
    pub(crate) fn scalar_bits(self) -> Option<u32> {
        match llvm!(LLVMGetTypeKind(self)) {
            FLOAT => Some(32),
            DOUBLE | POINTER => Some(64),
            _ => self.integer_bits(),
        }
    }

    /// A constant of this integer type, with `value`'s sign.
    pub(crate) fn number(self, value: i64) -> Value {
        let bits = self.integer_bits().expect("it is an integer");
        let low = value.cast_unsigned() & u64::MAX >> 64u32.saturating_sub(bits);
        llvm!(LLVMConstInt(self, low, (bits > 64).into()))
    }

    /// A constant of this floating-point type.
    pub(crate) fn real(self, value: f64) -> Value {
        llvm!(LLVMConstReal(self, value))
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
