//! What a new project costs that uses `rayon` and `serde`.

use rayon::prelude::*;

#[derive(serde::Serialize, serde::Deserialize)]
struct Point {
    x: f32,
}

fn main() {
    let mut points: Vec<_> = (0..64).map(|_| Point { x: 1.0 }).collect();
    points.par_iter_mut().for_each(|point| point.x = (-point.x).exp());
    println!("{}", points[0].x);
}
