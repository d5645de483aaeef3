//! Kernels in one crate that are launched from another, or that use another's items.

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

#[test]
fn items_whose_code_stays_in_a_dependency_fail_the_build() {
    let project = Project::new("out-of-reach", "libraries/out_of_reach.rs")
        .with_library("libraries/items.rs");
    for profile in Profile::USUAL {
        let errors = project.build_errors(profile);
        for words in [
            &["kernel `calling`", "`library::answer`", "`#[inline]`"][..],
            &["kernel `calling_through`", "`library::answer`", "next_answer", "`#[inline]`"],
            &["kernel `looking_up`", "`library::PRIMES`", "make it a `const`"],
        ] {
            assert_says(&errors, words);
        }
        assert!(!errors.contains("kernel `following_the_advice`"), "{errors}");
    }
}
