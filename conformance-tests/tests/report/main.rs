//! `--report` and `--markdown`. Started again with [`AS_SUITE`], this binary is the harness on `areas`.

#![allow(unexpected_cfgs, reason = "`inventory::submit!` names systems that rustc does not know")]

mod areas;
#[path = "../../src/harness.rs"]
mod harness;
#[path = "../../src/khronos.rs"]
mod khronos;
#[path = "../../src/options.rs"]
mod options;
#[path = "../../src/report.rs"]
mod report;

use std::process::{Command, ExitCode};
use std::{env, fs};

use libtest_mimic::{Arguments, Trial};
use serde_json::{Value, json};
use sycl::prelude::*;

use crate::report::{Record, Report, Status};

const AS_SUITE: &str = "SYCL_TEST_AS_SUITE";
const CPU: &str = "native_cpu_0";

macro_rules! trials {
    ($($test:ident),*) => {
        vec![$(Trial::test(stringify!($test), || {
            $test();
            Ok(())
        })),*]
    };
}

fn main() -> ExitCode {
    if env::var_os(AS_SUITE).is_some() {
        return harness::run();
    }
    let trials = trials![
        the_report_has_every_result_even_when_tests_fail,
        the_table_is_alone_on_stdout_with_khronos_areas_first,
        both_outputs_follow_the_filters,
        an_unwritable_report_is_refused_before_any_test,
        each_device_that_ran_has_a_column
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// The exit code, standard output and standard error.
fn suite(arguments: &[&str]) -> (i32, String, String) {
    let output = Command::new(env::current_exe().unwrap())
        .args(arguments)
        .envs([(AS_SUITE, "1"), ("SYCL_DEVICE_SELECTOR", "native_cpu:*")])
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

/// A path at which there is no file.
fn scratch(name: &str) -> String {
    let path = format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"));
    let _ = fs::remove_file(&path);
    path
}

fn read(path: &str) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn cpu_name() -> String {
    let is_native = |device: &Device| format!("{}_{}", device.backend(), device.index()) == CPU;
    let device = Device::all().unwrap().into_iter().find(is_native).unwrap();
    device.get_info::<info::device::Name>().unwrap()
}

fn the_report_has_every_result_even_when_tests_fail() {
    let path = scratch("every-result.json");
    let (code, stdout, _) = suite(&["--report", &path]);
    assert!(code == 101 && stdout.contains("1 passed; 2 failed; 1 ignored"), "{stdout}");
    let report = read(&path);
    let error = report["results"][1]["reason"].as_str().unwrap();
    assert!(error.contains("areas.rs:") && error.contains("Invalid"), "{error}");
    let expected = json!({
        "devices": { CPU: cpu_name() },
        "results": [
            { "device": CPU, "area": "barriers", "test": "panics", "status": "failed",
              "reason": "test panicked: as \"planned\"" },
            { "device": CPU, "area": "barriers", "test": "returns_an_error", "status": "failed",
              "reason": error },
            { "device": CPU, "area": "queue", "test": "prints", "status": "passed" },
            { "device": CPU, "area": "queue", "test": "skips", "status": "skipped",
              "reason": "no such aspect" },
        ],
    });
    assert_eq!(report, expected);
}

fn the_table_is_alone_on_stdout_with_khronos_areas_first() {
    let (code, stdout, stderr) = suite(&["--markdown"]);
    let rows = "| `queue` | 1 passed, 0 failed, 1 skipped |\n\
                | `barriers` | 0 passed, 2 failed, 0 skipped |\n";
    assert_eq!((code, stdout), (101, format!("| Area | {} |\n|---|---|\n{rows}", cpu_name())));
    assert!(stderr.contains("a test's own output") && stderr.contains("2 failed"), "{stderr}");
}

fn both_outputs_follow_the_filters() {
    let path = scratch("filtered.json");
    let (code, stdout, _) =
        suite(&["::queue::", "--markdown", "--skip", "skips", &format!("--report={path}")]);
    let rows: Vec<_> = stdout.lines().skip(2).collect();
    assert_eq!((code, rows), (0, vec!["| `queue` | 1 passed, 0 failed, 0 skipped |"]));
    let only = json!({ "device": CPU, "area": "queue", "test": "prints", "status": "passed" });
    assert_eq!(read(&path)["results"], json!([only]));
}

fn an_unwritable_report_is_refused_before_any_test() {
    let path = scratch("no-such-folder/report.json");
    let (code, stdout, stderr) = suite(&["--report", &path]);
    assert_eq!((code, &*stdout), (1, ""));
    assert!(stderr.starts_with(&format!("error: cannot write the report to `{path}`")), "{stderr}");
}

fn each_device_that_ran_has_a_column() {
    let devices = [("cuda_0", "Twin"), ("cuda_1", "Twin"), ("hip_0", "Idle"), (CPU, "A|B")];
    let record =
        |device: &str, status| Record { device: device.into(), area: "id", test: "any", status };
    let report = Report {
        devices: devices.map(|(label, name)| (label.into(), name.into())).into(),
        results: vec![
            record("cuda_0", Status::Passed),
            record("cuda_1", Status::Failed("wrong".into())),
            record(CPU, Status::Skipped("absent")),
        ],
    };
    let mut table = Vec::new();
    report.write_markdown(&mut table).unwrap();
    assert_eq!(
        String::from_utf8(table).unwrap(),
        "| Area | Twin (`cuda_0`) | Twin (`cuda_1`) | A\\|B |\n|---|---|---|---|\n\
         | `id` | 1 passed, 0 failed, 0 skipped | 0 passed, 1 failed, 0 skipped \
         | 0 passed, 0 failed, 1 skipped |\n"
    );
}
