//! NVIDIA's driver as a mechanism, alone and beside liboffload.

use offload_double::{Device, Failure, Limits, Script};
use offload_sys::raw::ol_device_info_t as Key;

use crate::harness::{CPU, Listing, SyclLs, items, three_gpus};

/// With a driver, and these mechanisms or else the default ones.
fn through(mechanisms: &str, script: Script) -> SyclLs {
    SyclLs::on(script.driver(13_000)).env("SYCL_MECHANISM", mechanisms)
}

fn mechanisms(listing: &Listing) -> Vec<&str> {
    items(&listing.0["platforms"]).map(|it| it["mechanism"].as_str().unwrap()).collect()
}

#[test]
fn a_device_is_listed_once_under_the_first_mechanism_that_reaches_it() {
    for (list, first) in
        [("", "liboffload"), ("liboffload,direct", "liboffload"), ("direct,liboffload", "direct")]
    {
        let listing = through(list, three_gpus()).json();
        assert_eq!(listing.devices(), ["cuda:0=A cuda:1=B", "hip:0=C", CPU], "{list}");
        assert_eq!(mechanisms(&listing), [first, "liboffload", "builtin"], "{list}");
        assert_eq!(listing.reasons(), [""; 0]);
    }
    assert_eq!(through("direct", three_gpus()).json().devices(), ["cuda:0=A cuda:1=B", CPU]);
}

#[test]
fn a_device_is_described_alike_through_both() {
    let [direct, liboffload] = ["direct", "liboffload"]
        .map(|list| through(list, three_gpus()).json().0["platforms"][0]["devices"].clone());
    assert_eq!(direct, liboffload);
    assert_eq!(direct[0]["local_mem_size"], 227 << 10);
}

#[test]
fn a_liboffload_that_is_missing_or_fails_yields_to_the_driver() {
    let missing = through("", three_gpus()).env("SYCL_LIBOFFLOAD_PATH", "absent.so");
    let failing = through("", three_gpus().init_fails_after(1));
    for (sycl_ls, reason) in [(missing, "absent.so"), (failing, "olInit")] {
        let listing = sycl_ls.json();
        assert_eq!(listing.devices(), ["cuda:0=A cuda:1=B", CPU]);
        assert_eq!(listing.0["selectors"]["default"], "cuda:0");
        listing.assert_one_skipped(&[reason]);
    }
}

#[test]
fn a_driver_that_fails_yields_to_liboffload() {
    let listing = through("direct,liboffload", three_gpus().fail(Failure::nth("cuInit", 1))).json();
    assert_eq!(mechanisms(&listing), ["liboffload", "liboffload", "builtin"]);
    listing.assert_one_skipped(&["cuInit failed", "CUDA_ERROR_UNKNOWN", "CUDA_VISIBLE_DEVICES"]);
}

#[test]
fn a_device_that_liboffload_skips_keeps_its_number_even_among_namesakes() {
    for key in [Key::OL_DEVICE_INFO_TYPE, Key::OL_DEVICE_INFO_PLATFORM] {
        let gpu = Device::cuda().name("A");
        let script =
            Script::new().device(gpu.clone()).device(gpu.clone().failing_key(key)).device(gpu);
        let listing = through("", script.clone()).json();
        assert_eq!(listing.devices(), ["cuda:0=A cuda:2=A", "cuda:1=A", CPU]);
        let chosen = through("", script).env("SYCL_DEVICE_SELECTOR", "cuda:1").json();
        assert_eq!(mechanisms(&chosen), ["direct"]);
    }
}

#[test]
fn an_unusable_device_is_skipped_with_its_reason() {
    let limited = |limits| Device::cuda().limits(limits);
    for (broken, reason) in [
        (Device::cuda().failing_attribute(1), "cuDeviceGetAttribute failed"),
        (Device::cuda().compute_mode(2), "prohibited"),
        (limited(Limits { capability: [6, 1], ..Limits::default() }), "capability is 6.1"),
        (limited(Limits { group: 0, ..Limits::default() }), "limit of zero"),
    ] {
        let script = Script::new().device(broken.name("Faulty")).device(Device::cuda().name("A"));
        let listing = through("direct", script).json();
        assert_eq!(listing.devices(), ["cuda:0=A", CPU]);
        assert_eq!(listing.0["skipped"][0]["device"], "Faulty");
        listing.assert_one_skipped(&[reason]);
    }
}

#[test]
fn a_driver_that_is_old_or_has_no_gpu_says_so() {
    let old = SyclLs::on(three_gpus().driver(10_020)).env("SYCL_MECHANISM", "direct");
    old.json().assert_one_skipped(&["CUDA 10.2", "11.1 or later"]);
    through("direct", Script::new()).json().assert_one_skipped(&["found no GPU"]);
}

#[test]
fn a_selector_that_wants_none_of_its_devices_leaves_the_driver_alone() {
    let failing = || through("", three_gpus().fail(Failure::nth("cuInit", 1)));
    for selector in ["hip:*", "offload:*", "!cuda:*"] {
        assert_eq!(failing().env("SYCL_DEVICE_SELECTOR", selector).json().reasons(), [""; 0]);
    }
    let listing = through("", three_gpus()).env("SYCL_DEVICE_SELECTOR", "!offload:*").json();
    assert_eq!(mechanisms(&listing), ["direct", "builtin"]);
}
