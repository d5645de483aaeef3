//! The target machine, which optimises and compiles modules.

use std::cell::RefCell;
use std::ffi::{CString, c_void};
use std::{ptr, slice};

use super::api::{Opaque, RawMachine};
use super::{Module, Type, Value, c_string, context, from_c_string, llvm, version};

/// It lives as long as the process.
pub(crate) struct Machine {
    raw: RawMachine,
    triple: CString,
    layout: Opaque,
    options: Opaque,
}

#[derive(Clone, Copy)]
pub(crate) enum Output {
    Assembly = 0,
    Object = 1,
}

impl Machine {
    pub(crate) fn new(triple: &str, processor: &str, features: &str) -> Self {
        const AGGRESSIVE: u32 = 3;
        // In a smaller code model, O3 turns tables of pointers into offsets, which no GPU can link.
        const LARGE: u32 = 6;
        const SMALL: u32 = 3;
        const POSITION_INDEPENDENT: u32 = 2;
        let (mut relocation, mut model) = (POSITION_INDEPENDENT, SMALL);
        if triple.starts_with("x86_64") {
            llvm!(LLVMInitializeX86TargetInfo());
            llvm!(LLVMInitializeX86Target());
            llvm!(LLVMInitializeX86TargetMC());
            llvm!(LLVMInitializeX86AsmPrinter());
            llvm!(LLVMInitializeX86AsmParser());
        } else if triple.starts_with("aarch64") {
            llvm!(LLVMInitializeAArch64TargetInfo());
            llvm!(LLVMInitializeAArch64Target());
            llvm!(LLVMInitializeAArch64TargetMC());
            llvm!(LLVMInitializeAArch64AsmPrinter());
            llvm!(LLVMInitializeAArch64AsmParser());
        } else if triple.starts_with("amdgcn") {
            (relocation, model) = (0, LARGE);
            llvm!(LLVMInitializeAMDGPUTargetInfo());
            llvm!(LLVMInitializeAMDGPUTarget());
            llvm!(LLVMInitializeAMDGPUTargetMC());
            llvm!(LLVMInitializeAMDGPUAsmPrinter());
            // For the empty assembly of `black_box`.
            llvm!(LLVMInitializeAMDGPUAsmParser());
        } else {
            (relocation, model) = (0, LARGE);
            llvm!(LLVMInitializeNVPTXTargetInfo());
            llvm!(LLVMInitializeNVPTXTarget());
            llvm!(LLVMInitializeNVPTXTargetMC());
            llvm!(LLVMInitializeNVPTXAsmPrinter());
        }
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
            relocation,
            model
        ));
        Self {
            raw,
            triple,
            layout: llvm!(LLVMCreateTargetDataLayout(raw)),
            options: llvm!(LLVMCreatePassBuilderOptions()),
        }
    }

    /// Makes `module` one for this machine. rustc has already turned layouts into offsets and padding.
    pub(crate) fn adopt(&self, module: &Module) {
        llvm!(LLVMSetTarget(module.0, self.triple.as_ptr()));
        llvm!(LLVMSetModuleDataLayout(module.0, self.layout));
    }

    /// Reads textual IR that is written for this machine.
    pub(crate) fn parse(&self, ir: &str) -> Module {
        let module = Module::parse(ir.as_bytes());
        self.adopt(&module);
        module
    }

    pub(crate) fn size_of(&self, of: Type) -> u64 {
        llvm!(LLVMABISizeOfType(self.layout, of))
    }

    pub(crate) fn offset_of(&self, structure: Type, field: usize) -> u64 {
        llvm!(LLVMOffsetOfElement(self.layout, structure, field as u32))
    }

    /// Runs a pipeline, written as for `opt -passes`.
    pub(crate) fn run(&self, module: &Module, passes: &str) {
        let passes = c_string(&version::spell_passes(passes));
        check(llvm!(LLVMRunPasses(module.0, passes.as_ptr(), self.raw, self.options)));
    }

    /// As [`run`](Self::run), where a default pipeline unrolls only the loops that ask for it.
    pub(crate) fn run_without_unrolling(&self, module: &Module, passes: &str) {
        llvm!(LLVMPassBuilderOptionsSetLoopUnrolling(self.options, 0));
        self.run(module, passes);
        llvm!(LLVMPassBuilderOptionsSetLoopUnrolling(self.options, 1));
    }

    pub(crate) fn run_on_function(&self, function: Value, passes: &str) {
        self.run_for(Some(self.raw), function, passes);
    }

    /// For passes that do nothing on a machine whose threads may diverge.
    pub(crate) fn run_as_if_uniform(&self, function: Value, passes: &str) {
        self.run_for(None, function, passes);
    }

    fn run_for(&self, machine: Option<RawMachine>, function: Value, passes: &str) {
        let passes = c_string(&version::spell_passes(passes));
        check(llvm!(LLVMRunPassesOnFunction(function, passes.as_ptr(), machine, self.options)));
    }

    /// Or what the back end objects to, such as a frame beyond the hardware's reach.
    pub(crate) fn emit(&self, module: &Module, output: Output) -> Result<Vec<u8>, String> {
        thread_local!(static OBJECTION: RefCell<Option<String>> = const { RefCell::new(None) });
        extern "C" fn note(diagnostic: Opaque, _: *mut c_void) {
            const ERROR: u32 = 0;
            if llvm!(LLVMGetDiagInfoSeverity(diagnostic)) == ERROR {
                let text = from_c_string(llvm!(LLVMGetDiagInfoDescription(diagnostic)));
                OBJECTION.with_borrow_mut(|first| _ = first.get_or_insert(text));
            }
        }

        let architecture = self.triple.to_str().ok().and_then(|triple| triple.split('-').next());
        for option in version::back_end_options(architecture.unwrap_or_default()) {
            super::set_option(option);
        }

        let (mut buffer, mut error) = (None, ptr::null());
        llvm!(LLVMContextSetDiagnosticHandler(context(), Some(note), ptr::null_mut()));
        llvm!(LLVMTargetMachineEmitToMemoryBuffer(
            self.raw,
            module.0,
            output as u32,
            &raw mut error,
            &raw mut buffer
        ));
        llvm!(LLVMContextSetDiagnosticHandler(context(), None, ptr::null_mut()));
        assert!(error.is_null(), "{}", from_c_string(error));
        let buffer = buffer.expect("LLVM gives a buffer or an error");
        let (start, size) = (llvm!(LLVMGetBufferStart(buffer)), llvm!(LLVMGetBufferSize(buffer)));
        // SAFETY: these are the buffer's bytes, and it is still alive.
        let code = unsafe { slice::from_raw_parts(start, size) }.to_vec();
        llvm!(LLVMDisposeMemoryBuffer(buffer));
        OBJECTION.take().map_or(Ok(code), Err)
    }
}

fn check(error: Option<Opaque>) {
    if let Some(error) = error {
        panic!("LLVM cannot run a pipeline: {}", from_c_string(llvm!(LLVMGetErrorMessage(error))));
    }
}
