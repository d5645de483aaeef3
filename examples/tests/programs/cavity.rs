use std::fs::File;
use std::io::BufReader;

use crate::harness::Example;

/// The checking device is slow, and on so coarse a grid the method's own error is 0.054.
const COARSE: [&str; 4] = ["--size", "12", "--tolerance", "0.06"];

#[test]
fn every_device_finds_the_same_flow() {
    let velocities = |printed: &String| -> Vec<f32> {
        let rows = printed.lines().filter(|line| line.contains(" at "));
        rows.map(|row| row.split_whitespace().nth(5).unwrap().parse().unwrap()).collect()
    };
    let flows =
        Vec::from_iter(Example::new("cavity").passes_everywhere(&COARSE).iter().map(velocities));
    for flow in &flows {
        assert_eq!(flow.len(), 30);
        assert!(flow.iter().zip(&flows[0]).all(|(a, b)| (a - b).abs() < 1e-4), "{flows:?}");
    }
}

#[test]
fn a_finer_grid_meets_the_usual_tolerance_and_is_drawn() {
    let cavity = Example::new("cavity");
    assert!(
        cavity.passes(&["--size", "28", "--output", "flow.png"]).contains("the limit is 0.015")
    );
    let file = BufReader::new(File::open(cavity.folder.join("flow.png")).unwrap());
    let mut pixels = [[0; 3]; 112 * 112];
    png::Decoder::new(file).read_info().unwrap().next_frame(pixels.as_flattened_mut()).unwrap();
    let is_warm = |row: usize| pixels[row * 112 + 56][0] > pixels[row * 112 + 56][2];
    assert!(is_warm(0) && !is_warm(111), "the flow is fast at the top, and slow at the bottom");
}

#[test]
fn a_wrong_or_unstable_flow_fails() {
    let cavity = Example::new("cavity");
    assert!(cavity.refuses(&["--size", "8"]).contains("above the limit of 0.015"));
    assert!(cavity.refuses(&["--size", "8", "--reynolds", "1000"]).contains("too few"));
    assert!(cavity.refuses(&["--reynolds", "200"]).contains("100, 400 or 1000"));
}
