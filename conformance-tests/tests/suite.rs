//! Runs the suite's binary under `cargo test`, with the same arguments and the same report.

use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let status = Command::new(env!("CARGO_BIN_EXE_conformance-tests"))
        .args(std::env::args_os().skip(1))
        .status()
        .expect("Cargo builds the suite before this test");
    if status.success() {
        return ExitCode::SUCCESS;
    }
    eprintln!("the device suite ended with {status}");
    ExitCode::FAILURE
}
