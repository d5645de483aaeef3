//! The path tracer, and the command line that the larger examples share.

use std::fs;

use crate::harness::Example;

#[test]
fn meets_the_exact_answers_and_draws_a_red_ball() {
    let example = Example::new("path_tracer");
    // Nine samples take a full launch and a short one.
    for printed in example.passes_everywhere(&["--width", "33", "--samples", "9"]) {
        assert_eq!(printed.matches("agrees with the exact").count(), 4, "{printed}");
    }
    let picture = image::open(example.folder.join("path_tracer.png")).unwrap().into_rgb8();
    assert_eq!(picture.dimensions(), (33, 19));
    let [red, green, blue] = picture[(9, 5)].0;
    assert!(red / 2 > green.max(blue), "{:?}", [red, green, blue]);
}

#[test]
fn takes_options_as_people_type_them() {
    let example = Example::new("path_tracer");
    assert!(example.passes(&["--help"]).contains("--samples N"));
    example.passes(&["--Width= 1 ", "--SAMPLES", "1\r", "--output=My Dot.PNG"]);
    assert_eq!(image::image_dimensions(example.folder.join("My Dot.PNG")).unwrap(), (1, 1));
}

#[test]
fn refuses_bad_options_before_it_starts() {
    let example = Example::new("path_tracer");
    for (arguments, message) in [
        (&["--width", "0"][..], "--width is \"0\", but must be a whole number from 1 to 8192"),
        (&["--samples", "many"], "--samples is \"many\""),
        (&["--width"], "--width"),
        (&["--height", "9"], "\"--height\" is unknown"),
        (&["--output", "a.jpg"], "must end in .png"),
        (&["--output", "missing/a.png"], "its folder does not exist"),
    ] {
        let found = example.refuses(arguments);
        assert!(found.contains(message), "{found}");
    }
    assert_eq!(fs::read_dir(&example.folder).unwrap().count(), 0);
}
