//! The sides of a comparison on this machine, and the turns that they take.

use std::thread;

use sycl::Mechanism;

use crate::Result;
use crate::job::Entry;
use crate::options::{GPU_MECHANISMS, Options};
use crate::peer::{Libraries, Nvcc};
use crate::report::{Row, Time};
use crate::timing::median;
use crate::worker::{Card, Run, Worker};

pub(crate) struct Sides {
    pub(crate) card: Card,
    ours: Vec<Worker>,
    /// The error is why this machine can have no peer, which does not fail the run.
    peer: std::result::Result<Peer, &'static str>,
    once: bool,
}

struct Peer {
    worker: Worker,
    libraries: Libraries,
    nvcc: Nvcc,
}

impl Sides {
    pub(crate) fn start(options: &Options) -> Result<Self> {
        let (card, mut ours) = reach_a_card(options.mechanism)?;
        if options.once {
            // The kernels are the same through each.
            ours.truncate(1);
        }
        let peer = if card.is_cuda {
            Nvcc::find()?.ok_or("there is no `nvcc` on PATH").map(|nvcc| Peer {
                worker: Worker::new(Mechanism::Builtin),
                libraries: nvcc.compile(&options.jobs),
                nvcc,
            })
        } else {
            Err("this is not a CUDA device")
        };
        Ok(Self { card, ours, peer, once: options.once })
    }

    pub(crate) fn mechanisms(&self) -> Vec<Mechanism> {
        self.ours.iter().map(|worker| worker.mechanism).collect()
    }

    pub(crate) fn describe_peer(&self) -> String {
        match &self.peer {
            Ok(peer) => peer.nvcc.to_string(),
            Err(why) => format!("none, as {why}, so no limit is checked"),
        }
    }

    /// A side that fails is reported at once. The others still say something, so they run.
    pub(crate) fn measure(&mut self, job: &'static Entry) -> Row {
        let plan = if self.card.is_gpu { job.on_gpu } else { job.on_cpu };
        let request = |peer| Run { job: job.name.to_owned(), plan, once: self.once, peer };
        let mut ours = vec![Rounds::default(); self.ours.len()];
        let mut theirs = Rounds::default();
        for _ in 0..if self.once { 1 } else { job.rounds } {
            for (turn, (worker, rounds)) in self.ours.iter_mut().zip(&mut ours).enumerate() {
                rounds.add(job, &worker.mechanism.to_string(), || worker.run(request(None)));
                // Second, the peer is next in time to both mechanisms.
                if let (0, Ok(Peer { worker, libraries, .. })) = (turn, &mut self.peer) {
                    theirs.add(job, "the peer", || {
                        worker.run(request(Some((libraries[job.name].clone()?, self.card.index))))
                    });
                }
            }
        }
        let work = if self.card.is_gpu { job.work.into() } else { format!("size {}", plan.size) };
        Row { job, work, ours: ours.into_iter().map(Rounds::time).collect(), theirs: theirs.time() }
    }
}

/// One side's times for a job.
#[derive(Clone, Default)]
struct Rounds {
    times: Vec<f64>,
    failed: bool,
}

impl Rounds {
    fn add(&mut self, job: &Entry, side: &str, run: impl FnOnce() -> Result<f64>) {
        if self.failed {
            return;
        }
        match run() {
            Ok(time) => self.times.push(time),
            Err(error) => {
                eprintln!("error: {}, {side}: {error}", job.name);
                self.failed = true;
            }
        }
    }

    fn time(self) -> Time {
        match self {
            Self { failed: true, .. } => Time::Failed,
            Self { times, .. } if times.is_empty() => Time::Absent,
            Self { times, .. } => Time::Microseconds(median(times)),
        }
    }
}

/// The best device, and a worker for each mechanism that reaches it.
fn reach_a_card(chosen: Option<Mechanism>) -> Result<(Card, Vec<Worker>)> {
    let mechanisms = chosen.map_or(GPU_MECHANISMS.to_vec(), |chosen| vec![chosen]);
    let mut workers: Vec<_> = mechanisms.into_iter().map(Worker::new).collect();
    let cards = thread::scope(|scope| {
        let describe = |worker: &mut Worker| {
            worker.describe().map_err(|error| format!("{}: {error}", worker.mechanism))
        };
        let threads: Vec<_> =
            workers.iter_mut().map(|worker| scope.spawn(move || describe(worker))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect::<Vec<_>>()
    });

    // With the CPU filtered out, a mechanism that reaches nothing has no device to describe.
    let gpu = cards.iter().flatten().find(|card| card.is_gpu).cloned();
    match (gpu, chosen) {
        (Some(gpu), _) => {
            let mut reaching = Vec::new();
            for (worker, card) in workers.into_iter().zip(cards) {
                match card {
                    Ok(card) if card == gpu => reaching.push(worker),
                    Ok(_) => eprintln!("note: {} does not reach {}", worker.mechanism, gpu.name),
                    Err(error) => eprintln!("note: {error}"),
                }
            }
            Ok((gpu, reaching))
        }
        (None, None) => reach_a_card(Some(Mechanism::Builtin)),
        (None, Some(Mechanism::Builtin)) => Ok((cards[0].clone()?, workers)),
        (None, Some(chosen)) => {
            cards[0].clone()?;
            Err(format!("{chosen} reaches no GPU that can run this; `sycl-ls` says why").into())
        }
    }
}
