//! The library's own kernels are among the largest, and differ much between profiles.

use crate::harness::{Profile, Project, assert_assembles};

#[test]
fn every_algorithms_images_assemble() {
    let project = Project::new("algorithms", "algorithms.rs");
    for profile in Profile::USUAL {
        let program = project.build(profile);
        let run = program.run_on_double();
        assert!(run.launched_images().iter().any(|image| image.kernel() == "sort"));
        assert_assembles(&run.images);
        if matches!(profile, Profile::Release) {
            assert_assembles(&program.tuned_images());
        }
    }
}
