//! Other people's crates in a kernel, their non-inline functions and statics included. Each gives the
//! bits that it gives on the host.

use std::fmt::Debug;

use glam::{Mat4, Quat, Vec3, Vec4};
use rand_core::{RngCore, SeedableRng};
use sha2::Digest;

use crate::support::*;

/// Runs `function` on the device and on the host, for the same seeds.
fn agree<R, F>(queue: &Queue, function: F) -> Outcome
where
    R: Pod + PartialEq + Debug,
    F: Fn(u32) -> R + Copy + Send + Sync + 'static,
{
    let seeds: Vec<_> = (0..300u32).map(|at| at.wrapping_mul(0x9e37_79b9)).collect();
    let (inputs, results) = (Buffer::from(&seeds[..]), Buffer::<R>::zeroed(seeds.len())?);
    let on_device = DeviceFn::new(function);
    let kernel = kernel!([on_device, seeds = inputs.read(), result = results.each_mut()] |i: Item| {
        *result = on_device(seeds[i]);
    });
    queue.parallel_for(seeds.len(), kernel)?;
    expect(&results, seeds.into_iter().map(function))
}

/// Four numbers from -8 to 8, none of them zero.
fn numbers(seed: u32) -> [f32; 4] {
    seed.to_le_bytes().map(|byte| (f32::from(byte) - 127.5) / 16.0)
}

#[apply(case)]
fn glam(queue: &Queue) -> Outcome {
    agree(queue, |seed| {
        let v = Vec4::from(numbers(seed));
        let turn = Quat::from_vec4(v).normalize();
        let moved =
            Mat4::from_scale_rotation_translation(v.truncate(), turn, Vec3::ONE).inverse() * v;
        let signs = v.cmplt(moved).bitmask()
            | v.cmpne(v.floor()).bitmask() << 4
            | v.cmple(moved).bitmask() << 8;
        (
            [moved, v.min(moved), v.max(moved), moved.round()]
                .map(|v| v.to_array().map(f32::to_bits)),
            signs,
        )
    })
}

#[apply(case)]
fn nalgebra(queue: &Queue) -> Outcome {
    agree(queue, |seed| {
        let matrix = nalgebra::Matrix4::from_fn(|r, c| numbers(seed.rotate_left(3 * r as u32))[c]);
        let solved = matrix.lu().solve(&numbers(seed).into());
        solved.map_or([0; 4], |solved| <[f32; 4]>::from(solved).map(f32::to_bits))
    })
}

#[apply(case)]
fn num_complex(queue: &Queue) -> Outcome {
    agree(queue, |seed| {
        let [a, b, c, d] = numbers(seed);
        let z = num_complex::Complex::new(a, b).powu(5) / num_complex::Complex::new(c, d);
        [z.re.to_bits(), z.im.to_bits()]
    })
}

#[apply(case)]
fn libm(queue: &Queue) -> Outcome {
    agree(queue, |seed| {
        let [a, b, c, d] = numbers(seed);
        let singles =
            [libm::sinf(a * 1e20), libm::expf(b), libm::sqrtf(c.abs()), libm::fmaf(a, b, c)];
        (singles.map(f32::to_bits), libm::erf(d.into()).to_bits())
    })
}

#[apply(case)]
fn half(queue: &Queue) -> Outcome {
    agree(queue, |seed| {
        let [a, b, ..] = numbers(seed).map(|x| half::f16::from_f32(x / 3.0));
        [(a * b + a).to_bits(), half::bf16::from_f32(a.to_f32()).to_bits()]
    })
}

#[apply(case)]
fn sha2(queue: &Queue) -> Outcome {
    agree(queue, |seed| <[u8; 32]>::from(sha2::Sha256::digest(seed.to_le_bytes())))
}

#[apply(case)]
fn rand_pcg(queue: &Queue) -> Outcome {
    agree(queue, |seed| {
        let mut generator = rand_pcg::Pcg64::seed_from_u64(seed.into());
        generator.advance(seed.into());
        [generator.next_u64(), generator.next_u64()]
    })
}

/// These are compiled into the toolchain's `core`, not into the crate that calls them.
#[apply(case)]
fn core_text(queue: &Queue) -> Outcome {
    agree(queue, |seed| {
        let digits = seed.to_le_bytes().map(|byte| b"0123456789.e-\xff"[usize::from(byte) % 14]);
        let parsed = str::from_utf8(&digits).map(|text| text.parse::<f32>().unwrap_or(-1.0));
        parsed.unwrap_or(-2.0).to_bits()
    })
}
