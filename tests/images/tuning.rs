//! What a tuned image does without, and which launches get it.

use std::sync::LazyLock;

use offload_double::{Detail, Log};

use crate::harness::{Images, Profile, Program, Project, Run, assert_assembles};

const BOUNDS: &str = "index out of bounds";

static RUN: LazyLock<(Run, Images, Program)> = LazyLock::new(|| {
    let program = Project::new("tuning", "tuning.rs").build(Profile::Release);
    (program.run_on_double(), program.tuned_images(), program)
});

/// The hardware's groups in each launch of `kernel`.
fn grids(kernel: &str) -> Vec<[u32; 3]> {
    let launches = RUN.0.launches.iter().filter(|launch| launch.kernel.starts_with(kernel));
    launches.map(|launch| launch.groups).collect()
}

#[test]
fn every_tuned_image_assembles() {
    assert_assembles(&RUN.1);
}

#[test]
fn only_the_checks_that_depend_on_data_remain() {
    let (run, tuned, _) = &*RUN;
    for kernel in ["shifted", "guarded", "stencil", "counted", "summed", "gather"] {
        assert!(run.images.get(kernel).has_string(BOUNDS), "{kernel}");
        assert_eq!(tuned.get(kernel).has_string(BOUNDS), kernel == "gather", "{kernel}");
    }
}

#[test]
fn loops_over_inclusive_ranges_are_unrolled_and_lose_their_checks() {
    let (general, tuned) = (RUN.0.images.get("inclusive"), RUN.1.get("inclusive"));
    assert_eq!(general.opcodes(&["ld.global.nc"]).len(), 9, "{general}");
    assert!(!tuned.has_string(BOUNDS), "{tuned}");
}

#[test]
fn small_arrays_stay_in_registers() {
    for image in ["long_rounds", "many_accessors"].map(|kernel| RUN.0.images.get(kernel)) {
        assert_eq!(image.opcodes(&["ld.local", "st.local"]), [""; 0], "{image}");
    }
}

#[test]
fn a_bounds_check_makes_no_call() {
    for image in [RUN.0.images.get("gather"), RUN.1.get("gather")] {
        assert_eq!(image.opcodes(&["call"]), [""; 0], "{image}");
    }
}

#[test]
fn a_batch_starts_all_its_loads_before_its_first_store() {
    let image = RUN.1.get("shifted");
    let accesses: String =
        image.opcodes(&["ld.global", "st.global"]).iter().map(|it| &it[..1]).collect();
    assert!(accesses.contains("llllllllssss"), "{image}: {accesses}");
}

#[test]
fn a_launch_is_batched_only_if_it_is_large_and_every_index_is_in_bounds() {
    let (batched, single) = ([1024, 1, 1], [4096, 1, 1]);
    assert_eq!(grids("shifted"), [batched, single, single, [4, 1, 1]]);
    assert_eq!(grids("guarded"), [batched, single]);
    assert_eq!(grids("stencil"), [[4, 256, 1], [4, 1024, 1], [4, 1023, 1]]);
    assert_eq!(grids("gather"), [batched]);
}

/// How many forms of `kernel`'s code were loaded.
fn loads(kernel: &str) -> usize {
    let log = Log::read(RUN.2.folder().join("calls.log")).unwrap();
    let details = log.calls.into_iter().filter_map(|call| call.detail);
    details.filter(|it| matches!(it, Detail::Symbol(name) if name.starts_with(kernel))).count()
}

#[test]
fn each_image_is_loaded_only_for_a_launch_that_gets_it() {
    assert_eq!(["shifted", "counted", "summed", "gather"].map(loads), [2, 2, 2, 1]);
}

#[test]
fn code_is_loaded_for_the_first_sixteen_values_of_a_constant_and_once_for_the_rest() {
    assert_eq!(loads("closure"), 16 + 1);
}
