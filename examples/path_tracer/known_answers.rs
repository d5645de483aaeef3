//! Scenes whose radiance is known exactly. Each camera sees a single point.

use glam::Vec3;

use crate::scene::{Camera, Material, Scene, Sky, Sphere};

pub(crate) struct Case {
    pub(crate) name: &'static str,
    pub(crate) scene: Scene,
    /// The same in each colour. No case's paths have a variance greater than this.
    pub(crate) radiance: f32,
}

pub(crate) fn cases() -> [Case; 4] {
    let [reflection, refraction] = brewster();
    [furnace(), lamp_over_floor(), reflection, refraction]
}

fn case(name: &'static str, spheres: Vec<Sphere>, [eye, target]: [Vec3; 2], radiance: f32) -> Case {
    let camera = Camera { eye, target, view_width: 0.0, lens_radius: 0.0 };
    Case { name, scene: Scene { spheres, sky: Sky::default(), camera }, radiance }
}

/// Walls that give off E and reflect the part ρ fill a room with E / (1 - ρ), whatever white
/// things are in it. This fails if a material or the roulette loses light, or makes any.
fn furnace() -> Case {
    let (glow, reflectance) = (0.25, 0.75);
    let walls = Sphere::new(Vec3::ZERO, 4.0, Material::Matte, [reflectance; 3]);
    let white = |x, material| Sphere::new(Vec3::X * x, 1.0, material, [1.0; 3]);
    let spheres = vec![
        Sphere { glow: Vec3::splat(glow), ..walls },
        white(-2.2, Material::Matte),
        white(0.0, Material::Glass { index: 1.5 }),
        white(2.2, Material::Metal { roughness: 0.5 }),
    ];
    case("White furnace", spheres, [Vec3::Z * 3.0, Vec3::X * 0.7], glow / (1.0 - reflectance))
}

/// Under a ball of radiance 1, a matte floor has ρ (r / d)² cos θ. The furnace would pass with any
/// spread of bounces, and this only with Lambert's.
fn lamp_over_floor() -> Case {
    let (centre, radius, reflectance) = (Vec3::new(1.0, 3.0, -0.5), 2.0, 0.8);
    let spheres = vec![
        Sphere::new(Vec3::NEG_Y * 10.0, 10.0, Material::Matte, [reflectance; 3]),
        Sphere::lamp(centre, radius, [1.0; 3]),
    ];
    let radiance = reflectance * radius * radius / centre.length_squared() * centre.normalize().y;
    case("Lamp over a floor", spheres, [Vec3::new(-4.0, 1.0, 0.0), Vec3::ZERO], radiance)
}

/// At Brewster's angle θ = atan n, glass reflects R = ((n² - 1) / (n² + 1))² / 2. A ball passes
/// (1 - R)², turned by 4θ - π. A small lamp stands where one or the other ray should go.
fn brewster() -> [Case; 2] {
    let n = 1.5f32;
    let angle = n.atan();
    let reflectance = ((n * n - 1.0) / (n * n + 1.0)).powi(2) / 2.0;
    let entry = Vec3::new(-angle.cos(), angle.sin(), 0.0);
    let seen = |name, turn: f32, radiance| {
        let spheres = vec![
            Sphere::new(Vec3::ZERO, 1.0, Material::Glass { index: n }, [1.0; 3]),
            Sphere::lamp(Vec3::new(turn.cos(), turn.sin(), 0.0) * 100.0, 2.0, [1.0; 3]),
        ];
        case(name, spheres, [entry - Vec3::X, entry], radiance)
    };
    let half_turn = std::f32::consts::PI;
    [
        seen("Reflection off glass", half_turn - 2.0 * angle, reflectance),
        seen("Refraction through glass", half_turn - 4.0 * angle, (1.0 - reflectance).powi(2)),
    ]
}
