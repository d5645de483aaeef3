//! Modules.

use std::{iter, mem, ptr};

use super::api::RawModule;
use super::{Linkage, Type, Value, c_string, context, from_c_string, llvm};

pub(crate) struct Module(pub(super) RawModule);

impl Module {
    /// Reads bitcode or textual IR.
    pub(crate) fn parse(ir: &[u8]) -> Self {
        let buffer =
            llvm!(LLVMCreateMemoryBufferWithMemoryRangeCopy(ir.as_ptr(), ir.len(), c"".as_ptr()));
        let (mut module, mut error) = (None, ptr::null());
        // Text refers to its locals by name.
        llvm!(LLVMContextSetDiscardValueNames(context(), ir.starts_with(b"BC").into()));
        llvm!(LLVMParseIRInContext(context(), buffer, &raw mut module, &raw mut error));
        llvm!(LLVMContextSetDiscardValueNames(context(), 1));
        Self(
            module.unwrap_or_else(|| panic!("LLVM cannot read a module: {}", from_c_string(error))),
        )
    }

    /// Reads only the names in `bitcode`. Linking from the result reads the bodies that it takes, and
    /// nothing else may look at them.
    pub(crate) fn parse_lazily(bitcode: &'static [u8]) -> Self {
        let (start, size) = (bitcode.as_ptr(), bitcode.len());
        let buffer = llvm!(LLVMCreateMemoryBufferWithMemoryRange(start, size, c"".as_ptr(), 0));
        let mut module = None;
        llvm!(LLVMGetBitcodeModuleInContext2(context(), buffer, &raw mut module));
        Self(module.expect("LLVM reads its own bitcode"))
    }

    /// As textual IR.
    pub(crate) fn text(&self) -> String {
        let printed = llvm!(LLVMPrintModuleToString(self.0));
        let text = from_c_string(printed);
        llvm!(LLVMDisposeMessage(printed));
        text
    }

    pub(crate) fn functions(&self) -> Vec<Value> {
        iter::successors(llvm!(LLVMGetFirstFunction(self.0)), |&f| llvm!(LLVMGetNextFunction(f)))
            .collect()
    }

    pub(crate) fn definitions(&self) -> Vec<Value> {
        self.functions().into_iter().filter(|function| !function.is_declaration()).collect()
    }

    pub(crate) fn instructions(&self) -> Vec<Value> {
        self.functions().into_iter().flat_map(Value::instructions).collect()
    }

    pub(crate) fn globals(&self) -> Vec<Value> {
        iter::successors(llvm!(LLVMGetFirstGlobal(self.0)), |&g| llvm!(LLVMGetNextGlobal(g)))
            .collect()
    }

    pub(crate) fn function(&self, name: &str) -> Option<Value> {
        llvm!(LLVMGetNamedFunction(self.0, c_string(name).as_ptr()))
    }

    /// Optimised code has these where two functions turned out the same.
    pub(crate) fn aliases(&self) -> Vec<Value> {
        iter::successors(llvm!(LLVMGetFirstGlobalAlias(self.0)), |&a| {
            llvm!(LLVMGetNextGlobalAlias(a))
        })
        .collect()
    }

    /// Its functions, globals and aliases.
    pub(crate) fn items(&self) -> Vec<Value> {
        [self.functions(), self.globals(), self.aliases()].concat()
    }

    /// Every call to the function called `name`.
    pub(crate) fn calls_to(&self, name: &str) -> Vec<Value> {
        self.function(name).map(Value::calls).unwrap_or_default()
    }

    /// The function called `name`, which is declared if it is not there.
    pub(crate) fn declare(&self, name: &str, signature: Type) -> Value {
        self.function(name)
            .unwrap_or_else(|| llvm!(LLVMAddFunction(self.0, c_string(name).as_ptr(), signature)))
    }

    /// A new function of the module's own, still without a body. Its name is made unique.
    pub(crate) fn add_function(&self, name: &str, signature: Type) -> Value {
        let function = llvm!(LLVMAddFunction(self.0, c_string(name).as_ptr(), signature));
        function.set_linkage(Linkage::Internal);
        ["convergent", "nounwind"].into_iter().for_each(|name| function.add_attribute(name));
        function
    }

    pub(crate) fn add_constant(&self, value: Value, address_space: u32) -> Value {
        let (of, name) = (value.type_of(), c"constant".as_ptr());
        let global = llvm!(LLVMAddGlobalInAddressSpace(self.0, of, name, address_space));
        global.make_constant(value);
        global.set_linkage(Linkage::Internal);
        global
    }

    /// The address and the length of a new constant.
    pub(crate) fn add_string(&self, text: &str) -> [Value; 2] {
        let bytes = llvm!(LLVMConstStringInContext2(context(), text.as_ptr(), text.len(), 1));
        [self.add_constant(bytes, 0), Value::integer(64, text.len() as u64)]
    }

    pub(crate) fn link(&self, other: Self) {
        let other = mem::ManuallyDrop::new(other);
        assert!(llvm!(LLVMLinkModules2(self.0, other.0)) == 0, "LLVM cannot link two modules");
    }

    pub(crate) fn remove_assembly(&self) {
        llvm!(LLVMSetModuleInlineAsm2(self.0, c"".as_ptr(), 0));
    }

    pub(crate) fn remove_debug_information(&self) {
        llvm!(LLVMStripModuleDebugInfo(self.0));
    }

    /// Panics if a pass has left the IR malformed, which LLVM might otherwise compile wrongly.
    pub(crate) fn verify(&self) {
        const RETURN_STATUS: u32 = 2;
        let mut message = ptr::null();
        let is_broken = llvm!(LLVMVerifyModule(self.0, RETURN_STATUS, &raw mut message)) != 0;
        assert!(!is_broken, "the IR is malformed: {}", from_c_string(message));
    }
}

impl Clone for Module {
    fn clone(&self) -> Self {
        Self(llvm!(LLVMCloneModule(self.0)))
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        llvm!(LLVMDisposeModule(self.0));
    }
}
