//! A project that has only added the dependency.

use crate::harness::{Profile, Project, assert_assembles, assert_says};

fn example_works(project: &Project) {
    for profile in Profile::USUAL {
        let program = project.build(profile);
        // Compiling `sycl` twice would make a first build half as long again.
        let again = project.dependencies_compiled_again(profile);
        assert!(again.is_empty(), "{profile:?}: {again:?}");
        // Each example checks its own results.
        program.run_on_cpu();
        assert_eq!(program.images().all().len(), 1);
        assert_assembles(&program.images());
    }
    for command in [&["check"][..], &["test"], &["doc", "--no-deps"]] {
        project.cargo(command, Profile::Dev);
    }
}

#[test]
fn saxpy_needs_only_sycl() {
    example_works(&Project::new("saxpy", "../../../examples/saxpy.rs"));
}

#[test]
fn matmul_needs_only_sycl_and_num_traits() {
    let project = Project::new("matmul", "../../../examples/matmul.rs");
    example_works(&project.with("num-traits = '0.2'"));
}

#[test]
fn checking_and_documenting_do_not_run_the_device_compiler() {
    let project = Project::new("unchecked", "host_only.rs");
    project.cargo(&["check"], Profile::Dev);
    project.cargo(&["doc", "--no-deps"], Profile::Dev);
    assert_says(&project.build_errors(Profile::Dev), &["kernel `greet`", "does I/O"]);
}

#[test]
fn each_change_of_targets_rebuilds() {
    let mut project = Project::new("targets", "one_launch.rs");
    assert_eq!(project.build(Profile::Dev).run_on_double().launches.len(), 1);

    project.set_targets("none");
    let program = project.build(Profile::Dev);
    let run = program.run_on_double();
    assert_says(&run.stdout, &["KernelNotSupported", "`increment`", "SYCL_TARGETS=none"]);
    assert!(run.launches.is_empty() && run.images.all().is_empty());
    assert_eq!(program.run_on_cpu(), "increment: launched\n");

    project.set_targets("ptx,sass");
    assert_says(&project.build_errors(Profile::Dev), &["SYCL_TARGETS", "sass", "`ptx`", "`none`"]);

    project.set_targets(" PTX ");
    assert_eq!(project.build(Profile::Dev).run_on_double().launches.len(), 1);
}

#[test]
fn a_type_error_is_printed_once() {
    let errors = Project::new("mistyped", "mistyped.rs").build_errors(Profile::Dev);
    assert_eq!(errors.matches("error[E0308]").count(), 1, "{errors}");
    // The other is Cargo's summary.
    assert_eq!(errors.lines().filter(|line| line.starts_with("error")).count(), 2, "{errors}");
}
