//! Kernels that would be too large to compile if they were taken at their word.

use crate::harness::{Profile, Project, assert_assembles};

#[test]
fn functions_with_too_many_copies_stay_calls() {
    let project = Project::new("call-tree", "call_tree.rs");
    for profile in Profile::USUAL {
        let images = project.build(profile).run_on_double().images;
        let [image] = images.all() else { panic!("there is one kernel") };
        assert!(image.text.contains("80001") && image.text.contains("call.uni"), "{image}");
        assert_assembles(&images);
    }
}
