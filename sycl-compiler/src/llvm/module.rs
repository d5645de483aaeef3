//! Modules, and the target machine that optimises and compiles them.

use std::ffi::CString;
use std::{iter, mem, ptr, slice};

use super::api::{Opaque, RawMachine, RawModule};
use super::{Linkage, Type, Value, c_string, context, from_c_string, llvm};

pub(crate) struct Module(RawModule);

impl Module {
    /// Reads bitcode or textual IR.
    pub(crate) fn parse(ir: &[u8]) -> Self {
        let buffer =
            llvm!(LLVMCreateMemoryBufferWithMemoryRangeCopy(ir.as_ptr(), ir.len(), c"".as_ptr()));
        let (mut module, mut error) = (None, ptr::null());
        llvm!(LLVMParseIRInContext(context(), buffer, &raw mut module, &raw mut error));
        Self(
            module.unwrap_or_else(|| panic!("LLVM cannot read a module: {}", from_c_string(error))),
        )
    }

    pub(crate) fn triple(&self) -> String {
        from_c_string(llvm!(LLVMGetTarget(self.0)))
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

    /// The function, global or alias called `name`.
    pub(crate) fn item(&self, name: &str) -> Option<Value> {
        (self.function(name))
            .or_else(|| llvm!(LLVMGetNamedGlobal(self.0, c_string(name).as_ptr())))
            .or_else(|| llvm!(LLVMGetNamedGlobalAlias(self.0, name.as_ptr(), name.len())))
    }

    /// Every call to the function called `name`.
    pub(crate) fn calls_to(&self, name: &str) -> Vec<Value> {
        let Some(function) = self.function(name) else { return Vec::new() };
        function.users().into_iter().filter(|user| user.callee() == Some(function)).collect()
    }

    /// The function called `name`, which is declared if it is not there.
    pub(crate) fn declare(&self, name: &str, signature: Type) -> Value {
        self.function(name)
            .unwrap_or_else(|| llvm!(LLVMAddFunction(self.0, c_string(name).as_ptr(), signature)))
    }

    /// The address and the length of a new constant.
    pub(crate) fn add_string(&self, text: &str) -> [Value; 2] {
        let bytes = llvm!(LLVMConstStringInContext2(context(), text.as_ptr(), text.len(), 1));
        let global = llvm!(LLVMAddGlobal(self.0, bytes.type_of(), c"text".as_ptr()));
        global.make_constant(bytes);
        global.set_linkage(Linkage::Internal);
        [global, Value::integer(64, text.len() as u64)]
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

/// It lives as long as the process.
pub(crate) struct Machine {
    raw: RawMachine,
    triple: CString,
    layout: Opaque,
    options: Opaque,
}

impl Machine {
    pub(crate) fn nvptx(triple: &str, processor: &str, features: &str) -> Self {
        const AGGRESSIVE: u32 = 3;
        llvm!(LLVMInitializeNVPTXTargetInfo());
        llvm!(LLVMInitializeNVPTXTarget());
        llvm!(LLVMInitializeNVPTXTargetMC());
        llvm!(LLVMInitializeNVPTXAsmPrinter());
        let [triple, processor, features] = [triple, processor, features].map(c_string);
        let (mut target, mut error) = (None, ptr::null());
        llvm!(LLVMGetTargetFromTriple(triple.as_ptr(), &raw mut target, &raw mut error));
        let target = target.unwrap_or_else(|| panic!("{}", from_c_string(error)));
        let raw = llvm!(LLVMCreateTargetMachine(
            target,
            triple.as_ptr(),
            processor.as_ptr(),
            features.as_ptr(),
            AGGRESSIVE,
            0,
            0
        ));
        Self {
            raw,
            triple,
            layout: llvm!(LLVMCreateTargetDataLayout(raw)),
            options: llvm!(LLVMCreatePassBuilderOptions()),
        }
    }

    /// Makes `module` one for this machine. rustc has already turned layouts into offsets.
    pub(crate) fn adopt(&self, module: &Module) {
        llvm!(LLVMSetTarget(module.0, self.triple.as_ptr()));
        llvm!(LLVMSetModuleDataLayout(module.0, self.layout));
    }

    /// Runs a pipeline, written as for `opt -passes`.
    pub(crate) fn run(&self, module: &Module, passes: &str) {
        check(llvm!(LLVMRunPasses(module.0, c_string(passes).as_ptr(), self.raw, self.options)));
    }

    pub(crate) fn run_on_function(&self, function: Value, passes: &str) {
        check(llvm!(LLVMRunPassesOnFunction(
            function,
            c_string(passes).as_ptr(),
            self.raw,
            self.options
        )));
    }

    pub(crate) fn emit_assembly(&self, module: &Module) -> Vec<u8> {
        let (mut buffer, mut error) = (None, ptr::null());
        llvm!(LLVMTargetMachineEmitToMemoryBuffer(
            self.raw,
            module.0,
            0,
            &raw mut error,
            &raw mut buffer
        ));
        assert!(error.is_null(), "{}", from_c_string(error));
        let buffer = buffer.expect("LLVM gives a buffer or an error");
        let (start, size) = (llvm!(LLVMGetBufferStart(buffer)), llvm!(LLVMGetBufferSize(buffer)));
        // SAFETY: these are the buffer's bytes, and it is still alive.
        let assembly = unsafe { slice::from_raw_parts(start, size) }.to_vec();
        llvm!(LLVMDisposeMemoryBuffer(buffer));
        assembly
    }
}

fn check(error: Option<Opaque>) {
    if let Some(error) = error {
        panic!("LLVM cannot run a pipeline: {}", from_c_string(llvm!(LLVMGetErrorMessage(error))));
    }
}
