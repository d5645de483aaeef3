//! What there is to see, and from where.

use glam::Vec3;
use sycl::prelude::*;

pub(crate) struct Scene {
    pub(crate) spheres: Vec<Sphere>,
    pub(crate) sky: Sky,
    pub(crate) camera: Camera,
}

#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Sphere {
    pub(crate) centre: Vec3,
    pub(crate) radius: f32,
    pub(crate) material: Material,
    /// The part of the light that survives a bounce.
    pub(crate) colour: Vec3,
    /// The radiance that it gives off.
    pub(crate) glow: Vec3,
}

impl Sphere {
    pub(crate) fn new(centre: Vec3, radius: f32, material: Material, colour: [f32; 3]) -> Self {
        Self { centre, radius, material, colour: colour.into(), glow: Vec3::ZERO }
    }

    pub(crate) fn lamp(centre: Vec3, radius: f32, glow: [f32; 3]) -> Self {
        Self { glow: glow.into(), ..Self::new(centre, radius, Material::Matte, [0.0; 3]) }
    }
}

#[derive(Clone, Copy, DeviceCopy)]
pub(crate) enum Material {
    Matte,
    Metal { roughness: f32 },
    Glass { index: f32 },
}

/// The radiance of a ray that hits nothing.
#[derive(Clone, Copy, Default, DeviceCopy)]
pub(crate) struct Sky {
    pub(crate) horizon: Vec3,
    pub(crate) zenith: Vec3,
}

/// A thin lens, upright, and focused on its target.
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Camera {
    pub(crate) eye: Vec3,
    pub(crate) target: Vec3,
    /// How wide the picture is at the target.
    pub(crate) view_width: f32,
    pub(crate) lens_radius: f32,
}

/// Three large balls at dusk, among small ones that lie like the seeds of a sunflower.
pub(crate) fn still_life() -> Scene {
    const GROUND_RADIUS: f32 = 500.0;
    const GOLDEN_ANGLE: f32 = 2.399_963;
    const GLASS: Material = Material::Glass { index: 1.5 };
    const PAINTS: [[f32; 3]; 4] =
        [[0.02, 0.35, 0.4], [0.85, 0.45, 0.04], [0.8, 0.75, 0.65], [0.05, 0.12, 0.5]];

    let ground = Vec3::NEG_Y * GROUND_RADIUS;
    let resting = |x, z, radius, material, colour| {
        let up = Vec3::new(x, GROUND_RADIUS, z).normalize();
        Sphere::new(ground + up * (GROUND_RADIUS + radius), radius, material, colour)
    };
    let mut spheres = vec![
        Sphere::new(ground, GROUND_RADIUS, Material::Matte, [0.3, 0.29, 0.28]),
        Sphere::lamp(Vec3::new(-20.0, 18.0, 9.0), 14.0, [3.9, 3.0, 2.1]),
        resting(-1.8, -0.6, 1.0, Material::Matte, [0.7, 0.06, 0.04]),
        resting(0.0, 0.7, 1.0, GLASS, [1.0; 3]),
        resting(1.8, -0.6, 1.0, Material::Metal { roughness: 0.02 }, [0.95, 0.72, 0.35]),
    ];
    spheres.extend((0..30).map(|seed| {
        let (x, z) = (seed as f32 * GOLDEN_ANGLE).sin_cos();
        let distance = (10.5 + seed as f32 * 0.8).sqrt();
        let radius = 0.22 + 0.05 * (seed % 3) as f32;
        let (material, colour) = match seed % 5 {
            0 => (GLASS, [0.8, 0.95, 0.95]),
            1 => (Material::Metal { roughness: 0.15 }, [0.85; 3]),
            _ => (Material::Matte, PAINTS[seed % PAINTS.len()]),
        };
        resting(x * distance, z * distance, radius, material, colour)
    }));
    Scene {
        spheres,
        sky: Sky { horizon: Vec3::new(0.5, 0.2, 0.1), zenith: Vec3::new(0.01, 0.05, 0.2) },
        camera: Camera {
            eye: Vec3::new(0.8, 4.2, 11.0),
            target: Vec3::new(0.0, 0.4, 0.7),
            view_width: 8.8,
            lens_radius: 0.09,
        },
    }
}
