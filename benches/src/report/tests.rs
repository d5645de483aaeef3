use sycl::Mechanism::{Direct, Liboffload};

use super::*;

fn row(job: &'static Entry, ratios: [f64; 2]) -> Row {
    let ours = ratios.map(|ratio| Time::Microseconds(200.0 * ratio)).to_vec();
    Row { job, work: job.work.into(), ours, theirs: Time::Microseconds(200.0) }
}

fn report(rows: impl IntoIterator<Item = Row>) -> Report {
    Report { mechanisms: vec![Liboffload, Direct], rows: rows.into_iter().collect() }
}

fn suite(ratios: [f64; 2]) -> Report {
    report(jobs::ALL.iter().filter(|job| job.target.in_suite).map(|job| row(job, ratios)))
}

fn job(name: &str) -> &'static Entry {
    Entry::named(name).unwrap()
}

#[test]
fn the_whole_suite_s_mean_has_a_limit_through_each_mechanism() {
    assert!(suite([0.99, 1.0]).passed());
    assert!(!suite([1.01, 0.9]).passed());
    assert!(!suite([0.9, 1.01]).passed());

    let mut part = suite([1.01, 1.01]);
    part.rows.pop();
    assert!(part.passed());
}

#[test]
fn one_slow_or_failed_job_fails_the_run() {
    let spoilers: [fn(&mut Row); 3] = [
        |row| row.ours[1] = Time::Microseconds(221.0),
        |row| row.ours[0] = Time::Failed,
        |row| row.theirs = Time::Failed,
    ];
    for spoil in spoilers {
        let mut report = suite([0.5, 0.5]);
        spoil(&mut report.rows[3]);
        assert!(!report.passed());
    }
}

#[test]
fn a_limit_can_hold_for_one_mechanism() {
    let mut entry = *job("launch");
    entry.target.only_through = Some(Direct);
    let entry = Box::leak(Box::new(entry));
    assert!(report([row(entry, [3.0, 1.0])]).passed());
    assert!(!report([row(entry, [1.0, 3.0])]).passed());
}

#[test]
fn the_table_and_chart_mark_a_miss_and_summarise_only_the_suite() {
    let rows = [("add", [0.5, 1.0]), ("mul", [2.0, 0.25]), ("triad_float4", [1.051, 1.0])];
    let report = report(rows.map(|(name, ratios)| row(job(name), ratios)));
    let table = report.table();
    let lines: Vec<Vec<_>> =
        table.lines().map(|it| it.split('|').map(str::trim).collect()).collect();
    let figures: Vec<_> = lines[2..].iter().map(|it| [it[1], it[6], it[8], it[9]]).collect();
    let expected = [
        ["`add`", "0.50", "1.00", "1.10"],
        ["`mul`", "**2.000, missed**", "0.25", "1.10"],
        ["**Geometric mean**", "1.00", "0.50", ""],
        ["**Worst**", "**2.000, missed**", "1.00", "1.10"],
        ["`triad_float4`", "**1.051, missed**", "1.00", "1.05"],
    ];
    assert_eq!(figures, expected);
    assert_eq!(chart(&report).matches(" missed<").count(), 2);
}
