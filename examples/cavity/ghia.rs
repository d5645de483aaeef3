//! The published velocities along the cavity's two centre lines.
//!
//! They are Tables I and II of U. Ghia, K. N. Ghia and C. T. Shin, "High-Re solutions for
//! incompressible flow using the Navier-Stokes equations and a multigrid method", Journal of
//! Computational Physics 48 (1982), 387-411, without the points on the walls.

use std::iter::zip;

use crate::flow::Flow;
use crate::program::Result;

pub(crate) struct Table {
    pub(crate) reynolds: u16,
    /// In lid speeds. The figures come from a grid of 129 points, so they have errors of their own.
    pub(crate) tolerance: f32,
    /// At x = 0.5, and each of `Y`.
    u: [f32; 15],
    /// At y = 0.5, and each of `X`.
    v: [f32; 15],
}

const Y: [f32; 15] = [
    0.9766, 0.9688, 0.9609, 0.9531, 0.8516, 0.7344, 0.6172, 0.5, 0.4531, 0.2813, 0.1719, 0.1016,
    0.0703, 0.0625, 0.0547,
];
const X: [f32; 15] = [
    0.9688, 0.9609, 0.9531, 0.9453, 0.9063, 0.8594, 0.8047, 0.5, 0.2344, 0.2266, 0.1563, 0.0938,
    0.0781, 0.0703, 0.0625,
];

/// This `v`, for 400 at x = 0.9063, lies far off the curve through its neighbours, and is not compared.
const MISPRINT: f32 = -0.23827;

pub(crate) static TABLES: [Table; 3] = [
    Table {
        reynolds: 100,
        tolerance: 0.015,
        u: [
            0.84123, 0.78871, 0.73722, 0.68717, 0.23151, 0.00332, -0.13641, -0.20581, -0.21090,
            -0.15662, -0.10150, -0.06434, -0.04775, -0.04192, -0.03717,
        ],
        v: [
            -0.05906, -0.07391, -0.08864, -0.10313, -0.16914, -0.22445, -0.24533, 0.05454, 0.17527,
            0.17507, 0.16077, 0.12317, 0.10890, 0.10091, 0.09233,
        ],
    },
    Table {
        reynolds: 400,
        tolerance: 0.015,
        u: [
            0.75837, 0.68439, 0.61756, 0.55892, 0.29093, 0.16256, 0.02135, -0.11477, -0.17119,
            -0.32726, -0.24299, -0.14612, -0.10338, -0.09266, -0.08186,
        ],
        v: [
            -0.12146, -0.15663, -0.19254, -0.22847, MISPRINT, -0.44993, -0.38598, 0.05188, 0.30174,
            0.30203, 0.28124, 0.22965, 0.20920, 0.19713, 0.18360,
        ],
    },
    Table {
        reynolds: 1000,
        tolerance: 0.025,
        u: [
            0.65928, 0.57492, 0.51117, 0.46604, 0.33304, 0.18719, 0.05702, -0.06080, -0.10648,
            -0.27805, -0.38289, -0.29730, -0.22220, -0.20196, -0.18109,
        ],
        v: [
            -0.21388, -0.27669, -0.33714, -0.39188, -0.51550, -0.42665, -0.31966, 0.02526, 0.32235,
            0.33075, 0.37095, 0.32627, 0.30353, 0.29012, 0.27485,
        ],
    },
];

impl Table {
    /// Prints the flow's velocities beside the published ones, and fails if they are too far apart.
    pub(crate) fn check(&self, flow: &Flow, tolerance: f32) -> Result {
        let u = zip(Y, self.u).map(|(y, u)| ("u at y", y, flow.at([0.5, y])[0], u));
        let v = zip(X, self.v).map(|(x, v)| ("v at x", x, flow.at([x, 0.5])[1], v));
        let mut worst = 0.0f32;
        println!("{:>25} {:>9}", "found", "published");
        for (name, position, found, published) in u.chain(v) {
            let note = if published == MISPRINT { " (a misprint)" } else { "" };
            println!("{name} = {position:.4} {found:9.5} {published:9.5}{note}");
            if published != MISPRINT {
                // Unlike `max`, this order keeps a NaN.
                worst = std::cmp::max_by(worst, (found - published).abs(), f32::total_cmp);
            }
        }
        if worst <= tolerance {
            println!("Checked: within {worst:.4} of Ghia, Ghia and Shin; the limit is {tolerance}");
            return Ok(());
        }
        Err(format!(
            "a velocity is {worst:.4} from Ghia, Ghia and Shin's, above the limit of {tolerance}; \
             raise --size from {}",
            flow.side
        ))?
    }
}
