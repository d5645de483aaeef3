//! What the vectoriser does with each instruction.

use std::collections::HashSet;

use super::shapes::{Shape, Shapes};
use crate::llvm::{Kind, Opcode, Ordering, Type, Update, Value};
use crate::passes::is_meeting;

/// How far apart neighbouring lanes' elements can be for one access to cover them.
const WIDEST_STEP: i64 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Treatment {
    /// Once for all lanes.
    Once,
    /// Once for each base of an affine result.
    Bases,
    /// As one operation on vectors.
    Lanewise,
    /// A load or a store for each row, whose elements lie this many apart.
    Rows {
        step: i64,
    },
    /// A gather or a scatter.
    Scattered {
        /// Whether the addresses come from ids alone, and so may well turn out to be neighbours.
        may_be_rows: bool,
    },
    /// A store to one place, which only the last lane need do.
    LastLane,
    /// One atomic update for all lanes, with their values combined.
    Combined,
    /// In a loop over the running lanes.
    EachLane,
    /// A private variable, of which each lane gets a copy.
    Private,
    Meeting,
}

/// The intrinsics that have a form for vectors.
#[rustfmt::skip]
const LANEWISE: &[&str] = &[
    "abs", "bitreverse", "bswap", "canonicalize", "ceil", "copysign", "ctlz", "ctpop", "cttz", "fabs", "floor", "fma",
    "fmuladd", "fshl", "fshr", "is.fpclass", "maximum", "maximumnum", "maxnum", "minimum", "minimumnum", "minnum",
    "nearbyint", "rint", "round", "roundeven", "sadd.sat", "sadd.with.overflow", "scmp", "smax", "smin",
    "smul.with.overflow", "sqrt", "ssub.sat", "ssub.with.overflow", "trunc", "uadd.sat", "uadd.with.overflow", "ucmp",
    "umax", "umin", "umul.with.overflow", "usub.sat", "usub.with.overflow",
];

fn is_division(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Divide | Remainder | SignedDivide | SignedRemainder)
}

/// Whether it is an operation on numbers that does no harm, whatever they are.
pub(super) fn is_arithmetic(instruction: Value) -> bool {
    use Opcode::*;
    match instruction.opcode() {
        opcode if is_division(opcode) => {
            let divisor = instruction.operands()[1];
            let of = divisor.type_of();
            divisor.kind() == Kind::Integer && divisor != of.zero() && divisor != of.all_ones()
        }
        Add | Subtract | Multiply | ShiftLeft | ShiftRight | SignedShiftRight | And | Or | Xor
        | Truncate | ZeroExtend | SignExtend | Compare | Select | Freeze | BitCast
        | ElementPointer | PointerToInteger | IntegerToPointer | FloatNegate | FloatAdd
        | FloatSubtract | FloatMultiply | FloatDivide | FloatTruncate | FloatExtend
        | FloatCompare | FloatToUnsigned | FloatToSigned | UnsignedToFloat | SignedToFloat => true,
        _ => false,
    }
}

pub(super) fn is_lanewise_call(instruction: Value) -> bool {
    instruction.intrinsic().is_some_and(|name| LANEWISE.contains(&name.as_str()))
}

/// Whether its result depends only on its operands, and it does nothing else.
pub(super) fn is_pure(instruction: Value) -> bool {
    let opcode = instruction.opcode();
    is_arithmetic(instruction)
        || is_division(opcode)
        || matches!(opcode, Opcode::Field | Opcode::WithField)
        || is_lanewise_call(instruction)
}

/// The types of the vectors that hold a varying value: itself, or each of its fields.
pub(super) fn lane_types(of: Type) -> Option<Vec<Type>> {
    let fields = of.fields().unwrap_or_else(|| vec![of]);
    fields.iter().all(|field| field.scalar_bits().is_some()).then_some(fields)
}

/// The type that a load or a store moves.
pub(super) fn moved_type(access: Value) -> Type {
    if access.opcode() == Opcode::Load { access.type_of() } else { access.operands()[0].type_of() }
}

/// Whether a load or a store may reach a work-item's own variable.
pub(super) fn is_private(access: Value) -> bool {
    let origins = access.accessed().map(Value::origins).unwrap_or_default();
    origins.iter().any(|origin| origin.opcode() == Opcode::Alloca)
}

impl Shapes<'_> {
    /// For any instruction but a phi or a terminator.
    pub(super) fn treatment(&self, instruction: Value) -> Treatment {
        let (opcode, operands) = (instruction.opcode(), instruction.operands());
        let takes_uniforms = operands.iter().all(|&operand| self.is_uniform(operand));
        match (opcode, self.of(instruction)) {
            _ if is_meeting(instruction) => Treatment::Meeting,
            (Opcode::Alloca, shape) if !shape.is_uniform() => Treatment::Private,
            (_, Shape::Affine(_)) if takes_uniforms && self.is_uniform(instruction) => {
                Treatment::Once
            }
            (_, Shape::Affine(_)) => Treatment::Bases,
            (Opcode::Store | Opcode::Fence, _) if takes_uniforms => Treatment::Once,
            (Opcode::Load | Opcode::Store, _) => self.treatment_of_access(instruction),
            (Opcode::AtomicUpdate, _)
                if self.is_uniform(operands[0])
                    && instruction.users().is_empty()
                    && instruction.ordering() == Ordering::Relaxed
                    && !matches!(
                        instruction.update(),
                        Update::Exchange | Update::Nand | Update::Other
                    ) =>
            {
                Treatment::Combined
            }
            _ if is_pure(instruction)
                && (is_arithmetic(instruction) || !is_division(opcode))
                && operands.iter().all(|operand| lane_types(operand.type_of()).is_some()) =>
            {
                Treatment::Lanewise
            }
            _ => Treatment::EachLane,
        }
    }

    fn treatment_of_access(&self, access: Value) -> Treatment {
        let pointer = access.accessed().expect("it is an access");
        let bits = moved_type(access).scalar_bits().filter(|bits| [8, 16, 32, 64].contains(bits));
        let Some(bits) = bits.filter(|_| !access.is_atomic() && !access.is_volatile()) else {
            return Treatment::EachLane;
        };
        let Shape::Affine(affine) = self.of(pointer) else {
            return Treatment::Scattered { may_be_rows: self.comes_from_ids(pointer) };
        };
        let size = i64::from(bits / 8);
        match affine.stride / size {
            _ if affine.stride % size != 0 => Treatment::Scattered { may_be_rows: false },
            0 if !affine.by_row => Treatment::LastLane,
            0 if access.opcode() == Opcode::Store => Treatment::Scattered { may_be_rows: false },
            step @ -1..=WIDEST_STEP => Treatment::Rows { step },
            _ => Treatment::Scattered { may_be_rows: false },
        }
    }

    /// Whether nothing but integer arithmetic lies between the ids and `pointer`.
    fn comes_from_ids(&self, pointer: Value) -> bool {
        let (mut unvisited, mut seen) = (vec![pointer], HashSet::new());
        while let Some(value) = unvisited.pop() {
            match (self.of(value), value.opcode()) {
                (Shape::Affine(_), Opcode::Alloca) => return false,
                (Shape::Affine(_), _) => {}
                (_, Opcode::FloatToSigned | Opcode::FloatToUnsigned) => return false,
                (_, opcode) if opcode != Opcode::Phi && !is_pure(value) => return false,
                _ => unvisited.extend(value.operands().into_iter().filter(|&it| seen.insert(it))),
            }
        }
        true
    }
}
