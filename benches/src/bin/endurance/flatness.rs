//! The resident set during many launches from many threads, on queues that are never waited for.

use std::{fs, mem, thread};

use sycl::prelude::*;

use crate::Result;

const THREADS: usize = 8;
const STAGES: usize = 10;
/// A thread runs at most two batches ahead of the device, since what is queued must take memory.
const BATCH: usize = 256;
/// Room for the queues' longest backlogs, but not for two bytes from each of nine million launches.
const LIMIT_MIB: f64 = 16.0;

fn resident_mib() -> Result<f64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    let kibibytes = line.and_then(|line| line.trim().strip_suffix(" kB"));
    Ok(kibibytes.ok_or("Linux gives no resident set")?.parse::<f64>()? / 1024.0)
}

/// The last launch of each batch adds to `common`, and so depends on other queues.
fn launch(
    count: usize,
    queue: &Queue,
    [step, own, common]: [&Buffer<usize>; 3],
) -> sycl::Result<()> {
    let mut earlier = Event::default();
    for at in 1..=count {
        let ends_batch = at % BATCH == 0;
        let sum = if ends_batch { common } else { own };
        let add = kernel!([step = step.read(), sum = sum.each_mut()] |_: Item| *sum += step[0]);
        let event = queue.parallel_for(1, add)?;
        if ends_batch {
            mem::replace(&mut earlier, event).wait()?;
        }
    }
    Ok(())
}

/// Prints the figures, and says whether they are within the limit.
pub(crate) fn report(device: &Device, launches: usize) -> Result<bool> {
    let each = launches.div_ceil(STAGES * THREADS);
    let queues = (0..THREADS / 2).map(|_| Queue::with_device(device));
    let queues = queues.collect::<sycl::Result<Vec<_>>>()?;
    let (step, sums) = (Buffer::from([1]), [(); THREADS + 1].map(|()| Buffer::from([0])));
    let [common, owns @ ..] = &sums;

    let mut resident = Vec::new();
    for _ in 0..STAGES {
        thread::scope(|scope| {
            let threads = owns.iter().zip(queues.iter().cycle()).map(|(own, queue)| {
                let buffers = [&step, own, common];
                scope.spawn(move || launch(each, queue, buffers))
            });
            Vec::from_iter(threads).into_iter().try_for_each(|it| it.join().expect("no panic"))
        })?;
        resident.push(resident_mib()?);
    }
    let launched = each * STAGES * THREADS;
    let counted = sums.iter().map(|sum| Ok(sum.host_read()?[0])).sum::<sycl::Result<usize>>()?;
    if counted != launched {
        return Err(format!("{counted} of {launched} launches ran").into());
    }

    let (first, most) = (resident[0], resident.iter().copied().fold(0.0, f64::max));
    println!(
        "\n| Launches | Resident after a tenth, MiB | At most, after any tenth | Growth | Limit |\n\
         |--:|--:|--:|--:|--:|\n| {launched} | {first:.1} | {most:.1} | {:.1} | {LIMIT_MIB} |",
        most - first
    );
    Ok(most - first <= LIMIT_MIB)
}
