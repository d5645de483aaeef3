//! What `SYCL_CHECK=1` costs, over the plain form.

use sycl::Mechanism;

use crate::batches::median;
use crate::job::{Entry, Plan};
use crate::peers::Peer;
use crate::report::markdown;
use crate::worker::{Run, Worker};
use crate::{Result, jobs};

const LIMIT: f64 = 50.0;
const ROUNDS: usize = 3;

/// With no `names`, it times the suite, the scan and the sort.
pub(crate) fn checking(names: &[&str]) -> Result<()> {
    let is_usual =
        |job: &&Entry| job.in_suite(Peer::OF_CPU) || ["scan", "sort"].contains(&job.name);
    let jobs = match names {
        [] => Vec::from_iter(jobs::ALL.iter().filter(is_usual)),
        _ => names.iter().map(|name| Entry::named(name)).collect::<Result<_>>()?,
    };
    let mut sides = ["0", "1"].map(|is_on| {
        Worker::new(Mechanism::Builtin, None)
            .with("SYCL_CPU_IMAGES", "none")
            .with("SYCL_CHECK", is_on)
    });
    println!("Device: {}.\n", sides[0].describe()?.name);

    let heading = ["Job", "Work", "Plain, µs", "Checked, µs", "Ratio"];
    let (mut rows, mut worst) = (vec![heading.map(String::from).to_vec()], 0f64);
    for job in jobs {
        let (plan, mut times) = (Plan { launches: 1, ..job.on_cpu }, [Vec::new(), Vec::new()]);
        for _ in 0..ROUNDS {
            for (side, times) in sides.iter_mut().zip(&mut times) {
                times.push(side.run(Run { job: job.name.into(), plan, batches: 1, peer: None })?);
            }
        }
        let [plain, checked] = times.map(median);
        worst = worst.max(checked / plain);
        let figures =
            [format!("{plain:.0}"), format!("{checked:.0}"), format!("{:.1}", checked / plain)];
        rows.push(
            [format!("`{}`", job.name), job.work_on_cpu.into()]
                .into_iter()
                .chain(figures)
                .collect(),
        );
    }
    print!("{}", markdown(&rows, 2));
    if worst > LIMIT {
        return Err(format!(
            "checking takes up to {worst:.1} times as long, and the limit is {LIMIT}"
        )
        .into());
    }
    Ok(())
}
