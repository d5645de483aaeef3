// The language of a tuned image's premises. This text is compiled into the device compiler, and `sycl`
// gets it from a macro.

/// The position of an earlier term in the same list.
pub type Earlier = u8;

/// A set of unsigned numbers that covers some value in every work-item of a launch, or a requirement
/// on such sets. A last `u8` is the width, in bits, at which the result wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    /// That number.
    Constant(u64),
    /// The integer at this offset in the argument block, of this many bytes.
    Field(u16, u8),
    /// A work-item's position along an axis, from the launch's offset.
    Position(u8),
    /// Its group's.
    GroupId(u8),
    /// Its position in that group.
    LocalId(u8),

    /// `a + b`.
    Add(Earlier, Earlier, u8),
    /// `a - b`.
    Subtract(Earlier, Earlier, u8),
    /// `a * b`.
    Multiply(Earlier, Earlier, u8),
    /// The low bits of `a`.
    Truncate(Earlier, u8),
    /// `a / b`.
    Divide(Earlier, Earlier),
    /// `a % b`.
    Remainder(Earlier, Earlier),
    /// `a & b`.
    And(Earlier, Earlier),
    /// The lesser.
    Minimum(Earlier, Earlier),
    /// The greater.
    Maximum(Earlier, Earlier),
    /// One or the other.
    Either(Earlier, Earlier),
    /// A loop's counter. It starts at `a`, and goes on while it is below `b`, by steps of less than
    /// half its type's range.
    Counter(Earlier, Earlier, u8),

    /// `a`, where it is known to be less than `b`.
    Below(Earlier, Earlier),
    /// `a`, where it is known to be at most `b`.
    AtMost(Earlier, Earlier),
    /// `a`, where it is known to be at least `b`.
    AtLeast(Earlier, Earlier),
    /// `a`, where it is known to be greater than `b`.
    Above(Earlier, Earlier),
    /// `a`, where it is known not to be `b`.
    Except(Earlier, Earlier),

    /// Requires `a < b`.
    IsBelow(Earlier, Earlier),
    /// Requires `a <= b`.
    IsAtMost(Earlier, Earlier),
    /// Requires `a != b`.
    Differs(Earlier, Earlier),
    /// Requires that the address `a` is in one of the launch's buffers, which takes no more than
    /// [`SMALL`] units of 2 to the power `b` bytes.
    IsInSmallBuffer(Earlier, u8),
}

/// How much of the header's start a backend fills in after premises have been checked, so that they
/// may not speak of it.
pub const LATE_BYTES: u64 = 80;

/// Below 2³¹ by more than an access's constant offset, or the padding that rounds a range up.
pub const SMALL: u64 = (1 << 31) - (1 << 21);

/// The most terms in one image's premises. Each costs every launch a few nanoseconds.
pub const MAX_TERMS: usize = 128;
