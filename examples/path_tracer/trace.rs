//! The kernel: Kajiya's path tracing (1986), with Russian roulette to end the paths.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use sycl::prelude::*;
use sycl::random::Philox;

use crate::scene::{Camera, Material, Sky, Sphere};

const BOUNCES_BEFORE_ROULETTE: u32 = 3;
/// Roulette never ends a path that loses no light, as between mirrors.
const MAX_BOUNCES: u32 = 64;
/// How far from a surface a ray starts, so that rounding cannot make it hit the same point.
const CLEARANCE: f32 = 1e-3;

/// Adds the radiance of the pixel's samples `first..end` to `sum`.
#[sycl::kernel(fma)]
pub(crate) fn add_samples(
    item: Item<2>,
    spheres: &[Sphere],
    sky: Sky,
    camera: Camera,
    first: u32,
    end: u32,
    sum: &mut Vec3,
) {
    let pixel = item.linear_id() as u64;
    let shift = Philox::new(u64::MAX, pixel).next_u64();
    let mut light = Vec3::ZERO;
    for sample in first..end {
        // Each path has a stream of its own, so there is no state to keep between launches.
        let mut random = Philox::new(sample.into(), pixel);
        let ray = camera_ray(camera, item, &mut random);
        light += radiance(ray, spheres, sky, evenly_spread(sample, shift), &mut random);
    }
    *sum += light;
}

/// A point of the unit square, from Roberts's sequence R2 under a random shift. These leave fewer
/// gaps than random points do, so a pixel's first bounces find the lamp with far less noise.
fn evenly_spread(sample: u32, shift: u64) -> [f32; 2] {
    // 2³² over the plastic number, and over its square.
    [(0xc13f_a9a9, shift as u32), (0x91e1_0da5, (shift >> 32) as u32)]
        .map(|(step, shift)| sample.wrapping_mul(step).wrapping_add(shift) as f32 / u32::MAX as f32)
}

#[derive(Clone, Copy)]
struct Ray {
    origin: Vec3,
    /// Of length 1.
    direction: Vec3,
}

/// From a random point of the lens, through a random point of the pixel.
fn camera_ray(camera: Camera, pixel: Item<2>, random: &mut Philox) -> Ray {
    let [dx, dy, turn, area] = [(); 4].map(|()| random.uniform_f32());
    let Camera { eye, target, .. } = camera;
    let right = (target - eye).cross(Vec3::Y).normalize();
    let down = (target - eye).cross(right).normalize();

    let size = Vec2::new(pixel.range()[1] as f32, pixel.range()[0] as f32);
    let place = Vec2::new(pixel.id()[1] as f32 + dx, pixel.id()[0] as f32 + dy);
    let view = (place - size / 2.0) * (camera.view_width / size.x);
    let lens = Vec2::from_angle(TAU * turn) * area.sqrt() * camera.lens_radius;

    let origin = eye + right * lens.x + down * lens.y;
    Ray { origin, direction: (target + right * view.x + down * view.y - origin).normalize() }
}

/// One estimate of the light that comes back along `ray`.
fn radiance(
    mut ray: Ray,
    spheres: &[Sphere],
    sky: Sky,
    first_bounce: [f32; 2],
    random: &mut Philox,
) -> Vec3 {
    let (mut light, mut weight) = (Vec3::ZERO, Vec3::ONE);
    for bounce in 0..MAX_BOUNCES {
        let Some((sphere, distance)) = first_hit(ray, spheres) else {
            let height = ray.direction.y.max(0.0).sqrt();
            return light + weight * sky.horizon.lerp(sky.zenith, height);
        };
        light += weight * sphere.glow;
        weight *= sphere.colour;

        let [roulette, chance, u, v] = [(); 4].map(|()| random.uniform_f32());
        let [turn, height] = if bounce == 0 { first_bounce } else { [u, v] };
        let brightest = weight.max_element();
        let is_spared = bounce < BOUNCES_BEFORE_ROULETTE && brightest > 0.0;
        let survival = if is_spared { 1.0 } else { brightest.min(1.0) };
        if roulette >= survival {
            break;
        }
        // The paths that go on stand in for those that ended.
        weight /= survival;

        let centre = sphere.centre;
        let outward = (ray.origin + ray.direction * distance - centre).normalize();
        let direction = scatter(sphere.material, ray.direction, outward, [turn, height, chance]);
        let radius = sphere.radius + CLEARANCE.copysign(direction.dot(outward));
        ray = Ray { origin: centre + outward * radius, direction };
    }
    light
}

fn first_hit(ray: Ray, spheres: &[Sphere]) -> Option<(&Sphere, f32)> {
    let (mut nearest, mut least) = (usize::MAX, f32::INFINITY);
    for (index, sphere) in spheres.iter().enumerate() {
        let to_centre = sphere.centre - ray.origin;
        let along = to_centre.dot(ray.direction);
        let across = to_centre - ray.direction * along;
        let squared = sphere.radius * sphere.radius - across.length_squared();
        if squared > 0.0 {
            let half_chord = squared.sqrt();
            let distance = if along > half_chord { along - half_chord } else { along + half_chord };
            if distance > 0.0 && distance < least {
                (nearest, least) = (index, distance);
            }
        }
    }
    Some((spheres.get(nearest)?, least))
}

/// The direction in which a ray leaves a surface, given three uniform numbers.
fn scatter(material: Material, incoming: Vec3, outward: Vec3, choices: [f32; 3]) -> Vec3 {
    let [turn, height, chance] = choices;
    let z = 2.0 * height - 1.0;
    let any_way = (Vec2::from_angle(TAU * turn) * (1.0 - z * z).sqrt()).extend(z);
    let is_entering = incoming.dot(outward) < 0.0;
    let normal = if is_entering { outward } else { -outward };
    let mirrored = incoming.reflect(normal);
    let direction = match material {
        // A unit sphere that rests on the surface gives Lambert's cosine law.
        Material::Matte => normal + any_way,
        Material::Metal { roughness } => {
            let rough = mirrored + any_way * roughness;
            if rough.dot(normal) < 0.0 { rough.reflect(normal) } else { rough }
        }
        Material::Glass { index } => {
            let ratio = if is_entering { 1.0 / index } else { index };
            // It is zero if no light gets through, and the reflectance is then 1.
            let refracted = incoming.refract(normal, ratio);
            let reflectance = fresnel(-incoming.dot(normal), -refracted.dot(normal), ratio);
            if chance >= reflectance { refracted } else { mirrored }
        }
    };
    direction.normalize_or(normal)
}

/// The part of unpolarised light that is reflected, from the cosines on both sides.
fn fresnel(before: f32, after: f32, ratio: f32) -> f32 {
    let s = (ratio * before - after) / (ratio * before + after);
    let p = (before - ratio * after) / (before + ratio * after);
    (s * s + p * p) / 2.0
}
