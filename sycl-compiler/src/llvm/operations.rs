//! Adds operations that work alike on numbers and on vectors of them.

use super::value::SIGNED;
use super::{Builder, Opcode, Predicate, Type, Value, llvm};

impl Builder {
    /// It has no flags, so integers wrap.
    pub(crate) fn binary(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        llvm!(LLVMBuildBinOp(self.0, opcode as u32, left, right, c"".as_ptr()))
    }

    pub(crate) fn and(&self, left: Value, right: Value) -> Value {
        self.binary(Opcode::And, left, right)
    }

    pub(crate) fn or(&self, left: Value, right: Value) -> Value {
        self.binary(Opcode::Or, left, right)
    }

    pub(crate) fn not(&self, bits: Value) -> Value {
        self.binary(Opcode::Xor, bits, bits.type_of().all_ones())
    }

    pub(crate) fn negate(&self, float: Value) -> Value {
        llvm!(LLVMBuildFNeg(self.0, float, c"".as_ptr()))
    }

    pub(crate) fn is_zero(&self, integer: Value) -> Value {
        self.equal(integer, integer.type_of().zero())
    }

    pub(crate) fn cast(&self, opcode: Opcode, value: Value, to: Type) -> Value {
        llvm!(LLVMBuildCast(self.0, opcode as u32, value, to, c"".as_ptr()))
    }

    /// The same integer as another type, cut off or extended with zeros.
    pub(crate) fn resize(&self, integer: Value, to: Type) -> Value {
        llvm!(LLVMBuildIntCast2(self.0, integer, to, 0, c"".as_ptr()))
    }

    /// Some value in place of poison.
    pub(crate) fn freeze(&self, value: Value) -> Value {
        llvm!(LLVMBuildFreeze(self.0, value, c"".as_ptr()))
    }

    pub(crate) fn relate(&self, relation: (Predicate, bool), left: Value, right: Value) -> Value {
        let (predicate, is_signed) = relation;
        let predicate = predicate as u32 + if is_signed { SIGNED } else { 0 };
        llvm!(LLVMBuildICmp(self.0, predicate, left, right, c"".as_ptr()))
    }

    /// Whether one float is greater than another, and neither is NaN.
    pub(crate) fn is_greater(&self, left: Value, right: Value) -> Value {
        const ORDERED_GREATER: u32 = 2;
        llvm!(LLVMBuildFCmp(self.0, ORDERED_GREATER, left, right, c"".as_ptr()))
    }

    /// Whether one float is at least another, and neither is NaN.
    pub(crate) fn is_no_less(&self, left: Value, right: Value) -> Value {
        const ORDERED_AT_LEAST: u32 = 3;
        llvm!(LLVMBuildFCmp(self.0, ORDERED_AT_LEAST, left, right, c"".as_ptr()))
    }

    /// The operation of `model`, an arithmetic instruction, on other operands. Of its flags, only those
    /// of fast math are kept: the rest promise what may not hold for these.
    pub(crate) fn operate_like(&self, model: Value, operands: &[Value], result: Type) -> Value {
        let none = c"".as_ptr();
        let value = match (model.opcode(), operands) {
            (Opcode::Compare, &[left, right]) => self.relate(model.relation(), left, right),
            (Opcode::FloatCompare, &[left, right]) => {
                llvm!(LLVMBuildFCmp(self.0, llvm!(LLVMGetFCmpPredicate(model)), left, right, none))
            }
            (Opcode::ElementPointer, &[pointer, index]) => {
                self.wrapping_element(model.stride_type(), pointer, index)
            }
            (Opcode::FloatNegate, &[value]) => self.negate(value),
            (Opcode::Freeze, &[value]) => self.freeze(value),
            (Opcode::Select, &[condition, then, otherwise]) => {
                self.select(condition, then, otherwise)
            }
            (cast, &[value]) => self.cast(cast, value, result),
            (opcode, _) => self.binary(opcode, operands[0], operands[1]),
        };
        if !operands.contains(&value) {
            value.take_fast_math_flags(model);
        }
        value
    }

    /// Calls `llvm.NAME`, in its form for `types`.
    pub(crate) fn intrinsic(&self, name: &str, types: &[Type], arguments: &[Value]) -> Value {
        let name = format!("llvm.{name}");
        let id = llvm!(LLVMLookupIntrinsicID(name.as_ptr(), name.len()));
        assert_ne!(id, 0, "LLVM has no `{name}`");
        let module = llvm!(LLVMGetGlobalParent(self.block().function()));
        self.call(
            llvm!(LLVMGetIntrinsicDeclaration(module, id, types.as_ptr(), types.len())),
            arguments,
        )
    }

    pub(crate) fn lane(&self, vector: Value, at: Value) -> Value {
        llvm!(LLVMBuildExtractElement(self.0, vector, at, c"".as_ptr()))
    }

    /// A vector of these lanes of `first` and then `second`. `None` gives poison.
    pub(crate) fn pick_from_both(
        &self,
        [first, second]: [Value; 2],
        picks: impl IntoIterator<Item = Option<u32>>,
    ) -> Value {
        let word = Type::integer(32);
        let pick = |at: Option<u32>| at.map_or(word.poison(), |at| word.number(at.into()));
        let picks = Value::of_lanes(picks.into_iter().map(pick));
        llvm!(LLVMBuildShuffleVector(self.0, first, second, picks, c"".as_ptr()))
    }

    pub(crate) fn pick(&self, vector: Value, picks: impl IntoIterator<Item = u32>) -> Value {
        self.pick_from_both([vector, vector.type_of().poison()], picks.into_iter().map(Some))
    }

    pub(crate) fn splat(&self, value: Value, lanes: u32) -> Value {
        let first = self.with_lane(value.type_of().vector(lanes).poison(), 0, value);
        self.pick(first, (0..lanes).map(|_| 0))
    }

    pub(crate) fn with_lane(&self, vector: Value, at: u32, value: Value) -> Value {
        let at = Value::integer(32, at.into());
        llvm!(LLVMBuildInsertElement(self.0, vector, value, at, c"".as_ptr()))
    }

    /// The vectors end to end. They are alike, and their number is a power of two.
    pub(crate) fn concatenate(&self, vectors: &[Value]) -> Value {
        if let [only] = *vectors {
            return only;
        }
        let (first, second) = vectors.split_at(vectors.len() / 2);
        let halves = [first, second].map(|half| self.concatenate(half));
        let lanes = halves[0].type_of().lanes().expect("they are vectors");
        self.pick_from_both(halves, (0..2 * lanes).map(Some))
    }
}

impl Value {
    /// Does nothing unless both are floating-point arithmetic.
    pub(crate) fn take_fast_math_flags(self, model: Self) {
        let has_flags = |it: Self| {
            it.kind() == super::Kind::Instruction && llvm!(LLVMCanValueUseFastMathFlags(it)) != 0
        };
        if has_flags(self) && has_flags(model) {
            self.add_fast_math_flags(llvm!(LLVMGetFastMathFlags(model)));
        }
    }
}
