//! The sides of a comparison on this machine, and the turns that they take.

use std::thread;

use sycl::Mechanism;

use crate::Result;
use crate::batches::median;
use crate::job::Entry;
use crate::options::{GPU_MECHANISMS, OPENCL_MECHANISMS, Options};
use crate::peers::{Builds, Compiler, Found, Peer};
use crate::report::{Row, Time};
use crate::timing::{CPU_BATCHES, CPU_ROUNDS, GPU_BATCHES};
use crate::worker::{Card, Run, Worker};

pub(crate) struct Sides {
    card: Card,
    pub(crate) peers: &'static [Peer],
    pub(crate) jobs: Vec<&'static Entry>,
    ours: Vec<Worker>,
    /// One for each of the peers.
    theirs: Vec<Found<PeerSide>>,
    once: bool,
}

struct PeerSide {
    worker: Worker,
    builds: Builds,
    compiler: Box<dyn Compiler>,
}

impl PeerSide {
    fn start(peer: Peer, card: &Card, jobs: &[&'static Entry]) -> Result<Found<Self>> {
        let mut worker = Worker::new(Mechanism::Builtin, None);
        let jobs: Vec<_> = jobs.iter().copied().filter(|job| job.target(peer).is_some()).collect();
        Ok(peer.find(card, &mut worker)?.map(|compiler| Self {
            worker,
            builds: compiler.compile(&jobs),
            compiler,
        }))
    }
}

impl Sides {
    pub(crate) fn start(options: &Options) -> Result<Self> {
        let (card, mut ours) = match options.opencl {
            Some(index) => reach_opencl(index, options.mechanism)?,
            None => reach_a_card(options.mechanism)?,
        };
        if options.once {
            // The kernels are the same through each.
            ours.truncate(1);
        }
        let peers = match options.opencl {
            Some(_) => Peer::OF_OPENCL,
            None if card.is_gpu => Peer::OF_GPU,
            None => Peer::OF_CPU,
        };
        let jobs = options.jobs(peers);
        let theirs = peers.iter().map(|&peer| PeerSide::start(peer, &card, &jobs));
        let theirs = theirs.collect::<Result<_>>()?;
        Ok(Self { card, peers, jobs, ours, theirs, once: options.once })
    }

    pub(crate) fn mechanisms(&self) -> Vec<Mechanism> {
        self.ours.iter().map(|worker| worker.mechanism).collect()
    }

    pub(crate) fn describe(&self) -> String {
        let describe = |(side, peer): (&Found<PeerSide>, _)| match side {
            Ok(side) => side.compiler.to_string(),
            Err(why) if self.card.is_gpu => format!("none, as {why}, so no limit is checked"),
            Err(why) => format!("not {peer}, as {why}, so its limits are not checked"),
        };
        let peers: Vec<_> = self.theirs.iter().zip(self.peers).map(describe).collect();
        let plural = if peers.len() > 1 { "s" } else { "" };
        format!("Device: {}. Peer{plural}: {}.", self.card.name, peers.join("; "))
    }

    /// What `--write` calls its files.
    pub(crate) fn file_stem(&self) -> &'static str {
        match self.peers {
            Peer::OF_OPENCL => "performance-opencl",
            Peer::OF_GPU => "performance",
            _ => "performance-cpu",
        }
    }

    pub(crate) fn describe_times(&self) -> String {
        if self.card.is_gpu {
            format!("the median of {GPU_BATCHES} batches")
        } else {
            format!("the median of {CPU_ROUNDS} turns, of {CPU_BATCHES} batches each")
        }
    }

