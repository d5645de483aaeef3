//! AMD's code objects: what liboffload reads from them, their instructions, and which one is launched.

use std::sync::LazyLock;

use offload_double::Device;

use crate::harness::{CodeObject, Profile, Project, Run, assert_says};

/// Each target, with a processor that it serves and its wavefront's size.
const TARGETS: [(&str, &str, &str); 2] =
    [("gfx942", "gfx942", "64"), ("gfx11-generic", "gfx1102", "32")];
const KERNELS: usize = 8;

struct Build {
    /// On the processors of [`TARGETS`].
    runs: [Run; 2],
    on_another: Run,
    on_nvidia: Run,
    objects: Option<Vec<CodeObject>>,
}

static BUILDS: LazyLock<[Build; 2]> = LazyLock::new(|| {
    let mut project = Project::new("amd", "amd.rs");
    project.set_targets("ptx,gfx942,gfx11-generic");
    Profile::USUAL.map(|profile| {
        let program = project.build(profile);
        let run_on = |processor| program.run_on(Device::amdgpu().name(processor));
        Build {
            runs: TARGETS.map(|(_, processor, _)| run_on(processor)),
            on_another: run_on("gfx90a"),
            on_nvidia: program.run_on_double(),
            objects: program.code_objects(),
        }
    })
});

/// The kernel's objects, for each target and profile.
fn objects(kernel: &str) -> Vec<&'static CodeObject> {
    let Some(all) = BUILDS.iter().map(|build| build.objects.as_ref()).collect::<Option<Vec<_>>>()
    else {
        return Vec::new();
    };
    let found = Vec::from_iter(all.into_iter().flatten().filter(|one| one.kernel() == kernel));
    assert_eq!(found.len(), TARGETS.len() * BUILDS.len(), "objects of `{kernel}`");
    found
}

fn all_objects() -> impl Iterator<Item = &'static CodeObject> {
    BUILDS.iter().flat_map(|build| build.objects.iter().flatten())
}

#[test]
fn a_processor_gets_its_own_image_or_its_familys() {
    for run in BUILDS.iter().flat_map(|build| &build.runs) {
        assert_eq!(run.launches.len(), KERNELS, "{}", run.stdout);
    }
}

#[test]
fn another_processor_is_told_what_to_build() {
    for Build { on_another, .. } in &*BUILDS {
        assert!(on_another.launches.is_empty());
        let fix = "SYCL_TARGETS=gfx11-generic,gfx942,ptx,gfx90a";
        assert_says(&on_another.stdout, &["scaled: KernelNotSupported", fix]);
    }
}

#[test]
fn too_much_private_memory_costs_only_that_image() {
    for Build { runs, on_nvidia, .. } in &*BUILDS {
        assert_says(&on_nvidia.stdout, &["roomy: launched"]);
        for run in runs {
            assert_says(&run.stdout, &["roomy: KernelNotSupported", "2000", "130048", "buffer"]);
        }
    }
}

#[test]
fn each_object_is_whole_and_has_what_the_loader_looks_for() {
    for object in all_objects() {
        let CodeObject { headers, symbol, target, .. } = object;
        let (_, _, wavefront) = TARGETS.iter().find(|(name, ..)| name == target).unwrap();
        assert_says(headers, &["DYN", "HSA", "AMDGPU", target]);
        assert_eq!(object.metadata("symbol"), [format!("{symbol}.kd")], "{object}");
        assert_eq!(object.metadata("wavefront_size"), [*wavefront], "{object}");
        // liboffload would give such a kernel a stack of its own choosing.
        assert_eq!(object.metadata("uses_dynamic_stack"), ["false"], "{object}");
        // The entry that every symbol table starts with is the only undefined one.
        assert_eq!(headers.matches(" UND").count(), 1, "{object}");
        assert_eq!(object.instructions(&["s_trap", "<unknown>", ".long"]), [""; 0], "{object}");
        assert!(!object.instructions(&["s_endpgm"]).is_empty(), "{object}");
    }
}

