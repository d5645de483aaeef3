//! Saves a picture.

use std::error::Error;
use std::fs;
use std::path::Path;

/// Writes rows of `width` sRGB pixels, from the top down, as a PNG.
pub(crate) fn save(path: &Path, pixels: &[[u8; 3]], width: usize) -> Result<(), Box<dyn Error>> {
    let mut bytes = Vec::new();
    let height = pixels.len() / width;
    let mut encoder = png::Encoder::new(&mut bytes, width.try_into()?, height.try_into()?);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    writer.finish()?;
    Ok(fs::write(path, bytes).map_err(|error| format!("cannot write {path:?}: {error}"))?)
}
