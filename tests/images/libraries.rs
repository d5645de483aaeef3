//! Kernels in one crate that are launched from another, or that use another's items.

use std::fs;
use std::path::Path;

use crate::harness::{Profile, Project, assert_assembles, assert_says};

fn user_of_kernels(name: &'static str, source: &str) -> Project {
    Project::new(name, source).with_library("libraries/kernels.rs")
}

#[test]
fn one_line_gives_a_binary_the_images_of_a_librarys_generic_kernels() {
    let project = user_of_kernels("with-line", "libraries/with_line.rs");
    for profile in Profile::USUAL {
        let program = project.build(profile);
        let run = program.run_on_double();
        let marks = [80_001, 80_002, 80_003, 80_004];
        assert_eq!(run.launched.len(), marks.len(), "{}", run.stdout);
        for (symbol, mark) in run.launched.iter().zip(marks) {
            assert!(run.images.get(symbol).has_operand(mark), "{symbol} lacks {mark}");
        }
        assert_assembles(&run.images);
        assert_eq!(program.run_on_cpu().matches(": launched").count(), marks.len());
    }
}

#[test]
fn without_that_line_only_the_librarys_own_launch_has_an_image() {
    let project = user_of_kernels("without-line", "libraries/without_line.rs");
    for profile in Profile::USUAL {
        let run = project.build(profile).run_on_double();
        assert_says(&run.stdout, &["plain: launched"]);
        assert_eq!(run.launched.len(), 1, "{}", run.stdout);
        assert!(run.images.get(&run.launched[0]).has_operand(80_001));
        for launch in ["add: KernelNotSupported", "multiply: KernelNotSupported"] {
            assert_says(&run.stdout, &[launch, "kernel `apply`", "add `sycl::kernels!();`"]);
        }
    }
}

fn user_of_items(name: &'static str) -> Project {
    Project::new(name, "libraries/uses_items.rs").with_library("libraries/items.rs")
}

#[test]
fn a_dependencys_functions_and_statics_reach_the_image() {
    let project = user_of_items("uses-items");
    for profile in Profile::USUAL {
        let run = project.build(profile).run_on_double();
        let marks = [80_042, 80_043, 80_007];
        assert_eq!(run.launched.len(), marks.len(), "{}", run.stdout);
        for (symbol, mark) in run.launched.iter().zip(marks) {
            assert!(run.images.get(symbol).has_operand(mark), "{symbol} lacks {mark}");
        }
        assert_assembles(&run.images);
    }
}

#[test]
fn an_edit_to_a_dependencys_function_reaches_the_image() {
    let source = Path::new(env!("CARGO_TARGET_TMPDIR")).join("edited-items.rs");
    let original = include_str!("fixtures/libraries/items.rs");
    fs::write(&source, original).unwrap();
    let project = Project::new("edits-items", "libraries/uses_items.rs")
        .with_library(source.to_str().unwrap());
    for answer in [80_042, 90_042] {
        fs::write(&source, original.replace("80_042", &answer.to_string())).unwrap();
        let run = project.build(Profile::Dev).run_on_double();
        assert!(run.images.get(&run.launched[0]).has_operand(answer), "the image lacks {answer}");
    }
}

#[test]
fn a_dependencys_mutable_static_fails_the_build() {
    let project = Project::new("counts", "libraries/counts.rs").with_library("libraries/items.rs");
    let errors = project.build_errors(Profile::Dev);
    assert_says(
        &errors,
        &["kernel `counting`", "mutable static `library::CALLS`", "`library::count`"],
    );
}

#[test]
fn a_command_that_cannot_be_rehearsed_names_the_item_and_the_fix() {
    let errors =
        user_of_items("aliased").errors_of(&["--config=alias.make='build'", "make"], Profile::Dev);
    assert_says(&errors, &["kernel `calling`", "`library::answer`", "`#[inline]`", "no alias"]);
    assert_says(&errors, &["kernel `looking_up`", "`library::PRIMES`", "make it a `const`"]);
}