/// liboffload copies the block to the start of the segment, and puts the hidden arguments at the next
/// multiple of eight.
#[test]
fn the_arguments_are_where_liboffload_puts_them() {
    for Build { runs, objects, .. } in &*BUILDS {
        for (run, (target, ..)) in runs.iter().zip(TARGETS) {
            for object in objects.iter().flatten().filter(|object| object.target == target) {
                let launch = run.launches.iter().find(|launch| launch.kernel == object.symbol);
                let bytes = launch.unwrap().argument_bytes;
                let (kinds, offsets) = (object.metadata("value_kind"), object.metadata("offset"));
                assert_eq!((&*kinds[0], &*offsets[0]), ("by_value", "0"), "{object}");
                assert_eq!(object.metadata("size")[0], bytes.to_string(), "{object}");
                if let Some(at) = kinds.iter().position(|kind| kind == "hidden_group_size_x") {
                    let expected = bytes.next_multiple_of(8) + 12;
                    assert_eq!(offsets[at], expected.to_string(), "{object}");
                }
            }
        }
    }
    for object in objects("group_size") {
        assert!(object.headers.contains("hidden_group_size_x"), "{object}");
    }
}

#[test]
fn a_required_size_sets_the_flat_size_to_its_product() {
    for object in objects("transposed") {
        assert_eq!(object.metadata("max_flat_workgroup_size"), ["128"], "{object}");
        assert_eq!(object.metadata("reqd_workgroup_size"), ["16 4 2"], "{object}");
    }
    for object in objects("group_size") {
        assert_eq!(object.metadata("max_flat_workgroup_size"), ["1024"], "{object}");
        assert_eq!(object.metadata("reqd_workgroup_size"), [""; 0], "{object}");
    }
}

#[test]
fn local_memory_is_sized_at_launch_and_published_by_one_barrier() {
    for object in objects("transposed") {
        assert_eq!(object.metadata("group_segment_fixed_size"), ["0"], "{object}");
        let found = object.instructions(&["ds_", "s_barrier"]);
        let kinds = found.iter().map(|instruction| match &instruction[..5] {
            "ds_wr" | "ds_st" => "write",
            "ds_re" | "ds_lo" => "read",
            _ => instruction,
        });
        assert_eq!(Vec::from_iter(kinds), ["write", "s_barrier", "read"], "{object}");
    }
    for run in BUILDS.iter().flat_map(|build| &build.runs) {
        let launch = run.launches.iter().find(|launch| launch.kernel.starts_with("transposed"));
        assert_eq!(launch.map(|one| (one.group_size, one.local_memory)), Some(([16, 4, 2], 512)));
    }
}

#[test]
fn collectives_permute_lanes_and_get_their_local_memory_at_launch() {
    for object in objects("together") {
        assert!(!object.instructions(&["ds_bpermute"]).is_empty(), "{object}");
        assert_eq!(object.metadata("group_segment_fixed_size"), ["0"], "{object}");
    }
    for run in BUILDS.iter().flat_map(|build| &build.runs) {
        let launch = run.launches.iter().find(|launch| launch.kernel.starts_with("together"));
        // A word for each of 1,024 threads, and a part with its flag for each of 32 sub-groups.
        assert_eq!(launch.map(|one| one.local_memory), Some(4 * 1024 + 16 * 32));
    }
}

#[test]
fn fusing_needs_the_option() {
    const FUSED: &[&str] = &["v_fma", "v_mac_f32", "v_mad_f32"];
    for (kernel, count) in [("scaled", 0), ("fused", 1)] {
        for object in objects(kernel) {
            assert_eq!(object.instructions(FUSED).len(), count, "{object}");
        }
    }
}

#[test]
fn an_acquiring_update_drops_cached_lines() {
    for object in objects("publishing") {
        let found = object.instructions(&["global_atomic_add", "buffer_inv", "buffer_gl0_inv"]);
        let update = found.iter().position(|one| one.starts_with("global_atomic_add")).unwrap();
        assert!(found[update + 1].starts_with("buffer_"), "{object}: {found:?}");
    }
}

#[test]
fn a_waiting_wavefront_sleeps() {
    for object in objects("waiting") {
        assert!(!object.instructions(&["s_sleep"]).is_empty(), "{object}");
    }
}
