//! Runs the suite's binary under `cargo test`, with the same arguments and the same report.
//!
//! Then it does so again on the CPU without its images, as where none can be made, and on the checking
//! device, which must report nothing.

use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let plain_rust = [("SYCL_DEVICE_SELECTOR", "native_cpu:*"), ("SYCL_CPU_IMAGES", "none")];
    let checking = [plain_rust[0], ("SYCL_CHECK", "1"), ("SYCL_CHECK_SEED", "1")];
    for variables in [&[][..], &plain_rust, &checking] {
        let status = Command::new(env!("CARGO_BIN_EXE_conformance-tests"))
            .args(std::env::args_os().skip(1))
            .envs(variables.iter().copied())
            .status()
            .expect("Cargo builds the suite before this test");
        if !status.success() {
            eprintln!("with {variables:?}, the device suite ended with {status}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
