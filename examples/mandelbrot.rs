//! Renders part of the Mandelbrot set on the best device here, and writes `mandelbrot.png`.

use std::error::Error;
use std::fs::File;
use std::time::Instant;

use sycl::prelude::*;

const WIDTH: usize = 1280;
const HEIGHT: usize = 720;
/// A spiral in Seahorse Valley.
const CENTRE: [f32; 2] = [-0.7453, 0.1127];
const PIXEL_SIZE: f32 = 0.012 / WIDTH as f32;
const MAX_STEPS: u32 = 1000;
const PALETTE: [[f32; 3]; 5] =
    [[4., 10., 60.], [30., 110., 200.], [240., 250., 255.], [255., 165., 20.], [90., 15., 30.]];

/// The colour of one point. Kernels call ordinary functions like this one.
fn shade(x: f32, y: f32) -> [f32; 3] {
    let (mut re, mut im) = (x, y);
    for step in 0..MAX_STEPS {
        if re * re + im * im > 4.0 {
            let position = (step as f32).sqrt() * 0.36 + 3.1;
            let [from, to] = [0, 1].map(|next| PALETTE[(position as usize + next) % PALETTE.len()]);
            return [0, 1, 2].map(|c| from[c] + (to[c] - from[c]) * position.fract());
        }
        (re, im) = (re * re - im * im + x, 2.0 * re * im + y);
    }
    [0.0; 3]
}

#[sycl::kernel]
fn render(item: Item<2>, pixel: &mut [u8; 3]) {
    let [row, column] = item.id().into();
    let (x, y) = (column as f32 - WIDTH as f32 / 2.0, HEIGHT as f32 / 2.0 - row as f32);
    // Four samples a pixel smooth the filaments.
    let samples = [(0.1, 0.4), (0.4, 0.9), (0.6, 0.1), (0.9, 0.6)].map(|(dx, dy)| {
        shade(CENTRE[0] + (x + dx) * PIXEL_SIZE, CENTRE[1] + (y + dy) * PIXEL_SIZE)
    });
    *pixel = [0, 1, 2].map(|c| (samples.iter().map(|sample| sample[c]).sum::<f32>() / 4.0) as u8);
}

fn main() -> Result<(), Box<dyn Error>> {
    let queue = Queue::new()?;
    println!("Rendering on {}", queue.device());

    let image = Buffer::<[u8; 3], 2>::zeroed([HEIGHT, WIDTH])?;
    let start = Instant::now();
    queue.parallel_for(image.range(), render(image.each_mut()))?;
    let pixels = image.host_read()?; // waits for the kernel and brings the picture back
    let elapsed = start.elapsed();

    let mut png = png::Encoder::new(File::create("mandelbrot.png")?, WIDTH as u32, HEIGHT as u32);
    png.set_color(png::ColorType::Rgb);
    let mut png = png.write_header()?;
    png.write_image_data(pixels.as_flattened())?;
    png.finish()?;
    println!("Wrote mandelbrot.png: {WIDTH} x {HEIGHT} pixels, rendered in {elapsed:.1?}");
    Ok(())
}
