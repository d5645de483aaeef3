//! A launch gets its own kernel's image, or none.

use std::sync::LazyLock;

use crate::harness::{Profile, Project, Run, assert_assembles, assert_says};

#[test]
fn siblings_keep_their_images_in_every_profile() {
    const MARKS: [u32; 7] = [70_001, 70_002, 70_003, 70_004, 70_005, 70_006, 70_007];
    let project = Project::new("siblings", "siblings.rs");
    for profile in [Profile::Dev, Profile::Release, Profile::FatLto, Profile::PanicAbort] {
        let has_assertions = matches!(profile, Profile::Dev | Profile::PanicAbort);
        let absent = if has_assertions { 70_004 } else { 70_001 };
        let expected: Vec<_> = MARKS.into_iter().filter(|&mark| mark != absent).collect();

        let run = project.build(profile).run_on_double();
        assert_eq!(run.launches.len(), expected.len(), "{profile:?}");
        for (image, expected) in run.launched_images().into_iter().zip(expected) {
            let found: Vec<_> = MARKS.into_iter().filter(|&mark| image.has_operand(mark)).collect();
            assert_eq!(found, [expected], "{image}");
        }
        assert_assembles(&run.images);
    }
}

static TWO_FACED: LazyLock<[Run; 2]> = LazyLock::new(|| {
    let project = Project::new("two-faced", "two_faced.rs");
    Profile::USUAL.map(|profile| project.build(profile).run_on_double())
});

#[test]
fn a_type_that_the_passes_see_differently_fails_the_launch() {
    for run in &*TWO_FACED {
        let places = "value element option field named offsets scalar container size";
        for place in places.split(' ') {
            assert_says(&run.stdout, &[&format!("{place}: KernelNotSupported"), "type layouts"]);
        }
        assert_says(&run.stdout, &["steady: launched"]);
        assert_assembles(&run.images);
    }
}
