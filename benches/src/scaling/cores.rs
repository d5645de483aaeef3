//! How much faster Mandelbrot is on all the cores than on one.

use std::collections::HashSet;
use std::fs;

use sycl::Partition;
use sycl::prelude::*;

use super::{in_turns, queue_on, time_job};
use crate::Result;
use crate::job::Entry;
use crate::report::markdown;

/// The least speed-up for each physical core: 12 on 16 of them.
const EFFICIENCY: f64 = 0.75;

pub(crate) fn cores() -> Result<()> {
    let cpu = Device::select(cpu_selector)?;
    let units = cpu.get_info::<info::device::MaxComputeUnits>()? as usize;
    let physical = physical_cores().map_or(units, |cores| cores.min(units));
    let name = cpu.get_info::<info::device::Name>()?;
    println!("Device: {name}, with {units} compute units on {physical} physical cores.\n");

    let job = Entry::named("mandelbrot")?;
    let core = &cpu.create_sub_devices(Partition::ByCounts(&[1]))?[0];
    let queues = [queue_on(core)?, queue_on(&cpu)?];
    let [one, all] = in_turns(queues, |queue| time_job(job, queue, job.on_cpu))?;
    let (speed_up, least) = (one / all, EFFICIENCY * physical as f64);

    let heading = ["Job", "Work", "One core, µs", "All, µs", "Speed-up", "At least"];
    let mut cells = vec![format!("`{}`", job.name), job.work_on_cpu.into()];
    cells.extend([one, all].map(|time| format!("{time:.0}")));
    cells.extend([speed_up, least].map(|figure| format!("{figure:.2}")));
    print!("{}", markdown(&[heading.map(String::from).to_vec(), cells], 2));
    if speed_up < least {
        return Err("the speed-up is below its limit".into());
    }
    Ok(())
}

/// How many there are under the hardware threads that this process may use, if Linux says.
fn physical_cores() -> Option<usize> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let allowed = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:"))?;
    let mut cores = HashSet::new();
    for run in allowed.trim().split(',') {
        let (first, last) = run.split_once('-').unwrap_or((run, run));
        for thread in first.parse::<usize>().ok()?..=last.parse().ok()? {
            let siblings = format!("/sys/devices/system/cpu/cpu{thread}/topology/thread_siblings");
            cores.insert(fs::read_to_string(siblings).ok()?);
        }
    }
    Some(cores.len())
}
