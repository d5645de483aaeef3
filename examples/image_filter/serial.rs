//! The same blur in plain loops and double precision. It shares no code with the kernels, and goes
//! down the columns first.

use crate::file::Pixel;
use crate::progress;

pub(crate) fn blur(pixels: &[Pixel], width: usize, sigma: f32) -> Vec<Pixel> {
    let height = pixels.len() / width;
    let radius = (3.0 * sigma).ceil() as isize;
    let bell = |offset: isize| (-(offset * offset) as f64 / (2.0 * f64::from(sigma).powi(2))).exp();
    let total: f64 = (-radius..=radius).map(bell).sum();
    let taps = Vec::from_iter((-radius..=radius).map(|offset| (offset, bell(offset) / total)));
    let light_of = Vec::from_iter((0..=u16::MAX).map(|level| decode(f64::from(level) / 65535.0)));

    let mut blurred = Vec::with_capacity(pixels.len());
    for y in progress::bar("Checking", height as u64).wrap_iter(0..height) {
        let mut row = vec![[0.0; 4]; width];
        for &(offset, weight) in &taps {
            let source = y.saturating_add_signed(offset).min(height - 1);
            for (sum, pixel) in row.iter_mut().zip(&pixels[source * width..]) {
                let weight = weight / 65535.0 * f64::from(pixel[3]);
                for channel in 0..3 {
                    sum[channel] += weight * light_of[usize::from(pixel[channel])];
                }
                sum[3] += weight;
            }
        }
        for x in 0..width {
            let mut sum = [0.0; 4];
            for &(offset, weight) in &taps {
                let source = row[x.saturating_add_signed(offset).min(width - 1)];
                sum = [0, 1, 2, 3].map(|channel| sum[channel] + weight * source[channel]);
            }
            let colour =
                |channel: usize| if sum[3] > 0.0 { encode(sum[channel] / sum[3]) } else { 0.0 };
            let levels = [colour(0), colour(1), colour(2), sum[3]];
            blurred.push(levels.map(|level| (level * 65535.0).round() as u16));
        }
    }
    blurred
}

fn decode(level: f64) -> f64 {
    if level <= 0.04045 { level / 12.92 } else { ((level + 0.055) / 1.055).powf(2.4) }
}

fn encode(light: f64) -> f64 {
    if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}
