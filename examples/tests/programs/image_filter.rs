//! The blur, and the files that it reads and writes.

use std::fs;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{ColorType, DynamicImage, ImageDecoder, ImageEncoder, ImageReader};

use crate::harness::Example;

fn png(colour: ColorType, [width, height]: [u32; 2], samples: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    PngEncoder::new(&mut bytes).write_image(samples, width, height, colour.into()).unwrap();
    bytes
}

fn noise(length: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..length).map(|_| random.u8(..)).collect()
}

fn blurred(example: &Example, name: &str, bytes: &[u8]) -> DynamicImage {
    fs::write(example.folder.join(name), bytes).unwrap();
    example.passes(&[name, "--output", "out.png", "--sigma", "1"]);
    image::open(example.folder.join("out.png")).unwrap()
}

#[test]
fn agrees_with_the_serial_version() {
    let example = Example::new("image_filter");
    let bytes = png(ColorType::Rgba16, [35, 19], &noise(35 * 19 * 8));
    fs::write(example.folder.join("noise.png"), bytes).unwrap();
    for printed in example.passes_everywhere(&["noise.png"]) {
        assert!(printed.contains("Every pixel agrees"), "{printed}");
    }
    example.passes(&["noise.png", "--sigma", "16"]);
    assert!(example.folder.join("noise-blurred.png").exists());
}

#[test]
fn spreads_a_point_of_light_into_a_bell() {
    let point = png(ColorType::L8, [9, 1], &[0, 0, 0, 0, 255, 0, 0, 0, 0]);
    let found = blurred(&Example::new("image_filter"), "point.png", &point);
    // The sRGB levels of the normal density at 0, 1, 2 and 3: 0.399, 0.242, 0.054 and 0.0044.
    assert_eq!(found.as_bytes(), [0, 14, 66, 135, 169, 135, 66, 14, 0]);
}

#[test]
fn gives_invisible_pixels_no_say_in_the_colour() {
    let pair = png(ColorType::Rgba8, [2, 1], &[255, 0, 0, 255, 0, 255, 0, 0]);
    let found = blurred(&Example::new("image_filter"), "pair.png", &pair);
    assert_eq!(found.as_bytes(), [255, 0, 0, 178, 255, 0, 0, 77]);
}

#[test]
fn leaves_a_single_pixel_of_any_type_as_it_is() {
    use ColorType::*;
    let example = Example::new("image_filter");
    for colour in [L8, La8, Rgb8, Rgba8, L16, La16, Rgb16, Rgba16] {
        let samples = noise(colour.bytes_per_pixel().into());
        let found = blurred(&example, "really a png.JPG", &png(colour, [1, 1], &samples));
        assert_eq!((found.color(), found.as_bytes()), (colour, &samples[..]));
    }
}

#[test]
fn looks_up_a_palette() {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(&[0, 0, 0, 10, 120, 230][..]);
    encoder.set_trns(&[255, 99][..]);
    encoder.write_header().unwrap().write_image_data(&[1]).unwrap();
    let found = blurred(&Example::new("image_filter"), "palette", &bytes);
    assert_eq!(found.as_bytes(), [10, 120, 230, 99]);
}

#[test]
fn turns_a_photograph_upright_and_keeps_its_profile() {
    let example = Example::new("image_filter");
    let quarter_turn = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let profile = [&[0; 16][..], b"GRAY", &[0; 112]].concat();
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new(&mut bytes);
    encoder.set_exif_metadata(quarter_turn.to_vec()).unwrap();
    encoder.set_icc_profile(profile.clone()).unwrap();
    let white_on_the_left = [[255; 8], [0; 8]].concat().repeat(8);
    encoder.write_image(&white_on_the_left, 16, 8, ColorType::L8.into()).unwrap();

    let found = blurred(&example, "photo.png", &bytes).into_luma8();
    assert_eq!(found.dimensions(), (8, 16));
    assert!(found[(4, 0)][0] > 250 && found[(4, 15)][0] < 5);
    let written = ImageReader::open(example.folder.join("out.png")).unwrap();
    assert_eq!(written.into_decoder().unwrap().icc_profile().unwrap(), Some(profile));
}

#[test]
fn refuses_what_it_cannot_read_and_writes_nothing() {
    let example = Example::new("image_filter");
    let samples = noise(64 * 64);
    let (png, mut jpeg) = (png(ColorType::L8, [64, 64], &samples), Vec::new());
    JpegEncoder::new(&mut jpeg).write_image(&samples, 64, 64, ColorType::L8.into()).unwrap();
    for (bytes, message) in [
        (&png[..png.len() / 2], "damaged"),
        (&jpeg[..jpeg.len() / 2], "damaged"),
        (b"GIF89a", "not a PNG or a JPEG"),
        (b"", "not a PNG or a JPEG"),
    ] {
        fs::write(example.folder.join("bad.png"), bytes).unwrap();
        let found = example.refuses(&["bad.png"]);
        assert!(found.contains("\"bad.png\"") && found.contains(message), "{found}");
    }
    assert!(example.refuses(&["absent.png"]).contains("cannot read \"absent.png\""));
    assert!(example.refuses(&[]).contains("name the PNG or JPEG"));
    assert_eq!(fs::read_dir(&example.folder).unwrap().count(), 1);
}

#[test]
fn never_overwrites_its_input() {
    let example = Example::new("image_filter");
    let (input, bytes) = (example.folder.join("in.png"), png(ColorType::L8, [2, 1], &[0, 255]));
    fs::write(&input, &bytes).unwrap();
    fs::hard_link(&input, example.folder.join("link.png")).unwrap();
    for output in ["in.png", "./in.png", "link.png"] {
        assert!(example.refuses(&["in.png", "--output", output]).contains("is the input"));
    }
    assert_eq!(fs::read(input).unwrap(), bytes);
}
