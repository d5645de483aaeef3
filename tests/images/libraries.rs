//! Kernels in one crate that are launched from another, or that use another's items.

use std::fs;
use std::path::Path;

use crate::harness::{Profile, Project, Run, assert_assembles, assert_says};

/// Asserts that there was one launch for each of `marks`, whose image has it.
#[track_caller]
fn assert_launched(run: &Run, marks: &[u32]) {
    assert_eq!(run.launches.len(), marks.len(), "{}", run.stdout);
    for (image, &mark) in run.launched_images().into_iter().zip(marks) {
        assert!(image.has_operand(mark), "{image} lacks {mark}");
    }
    assert_assembles(&run.images);
}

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
        assert_launched(&run, &marks);
        assert_eq!(program.run_on_cpu().matches(": launched").count(), marks.len());
    }
}

#[test]
fn without_that_line_only_the_generic_kernels_lack_images() {
    let project = user_of_kernels("without-line", "libraries/without_line.rs");
    for profile in Profile::USUAL {
        let run = project.build(profile).run_on_double();
        assert_launched(&run, &[80_001, 80_004]);
        for launch in ["add: KernelNotSupported", "multiply: KernelNotSupported"] {
            assert_says(&run.stdout, &[launch, "kernel `apply`", "add `sycl::kernels!();`"]);
        }
    }
}

#[test]
fn a_library_carries_its_named_kernels_images_for_their_usual_accessors() {
    let project =
        Project::new("named", "libraries/launches_named.rs").with_library("libraries/named.rs");
    for profile in Profile::USUAL {
        let run = project.build(profile).run_on_double();
        assert_launched(&run, &[80_001, 80_002, 80_002, 80_003]);
        assert_says(&run.stdout, &["unusual: KernelNotSupported", "add `sycl::kernels!();`"]);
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
        assert_launched(&run, &[80_042, 80_043, 80_007, 80_054]);
        assert!(run.images.get("looking_up").has_string("\x02\0\0\0\x03\0\0\0\x05\0\0\0\x07"));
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
        assert!(run.launched_images()[0].has_operand(answer), "the image lacks {answer}");
    }
}

#[test]
fn a_dependencys_mutable_static_fails_the_build() {
    let project = Project::new("counts", "libraries/counts.rs").with_library("libraries/items.rs");
    let errors = project.build_errors(Profile::Dev);
    assert_says(&errors, &["kernel `counting`", "mutable static `library::CALLS`"]);
    let chain = errors.lines().filter_map(|line| line.trim().strip_prefix("in `")?.split_once('`'));
    let functions: Vec<_> = chain.map(|(function, _)| function).collect();
    assert_eq!(functions[..2], ["counts::counting", "library::count"], "{errors}");
}

#[test]
fn a_command_that_cannot_be_rehearsed_names_the_item_and_the_fix() {
    let mut project = user_of_items("aliased");
    project.set_variable("CARGO_ALIAS_MAKE", "build");
    let errors = project.errors_of(&["make"], Profile::Dev);
    assert_says(&errors, &["kernel `calling`", "`library::answer`", "`#[inline]`", "no alias"]);
    assert_says(&errors, &["kernel `looking_up`", "`library::PRIMES`", "make it a `const`"]);
}
