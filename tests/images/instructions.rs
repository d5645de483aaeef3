//! Rust's semantics and a kernel's options reach the instructions.

use std::sync::LazyLock;

use crate::harness::{Image, Images, Profile, Project, assert_assembles};

const OVERFLOW: &str = "attempt to add with overflow";
const ASSERTION: &str = "only checked with assertions";

static IMAGES: LazyLock<[Images; 2]> = LazyLock::new(|| {
    let project = Project::new("instructions", "instructions.rs");
    Profile::USUAL.map(|profile| project.build(profile).run_on_double().images)
});

/// The kernel's image in dev, then in release.
fn images(kernel: &str) -> [&'static Image; 2] {
    IMAGES.each_ref().map(|images| images.get(kernel))
}

#[track_caller]
fn assert_opcodes(kernel: &str, prefixes: &[&str], expected: &[&str]) {
    for image in images(kernel) {
        assert_eq!(image.opcodes(prefixes), expected, "{image}");
    }
}

#[test]
fn every_image_assembles() {
    IMAGES.iter().for_each(assert_assembles);
}

#[test]
fn checks_follow_the_profile() {
    assert_eq!(images("checked").map(|image| image.has_string(OVERFLOW)), [true, false]);
    assert_eq!(images("checked").map(|image| image.has_string(ASSERTION)), [true, false]);
}

#[test]
fn overflow_checks_can_be_set_apart_from_assertions() {
    let project = Project::new("overridden", "checks.rs")
        .with("[profile.dev.package.overridden]\noverflow-checks = false")
        .with("[profile.release.package.overridden]\noverflow-checks = true");
    for (profile, expected) in [(Profile::Dev, [false, true]), (Profile::Release, [true, false])] {
        let images = project.build(profile).run_on_double().images;
        let image = images.get("checked");
        assert_eq!([OVERFLOW, ASSERTION].map(|text| image.has_string(text)), expected, "{image}");
    }
}

#[test]
fn ordered_updates_are_fenced() {
    for (kernel, expected) in [
        ("relaxed", &["atom"][..]),
        ("acquire", &["atom", "fence.acq_rel.gpu"]),
        ("release", &["fence.acq_rel.gpu", "atom"]),
        ("acquire_release", &["fence.acq_rel.gpu", "atom", "fence.acq_rel.gpu"]),
        ("sequential", &["fence.sc.gpu", "atom", "fence.acq_rel.gpu"]),
    ] {
        for image in images(kernel) {
            let found = image.opcodes(&["atom", "fence", "membar"]);
            let found = found.iter().map(|op| if op.starts_with("atom") { "atom" } else { op });
            assert_eq!(Vec::from_iter(found), expected, "{image}");
        }
    }
}

#[test]
fn a_scope_reaches_the_fences_and_the_update() {
    for (kernel, expected) in [
        ("within_a_group", ["fence.sc.cta", "atom.global.add.u32"]),
        ("with_the_host", ["fence.acq_rel.sys", "atom.sys.global.add.u32"]),
    ] {
        assert_opcodes(kernel, &["atom", "fence", "membar"], &expected);
    }
}

#[test]
fn a_shuffle_stays_one_instruction() {
    assert_opcodes("shuffling", &["shfl", "bar"], &["shfl.sync.idx.b32"]);
}

#[test]
fn printing_a_float_leaves_its_formatting_to_the_host() {
    for image in images("printing") {
        assert!(image.has_string("0123456789abcdef"), "{image}");
        assert!(!image.text.contains("flt2dec"), "{image}");
    }
}

#[test]
fn a_remainder_is_not_a_division_and_a_truncation() {
    // The control shows what the inexact form would look like.
    for image in images("truncated_quotient") {
        assert_eq!(image.opcodes(&["div.rn.f", "cvt.rzi.f"]).len(), 2, "{image}");
    }
    for kernel in ["remainder_f32", "remainder_f64", "remainder_by_constant", "remainders"] {
        assert_opcodes(kernel, &["cvt.rzi.f"], &[]);
    }
}

#[test]
fn strict_arithmetic_rounds_every_step() {
    // Without `.rn`, the driver would be free to fuse them.
    let all = ["add.f", "add.rn", "sub.f", "sub.rn", "mul.f", "mul.rn", "div", "sqrt", "fma"];
    for float in ["f32", "f64"] {
        let expected = ["mul", "add", "div", "sqrt", "sub"].map(|op| format!("{op}.rn.{float}"));
        assert_opcodes(&format!("strict_{float}"), &all, &expected.each_ref().map(String::as_str));
    }
}

#[test]
fn fusing_needs_the_option_or_mul_add() {
    assert_opcodes("unfused", &["fma"], &[]);
    for kernel in ["fused", "fused_by_fast_math", "fused_by_hand"] {
        assert_opcodes(kernel, &["fma"], &["fma.rn.f32"]);
    }
}

#[test]
fn the_fma_option_keeps_division_and_roots_exact() {
    assert_opcodes("fused_and_divided", &["div", "sqrt", "rcp"], &["div.rn.f32", "sqrt.rn.f32"]);
}

#[test]
fn a_required_size_has_its_last_dimension_along_x() {
    for (kernel, expected) in [
        ("required_line", Some(".reqntid 32, 1, 1")),
        ("required_plane", Some(".reqntid 16, 4, 1")),
        ("required_box", Some(".reqntid 8, 4, 2")),
        ("hinted", None),
    ] {
        for image in images(kernel) {
            let found = image.text.lines().find(|line| line.starts_with(".reqntid"));
            assert_eq!(found, expected, "{image}");
        }
    }
}

#[test]
fn a_loop_without_an_exit_keeps_a_side_effect() {
    for image in ["endless", "endless_for_some"].into_iter().flat_map(images) {
        assert_eq!(image.loop_depths("ld.relaxed"), [1], "{image}");
    }
}

#[test]
fn the_crates_own_immutable_static_travels_with_its_contents() {
    for image in images("looking_up") {
        assert!(image.has_string("a table of the crate's own"), "{image}");
    }
}
