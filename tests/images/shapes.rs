//! A kernel gets its own image wherever it lives, and however Cargo is asked to build it.

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

use crate::harness::{Artifacts, Image, Profile, Program, Project, assert_assembles, fixture};

/// Asserts that `program` launches one kernel for each of `marks`, whose image has no other mark.
#[track_caller]
fn assert_launches(program: &Program, marks: &[u32]) {
    let run = program.run_on_double();
    let marks_of = |image: &Image| -> Vec<u32> {
        (60_000..60_010).filter(|&mark| image.has_operand(mark)).collect()
    };
    let found: Vec<_> = run.launched_images().into_iter().map(marks_of).collect();
    assert_eq!(found, marks.chunks(1).collect::<Vec<_>>());
    assert_assembles(&run.images);
}

/// All but two of its programs launch the library's kernel, marked 60,001, before their own.
static WORKSPACE: LazyLock<Project> = LazyLock::new(|| {
    Project::copy_of("workspace", "shapes/workspace", &["member"])
        .with("[[bench]]\nname = 'bench'\nharness = false")
});

static TESTED: LazyLock<Artifacts> =
    LazyLock::new(|| WORKSPACE.artifacts(&["test", "--no-run", "--workspace"], Profile::Dev));

#[test]
fn in_a_workspace_member() {
    assert_launches(&TESTED.program("workspace-member"), &[60_001, 60_006]);
}

#[test]
fn in_a_unit_test() {
    assert_launches(&TESTED.test("workspace"), &[60_001, 60_002]);
}

#[test]
fn in_an_integration_test() {
    assert_launches(&TESTED.test("integration"), &[60_001, 60_003]);
}

#[test]
fn in_a_bench() {
    // The first command rewrites the lock file, which must not happen under this one.
    LazyLock::force(&TESTED);
    // It takes no `--release`, which is its default.
    let built = WORKSPACE.artifacts(&["bench", "--no-run", "--bench=bench"], Profile::Dev);
    assert_launches(&built.test("bench"), &[60_001, 60_004]);
}

#[test]
fn in_an_example() {
    assert_launches(&TESTED.program("example"), &[60_001, 60_005]);
}

#[test]
fn in_a_crate_that_forbids_unsafe_code() {
    assert_launches(&TESTED.program("forbidding"), &[60_007, 60_008]);
}

#[test]
fn a_macro_that_leaves_no_kernel_leaves_no_image() {
    let run = TESTED.test("untested").run_on_double();
    assert!(run.stdout.contains("1 passed"), "{}", run.stdout);
    assert!(run.images.all().is_empty());
    assert_launches(&TESTED.program("untested"), &[60_009]);
}

#[test]
fn in_a_cdylib_that_another_program_loads() {
    let project =
        Project::copy_of("plugin", "shapes/plugin", &[]).with("[lib]\ncrate-type = ['cdylib']");
    let built = project.artifacts(&["build"], Profile::Dev);
    let loader = built.program("loader");
    fs::copy(built.library("plugin"), loader.folder().join("plugin.so")).unwrap();
    assert_launches(&loader, &[60_001]);
}

fn two_kernels(name: &'static str) -> Project {
    Project::new(name, "shapes/two_kernels.rs").with_library("shapes/mark.rs")
}

/// Only the program gets `flag`, or every dependency would be built again.
#[track_caller]
fn built_with(name: &'static str, flag: &str, profile: Profile) -> Program {
    two_kernels(name).artifacts(&["rustc", "--", flag], profile).program(name)
}

#[test]
fn under_thin_lto() {
    // The later flag wins, and the dependencies' bitcode is the same for both kinds.
    assert_launches(&built_with("thin", "-Clto=thin", Profile::FatLto), &[60_001, 60_002]);
}

#[test]
fn under_coverage() {
    let program = built_with("covered", "-Cinstrument-coverage", Profile::Dev);
    assert_launches(&program, &[60_001, 60_002]);
    let mut files = fs::read_dir(program.folder()).unwrap().map(|entry| entry.unwrap().path());
    assert!(files.any(|file| file.extension() == Some("profraw".as_ref())));
}

#[test]
fn for_the_native_processor() {
    let program = built_with("native", "-Ctarget-cpu=native", Profile::Release);
    assert_launches(&program, &[60_001, 60_002]);
}

#[test]
fn behind_a_rustc_wrapper() {
    let mut project = Project::new("wrapped", "shapes/wrapped.rs").with_library("shapes/mark.rs");
    project.set_variable("RUSTC_WRAPPER", fixture("shapes/wrapper.sh"));
    assert_launches(&project.build(Profile::Dev), &[60_001]);
}

#[test]
fn behind_a_compiler_server() {
    let mut project = two_kernels("served");
    project.set_variable("RUSTC_WRAPPER", fixture("shapes/server.sh"));
    assert_launches(&project.build(Profile::Dev), &[60_001, 60_002]);
}

#[test]
fn after_cargo_install() {
    let mut project = two_kernels("installed");
    let programs = project.folder().join("root/bin");
    // Cargo warns when it installs into a folder that is not on the path.
    let path = env::var_os("PATH").unwrap();
    let path = env::split_paths(&path).chain([programs.clone()]);
    project.set_variable("PATH", env::join_paths(path).unwrap());
    project.set_variable("CARGO_INSTALL_ROOT", project.folder().join("root"));
    // It takes no `--release`, which is its default.
    project.cargo(&["install", "--path=.", "--locked", "--force"], Profile::Dev);
    let program = Program::keep(&programs.join("installed"), project.folder().join("program"));
    assert_launches(&program, &[60_001, 60_002]);
}

fn three_macros(name: &'static str) -> Project {
    Project::copy_of(name, "shapes/edited", &[]).with_macros("shapes/count_pass.rs")
}

#[test]
fn three_macros_share_one_device_pass() {
    let project = three_macros("counted");
    assert_launches(&project.build(Profile::Dev), &[60_001, 60_002, 60_003]);
    let passes = fs::read_to_string(project.folder().join("passes")).unwrap();
    assert_eq!(passes.lines().count(), 2, "one pass is the host's");
}

fn replace(file: &Path, old: &str, new: &str) {
    fs::write(file, fs::read_to_string(file).unwrap().replace(old, new)).unwrap();
}

#[test]
fn an_edit_in_another_file_leaves_no_stale_image() {
    let project = three_macros("edited");
    assert_launches(&project.build(Profile::Dev), &[60_001, 60_002, 60_003]);
    replace(&project.folder().join("src/helper.rs"), "60_001", "60_004");
    assert_launches(&project.build(Profile::Dev), &[60_004, 60_002, 60_003]);
    replace(&project.folder().join("src/later.rs"), "60_003", "60_005");
    assert_launches(&project.build(Profile::Dev), &[60_004, 60_002, 60_005]);
}

#[test]
fn only_the_edited_kernel_is_compiled_again() {
    for (name, profile) in [("cached_dev", Profile::Dev), ("cached_release", Profile::Release)] {
        let project = three_macros(name);
        let build = |marks: &[u32]| {
            assert_launches(&project.build(profile), marks);
            project.cached_images(profile)
        };
        let before = build(&[60_001, 60_002, 60_003]);
        replace(&project.folder().join("src/helper.rs"), "60_001", "60_004");
        let after = build(&[60_004, 60_002, 60_003]);
        let kept = after.iter().filter(|file| before.contains(file)).count();
        assert_eq!((before.len(), after.len(), kept), (3, 3, 2), "in {profile:?}");
    }
}
