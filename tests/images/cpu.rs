//! The CPU device's images give the right results in each profile and instruction set, and say what they are.
#![cfg(target_arch = "x86_64")]

use crate::harness::{Profile, Project, assert_says};

const VECTORIZED: [&str; 8] = [
    "window:",
    "triples:",
    "histogram:",
    "turns:",
    "streamed:",
    "short_rows:",
    "angles:",
    "blame:",
];

#[test]
fn each_image_that_the_processor_can_run_is_right() {
    let mut project = Project::new("cpu", "cpu/results.rs");
    project.set_targets("avx2,avx512");
    let present = [
        ("avx2", is_x86_feature_detected!("avx2")),
        ("avx512", is_x86_feature_detected!("avx512vl")),
    ];
    for profile in Profile::USUAL {
        let program = project.build(profile);
        for (set, _) in present.into_iter().filter(|&(_, is_present)| is_present) {
            let stdout = program.run_on_cpu_with(set);
            for name in VECTORIZED {
                assert_says(&stdout, &[name, "Vectorized", set]);
            }
            assert_says(&stdout, &["lock:", "Scalar", "may wait on an atomic"]);
            assert_says(&stdout, &["sub_groups_wait:", "PlainRust", "may wait on an atomic"]);
            assert_says(&stdout, &["prints:", "PlainRust", "it prints"]);
        }
        assert_says(
            &program.run_on_cpu_with(" None"),
            &["window:", "PlainRust", "SYCL_CPU_IMAGES"],
        );
    }
}

#[test]
fn a_barrier_that_unwinding_skips_fails_the_launch() {
    let mut project = Project::new("caught", "cpu/caught.rs");
    project.set_targets("none");
    let stdout = project.build(Profile::Dev).run_on_cpu();
    assert_says(&stdout, &["false: Ok(())"]);
    assert_says(&stdout, &["true: Err", "move the call out of the destructor"]);
}
