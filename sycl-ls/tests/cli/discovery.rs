//! Which devices are listed, in what order, and which are skipped.

use offload_double::{Backend, Device, Limits, Script};
use offload_sys::raw::ol_device_info_t as Key;

use crate::harness::{CPU, SyclLs, three_gpus};

fn script_of(devices: impl IntoIterator<Item = Device>) -> Script {
    devices.into_iter().fold(Script::new(), Script::device)
}

/// Every way for a device to be unusable, with words from the reason that it gets.
fn broken_devices() -> Vec<(Device, &'static str)> {
    let failing = |key| Device::cuda().failing_key(key);
    vec![
        (Device::cuda().failing_platform(), "Platform failed"),
        (Device::cuda().failing_backend(), "Backend failed"),
        (failing(Key::OL_DEVICE_INFO_TYPE), "Type failed"),
        (failing(Key::OL_DEVICE_INFO_NAME), "Name failed"),
        (failing(Key::OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE), "MaxWorkGroupSize failed"),
        (
            failing(Key::OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION),
            "MaxWorkGroupSizePerDimension failed",
        ),
        (
            failing(Key::OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION),
            "MaxWorkSizePerDimension failed",
        ),
        (failing(Key::OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE), "MaxMemAllocSize failed"),
        (failing(Key::OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE), "WorkGroupLocalMemSize failed"),
        (Device::cuda().limits(Limits { group: 0, ..Limits::default() }), "limit of zero"),
        (Device::new(Backend::Unknown), "number 0) is unknown"),
        (Device::new(Backend::Number(77)), "number 77) is unknown"),
        (Device::new(Backend::Number(u32::MAX)), "number 4294967295) is unknown"),
        (Device::new(Backend::LevelZero), "Level Zero"),
    ]
}

#[test]
fn a_broken_device_is_skipped_wherever_it_stands() {
    for (broken, reason) in broken_devices() {
        for position in 0..=3 {
            let mut devices = vec![
                Device::amdgpu().name("C"),
                Device::cuda().name("A"),
                Device::cuda().name("B"),
            ];
            devices.insert(position, broken.clone());
            let listing = SyclLs::on(script_of(devices)).json();
            let healthy = ["cuda:0=A cuda:1=B", "hip:0=C", CPU];
            assert_eq!(listing.devices(), healthy, "{reason} at {position}");
            listing.assert_one_skipped(&[reason]);
        }
    }
}

#[test]
fn every_broken_device_keeps_its_own_reason() {
    let (mut devices, reasons): (Vec<_>, Vec<_>) = broken_devices().into_iter().unzip();
    devices.insert(5, Device::cuda().name("A"));
    let listing = SyclLs::on(script_of(devices)).json();
    assert_eq!(listing.devices(), ["cuda:0=A", CPU]);
    assert_eq!(listing.reasons().len(), reasons.len());
    for (given, expected) in listing.reasons().into_iter().zip(reasons) {
        assert!(given.contains(expected), "{given}");
    }
}

#[test]
fn a_skipped_device_is_named_even_if_its_name_is_what_failed() {
    let listing = SyclLs::on(script_of([
        Device::cuda().name("Faulty").failing_platform(),
        Device::cuda().failing_key(Key::OL_DEVICE_INFO_NAME),
    ]))
    .json();
    assert_eq!(listing.devices(), [CPU]);
    assert_eq!(listing.0["skipped"][0]["device"], "Faulty");
    assert_eq!(listing.0["skipped"][1]["device"], "liboffload's device 1");
}

#[test]
fn interleaved_devices_are_grouped_by_backend_then_platform() {
    let listing = SyclLs::on(script_of([
        Device::amdgpu().name("A"),
        Device::cuda().name("B").platform(7),
        Device::cuda().name("C").platform(3),
        Device::cuda().platform(5).failing_key(Key::OL_DEVICE_INFO_TYPE),
        Device::amdgpu().name("D").platform(1),
        Device::cuda().name("E").platform(7),
        Device::amdgpu().name("F"),
        Device::cuda().name("G").platform(3),
    ]))
    .json();
    assert_eq!(
        listing.devices(),
        ["cuda:0=B cuda:1=E", "cuda:2=C cuda:3=G", "hip:0=A hip:1=F", "hip:2=D", CPU]
    );
}

#[test]
fn an_unanswered_optional_query_skips_nothing() {
    for (key, field) in [
        (Key::OL_DEVICE_INFO_VENDOR, "vendor"),
        (Key::OL_DEVICE_INFO_VENDOR_ID, "vendor_id"),
        (Key::OL_DEVICE_INFO_DRIVER_VERSION, "driver_version"),
        (Key::OL_DEVICE_INFO_NUM_COMPUTE_UNITS, "max_compute_units"),
        (Key::OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY, "max_clock_frequency"),
        (Key::OL_DEVICE_INFO_GLOBAL_MEM_SIZE, "global_mem_size"),
    ] {
        let listing = SyclLs::on(script_of([Device::cuda().name("A").failing_key(key)])).json();
        assert_eq!(
            (listing.devices(), listing.reasons()),
            (vec!["cuda:0=A".into(), CPU.into()], vec![])
        );
        let device = listing.0["platforms"][0]["devices"][0].as_object().unwrap();
        let unanswered = device.iter().filter(|(_, value)| value.is_null()).map(|(key, _)| key);
        assert_eq!(Vec::from_iter(unanswered), [field]);
    }
}

#[test]
fn an_amd_device_without_a_product_name_goes_by_its_instruction_set() {
    let device = Device::amdgpu().failing_key(Key::OL_DEVICE_INFO_PRODUCT_NAME);
    assert_eq!(SyclLs::on(script_of([device])).json().devices(), ["hip:0=gfx942", CPU]);
}

#[test]
fn the_host_pseudo_device_is_neither_listed_nor_skipped() {
    let listing = SyclLs::on(three_gpus()).json();
    assert_eq!(listing.devices(), ["cuda:0=A cuda:1=B", "hip:0=C", CPU]);
    assert_eq!(listing.reasons(), [""; 0]);
}
