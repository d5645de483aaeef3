use sycl::Mechanism::{Builtin, Direct, Liboffload, Ur};

use super::*;
use crate::options::Options;

fn row(job: &'static Entry, ratios: [f64; 2]) -> Row {
    let ours = ratios.map(|ratio| Time::Microseconds(200.0 * ratio)).to_vec();
    Row { job, work: job.work, ours, theirs: vec![Time::Microseconds(200.0)] }
}

fn report(rows: impl IntoIterator<Item = Row>) -> Report {
    Report {
        mechanisms: vec![Liboffload, Direct],
        peers: Peer::OF_GPU,
        rows: rows.into_iter().collect(),
    }
}

fn suite(ratios: [f64; 2]) -> Report {
    report(jobs::ALL.iter().filter(|job| job.in_suite(Peer::OF_GPU)).map(|job| row(job, ratios)))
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
        |row| row.theirs[0] = Time::Failed,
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
    entry.against_cuda.only_through = Some(Direct);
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

/// Each job that has a peer on the CPU, with its ratios against DPC++ and rayon.
fn on_cpu(ratios: impl Fn(&str) -> [f64; 2]) -> Report {
    let row = |job: &'static Entry| {
        let time = |(&peer, ratio)| {
            job.target(peer).map_or(Time::Absent, |_| Time::Microseconds(200.0 / ratio))
        };
        let theirs = Peer::OF_CPU.iter().zip(ratios(job.name)).map(time).collect();
        Row { job, work: job.work_on_cpu, ours: vec![Time::Microseconds(200.0)], theirs }
    };
    let rows = Options::default().jobs(Peer::OF_CPU).into_iter().map(row).collect();
    Report { mechanisms: vec![Builtin], peers: Peer::OF_CPU, rows }
}

#[test]
fn each_of_the_cpu_s_limits_holds_against_its_own_peer() {
    let limits = [
        ("tree_sum", 0, 1.10),
        ("tree_sum", 1, 1.10),
        ("mandelbrot", 0, 1.10),
        ("mandelbrot", 1, 0.25),
        ("nbody", 1, 0.25),
        ("black_scholes", 1, 0.25),
        ("launch", 0, 0.50),
        ("launch_wait", 0, 0.50),
        ("start", 0, 0.05),
        ("sort", 1, 0.70),
        ("scan", 1, 1.00),
    ];
    for (job, peer, limit) in limits {
        for (factor, passes) in [(0.99, true), (1.01, false)] {
            let mut ratios = [0.01; 2];
            ratios[peer] = limit * factor;
            let report = on_cpu(|name| if name == job { ratios } else { [0.01; 2] });
            assert_eq!(report.passed(), passes, "{job}");
            assert_eq!(report.table().contains("missed"), !passes, "{job}");
            assert_eq!(chart(&report).contains("missed"), !passes, "{job}");
        }
    }
}

#[test]
fn the_cpu_s_mean_has_a_limit_against_dpcpp_unless_that_is_absent() {
    let with_mean = |mean| {
        on_cpu(|name| if job(name).in_suite(Peer::OF_CPU) { [mean, 0.2] } else { [0.01; 2] })
    };
    assert!(with_mean(0.69).passed());
    let mut report = with_mean(0.71);
    assert!(!report.passed());
    report.rows.iter_mut().for_each(|row| row.theirs[0] = Time::Absent);
    assert!(report.passed());
}

#[test]
fn a_job_without_a_cuda_twin_is_left_out_on_a_gpu() {
    let has = |peers, name| Options::default().jobs(peers).iter().any(|job| job.name == name);
    assert!(has(Peer::OF_CPU, "tree_sum") && !has(Peer::OF_GPU, "tree_sum"));
    assert!(!job("tree_sum").in_suite(Peer::OF_GPU));
}

/// Each job that has a version in OpenCL C, with its ratios through `direct` and `ur`.
fn on_opencl(ratios: impl Fn(&str) -> [f64; 2]) -> Report {
    let jobs = Options::default().jobs(Peer::OF_OPENCL);
    let rows = jobs.into_iter().map(|job| row(job, ratios(job.name))).collect();
    Report { mechanisms: vec![Direct, Ur], peers: Peer::OF_OPENCL, rows }
}

#[test]
fn against_opencl_c_only_the_mean_has_a_limit() {
    for (ratios, passes) in [([1.24, 1.24], true), ([1.26, 1.0], false), ([1.0, 1.26], false)] {
        let report = on_opencl(|_| ratios);
        assert_eq!(report.passed(), passes);
        assert_eq!(report.table().matches("missed").count(), usize::from(!passes));
        assert_eq!(chart(&report).matches("missed").count(), usize::from(!passes));
    }
    let uneven = on_opencl(|name| match name {
        "spmv" => [3.0; 2],
        "launch" | "launch_wait" => [100.0; 2],
        _ => [1.0; 2],
    });
    assert!(uneven.passed() && !uneven.table().contains("missed"));
}

#[test]
fn the_suite_on_opencl_is_the_cpu_s() {
    for job in jobs::ALL {
        assert_eq!(job.in_suite(Peer::OF_OPENCL), job.in_suite(Peer::OF_CPU), "{}", job.name);
    }
}
