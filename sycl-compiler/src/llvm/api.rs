//! The part of LLVM's C API that the compiler uses, from the libLLVM that rustc has loaded.
//!
//! Symbols are looked up at run time, so a toolchain without a shared libLLVM costs only the images.

#![allow(non_snake_case, reason = "LLVM's own names")]

use std::ffi::{CString, c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

macro_rules! handles {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub(crate) struct $name(std::ptr::NonNull<c_void>);
    )*};
}
handles!(
    Context, RawModule, Value, Block, Type, Use, Metadata, RawBuilder, Attribute, Target,
    RawMachine, Opaque
);

type Text = *const c_char;
type Bool = c_int;

macro_rules! functions {
    ($($name:ident($($parameter:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        struct Functions {
            $($name: unsafe extern "C" fn($($type),*) $(-> $result)?,)*
        }

        static FUNCTIONS: OnceLock<Functions> = OnceLock::new();

        /// Finds every function, or names one that is missing.
        pub(crate) fn load() -> Result<(), &'static str> {
            let functions = Functions {$(
                // SAFETY: this is the function's signature in LLVM's C API, which is stable.
                $name: unsafe {
                    std::mem::transmute::<*mut c_void, unsafe extern "C" fn($($type),*) $(-> $result)?>(find(stringify!($name))?)
                },
            )*};
            FUNCTIONS.get_or_init(|| functions);
            Ok(())
        }

        $(
            #[allow(clippy::too_many_arguments)]
            pub(super) unsafe fn $name($($parameter: $type),*) $(-> $result)? {
                // SAFETY: the caller keeps to the function's contract.
                unsafe { (FUNCTIONS.get().expect("LLVM is loaded").$name)($($parameter),*) }
            }
        )*
    };
}

fn find(name: &'static str) -> Result<*mut c_void, &'static str> {
    let symbol = CString::new(name).map_err(|_| name)?;
    // SAFETY: it only searches the libraries that are already loaded.
    let address = unsafe { libc::dlsym(libc::RTLD_DEFAULT, symbol.as_ptr()) };
    if address.is_null() { Err(name) } else { Ok(address) }
}

/// It is asked first, as another version may lack the rest.
pub(super) fn major_version() -> Option<u32> {
    type GetVersion = unsafe extern "C" fn(*mut c_uint, *mut c_uint, *mut c_uint);
    let [mut major, mut minor, mut patch] = [0; 3];
    // SAFETY: that is the function's signature, and it only writes the three numbers.
    unsafe {
        let get = std::mem::transmute::<*mut c_void, GetVersion>(find("LLVMGetVersion").ok()?);
        get(&raw mut major, &raw mut minor, &raw mut patch);
    }
    Some(major)
}

functions! {
    LLVMContextCreate() -> Context;
    LLVMContextSetDiscardValueNames(context: Context, discard: Bool);
    LLVMCreateMemoryBufferWithMemoryRange(data: *const u8, size: usize, name: Text, ends_in_nul: Bool) -> Opaque;
    LLVMCreateMemoryBufferWithMemoryRangeCopy(data: *const u8, size: usize, name: Text) -> Opaque;
    LLVMGetBufferStart(buffer: Opaque) -> *const u8;
    LLVMGetBufferSize(buffer: Opaque) -> usize;
    LLVMDisposeMemoryBuffer(buffer: Opaque);
    LLVMGetErrorMessage(error: Opaque) -> Text;
    LLVMDisposeMessage(message: Text);
    LLVMContextSetDiagnosticHandler(context: Context, handler: Option<extern "C" fn(Opaque, *mut c_void)>, data: *mut c_void);
    LLVMGetDiagInfoSeverity(diagnostic: Opaque) -> c_uint;
    LLVMGetDiagInfoDescription(diagnostic: Opaque) -> Text;

    LLVMParseIRInContext(context: Context, buffer: Opaque, module: *mut Option<RawModule>, error: *mut Text) -> Bool;
    LLVMGetBitcodeModuleInContext2(context: Context, buffer: Opaque, module: *mut Option<RawModule>) -> Bool;
    LLVMPrintModuleToString(module: RawModule) -> Text;
    LLVMCloneModule(module: RawModule) -> RawModule;
    LLVMDisposeModule(module: RawModule);
    LLVMLinkModules2(into: RawModule, from: RawModule) -> Bool;
    LLVMVerifyModule(module: RawModule, action: c_uint, message: *mut Text) -> Bool;
    LLVMSetTarget(module: RawModule, triple: Text);
    LLVMSetModuleDataLayout(module: RawModule, layout: Opaque);
    LLVMGetGlobalParent(global: Value) -> RawModule;
    LLVMSetModuleInlineAsm2(module: RawModule, text: Text, length: usize);
    LLVMStripModuleDebugInfo(module: RawModule) -> Bool;
    LLVMGetFirstFunction(module: RawModule) -> Option<Value>;
    LLVMGetNextFunction(function: Value) -> Option<Value>;
    LLVMGetFirstGlobal(module: RawModule) -> Option<Value>;
    LLVMGetNextGlobal(global: Value) -> Option<Value>;
    LLVMGetFirstGlobalAlias(module: RawModule) -> Option<Value>;
    LLVMGetNextGlobalAlias(alias: Value) -> Option<Value>;
    LLVMGetNamedFunction(module: RawModule, name: Text) -> Option<Value>;
    LLVMAddFunction(module: RawModule, name: Text, signature: Type) -> Value;
    LLVMAddGlobalInAddressSpace(module: RawModule, of: Type, name: Text, space: c_uint) -> Value;

    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
    LLVMInitializeAMDGPUAsmParser();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    LLVMInitializeAArch64AsmParser();
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    LLVMGetTargetFromTriple(triple: Text, target: *mut Option<Target>, error: *mut Text) -> Bool;
    LLVMCreateTargetMachine(target: Target, triple: Text, cpu: Text, features: Text, level: c_uint, relocation: c_uint, model: c_uint) -> RawMachine;
    LLVMCreateTargetDataLayout(machine: RawMachine) -> Opaque;
    LLVMABISizeOfType(layout: Opaque, of: Type) -> u64;
    LLVMOffsetOfElement(layout: Opaque, structure: Type, field: c_uint) -> u64;
    LLVMTargetMachineEmitToMemoryBuffer(machine: RawMachine, module: RawModule, kind: c_uint, error: *mut Text, buffer: *mut Option<Opaque>) -> Bool;
    LLVMCreatePassBuilderOptions() -> Opaque;
    LLVMPassBuilderOptionsSetLoopUnrolling(options: Opaque, is_on: Bool);
    LLVMRunPasses(module: RawModule, passes: Text, machine: RawMachine, options: Opaque) -> Option<Opaque>;
    LLVMRunPassesOnFunction(function: Value, passes: Text, machine: Option<RawMachine>, options: Opaque) -> Option<Opaque>;

    LLVMTypeOf(value: Value) -> Type;
    LLVMGetTypeKind(of: Type) -> c_uint;
    LLVMGetIntTypeWidth(of: Type) -> c_uint;
    LLVMPrintTypeToString(of: Type) -> Text;
    LLVMGlobalGetValueType(global: Value) -> Type;
    LLVMIntTypeInContext(context: Context, bits: c_uint) -> Type;
    LLVMPointerTypeInContext(context: Context, address_space: c_uint) -> Type;
    LLVMVoidTypeInContext(context: Context) -> Type;
    LLVMFunctionType(result: Type, parameters: *const Type, count: c_uint, is_variadic: Bool) -> Type;
    LLVMArrayType2(of: Type, count: u64) -> Type;
    LLVMStructTypeInContext(context: Context, fields: *const Type, count: c_uint, is_packed: Bool) -> Type;
    LLVMVectorType(of: Type, count: c_uint) -> Type;
    LLVMGetVectorSize(vector: Type) -> c_uint;
    LLVMGetElementType(vector_or_array: Type) -> Type;
    LLVMCountStructElementTypes(structure: Type) -> c_uint;
    LLVMStructGetTypeAtIndex(structure: Type, field: c_uint) -> Type;
    LLVMGetReturnType(signature: Type) -> Type;
    LLVMConstVector(lanes: *const Value, count: c_uint) -> Value;
    LLVMConstReal(of: Type, value: f64) -> Value;
    LLVMConstIntGetSExtValue(value: Value) -> i64;
    LLVMGetAggregateElement(constant: Value, at: c_uint) -> Option<Value>;
    LLVMIsConstant(value: Value) -> Bool;
    LLVMLookupIntrinsicID(name: *const u8, length: usize) -> c_uint;
    LLVMGetIntrinsicDeclaration(module: RawModule, id: c_uint, types: *const Type, count: usize) -> Value;
    LLVMGetPoison(of: Type) -> Value;
    LLVMConstNamedStruct(of: Type, fields: *const Value, count: c_uint) -> Value;
    LLVMConstAddrSpaceCast(pointer: Value, to: Type) -> Value;
    LLVMConstNull(of: Type) -> Value;
    LLVMConstAllOnes(of: Type) -> Value;
    LLVMConstInt(of: Type, value: u64, sign_extend: Bool) -> Value;
    LLVMConstIntToPtr(value: Value, to: Type) -> Value;
    LLVMConstIntGetZExtValue(value: Value) -> u64;
    LLVMConstStringInContext2(context: Context, text: *const u8, length: usize, omit_nul: Bool) -> Value;
    LLVMGetAsString(constant: Value, length: *mut usize) -> *const u8;

    LLVMGetValueName2(value: Value, length: *mut usize) -> *const u8;
    LLVMSetValueName2(value: Value, name: *const u8, length: usize);
    LLVMGetValueKind(value: Value) -> c_uint;
    LLVMReplaceAllUsesWith(old: Value, new: Value);
    LLVMGetFirstUse(value: Value) -> Option<Use>;
    LLVMGetNextUse(of: Use) -> Option<Use>;
    LLVMGetUser(of: Use) -> Value;
    LLVMGetNumOperands(value: Value) -> c_int;
    LLVMGetOperand(value: Value, index: c_uint) -> Option<Value>;
    LLVMSetOperand(value: Value, index: c_uint, operand: Value);

    LLVMIsDeclaration(global: Value) -> Bool;
    LLVMGetLinkage(global: Value) -> c_uint;
    LLVMSetLinkage(global: Value, linkage: c_uint);
    LLVMSetVisibility(global: Value, visibility: c_uint);
    LLVMSetSection(global: Value, section: Text);
    LLVMSetComdat(global: Value, comdat: Option<Opaque>);
    LLVMIsGlobalConstant(global: Value) -> Bool;
    LLVMSetGlobalConstant(global: Value, is_constant: Bool);
    LLVMIsThreadLocal(global: Value) -> Bool;
    LLVMGetInitializer(global: Value) -> Option<Value>;
    LLVMSetInitializer(global: Value, value: Value);
    LLVMDeleteGlobal(global: Value);
    LLVMDeleteFunction(function: Value);
    LLVMSetPersonalityFn(function: Value, personality: Option<Value>);
    LLVMGetAlignment(value: Value) -> c_uint;
    LLVMSetAlignment(value: Value, bytes: c_uint);
    LLVMCountParams(function: Value) -> c_uint;
    LLVMGetParam(function: Value, index: c_uint) -> Value;
    LLVMGetInlineAsmAsmString(assembly: Value, length: *mut usize) -> *const u8;

    LLVMParseCommandLineOptions(count: c_int, arguments: *const Text, overview: Text);

    LLVMGetEnumAttributeKindForName(name: *const u8, length: usize) -> c_uint;
    LLVMCreateEnumAttribute(context: Context, kind: c_uint, value: u64) -> Attribute;
    LLVMCreateStringAttribute(
        context: Context, name: *const u8, name_length: c_uint, value: *const u8, value_length: c_uint
    ) -> Attribute;
    LLVMAddAttributeAtIndex(function: Value, index: c_uint, attribute: Attribute);
    LLVMGetEnumAttributeAtIndex(function: Value, index: c_uint, kind: c_uint) -> Option<Attribute>;
    LLVMGetAttributeCountAtIndex(function: Value, index: c_uint) -> c_uint;
    LLVMGetAttributesAtIndex(function: Value, index: c_uint, attributes: *mut Option<Attribute>);
    LLVMIsStringAttribute(attribute: Attribute) -> Bool;
    LLVMGetStringAttributeKind(attribute: Attribute, length: *mut c_uint) -> *const u8;
    LLVMRemoveEnumAttributeAtIndex(function: Value, index: c_uint, kind: c_uint);
    LLVMRemoveStringAttributeAtIndex(function: Value, index: c_uint, name: *const u8, length: c_uint);
    LLVMAddCallSiteAttribute(call: Value, index: c_uint, attribute: Attribute);
    LLVMGetCallSiteEnumAttribute(call: Value, index: c_uint, kind: c_uint) -> Option<Attribute>;
    LLVMGetEnumAttributeValue(attribute: Attribute) -> u64;
    LLVMGetTypeAttributeValue(attribute: Attribute) -> Type;
    LLVMRemoveCallSiteEnumAttribute(call: Value, index: c_uint, kind: c_uint);

    LLVMGetFirstBasicBlock(function: Value) -> Option<Block>;
    LLVMGetNextBasicBlock(block: Block) -> Option<Block>;
    LLVMAppendBasicBlockInContext(context: Context, function: Value, name: Text) -> Block;
    LLVMGetInsertBlock(builder: RawBuilder) -> Block;
    LLVMMoveBasicBlockBefore(block: Block, other: Block);
    LLVMDeleteBasicBlock(block: Block);
    LLVMRemoveBasicBlockFromParent(block: Block);
    LLVMAppendExistingBasicBlock(function: Value, block: Block);
    LLVMGetBasicBlockParent(block: Block) -> Value;
    LLVMGetBasicBlockTerminator(block: Block) -> Value;
    LLVMGetFirstInstruction(block: Block) -> Option<Value>;
    LLVMGetNextInstruction(instruction: Value) -> Option<Value>;
    LLVMGetInstructionParent(instruction: Value) -> Block;
    LLVMGetInstructionOpcode(instruction: Value) -> c_uint;
    LLVMInstructionEraseFromParent(instruction: Value);
    LLVMInstructionRemoveFromParent(instruction: Value);
    LLVMInstructionClone(instruction: Value) -> Value;
    LLVMGetAllocatedType(alloca: Value) -> Type;
    LLVMGetGEPSourceElementType(element_pointer: Value) -> Type;
    LLVMGetNumSuccessors(terminator: Value) -> c_uint;
    LLVMGetSuccessor(terminator: Value, index: c_uint) -> Block;
    LLVMGetCalledValue(call: Value) -> Value;
    LLVMGetCalledFunctionType(call: Value) -> Type;
    LLVMGetInstructionCallConv(call: Value) -> c_uint;
    LLVMSetInstructionCallConv(call: Value, convention: c_uint);
    LLVMGetCallSiteAttributeCount(call: Value, index: c_uint) -> c_uint;
    LLVMGetCallSiteAttributes(call: Value, index: c_uint, attributes: *mut Attribute);
    LLVMGetFunctionCallConv(function: Value) -> c_uint;
    LLVMSetFunctionCallConv(function: Value, convention: c_uint);
    LLVMSetTailCall(call: Value, is_tail: Bool);
    LLVMCanValueUseFastMathFlags(value: Value) -> Bool;
    LLVMGetFastMathFlags(instruction: Value) -> c_uint;
    LLVMSetFastMathFlags(instruction: Value, flags: c_uint);
    LLVMGetICmpPredicate(comparison: Value) -> c_uint;
    LLVMGetFCmpPredicate(comparison: Value) -> c_uint;
    LLVMGetAtomicRMWBinOp(update: Value) -> c_uint;
    LLVMGetIndices(field_access: Value) -> *const c_uint;
    LLVMGetMaskValue(pick: Value, lane: c_uint) -> c_int;
    LLVMSetVolatile(access: Value, is_volatile: Bool);
    LLVMGetIsDisjoint(or: Value) -> Bool;
    LLVMGetNUW(arithmetic: Value) -> Bool;
    LLVMGetVolatile(access: Value) -> Bool;
    LLVMGetIncomingBlock(phi: Value, index: c_uint) -> Block;
    LLVMSetSuccessor(terminator: Value, index: c_uint, block: Block);
    LLVMIsAtomic(instruction: Value) -> Bool;
    LLVMGetOrdering(instruction: Value) -> c_uint;
    LLVMGetCmpXchgSuccessOrdering(exchange: Value) -> c_uint;
    LLVMGetCmpXchgFailureOrdering(exchange: Value) -> c_uint;
    LLVMGetConstOpcode(expression: Value) -> c_uint;
    LLVMGetNumIndices(field_access: Value) -> c_uint;
    LLVMGetPointerAddressSpace(pointer: Type) -> c_uint;
    LLVMGetArrayLength2(array: Type) -> u64;
    LLVMSetOrdering(instruction: Value, ordering: c_uint);
    LLVMGetSyncScopeID(context: Context, name: *const u8, length: usize) -> c_uint;
    LLVMGetAtomicSyncScopeID(instruction: Value) -> c_uint;
    LLVMSetAtomicSyncScopeID(instruction: Value, scope: c_uint);

    LLVMCreateBuilderInContext(context: Context) -> RawBuilder;
    LLVMDisposeBuilder(builder: RawBuilder);
    LLVMPositionBuilderAtEnd(builder: RawBuilder, block: Block);
    LLVMPositionBuilderBefore(builder: RawBuilder, instruction: Value);
    LLVMSetCurrentDebugLocation2(builder: RawBuilder, location: Option<Metadata>);
    LLVMInsertIntoBuilder(builder: RawBuilder, instruction: Value);
    LLVMBuildBr(builder: RawBuilder, to: Block) -> Value;
    LLVMBuildCondBr(builder: RawBuilder, condition: Value, then: Block, otherwise: Block) -> Value;
    LLVMBuildRet(builder: RawBuilder, value: Option<Value>) -> Value;
    LLVMBuildUnreachable(builder: RawBuilder) -> Value;
    LLVMBuildAlloca(builder: RawBuilder, of: Type, name: Text) -> Value;
    LLVMBuildLoad2(builder: RawBuilder, of: Type, from: Value, name: Text) -> Value;
    LLVMBuildStore(builder: RawBuilder, value: Value, to: Value) -> Value;
    LLVMBuildInBoundsGEP2(builder: RawBuilder, of: Type, pointer: Value, indices: *const Value, count: c_uint, name: Text) -> Value;
    LLVMBuildPointerCast(builder: RawBuilder, pointer: Value, to: Type, name: Text) -> Value;
    LLVMBuildSelect(builder: RawBuilder, condition: Value, then: Value, otherwise: Value, name: Text) -> Value;
    LLVMBuildAdd(builder: RawBuilder, left: Value, right: Value, name: Text) -> Value;
    LLVMBuildMul(builder: RawBuilder, left: Value, right: Value, name: Text) -> Value;
    LLVMBuildSub(builder: RawBuilder, left: Value, right: Value, name: Text) -> Value;
    LLVMBuildIntCast2(builder: RawBuilder, value: Value, to: Type, is_signed: Bool, name: Text) -> Value;
    LLVMBuildGEP2(builder: RawBuilder, of: Type, pointer: Value, indices: *const Value, count: c_uint, name: Text) -> Value;
    LLVMBuildICmp(builder: RawBuilder, predicate: c_uint, left: Value, right: Value, name: Text) -> Value;
    LLVMBuildFCmp(builder: RawBuilder, predicate: c_uint, left: Value, right: Value, name: Text) -> Value;
    LLVMBuildBinOp(builder: RawBuilder, opcode: c_uint, left: Value, right: Value, name: Text) -> Value;
    LLVMBuildCast(builder: RawBuilder, opcode: c_uint, value: Value, to: Type, name: Text) -> Value;
    LLVMBuildFNeg(builder: RawBuilder, value: Value, name: Text) -> Value;
    LLVMBuildFreeze(builder: RawBuilder, value: Value, name: Text) -> Value;
    LLVMBuildExtractElement(builder: RawBuilder, vector: Value, at: Value, name: Text) -> Value;
    LLVMBuildInsertElement(builder: RawBuilder, vector: Value, lane: Value, at: Value, name: Text) -> Value;
    LLVMBuildShuffleVector(builder: RawBuilder, first: Value, second: Value, picks: Value, name: Text) -> Value;
    LLVMBuildInsertValue(builder: RawBuilder, whole: Value, field: Value, index: c_uint, name: Text) -> Value;
    LLVMBuildExtractValue(builder: RawBuilder, whole: Value, index: c_uint, name: Text) -> Value;
    LLVMBuildSwitch(builder: RawBuilder, on: Value, otherwise: Block, cases: c_uint) -> Value;
    LLVMAddCase(switch: Value, on: Value, to: Block);
    LLVMBuildPhi(builder: RawBuilder, of: Type, name: Text) -> Value;
    LLVMAddIncoming(phi: Value, values: *const Value, blocks: *const Block, count: c_uint);
    LLVMBuildCall2(builder: RawBuilder, signature: Type, callee: Value, arguments: *const Value, count: c_uint, name: Text) -> Value;
    LLVMBuildAtomicCmpXchg(
        builder: RawBuilder, at: Value, expected: Value, new: Value, success: c_uint, failure: c_uint, is_single_thread: Bool
    ) -> Value;
    LLVMBuildAtomicRMW(builder: RawBuilder, update: c_uint, at: Value, value: Value, ordering: c_uint, is_single_thread: Bool) -> Value;
    LLVMBuildFenceSyncScope(builder: RawBuilder, ordering: c_uint, scope: c_uint, name: Text) -> Value;

    LLVMGetMDKindIDInContext(context: Context, name: *const u8, length: c_uint) -> c_uint;
    LLVMMDStringInContext2(context: Context, text: *const u8, length: usize) -> Metadata;
    LLVMMDNodeInContext2(context: Context, fields: *const Metadata, count: usize) -> Metadata;
    LLVMTemporaryMDNode(context: Context, fields: *const Metadata, count: usize) -> Metadata;
    LLVMMetadataReplaceAllUsesWith(temporary: Metadata, replacement: Metadata);
    LLVMGetMetadata(instruction: Value, kind: c_uint) -> Option<Value>;
    LLVMSetMetadata(instruction: Value, kind: c_uint, node: Option<Value>);

    LLVMInstructionGetDebugLoc(instruction: Value) -> Option<Metadata>;
    LLVMGetSubprogram(function: Value) -> Option<Metadata>;
    LLVMSetSubprogram(function: Value, subprogram: Option<Metadata>);
    LLVMGetMetadataKind(metadata: Metadata) -> c_uint;
    LLVMDILocationGetLine(location: Metadata) -> c_uint;
    LLVMDILocationGetColumn(location: Metadata) -> c_uint;
    LLVMDILocationGetScope(location: Metadata) -> Metadata;
    LLVMDILocationGetInlinedAt(location: Metadata) -> Option<Metadata>;
    LLVMDIScopeGetFile(scope: Metadata) -> Option<Metadata>;
    LLVMDIFileGetFilename(file: Metadata, length: *mut c_uint) -> *const u8;
    LLVMMetadataAsValue(context: Context, metadata: Metadata) -> Value;
    LLVMValueAsMetadata(value: Value) -> Metadata;
    LLVMGetMDString(value: Value, length: *mut c_uint) -> *const u8;
}
