//! The suite has every area of the Khronos suite that applies.

#[path = "../src/khronos.rs"]
mod khronos;

use std::process::Command;

#[test]
fn every_khronos_area_has_a_test() {
    let output = Command::new(env!("CARGO_BIN_EXE_conformance-tests"))
        .arg("--list")
        .env("SYCL_DEVICE_SELECTOR", "native_cpu:*")
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let list = String::from_utf8(output.stdout).unwrap();
    let has_test = |area| list.lines().any(|name| name.split("::").nth(1) == Some(area));
    let missing: Vec<_> = khronos::AREAS.into_iter().filter(|&area| !has_test(area)).collect();
    assert!(missing.is_empty(), "{} areas have no test: {missing:?}", missing.len());
}
