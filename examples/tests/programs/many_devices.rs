//! One stencil on several devices.

use sycl::prelude::*;

use crate::harness::Example;

const SMALL: [&str; 6] = ["--rows", "37", "--columns", "50", "--steps", "12"];

fn bands(printed: &str) -> usize {
    printed.lines().filter(|line| line.starts_with("Rows ")).count()
}

/// What it prints on the CPU and the first OpenCL CPU together, if there is one.
fn on_both_cpus(arguments: &[&str]) -> Option<String> {
    let is_wanted = |device: &Device| device.backend() == Backend::OpenCl && device.is_cpu();
    let Some(device) = Device::all().unwrap().into_iter().find(is_wanted) else {
        test_skip::skip("opencl", "no driver for the CPU is installed");
        return None;
    };
    let selector = format!("native_cpu:*;opencl:{}", device.index());
    let output = Example::new("many_devices").run_on(&selector, arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Some(String::from_utf8(output.stdout).unwrap())
}

#[test]
fn it_equals_the_serial_solver_on_each_device() {
    let example = Example::new("many_devices");
    for printed in example.passes_everywhere(&SMALL) {
        assert!(printed.contains("bit for bit") && printed.contains("moved 0 bytes"), "{printed}");
    }
    assert!(example.folder.join("many_devices.png").exists());
}

#[test]
fn only_halos_move() {
    // Bands of many rows, and of one and two. A row of 50 `f32`s goes each way.
    for rows in ["37", "3"] {
        let arguments = ["--every-backend", "--rows", rows, "--columns", "50", "--steps", "12"];
        let Some(printed) = on_both_cpus(&arguments) else { return };
        assert_eq!(bands(&printed), 2, "{printed}");
        assert!(printed.contains("moved 400 bytes"), "{printed}");
    }
}

#[test]
fn a_lone_cpu_is_halved_and_not_used_twice() {
    let Some(printed) = on_both_cpus(&SMALL) else { return };
    let cpu = Device::select(cpu_selector).unwrap();
    let cores = cpu.get_info::<info::device::MaxComputeUnits>().unwrap() as usize;
    assert_eq!(bands(&printed), cores.min(2), "{printed}");
    assert!(!printed.contains("opencl:"), "{printed}");
}

#[test]
fn a_plate_without_cells_is_refused() {
    let message = Example::new("many_devices").refuses(&["--columns", "0"]);
    assert!(message.contains("--columns is \"0\""), "{message}");
}
