//! Times what the device compiler adds to a build, and fails if that is above a limit.
//!
//! `cargo run --release -p benches --bin build-time` runs every job; add `-- small`, `large` or `first`
//! for one. It needs an idle machine, and fetches `rayon`.

mod project;

use std::env;
use std::process::ExitCode;

use crate::project::{Project, Result};

/// Each time is the median of this many, taken in turn with the peer's.
const RUNS: usize = 3;
/// The default, on a machine without AMD's GPUs.
const TARGETS: &str = "host,ptx,spirv";
const JOBS: [&str; 3] = ["small", "large", "first"];

fn main() -> Result<ExitCode> {
    let chosen: Vec<_> = env::args().skip(1).collect();
    if let Some(name) = chosen.iter().find(|name| !JOBS.contains(&name.as_str())) {
        return Err(format!("there is no job `{name}`; the jobs are {}", JOBS.join(", ")).into());
    }
    println!(
        "| Job | Profile | With images, s | Peer, s | Ratio | Limit |\n|---|---|--:|--:|--:|--:|"
    );
    let mut status = ExitCode::SUCCESS;
    for job in JOBS.into_iter().filter(|job| chosen.is_empty() || chosen.iter().any(|c| c == job)) {
        for profile in ["dev", "release"] {
            let ([ours, peer], limit) = match job {
                "small" => {
                    let times = rebuilds(Project::small, profile)?;
                    (times, f64::max(3.0, 1.0 + 1.0 / times[1]))
                }
                "large" => (rebuilds(Project::large, profile)?, 2.5),
                _ => (first_builds(profile)?, 4.0),
            };
            let ratio = ours / peer;
            println!("| {job} | {profile} | {ours:.2} | {peer:.2} | {ratio:.2} | {limit:.1} |");
            if ratio > limit {
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}

/// The seconds after an edit to a kernel, with images and without.
fn rebuilds(write: fn(&'static str) -> Result<Project>, profile: &str) -> Result<[f64; 2]> {
    let mut projects = [write(TARGETS)?, write("none")?];
    for project in &projects {
        project.build(profile)?;
    }
    medians(|side| {
        projects[side].edit_kernel()?;
        projects[side].build(profile)
    })
}

/// The seconds from an empty target folder, with `sycl` and with the peer's dependencies.
fn first_builds(profile: &str) -> Result<[f64; 2]> {
    let projects = [Project::small(TARGETS)?, Project::with_rayon_and_serde()?];
    medians(|side| {
        projects[side].clean()?;
        projects[side].build(profile)
    })
}

fn medians(mut time: impl FnMut(usize) -> Result<f64>) -> Result<[f64; 2]> {
    let mut times = [[0.0; RUNS]; 2];
    for run in 0..RUNS {
        for (side, times) in times.iter_mut().enumerate() {
            times[run] = time(side)?;
        }
    }
    Ok(times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[RUNS / 2]
    }))
}
