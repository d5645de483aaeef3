//! A device must not get a copy of a static that the host can change.

use crate::harness::{Profile, Project, assert_says};

#[test]
fn mutable_statics_are_refused_even_when_a_kernel_only_reads_them() {
    let project = Project::new("statics", "statics.rs");
    for profile in Profile::USUAL {
        let errors = project.build_errors(profile);
        for (kernel, name) in [
            ("writing", "COUNT"),
            ("reading", "SET_BY_HOST"),
            ("reading_unwritten", "NEVER_SET"),
            ("loading", "ATOMIC"),
            ("loading_a_field", "SETTINGS"),
            ("through_a_static", "BEHIND_STATIC"),
            ("through_a_constant", "BEHIND_CONSTANT"),
        ] {
            let kernel = format!("kernel `{kernel}`");
            assert_says(&errors, &[&kernel, "mutable static", name, "as an argument"]);
        }
        assert!(!errors.contains("kernel `immutable`"), "{errors}");
    }
}
