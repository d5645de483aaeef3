//! The forms of output, and the command line.

use std::io;

use offload_double::{Device, Script};
use offload_sys::raw::ol_device_info_t as Key;
use serde_json::json;

use crate::harness::{CPU, Printed, SyclLs, three_gpus};

#[test]
fn each_device_gets_a_line_and_each_skip_its_reason() {
    let script = (three_gpus().device(Device::cuda().name("Faulty").failing_backend()))
        .device(Device::amdgpu().name("D").failing_key(Key::OL_DEVICE_INFO_DRIVER_VERSION));
    let Printed { code, stdout, stderr } = SyclLs::on(script).env("SYCL_MECHANISM", "").run(&[]);
    assert_eq!((code, &*stderr), (Some(0), ""));
    let [gpus @ .., cpu, "", skipped, direct, ur, opencl] = &Vec::from_iter(stdout.lines())[..]
    else {
        panic!("{stdout}");
    };
    assert_eq!(
        gpus,
        [
            "[cuda:gpu][cuda:0] CUDA, A [13000]",
            "[cuda:gpu][cuda:1] CUDA, B [13000]",
            "[hip:gpu][hip:0] AMDGPU, C [1.1]",
            "[hip:gpu][hip:1] AMDGPU, D [unknown]",
        ]
    );
    assert!(cpu.starts_with("[native_cpu:cpu][native_cpu:0] "), "{cpu}");
    assert!(skipped.starts_with("Skipped Faulty: ") && skipped.contains("driver"), "{skipped}");
    assert!(direct.starts_with("No devices through direct: "), "{direct}");
    assert!(ur.starts_with("No devices through ur: "), "{ur}");
    assert!(
        opencl.starts_with("No devices through direct: ") && opencl.contains("OpenCL"),
        "{opencl}"
    );
}

#[test]
fn an_empty_list_says_so_and_why() {
    let printed = SyclLs::on(Script::new()).env("SYCL_DEVICE_SELECTOR", "cuda:*").run(&[]);
    assert_eq!(printed.code, Some(0));
    let expected = "No devices.\n\nNo devices through liboffload: liboffload found no GPU";
    assert!(printed.stdout.starts_with(expected), "{}", printed.stdout);
}

#[test]
fn json_has_every_property() {
    let listing = SyclLs::on(Script::new().device(Device::cuda().name("A").memory(4096))).json();
    let expected = json!({
        "backend": "cuda",
        "name": "CUDA",
        "mechanism": "liboffload",
        "vendor": "Unknown platform vendor",
        "version": "v0.0.1",
        "devices": [{
            "id": "cuda:0",
            "name": "A",
            "device_type": "gpu",
            "driver_version": "13000",
            "vendor": "NVIDIA",
            "vendor_id": 0x10de,
            "aspects": [
                "gpu", "fp16", "fp64", "atomic64", "online_compiler", "online_linker", "queue_profiling",
                "usm_device_allocations", "usm_host_allocations", "usm_shared_allocations",
            ],
            "max_compute_units": 132,
            "max_clock_frequency": 1980,
            "address_bits": 64,
            "max_work_item_dimensions": 3,
            "max_work_group_size": 1024,
            "max_work_item_sizes": [64, 1024, 1024],
            "sub_group_sizes": [32],
            "partition_max_sub_devices": 0,
            "global_mem_size": 4096,
            "max_mem_alloc_size": 4096,
            "local_mem_size": 49152,
            "max_parameter_size": listing.0["platforms"][0]["devices"][0]["max_parameter_size"],
        }],
    });
    assert_eq!(listing.0["platforms"][0], expected);
    let room = expected["devices"][0]["max_parameter_size"].as_u64().unwrap();
    assert!((1024..4096).contains(&room), "{room}");
}

#[test]
fn verbose_adds_the_properties() {
    let stdout = SyclLs::on(three_gpus()).run(&["--verbose"]).stdout;
    assert!(stdout.starts_with(&SyclLs::on(three_gpus()).run(&[]).stdout), "{stdout}");
    let squeeze = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
    let lines = Vec::from_iter(stdout.lines().map(squeeze));
    for expected in [
        "Platform AMDGPU",
        "mechanism liboffload",
        "mechanism builtin",
        "Device cuda:1",
        "sub_group_sizes 4 8 16 32 64",
        "aspects gpu fp16 fp64 atomic64 online_compiler online_linker usm_device_allocations \
         usm_host_allocations usm_shared_allocations",
        "max_work_item_sizes 64 1024 1024",
        "local_mem_size 65536",
        "cpu_selector native_cpu:0",
        "accelerator_selector no device",
    ] {
        assert!(lines.iter().any(|line| line == expected), "`{expected}` is not in:\n{stdout}");
    }
}

#[test]
fn the_selectors_choose_as_in_a_program_with_kernels() {
    let expected = json!({"default": "cuda:0", "gpu": "cuda:0", "cpu": CPU, "accelerator": null});
    assert_eq!(SyclLs::on(three_gpus()).json().0["selectors"], expected);
}

#[test]
fn the_self_test_passes_on_the_cpu() {
    let Printed { code, stdout, .. } = SyclLs::on(Script::new()).run(&["--self-test"]);
    assert_eq!((code, stdout.lines().nth(1)), (Some(0), Some("  self-test passed")));
}

#[test]
fn the_self_test_catches_a_device_that_runs_nothing() {
    let script = Script::new().device(Device::cuda());
    let Printed { code, stdout, .. } = SyclLs::on(script).run(&["--self-test"]);
    let verdict = "  self-test failed: it computed 2 * 2 as 2";
    assert_eq!((code, stdout.lines().nth(1)), (Some(1), Some(verdict)));
}

#[test]
fn a_closed_pipe_is_no_failure() {
    for argument in ["--verbose", "--json", "--help"] {
        let (_, writer) = io::pipe().unwrap();
        let mut sycl_ls = SyclLs::on(three_gpus()).env("SYCL_DEVICE_SELECTOR", "*:*");
        sycl_ls.0.stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(sycl_ls.run(&[argument]).code, Some(0), "{argument}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_a_failure() {
    let mut sycl_ls = SyclLs::on(three_gpus());
    sycl_ls.0.stdout(std::fs::File::options().write(true).open("/dev/full").unwrap());
    let Printed { code, stderr, .. } = sycl_ls.run(&[]);
    assert!(code == Some(1) && stderr.contains("cannot write"), "{stderr}");
}

#[test]
fn an_unknown_argument_points_to_the_help() {
    let Printed { code, stderr, .. } = SyclLs::new().run(&["--jason"]);
    assert!(code == Some(2) && stderr.contains("--jason") && stderr.contains("--help"), "{stderr}");
    assert!(SyclLs::new().run(&["--help"]).stdout.contains("--json"));
    assert!(SyclLs::new().run(&["--version"]).stdout.contains(env!("CARGO_PKG_VERSION")));
}
