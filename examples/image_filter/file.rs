//! Reads a PNG or JPEG, and writes a PNG with the same channels, depth and colour profile.

use std::fs;
use std::io::Cursor;
use std::path::Path;

use image::codecs::png::PngEncoder;
use image::{ColorType, DynamicImage, ImageDecoder, ImageEncoder, ImageFormat, ImageReader};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::program::Result;

/// Each takes about 50 bytes while the program runs.
const MAX_PIXELS: u64 = 120_000_000;

/// Red, green, blue and opacity.
pub(crate) type Pixel = [u16; 4];

/// All that a picture has besides its pixels.
pub(crate) struct Format {
    pub(crate) width: u32,
    pub(crate) height: u32,
    channels: ColorType,
    profile: Option<Vec<u8>>,
}

/// The picture, turned upright. The file's contents decide its type, whatever its name.
pub(crate) fn read(path: &Path) -> Result<(Format, Vec<Pixel>)> {
    let bytes = fs::read(path)?;
    let reader = ImageReader::new(Cursor::new(&bytes)).with_guessed_format()?;
    let kind = reader.format().filter(ImageFormat::reading_enabled);
    let kind = kind.ok_or("it is not a PNG or a JPEG; convert it to one")?;
    let damaged = |error: &dyn std::error::Error| {
        format!("{}; if it is damaged, save or copy it again", error.to_string().trim())
    };

    let mut decoder = reader.into_decoder().map_err(|error| damaged(&error))?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(format!("it has {width} x {height} pixels; shrink it to {MAX_PIXELS}").into());
    }
    if kind == ImageFormat::Jpeg {
        // `image` would fill in what a damaged JPEG lacks, without a word.
        let strict = DecoderOptions::default().set_strict_mode(true);
        let strict = strict.set_max_width(usize::MAX).set_max_height(usize::MAX);
        let decoded = JpegDecoder::new_with_options(Cursor::new(&bytes), strict).decode();
        decoded.map_err(|error| damaged(&error))?;
    }
    let (orientation, profile) = (decoder.orientation()?, decoder.icc_profile()?);
    let mut picture = DynamicImage::from_decoder(decoder).map_err(|error| damaged(&error))?;
    picture.apply_orientation(orientation);

    let channels = picture.color();
    // A profile for inks does not describe the colours that they were converted to.
    let space: &[u8] = if channels.has_color() { b"RGB " } else { b"GRAY" };
    let profile = profile.filter(|profile| profile.get(16..20) == Some(space));
    let format = Format { width: picture.width(), height: picture.height(), channels, profile };
    Ok((format, picture.into_rgba16().as_chunks().0.to_vec()))
}

pub(crate) fn write(path: &Path, format: Format, pixels: &[Pixel]) -> Result {
    let Format { width, height, channels, profile } = format;
    let kept: &[usize] = match channels.channel_count() {
        1 => &[0],
        2 => &[0, 3],
        3 => &[0, 1, 2],
        _ => &[0, 1, 2, 3],
    };
    let levels = pixels.iter().flat_map(|pixel| kept.iter().map(|&channel| pixel[channel]));
    let samples: Vec<u8> = if channels.bytes_per_pixel() == channels.channel_count() {
        levels.map(|level| ((u32::from(level) + 128) / 257) as u8).collect()
    } else {
        levels.flat_map(u16::to_ne_bytes).collect()
    };

    let mut bytes = Vec::new();
    let mut encoder = PngEncoder::new(&mut bytes);
    if let Some(profile) = profile {
        encoder.set_icc_profile(profile)?;
    }
    encoder.write_image(&samples, width, height, channels.into())?;
    Ok(fs::write(path, bytes)?)
}
