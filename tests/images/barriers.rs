//! Each barrier in the source is one barrier in the image, inside the same loops.

use std::sync::LazyLock;

use crate::harness::{Images, Profile, Program, Project, assert_assembles, assert_says};

/// For each kernel, how many loops surround each of its barriers.
const SHAPES: &[(&str, &[usize])] = &[
    ("option", &[0]),
    ("flag", &[0]),
    ("repeated_test", &[0]),
    ("leader", &[0]),
    ("early_return", &[0]),
    ("three_variants", &[0]),
    ("guarded_copy", &[0]),
    ("two_on_one_line", &[0, 0]),
    ("call_with_result", &[0, 0]),
    ("call_with_operand", &[0, 0]),
    ("generic_call", &[0]),
    ("call_that_loops", &[1, 1]),
    ("destructor", &[0]),
    ("trait_object", &[0]),
    ("closure", &[0]),
    ("advised_closure_loop", &[1]),
    ("match_guard", &[0, 0]),
    ("macro_sequence", &[0, 0]),
    // Both arms start with a barrier, and the condition is uniform.
    ("macro_arms", &[0]),
    ("macro_copied", &[0, 0]),
    ("macro_copied_calls", &[0, 0]),
    ("macro_optional", &[0, 0]),
    ("counted_loop", &[1, 1]),
    ("nested_loops", &[1, 2]),
    ("exit_after_barrier", &[1]),
    ("panic_after_barrier", &[1]),
    ("panic_in_some_rounds", &[1]),
    ("store_before_back_edge", &[1]),
    ("store_before_both_entries", &[1]),
    ("exit_by_memory", &[1, 1]),
];

struct Build {
    program: Program,
    images: Images,
}

fn builds(project: &Project) -> [Build; 2] {
    Profile::USUAL.map(|profile| {
        let program = project.build(profile);
        Build { images: program.run_on_double().images, program }
    })
}

static OWN: LazyLock<[Build; 2]> =
    LazyLock::new(|| builds(&Project::new("own-shapes", "barriers/own.rs")));

/// The dependency is optimised in both profiles, so its MIR arrives with the copies made.
static FOREIGN: LazyLock<[Build; 2]> = LazyLock::new(|| {
    let project = Project::new("foreign-shapes", "barriers/foreign.rs")
        .with_library("barriers/shapes.rs")
        .with("[profile.dev.package.foreign-shapes-library]")
        .with("opt-level = 3\ndebug = false\ndebug-assertions = false")
        .with("overflow-checks = false\nincremental = false");
    builds(&project)
});

fn all_builds() -> impl Iterator<Item = &'static Build> {
    OWN.iter().chain(&*FOREIGN)
}

fn assert_shapes(builds: &[Build]) {
    let mut problems = Vec::new();
    for Build { images, .. } in builds {
        assert_eq!(images.all().len(), SHAPES.len());
        for &(kernel, expected) in SHAPES {
            let image = images.get(kernel);
            // `barrier.sync`, or `bar.sync` where it is proved uniform.
            let found = image.loop_depths("bar");
            if found != expected {
                problems.push(format!("{image}: barriers at depths {found:?}, not {expected:?}"));
            }
        }
    }
    assert!(problems.is_empty(), "\n{}", problems.join("\n"));
}

#[test]
fn shapes_in_the_kernels_crate_keep_their_barriers() {
    assert_shapes(&*OWN);
}

#[test]
fn shapes_in_an_optimised_dependency_keep_their_barriers() {
    assert_shapes(&*FOREIGN);
}

/// The CPU device fails a launch whose work-items wait at different barriers.
#[test]
fn every_shape_is_a_valid_kernel() {
    let results: Vec<_> = all_builds().map(|build| build.program.run_on_cpu()).collect();
    assert_eq!(results[0].lines().count(), SHAPES.len());
    results.iter().for_each(|result| assert_eq!(*result, results[0]));
}

#[test]
fn every_image_assembles() {
    all_builds().for_each(|build| assert_assembles(&build.images));
}

#[test]
fn a_counted_loop_has_no_fault_check() {
    for Build { images, .. } in all_builds() {
        for kernel in ["counted_loop", "nested_loops", "call_that_loops", "panic_after_barrier"] {
            let image = images.get(kernel);
            assert_eq!(image.loop_depths("ld.relaxed"), [0; 0], "{image}");
        }
    }
}

#[test]
fn a_loop_whose_exit_depends_on_memory_checks_for_faults() {
    for Build { images, .. } in all_builds() {
        let image = images.get("exit_by_memory");
        assert_eq!(image.loop_depths("ld.relaxed"), [1], "{image}");
    }
}

#[test]
fn shapes_that_cannot_be_merged_are_refused_with_advice() {
    let project = Project::new("refused-shapes", "barriers/refused.rs");
    for profile in Profile::USUAL {
        let errors = project.build_errors(profile);
        for (kernel, advice) in [
            ("closure_loop", "generic `#[inline(never)]` function"),
            ("ragged_macro", "out of its macro"),
            ("recursive", "outside the function that recurses"),
        ] {
            // rustc inlines nothing in an incremental build, and the copies can then be merged.
            if (kernel, profile) == ("closure_loop", Profile::Dev) {
                assert!(!errors.contains("kernel `closure_loop`"), "{errors}");
            } else {
                assert_says(&errors, &[&format!("kernel `{kernel}`"), "has a barrier", advice]);
            }
        }
    }
}
