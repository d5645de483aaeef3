//! The time for each command of a backlog, from the first submission to the end of the one wait.
//!
//! Each measurement has a process of its own, so that none finds memory that another has warmed.

use std::process::{self, Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, thread};

use sycl::khr::command_barrier;
use sycl::prelude::*;

use crate::Result;

/// A cost that grew with the backlog would give 10.
const LIMIT: f64 = 2.0;
const ROUNDS: usize = 3;
/// A run is given up once it is this many times over the limit.
const PATIENCE: f64 = 2.0;
/// The seconds for each command, beyond which a short run is given up too.
const SLOWEST: f64 = 1e-3;
const CHILD: &str = "--measure";

#[derive(Clone, Copy)]
enum Work {
    Chain,
    Readers,
    Windows,
    Barriers,
    Panics,
    Tasks,
}

#[derive(Clone, Copy)]
enum Obstacle {
    None,
    Guard,
    Task,
}

const CASES: [(Work, Obstacle); 9] = [
    (Work::Chain, Obstacle::None),
    (Work::Chain, Obstacle::Guard),
    (Work::Chain, Obstacle::Task),
    (Work::Readers, Obstacle::Guard),
    (Work::Windows, Obstacle::None),
    (Work::Windows, Obstacle::Guard),
    (Work::Barriers, Obstacle::Guard),
    (Work::Panics, Obstacle::Guard),
    (Work::Tasks, Obstacle::Guard),
];

fn increment(queue: &Queue, data: &Window<usize>) -> sycl::Result<Event> {
    queue.parallel_for(1, kernel!([x = data.each_mut()] |_: Item| *x += 1))
}

fn expect(queue: &Queue, data: &Window<usize>, value: usize) -> sycl::Result<Event> {
    queue.single_task(kernel!([value, x = data.read()] || assert!(x[0] == value)))
}

impl Work {
    fn name(self) -> &'static str {
        match self {
            Self::Chain => "Launches that write one element",
            Self::Readers => "Launches that read it, then one that writes",
            Self::Windows => "Launches on scattered elements of one buffer",
            Self::Barriers => "Launches with a barrier after each",
            Self::Panics => "Launches that panic",
            Self::Tasks => "Host tasks that write one element",
        }
    }

    /// Submits command `at` of `count`.
    fn submit(self, queue: &Queue, data: &Buffer<usize>, at: usize, count: usize) -> Result<()> {
        /// A prime, so its multiples reach each element once.
        const STRIDE: usize = 2_654_435_761;
        match self {
            Self::Readers if at + 1 < count => expect(queue, data, 0),
            Self::Chain | Self::Readers => increment(queue, data),
            Self::Windows => {
                let place = at * STRIDE % count;
                increment(queue, &data.slice(place..place + 1)?)
            }
            Self::Barriers => command_barrier(queue).and_then(|()| increment(queue, data)),
            Self::Panics => expect(queue, data, 1),
            Self::Tasks => queue.host_task(data.each_mut(), |x| x[0] += 1),
        }?;
        Ok(())
    }

    /// Gives the time that `count` commands take, once their results are checked.
    fn run(self, obstacle: Obstacle, queue: &Queue, count: usize) -> Result<Duration> {
        let data = Buffer::zeroed(if let Self::Windows = self { count } else { 1 })?;
        let (release, released) = mpsc::channel::<()>();
        let guard = matches!(obstacle, Obstacle::Guard).then(|| data.host_write()).transpose()?;
        if let Obstacle::Task = obstacle {
            queue.host_task(data.each_mut(), move |_| _ = released.recv())?;
        }
        let start = Instant::now();
        (0..count).try_for_each(|at| self.submit(queue, &data, at, count))?;
        drop((guard, release));
        let outcome = queue.wait();
        let time = start.elapsed();

        let (done, expected) = match (self, outcome) {
            (Self::Panics, Err(error)) => (1 + error.others().len(), count),
            (_, Err(error)) => return Err(error.into()),
            (Self::Readers, Ok(())) => (data.host_read()?[0], 1),
            (_, Ok(())) => (data.host_read()?.iter().sum(), count),
        };
        if done == expected { Ok(time) } else { Err(format!("{done} of {expected} ran").into()) }
    }
}

/// Makes one measurement, if that is what this process was started for.
pub(crate) fn serve(arguments: &[String]) -> Option<Result<()>> {
    let [flag, case, count, most] = arguments else { return None };
    (flag == CHILD).then(|| {
        let &(work, obstacle) = CASES.get(case.parse::<usize>()?).ok_or("no such case")?;
        let (queue, count) = (Queue::new()?, count.parse()?);
        // This loads the kernels and starts the threads.
        work.run(obstacle, &queue, 100)?;
        if let Ok(patience) = Duration::try_from_secs_f64(most.parse::<f64>()? * count as f64) {
            thread::spawn(move || {
                thread::sleep(patience);
                println!("{}", f64::INFINITY);
                process::exit(0)
            });
        }
        println!("{}", work.run(obstacle, &queue, count)?.as_secs_f64() / count as f64);
        Ok(())
    })
}

/// The seconds for each command, or infinity if they come to more than `most`.
fn measure(case: usize, count: usize, most: f64) -> Result<f64> {
    let output = Command::new(env::current_exe()?)
        .args([CHILD.into(), case.to_string(), count.to_string(), most.to_string()])
        .stderr(Stdio::inherit())
        .output()?;
    let text = String::from_utf8(output.stdout)?;
    let figure = text.lines().next().filter(|_| output.status.success());
    Ok(figure.ok_or_else(|| format!("a measurement ended with {}", output.status))?.parse()?)
}

/// Prints the figures, and says whether they are within the limit.
pub(crate) fn report(many: usize) -> Result<bool> {
    let few = many.div_ceil(10);
    println!(
        "\n| Commands | Held up by | Each of {few}, µs | Each of {many}, µs | Ratio | Limit |"
    );
    println!("|---|---|--:|--:|--:|--:|");
    let mut is_within_limits = true;
    for (case, (work, obstacle)) in CASES.into_iter().enumerate() {
        let mut rounds = Vec::new();
        for _ in 0..ROUNDS {
            let short = measure(case, few, SLOWEST)?;
            let most = if short.is_finite() { short * LIMIT * PATIENCE } else { 0.0 };
            rounds.push([short, measure(case, many, most)?]);
        }
        let [short, long] = [0, 1].map(|side| {
            rounds.sort_by(|a, b| a[side].total_cmp(&b[side]));
            rounds[ROUNDS / 2][side] * 1e6
        });
        let obstacle = match obstacle {
            Obstacle::None => "nothing",
            Obstacle::Guard => "a guard",
            Obstacle::Task => "a host task",
        };
        let (name, ratio) = (work.name(), long / short);
        println!("| {name} | {obstacle} | {short:.2} | {long:.2} | {ratio:.2} | {LIMIT} |");
        is_within_limits &= ratio <= LIMIT;
    }
    Ok(is_within_limits)
}
