//! Runs a test again in a child, with the variables that it needs.

use std::collections::BTreeSet;
use std::panic::Location;
use std::process::Command;
use std::{env, fs, thread};

pub(crate) use sycl::MemoryOrder::*;
pub(crate) use sycl::prelude::*;

const CHILD: &str = "SYCL_TEST_CHILD";

/// Two groups, each of two sub-groups.
pub(crate) fn two_groups() -> NdRange {
    NdRange::new(128, 64)
}

pub(crate) fn zeros(count: usize) -> Buffer<u32> {
    Buffer::from(vec![0; count])
}

/// In a child, it runs `body`, and gives nothing.
pub(crate) fn parent_of(body: impl FnOnce()) -> Option<Parent> {
    if env::var_os(CHILD).is_none() {
        return Some(Parent);
    }
    body();
    None
}

pub(crate) struct Parent;

impl Parent {
    /// What a child with these variables prints between `[[` and `]]`.
    pub(crate) fn run(&self, variables: &[(&str, &str)]) -> String {
        let mut child = Command::new(env::current_exe().unwrap());
        child.args(["--exact", thread::current().name().unwrap(), "--nocapture"]);
        child.envs([(CHILD, "1"), ("SYCL_CHECK", "1"), ("SYCL_DEVICE_SELECTOR", "native_cpu:*")]);
        let output = child.envs(variables.iter().copied()).output().unwrap();
        let [text, errors] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
        assert!(
            output.status.success() && text.contains("1 passed"),
            "{variables:?}:\n{text}{errors}"
        );
        let said = text.split_once("[[").and_then(|(_, rest)| rest.rsplit_once("]]"));
        said.map_or("", |(said, _)| said).into()
    }
}

pub(crate) fn with_seeds(count: u64, test: impl FnOnce(&Queue)) {
    if let Some(parent) = parent_of(|| test(&Queue::new().unwrap())) {
        (0..count).for_each(|seed| _ = parent.run(&[("SYCL_CHECK_SEED", &seed.to_string())]));
    }
}

/// Nothing is reported, and the test's own assertions hold.
pub(crate) fn innocent(test: impl FnOnce(&Queue) -> sycl::Result<()>) {
    with_seeds(4, |queue| test(queue).and_then(|()| queue.wait()).unwrap());
}

/// The report has each of the `phrases`.
#[track_caller]
pub(crate) fn planted(phrases: &[&str], launch: impl Fn(&Queue, bool) -> sycl::Result<Event>) {
    planted_with_seeds(4, phrases, launch);
}

#[track_caller]
pub(crate) fn planted_with_seeds(
    count: u64,
    phrases: &[&str],
    launch: impl Fn(&Queue, bool) -> sycl::Result<Event>,
) {
    let test = Location::caller();
    with_seeds(count, |queue| {
        launch(queue, true).unwrap().wait().expect("the mended kernel");
        let error = launch(queue, false).unwrap().wait().expect_err("the bug was missed");
        let report = error.to_string();
        assert_eq!(error.code(), Errc::Kernel, "{report}");
        let seed = format!("SYCL_CHECK_SEED={} ", env::var("SYCL_CHECK_SEED").unwrap());
        for phrase in phrases.iter().chain(&[&*seed]) {
            assert!(report.contains(phrase), "`{phrase}` is not in: {report}");
        }
        assert_eq!(lines_named(&report, test.file()), lines_marked(test), "{report}");
    });
}

fn lines_named(report: &str, file: &str) -> BTreeSet<usize> {
    let line = |rest: &str| rest.split(':').next().unwrap().parse().unwrap();
    report.split(&format!("{file}:")).skip(1).map(line).collect()
}

/// From the caller to the end of its function.
fn lines_marked(test: &Location<'_>) -> BTreeSet<usize> {
    let source = fs::read_to_string(test.file()).unwrap();
    let lines =
        source.lines().zip(1..).skip(test.line() as usize).take_while(|(line, _)| *line != "}");
    lines.filter(|(line, _)| line.ends_with("// here")).map(|(_, number)| number).collect()
}
