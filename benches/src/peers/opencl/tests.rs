use super::*;
use crate::jobs;

#[test]
fn a_device_is_found_by_its_name_and_among_namesakes_by_its_number() {
    let names = ["skipped", "card", "card", "processor"];
    assert_eq!(position(&names, "processor", 2).unwrap(), 3);
    assert_eq!(position(&names, "card", 2).unwrap(), 2);
    assert!(position(&names, "card", 0).is_err());
    assert!(position(&names, "another", 1).is_err());
}

#[test]
fn each_version_passes_its_check_on_each_device() {
    let devices = Device::all().unwrap_or_default();
    if devices.is_empty() {
        test_skip::skip("opencl", "there is no OpenCL device");
    }
    for device in devices {
        // So that the paths for NVIDIA's driver are also taken where there is only a CPU.
        let mut plain_gpu = device.clone();
        (plain_gpu.is_gpu, plain_gpu.has_sub_groups) = (true, false);
        for device in [device, plain_gpu] {
            let setting = format!("{}, with {}", device.driver, device.build_options());
            let mut programs = Programs::on(device).unwrap();
            for job in jobs::ALL.iter().filter(|job| job.opencl.is_some()) {
                let outcome = programs.run(job, job.in_tests, &mut job.checker(job.in_tests.size));
                outcome.unwrap_or_else(|error| panic!("{} on {setting}: {error}", job.name));
            }
        }
    }
}
