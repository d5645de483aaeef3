//! Each step of the tour asserts its own answer.

use std::fs;

use crate::harness::Example;

#[test]
fn every_step_passes() {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tour")).unwrap();
    std::thread::scope(|scope| {
        for file in files {
            let step = file.unwrap().path().file_stem().unwrap().display().to_string();
            let example = Example::new(&format!("tour_{step}"));
            scope.spawn(move || example.passes_everywhere(&[]));
        }
    });
}
