//! Which devices are listed, and why others are not.

use std::{env, fs};

use crate::harness::{Child, Folder, has_opencl, has_ur};

#[test]
fn a_driver_that_cannot_be_loaded_leaves_the_cpu() {
    let vendors = Folder::new();
    fs::write(vendors.0.join("missing.icd"), "/nonexistent/libdriver.so").unwrap();
    fs::write(vendors.0.join("hollow.icd"), vendors.library("").as_os_str().as_encoded_bytes())
        .unwrap();
    let listing =
        Child::listing().env("OCL_ICD_VENDORS", &vendors.0).env("OCL_ICD_FILENAMES", "").list();
    assert_eq!((listing.devices.len(), &*listing.default), (1, "native_cpu"), "{listing:?}");
    assert_eq!(listing.skipped_for(&["direct", "OpenCL", "install"]), 1, "{listing:?}");
}

#[test]
fn a_platform_that_fails_is_skipped_and_the_rest_are_listed() {
    if has_opencl() {
        let (all, rest) =
            (Child::listing().list(), Child::listing().fault("first-platform-fails").list());
        assert_eq!(rest.skipped_for(&["clGetDeviceIDs failed", "error -6"]), 1, "{rest:?}");
        let names = |devices: &[&str]| {
            Vec::from_iter(devices.iter().map(|it| it.split_once(' ').unwrap().1.to_owned()))
        };
        assert!(names(&all.opencl()).ends_with(&names(&rest.opencl())), "{all:?} {rest:?}");
        assert!(rest.opencl().first().is_none_or(|first| first.starts_with("opencl:0")));
    }
}

#[test]
fn a_device_is_skipped_with_what_it_lacks() {
    if has_opencl() {
        let count = Child::listing().list().opencl().len();
        for (fault, reason) in [
            ("queries-fail", "clGetDeviceInfo failed"),
            ("no-cl_khr_int64_base_atomics", "64-bit atomics"),
            ("no-subnormals", "subnormal"),
        ] {
            let listing = Child::listing().fault(fault).list();
            assert!(listing.skipped_for(&[reason]) >= count, "{listing:?}");
            assert_eq!((listing.devices.len(), &*listing.default), (1, "native_cpu"));
        }
    }
}

#[test]
fn only_a_gpu_is_preferred_to_the_native_cpu() {
    if has_opencl() {
        let cpus = Child::listing().env("SYCL_DEVICE_SELECTOR", "*:cpu").list();
        assert_eq!(cpus.default, "native_cpu");
        assert_eq!(Child::listing().fault("is-gpu").list().default, "opencl");
    }
}

#[test]
fn liboffload_hides_no_driver() {
    if has_opencl() {
        let all =
            Child::listing().env("SYCL_MECHANISM", "").env("SYCL_DEVICE_SELECTOR", "*:*").list();
        assert_eq!(all.opencl(), Child::listing().list().opencl());
    }
}

#[test]
fn a_device_that_both_mechanisms_reach_is_listed_once() {
    if has_opencl() && has_ur() {
        let list = |mechanisms| Child::listing().env("SYCL_MECHANISM", mechanisms).list();
        let (direct, ur_first) = (list("direct"), list("ur,direct"));
        assert_eq!(list("direct,ur").opencl(), direct.opencl());
        assert!(ur_first.opencl().iter().any(|device| device.contains(" ur ")), "{ur_first:?}");
        let mut same =
            Vec::from_iter(ur_first.opencl().iter().map(|it| it.replacen(" ur ", " direct ", 1)));
        same.sort();
        assert_eq!(same, direct.opencl());
    }
}

#[test]
fn another_unified_runtime_is_refused_before_any_call() {
    let folder = Folder::new();
    let library = |version: &str, function: &str| {
        let [source, script, library] =
            ["c", "map", "so"].map(|kind| folder.0.join(format!("{function}{version}.{kind}")));
        let functions = ["urLoaderInit", function]
            .map(|name| format!("void {name}(void) {{ __builtin_trap(); }}"));
        fs::write(&source, functions.concat()).unwrap();
        fs::write(&script, format!("{version} {{ global: *; }};")).unwrap();
        let mut cc = std::process::Command::new(env::var_os("CC").unwrap_or("cc".into()));
        cc.args(["-shared", "-fPIC", &format!("-Wl,--version-script={}", script.display()), "-o"]);
        assert!(cc.args([&library, &source]).status().unwrap().success());
        library
    };
    for (path, reason) in [
        (library("LIBUR_LOADER_0.13", "urAdapterGet"), "not version 0.12"),
        (library("", "urAdapterGet"), "not version 0.12"),
        (library("LIBUR_LOADER_0.12", "urEnqueueKernelLaunchWithArgsExp"), "functions differ"),
        (folder.0.join("absent.so"), "cannot open"),
    ] {
        let listing =
            Child::listing().env("SYCL_MECHANISM", "ur").env("SYCL_UR_PATH", &path).list();
        assert_eq!(
            listing.skipped_for(&[reason, path.to_str().unwrap(), "SYCL_UR_PATH"]),
            1,
            "{listing:?}"
        );
        assert_eq!(listing.devices.len(), 1);
    }
}
