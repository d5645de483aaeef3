//! A library that is missing, wrong, failing or real. The CPU outlasts them all.

use std::env;

use offload_double::{Failure, Script};

use crate::harness::{CPU, SyclLs, items, three_gpus};

#[track_caller]
fn assert_only_the_cpu(sycl_ls: SyclLs, words: &[&str]) {
    let listing = sycl_ls.json();
    assert_eq!(listing.devices(), [CPU]);
    assert_eq!(listing.0["selectors"]["default"], CPU);
    listing.assert_one_skipped(words);
}

#[test]
fn a_missing_library_is_named() {
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/absent/libLLVMOffload.so");
    let sycl_ls = SyclLs::new().env("SYCL_LIBOFFLOAD_PATH", path);
    assert_only_the_cpu(sycl_ls, &[path, "SYCL_LIBOFFLOAD_PATH"]);
}

#[test]
fn a_file_that_is_no_library_is_named() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    let sycl_ls = SyclLs::new().env("SYCL_LIBOFFLOAD_PATH", path);
    assert_only_the_cpu(sycl_ls, &[path, "SYCL_LIBOFFLOAD_PATH"]);
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn another_library_is_refused_with_what_to_install() {
    let sycl_ls = SyclLs::new().env("SYCL_LIBOFFLOAD_PATH", "libm.so.6");
    assert_only_the_cpu(sycl_ls, &["lacks olInit", "install", "liboffload-22"]);
}

#[test]
fn a_failed_start_says_how_to_hide_the_faulty_gpu() {
    for started in [0, 2] {
        let sycl_ls = SyclLs::on(three_gpus().init_fails_after(started));
        assert_only_the_cpu(sycl_ls, &["olInit failed", "CUDA_VISIBLE_DEVICES"]);
    }
}

#[test]
fn a_failed_iteration_is_reported() {
    let sycl_ls = SyclLs::on(three_gpus().fail(Failure::nth("olIterateDevices", 1)));
    assert_only_the_cpu(sycl_ls, &["olIterateDevices failed"]);
}

#[test]
fn finding_no_gpu_says_which_drivers_are_needed() {
    assert_only_the_cpu(
        SyclLs::on(Script::new()),
        &["no GPU", "libcuda.so", "libhsa-runtime64.so"],
    );
}

#[test]
fn the_real_library_lists_its_gpus_or_says_that_it_has_none() {
    let mut sycl_ls = SyclLs::new();
    if let Some(path) = env::var_os("SYCL_LIBOFFLOAD_PATH") {
        sycl_ls = sycl_ls.env("SYCL_LIBOFFLOAD_PATH", path);
    }
    let listing = sycl_ls.json();
    assert_eq!(listing.devices().last().unwrap(), CPU);
    if listing.reasons().iter().any(|reason| reason.starts_with("cannot open liboffload")) {
        listing.assert_one_skipped(&["SYCL_LIBOFFLOAD_PATH"]);
        return test_skip::skip("liboffload", "version 22 is not installed");
    }
    let platforms = items(&listing.0["platforms"]).filter(|it| it["mechanism"] == "liboffload");
    let devices = Vec::from_iter(platforms.flat_map(|platform| items(&platform["devices"])));
    if devices.is_empty() {
        listing.assert_one_skipped(&["found no GPU"]);
    }
    for device in devices {
        assert_eq!(device["device_type"], "gpu");
        assert!(device["max_work_group_size"].as_u64() >= Some(256), "{device}");
        assert!(device["local_mem_size"].as_u64() >= Some(32 << 10), "{device}");
    }
}
