//! The names of vectors (4.14.2.3).

use sycl::Vector;

use super::lanes::*;
use crate::support::*;

/// 4.14.2.3, 4.14.2.6 (V1, V5): each name has its type and lanes, and is aligned to its size.
#[apply(case)]
fn names_have_their_lanes_and_layout(queue: &Queue) -> Outcome {
    macro_rules! aliases {
        ($side:ident, $type:ty, $bytes:literal: $($name:ident)*) => {
            let [value] = $side.draw::<$type, 1>();
            let vectors = ($(sycl::$name::splat(value)),*);
            let (a, b, c, d, e): (Vector<$type, 2>, Vector<_, 3>, Vector<_, 4>, Vector<_, 8>, Vector<_, 16>) = vectors;
            $side.check([a[1], b[2], c[3], d[7], e[15]], |_| value);
            let bytes = |at: usize| $bytes * [2, 4, 4, 8, 16][at];
            $side.check([$(size_of::<sycl::$name>()),*], bytes);
            $side.check([$(align_of::<sycl::$name>()),*], bytes);
            $side.check([size_of::<Vector<$type, 1>>(), align_of::<Vector<$type, 1>>()], |_| $bytes);
        };
    }
    probe!(queue, |side| {
        aliases!(side, i8, 1: Char2 Char3 Char4 Char8 Char16);
        aliases!(side, u8, 1: Uchar2 Uchar3 Uchar4 Uchar8 Uchar16);
        aliases!(side, i16, 2: Short2 Short3 Short4 Short8 Short16);
        aliases!(side, u16, 2: Ushort2 Ushort3 Ushort4 Ushort8 Ushort16);
        aliases!(side, i32, 4: Int2 Int3 Int4 Int8 Int16);
        aliases!(side, u32, 4: Uint2 Uint3 Uint4 Uint8 Uint16);
        aliases!(side, i64, 8: Long2 Long3 Long4 Long8 Long16);
        aliases!(side, u64, 8: Ulong2 Ulong3 Ulong4 Ulong8 Ulong16);
        aliases!(side, f16, 2: Half2 Half3 Half4 Half8 Half16);
        aliases!(side, f32, 4: Float2 Float3 Float4 Float8 Float16);
        aliases!(side, f64, 8: Double2 Double3 Double4 Double8 Double16);
    })
}
