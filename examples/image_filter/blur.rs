//! A Gaussian blur on a device: along the rows and then the columns, through local memory.

use sycl::Float4;
use sycl::prelude::*;

use crate::file::Pixel;

const SIDE: usize = 16;
/// With this a group's strip takes 28 KiB, and every device has 32.
pub(crate) const MAX_SIGMA: f32 = 16.0;

pub(crate) fn blur(
    queue: &Queue,
    pixels: &Buffer<Pixel, 2>,
    sigma: f32,
) -> sycl::Result<Vec<Pixel>> {
    let size = pixels.range();
    let weights = gaussian(sigma);
    let length = SIDE + weights.len() - 1;
    let (light, halfway) = (Buffer::zeroed(size)?, Buffer::zeroed(size)?);
    let blurred = Buffer::zeroed(size)?;

    queue.parallel_for(size, to_light(pixels.read(), light.each_mut().no_init()))?;
    let groups = NdRange::covering(size, [SIDE, SIDE]);
    let (strip, to) = (Local::new([SIDE, length]), halfway.each_mut().no_init().padded());
    queue.parallel_for(groups, blur_along::<1>(light.read(), weights.read(), strip, to))?;
    let (strip, to) = (Local::new([length, SIDE]), light.each_mut().no_init().padded());
    queue.parallel_for(groups, blur_along::<0>(halfway.read(), weights.read(), strip, to))?;
    queue.parallel_for(size, to_pixel(light.read(), blurred.each_mut().no_init()))?;
    blurred.into_vec()
}

/// The bell curve out to three standard deviations, with a sum of 1.
fn gaussian(sigma: f32) -> Buffer<f32> {
    let radius = (3.0 * sigma).ceil() as i32;
    let curve = (-radius..=radius).map(|offset| (-0.5 * (offset as f32 / sigma).powi(2)).exp());
    let sum: f32 = curve.clone().sum();
    curve.map(|height| height / sum).collect()
}

/// A group reads its square, and a margin at both ends of `AXIS`, into `strip` just once.
#[sycl::kernel(reqd_work_group_size(SIDE, SIDE))]
fn blur_along<const AXIS: usize>(
    it: NdItem<2>,
    from: View<Float4, 2>,
    weights: &[f32],
    strip: Shared<Float4, 2>,
    to: Option<&mut Float4>,
) {
    let mut place = it.local_id();
    while place[AXIS] < strip.range()[AXIS] {
        let mut source = it.group_id() * SIDE + place;
        // The edge's pixels go on for ever.
        source[AXIS] = source[AXIS].saturating_sub(weights.len() / 2);
        strip.set(place, from[[0, 1].map(|axis| source[axis].min(from.range()[axis] - 1))]);
        place[AXIS] += SIDE;
    }
    it.barrier();

    // A work-item past the edge has helped to fill the strip, but has no pixel.
    let Some(to) = to else { return };
    let mut place = it.local_id();
    let mut sum = Float4::splat(0.0);
    for &weight in weights {
        sum += strip.get(place) * weight;
        place[AXIS] += 1;
    }
    *to = sum;
}

/// Averaging sRGB's levels would darken edges, and let invisible pixels tint their neighbours. So
/// what is blurred is light, times opacity.
#[sycl::kernel]
fn to_light(i: Item<2>, pixels: View<Pixel, 2>, light: &mut Float4) {
    let [red, green, blue, alpha] = pixels[i].map(|level| f32::from(level) / 65535.0);
    let [red, green, blue] = [red, green, blue].map(|level| {
        alpha * if level <= 0.04045 { level / 12.92 } else { ((level + 0.055) / 1.055).powf(2.4) }
    });
    *light = Float4::new([red, green, blue, alpha]);
}

#[sycl::kernel]
fn to_pixel(i: Item<2>, light: View<Float4, 2>, pixel: &mut Pixel) {
    let [red, green, blue, alpha] = light[i].to_array();
    let [red, green, blue] = [red, green, blue].map(|light| {
        let light = if alpha > 0.0 { light / alpha } else { 0.0 };
        if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
    });
    *pixel = [red, green, blue, alpha].map(|level| (level * 65535.0).round() as u16);
}