    /// A side that fails is reported at once. The others still say something, so they run.
    pub(crate) fn measure(&mut self, job: &'static Entry) -> Row {
        let (work, plan, rounds, batches) = if self.card.is_gpu {
            (job.work, job.on_gpu, job.rounds, GPU_BATCHES)
        } else {
            (job.work_on_cpu, job.on_cpu, CPU_ROUNDS, CPU_BATCHES)
        };
        let (rounds, batches) = if self.once { (1, 0) } else { (rounds, batches) };
        let take_turn = |worker: &mut Worker, peer| {
            let time = worker.run(Run { job: job.name.to_owned(), plan, batches, peer });
            if !self.card.is_gpu {
                worker.wait_until_idle()?;
            }
            time
        };
        let mut ours = vec![Rounds::default(); self.ours.len()];
        let mut theirs = vec![Rounds::default(); self.theirs.len()];
        for _ in 0..rounds {
            for (turn, (worker, rounds)) in self.ours.iter_mut().zip(&mut ours).enumerate() {
                rounds.add(job, &worker.mechanism.to_string(), || take_turn(worker, None));
                // Second, a GPU's peer is next in time to both mechanisms.
                if turn > 0 {
                    continue;
                }
                for ((side, peer), rounds) in
                    self.theirs.iter_mut().zip(self.peers).zip(&mut theirs)
                {
                    if let Ok(PeerSide { worker, builds, .. }) = side
                        && let Some(built) = builds.get(job.name)
                    {
                        rounds.add(job, &peer.to_string(), || {
                            take_turn(worker, Some((built.clone()?, self.card.index)))
                        });
                    }
                }
            }
        }
        let [ours, theirs] = [ours, theirs].map(|it| it.into_iter().map(Rounds::time).collect());
        Row { job, work, ours, theirs }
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

/// What a worker's mechanism reaches, or why it reaches nothing.
type Reached = std::result::Result<Card, String>;

/// The best device, and a worker for each mechanism that reaches it.
fn reach_a_card(chosen: Option<Mechanism>) -> Result<(Card, Vec<Worker>)> {
    let (workers, cards) = start_workers(chosen, &GPU_MECHANISMS, None);
    // With the CPU filtered out, a mechanism that reaches nothing has no device to describe.
    let gpu = cards.iter().flatten().find(|card| card.is_gpu).cloned();
    match (gpu, chosen) {
        (Some(gpu), _) => Ok(keep_reaching(gpu, workers, cards)),
        (None, None) => reach_a_card(Some(Mechanism::Builtin)),
        (None, Some(Mechanism::Builtin)) => Ok((cards[0].clone()?, workers)),
        (None, Some(chosen)) => {
            cards[0].clone()?;
            Err(format!("{chosen} reaches no GPU that can run this; `sycl-ls` says why").into())
        }
    }
}

/// The device `opencl:index`, and a worker for each mechanism that reaches it.
fn reach_opencl(index: usize, chosen: Option<Mechanism>) -> Result<(Card, Vec<Worker>)> {
    let selector = format!("opencl:{index}");
    let (workers, cards) = start_workers(chosen, &OPENCL_MECHANISMS, Some(&selector));
    let Some(card) = cards.iter().flatten().next().cloned() else {
        let errors: Vec<_> = cards.into_iter().filter_map(Reached::err).collect();
        return Err(format!("nothing reaches {selector}\n{}", errors.join("\n")).into());
    };
    Ok(keep_reaching(card, workers, cards))
}

/// One for the chosen mechanism, or else for each of `all`.
fn start_workers(
    chosen: Option<Mechanism>,
    all: &[Mechanism],
    selector: Option<&str>,
) -> (Vec<Worker>, Vec<Reached>) {
    let mechanisms = chosen.map_or(all.to_vec(), |chosen| vec![chosen]);
    let worker = |mechanism| Worker::new(mechanism, selector.map(str::to_owned));
    let mut workers: Vec<_> = mechanisms.into_iter().map(worker).collect();
    let cards = thread::scope(|scope| {
        let describe = |worker: &mut Worker| {
            worker.describe().map_err(|error| format!("{}: {error}", worker.mechanism))
        };
        let threads: Vec<_> =
            workers.iter_mut().map(|worker| scope.spawn(move || describe(worker))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect::<Vec<_>>()
    });
    (workers, cards)
}

fn keep_reaching(wanted: Card, workers: Vec<Worker>, cards: Vec<Reached>) -> (Card, Vec<Worker>) {
    let mut reaching = Vec::new();
    for (worker, card) in workers.into_iter().zip(cards) {
        match card {
            Ok(card) if card == wanted => reaching.push(worker),
            Ok(_) => eprintln!("note: {} does not reach {}", worker.mechanism, wanted.name),
            Err(error) => eprintln!("note: {error}"),
        }
    }
    (wanted, reaching)
}
