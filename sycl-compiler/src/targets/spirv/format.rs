// What the `spirv` target and the runtime agree on. This text is compiled into the device compiler, and
// `sycl` gets it from a macro.

/// The start of an image, which goes on with the parts that it counts, in the same order. All of it is
/// little-endian words of 32 bits.
///
/// A module's entry point takes the argument block, as a struct of 64-bit words, and then its group's
/// local memory. After the launch's own words the block has [`SPIRV_TAIL_WORDS`] more.
#[derive(Clone, Copy, Debug)]
pub struct SpirvHeader {
    /// The words of the module that any device can run. It has at most one barrier, and emulates sub-groups.
    pub portable: u32,
    /// The words of the module that has the kernel's own barriers and the device's sub-groups, if there is
    /// one. If it requires a size of sub-group, its work-groups are launched as one row.
    pub native: u32,
    /// The words of the kernel's constants, which it reads from global memory.
    pub constants: u32,
    /// How many pointers those hold. A word gives the position of each, in bytes, and what is there
    /// counts from the start of the constants.
    pub pointers: u32,
    /// What the constants are aligned to.
    pub alignment: u32,
    /// The bytes of a work-item's variables.
    pub private: u32,
    /// Not zero if, in the native module, each lane comes to its sub-group's every collective until it returns.
    pub full_sub_groups: u32,
}

impl SpirvHeader {
    /// Its fields, in order.
    pub fn to_words(self) -> [u32; 7] {
        let Self { portable, native, constants, pointers, alignment, private, full_sub_groups } =
            self;
        [portable, native, constants, pointers, alignment, private, full_sub_groups]
    }
}

/// The address of the constants, and then the group's three extents in 16 bits each.
pub const SPIRV_TAIL_WORDS: usize = 2;

/// The local memory that every launch gets for the image's own flags.
pub const SPIRV_FLAG_BYTES: usize = 256;

/// The `SpecId` of a constant that is zero, unless a native module should shuffle through local memory.
pub const SPIRV_MEMORY_SHUFFLES: u32 = 0xffff;

/// Declares some of an enumeration in SPIR-V's specification.
macro_rules! enumeration {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $number:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[allow(missing_docs, clippy::enum_variant_names, reason = "the specification's names")]
        pub enum $name {
            $($variant = $number,)*
        }

        impl $name {
            /// The one with this number, if images have it.
            #[allow(dead_code, reason = "only the runtime reads images")]
            pub fn numbered(number: u32) -> Option<Self> {
                [$(Self::$variant),*].into_iter().find(|&known| known as u32 == number)
            }
        }
    };
}

enumeration! {
    /// The instructions that images are made of.
    Op {
        Extension = 10, ExtInstImport = 11, ExtInst = 12, MemoryModel = 14, EntryPoint = 15, ExecutionMode = 16,
        Capability = 17, TypeVoid = 19, TypeBool = 20, TypeInt = 21, TypeFloat = 22, TypeVector = 23,
        TypeArray = 28, TypeStruct = 30, TypePointer = 32, TypeFunction = 33, ConstantTrue = 41,
        ConstantFalse = 42, Constant = 43, SpecConstant = 50, Function = 54, FunctionParameter = 55,
        FunctionEnd = 56, FunctionCall = 57, Variable = 59, Load = 61, Store = 62, PtrAccessChain = 67,
        Decorate = 71, CompositeExtract = 81, ConvertFToU = 109, ConvertFToS = 110, ConvertSToF = 111,
        ConvertUToF = 112, UConvert = 113, SConvert = 114, FConvert = 115, ConvertUToPtr = 120, Bitcast = 124,
        FNegate = 127, IAdd = 128, FAdd = 129, ISub = 130, FSub = 131, IMul = 132, FMul = 133, UDiv = 134,
        SDiv = 135, FDiv = 136, UMod = 137, SRem = 138, Ordered = 162, Unordered = 163, LogicalEqual = 164,
        LogicalNotEqual = 165, LogicalOr = 166, LogicalAnd = 167, Select = 169, IEqual = 170, INotEqual = 171,
        UGreaterThan = 172, SGreaterThan = 173, UGreaterThanEqual = 174, SGreaterThanEqual = 175,
        ULessThan = 176, SLessThan = 177, ULessThanEqual = 178, SLessThanEqual = 179, FOrdEqual = 180,
        FUnordEqual = 181, FOrdNotEqual = 182, FUnordNotEqual = 183, FOrdLessThan = 184, FUnordLessThan = 185,
        FOrdGreaterThan = 186, FUnordGreaterThan = 187, FOrdLessThanEqual = 188, FUnordLessThanEqual = 189,
        FOrdGreaterThanEqual = 190, FUnordGreaterThanEqual = 191, ShiftRightLogical = 194,
        ShiftRightArithmetic = 195, ShiftLeftLogical = 196, BitwiseOr = 197, BitwiseXor = 198, BitwiseAnd = 199,
        ControlBarrier = 224, MemoryBarrier = 225, AtomicLoad = 227, AtomicStore = 228, AtomicExchange = 229,
        AtomicCompareExchange = 230, AtomicIAdd = 234, AtomicISub = 235, AtomicSMin = 236, AtomicUMin = 237,
        AtomicSMax = 238, AtomicUMax = 239, AtomicAnd = 240, AtomicOr = 241, AtomicXor = 242, Phi = 245,
        Label = 248, Branch = 249, BranchConditional = 250, Return = 253, ReturnValue = 254,
        GroupNonUniformBallot = 339, SubgroupShuffleINTEL = 5571,
    }
}

enumeration! {
    /// The functions of `OpenCL.std` that images call.
    Function {
        Ceil = 12, Cos = 14, Exp2 = 20, Fabs = 23, Floor = 25, Fma = 26, Fmax = 27, Fmin = 28, Log2 = 38, Mad = 42,
        Rint = 53, Round = 55, Sin = 57, Sqrt = 61, Trunc = 66, Clz = 151, Popcount = 166, UMulHi = 203,
    }
}

enumeration! {
    /// What a module can ask of a device.
    Capability {
        Addresses = 4, Kernel = 6, Float64 = 10, Int64 = 11, Int64Atomics = 12, Int16 = 22, Int8 = 39,
        SubgroupDispatch = 58, GroupNonUniformBallot = 64, SubgroupShuffleINTEL = 5568,
    }
}

enumeration! {
    /// Where a pointer leads.
    StorageClass { Input = 1, Workgroup = 4, CrossWorkgroup = 5, Function = 7 }
}

enumeration! {
    /// What an entry point can ask of its launches.
    ExecutionMode { LocalSize = 17, VecTypeHint = 30, ContractionOff = 31, SubgroupSize = 35 }
}

enumeration! {
    /// What can be said about an id.
    ///
    /// Word `n` of the block is read as `word & a | b`, where `a` is the constant whose `SpecId` is `2n`,
    /// and `b` the next, if it holds any of a specialization constant.
    Decoration { SpecId = 1, BuiltIn = 11, FuncParamAttr = 38 }
}

enumeration! {
    /// The registers that images read.
    BuiltIn { WorkgroupSize = 25, WorkgroupId = 26, LocalInvocationId = 27 }
}

enumeration! {
    /// Among whom an operation is ordered.
    Scope { CrossDevice = 0, Device = 1, Workgroup = 2, Subgroup = 3 }
}
