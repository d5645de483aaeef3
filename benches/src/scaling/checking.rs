//! What `SYCL_CHECK=1` costs, over the plain form.

use sycl::Mechanism;

use crate::Result;
use crate::batches::median;
use crate::job::{Entry, Plan};
use crate::report::markdown;
use crate::worker::{Run, Worker};

const LIMIT: f64 = 50.0;
const ROUNDS: usize = 3;

/// The jobs, at sizes that the plain form's fibers get through quickly.
const SIZES: [(&str, usize); 14] = [
    ("black_scholes", 1 << 20),
    ("dot", 1 << 23),
    ("histogram", 1 << 22),
    ("mandelbrot", 512),
    ("matmul", 256),
    ("nbody", 4096),
    ("scan", 1 << 22),
    ("sort", 1 << 20),
    ("stencil", 2048),
    ("sub_group_sum", 1 << 18),
    ("transpose", 1024),
    ("tree_sum", 1 << 18),
    ("triad", 1 << 23),
    ("triad_shared", 1 << 22),
];

pub(crate) fn checking() -> Result<()> {
    let mut sides = ["0", "1"].map(|is_on| {
        Worker::new(Mechanism::Builtin, None)
            .with("SYCL_CPU_IMAGES", "none")
            .with("SYCL_CHECK", is_on)
    });
    println!("Device: {}.\n", sides[0].describe()?.name);

    let heading = ["Job", "Size", "Plain, µs", "Checked, µs", "Ratio"];
    let (mut rows, mut worst) = (vec![heading.map(String::from).to_vec()], 0f64);
    for (name, size) in SIZES {
        let job = Entry::named(name)?;
        let (plan, mut times) = (Plan { size, launches: 1 }, [Vec::new(), Vec::new()]);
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
            [format!("`{}`", job.name), size.to_string()].into_iter().chain(figures).collect(),
        );
    }
    print!("{}", markdown(&rows, 1));
    if worst > LIMIT {
        return Err(format!(
            "checking takes up to {worst:.1} times as long, and the limit is {LIMIT}"
        )
        .into());
    }
    Ok(())
}
