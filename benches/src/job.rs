//! What a job is, and what it must achieve.

use serde::{Deserialize, Serialize};
use sycl::Mechanism;
use sycl::prelude::*;

use crate::Result;
use crate::peers::Peer;
use crate::peers::opencl::Program;

/// How much work to time.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub(crate) struct Plan {
    /// The job's own measure of its problem.
    pub(crate) size: usize,
    /// The launches in a batch.
    pub(crate) launches: usize,
}

/// What any version of a job reports.
pub(crate) struct Outcome<T> {
    pub(crate) microseconds: f64,
    pub(crate) output: Vec<T>,
}

impl<T: bytemuck::Pod> Outcome<T> {
    fn hand_to(self, receive: Receiver) -> Result<f64> {
        receive(self.microseconds, bytemuck::cast_slice(&self.output))
    }
}

/// A job's peer, and the most that our time may be over the peer's.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub(crate) peer: &'static str,
    pub(crate) limit: Option<f64>,
    /// The one mechanism that the limit holds for, if it does not hold for all.
    pub(crate) only_through: Option<Mechanism>,
    pub(crate) in_suite: bool,
}

impl Target {
    /// The same algorithm in CUDA C++. These jobs also count towards a geometric mean.
    pub(crate) const SUITE: Self = Self::suite("nvcc");
    /// The suite's targets on the CPU.
    pub(crate) const DPCPP: Self = Self::suite("DPC++");
    pub(crate) const RAYON: Self = Self::suite("rayon");
    /// For arithmetic that can be vectorised only across work-items.
    pub(crate) const RAYON_COMPUTE_BOUND: Self = Self { limit: Some(0.25), ..Self::RAYON };
    /// On an OpenCL driver, only the suite's mean has a limit.
    pub(crate) const OPENCL: Self = Self { limit: None, ..Self::suite("OpenCL C") };
    pub(crate) const OPENCL_OUTSIDE_SUITE: Self = Self { in_suite: false, ..Self::OPENCL };
    pub(crate) const SUITE_WORST_LIMIT: f64 = 1.10;

    const fn suite(peer: &'static str) -> Self {
        Self { in_suite: true, ..Self::own(peer, Self::SUITE_WORST_LIMIT) }
    }

    /// A target outside the suite.
    pub(crate) const fn own(peer: &'static str, limit: f64) -> Self {
        Self { peer, limit: Some(limit), only_through: None, in_suite: false }
    }

    pub(crate) fn limit_through(self, mechanism: Mechanism) -> Option<f64> {
        self.limit.filter(|_| self.only_through.is_none_or(|only| only == mechanism))
    }
}

pub(crate) trait Job {
    /// What [`ON_GPU`](Self::ON_GPU) comes to, for the table.
    const WORK: &str;
    const WORK_ON_CPU: &str = Self::WORK;
    /// It holds on a GPU, if the job has a `.cu` twin.
    const TARGET: Target = Target::SUITE;
    /// It holds on the CPU, if the job has a `.cpp` twin.
    const AGAINST_DPCPP: Target = Target::DPCPP;
    const AGAINST_RAYON: Option<Target> =
        if Self::TARGET.in_suite { Some(Target::RAYON) } else { None };
    /// Whether each version is a whole program, timed from outside.
    const IS_PROGRAM: bool = false;
    /// How often the sides take turns to run it all on a GPU; the median counts. The host's speed
    /// drifts, so a job that it bounds needs several.
    const ROUNDS: usize = 1;
    /// What the CUDA peer links, such as `cublas`.
    const LIBRARIES: &[&str] = &[];
    const ON_GPU: Plan;
    const ON_CPU: Plan;
    const IN_TESTS: Plan;
    type Output: bytemuck::Pod;

    fn run(queue: &Queue, plan: Plan) -> sycl::Result<Outcome<Self::Output>>;

    /// Judges any version's output by an answer that shares no code with a kernel.
    fn check(size: usize, output: &[Self::Output]) -> Result<()>;
}

/// The host's part of a job that has a `.cl` twin.
pub(crate) trait InOpenCl: Job {
    const AGAINST_OPENCL: Target = Target::OPENCL;

    fn in_opencl(cl: &Program, plan: Plan) -> Result<Outcome<Self::Output>>;
}

/// An [`InOpenCl`] without its type.
#[derive(Clone, Copy)]
pub(crate) struct OpenClTwin {
    pub(crate) source: &'static str,
    target: Target,
    pub(crate) run: fn(&Program, Plan, Receiver) -> Result<f64>,
}

/// Takes a run's microseconds a launch, and the bytes of its output.
pub(crate) type Receiver<'a> = &'a mut dyn FnMut(f64, &[u8]) -> Result<f64>;

/// A [`Job`] without its type.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub(crate) name: &'static str,
    pub(crate) cuda_source: Option<&'static str>,
    pub(crate) dpcpp_source: Option<&'static str>,
    pub(crate) opencl: Option<OpenClTwin>,
    pub(crate) work: &'static str,
    pub(crate) work_on_cpu: &'static str,
    pub(crate) against_cuda: Target,
    against_dpcpp: Target,
    against_rayon: Option<Target>,
    pub(crate) is_program: bool,
    pub(crate) rounds: usize,
    pub(crate) libraries: &'static [&'static str],
    pub(crate) on_gpu: Plan,
    pub(crate) on_cpu: Plan,
    #[cfg_attr(not(test), expect(dead_code))]
    pub(crate) in_tests: Plan,
    pub(crate) run: fn(&Queue, Plan, Receiver) -> Result<f64>,
    pub(crate) check: fn(usize, &[u8]) -> Result<()>,
}

impl Entry {
    pub(crate) const fn of<J: Job>(
        name: &'static str,
        cuda_source: Option<&'static str>,
        dpcpp_source: Option<&'static str>,
    ) -> Self {
        Self {
            name,
            cuda_source,
            dpcpp_source,
            opencl: None,
            work: J::WORK,
            work_on_cpu: J::WORK_ON_CPU,
            against_cuda: J::TARGET,
            against_dpcpp: J::AGAINST_DPCPP,
            against_rayon: J::AGAINST_RAYON,
            is_program: J::IS_PROGRAM,
            rounds: J::ROUNDS,
            libraries: J::LIBRARIES,
            on_gpu: J::ON_GPU,
            on_cpu: J::ON_CPU,
            in_tests: J::IN_TESTS,
            run: |queue, plan, receive| J::run(queue, plan)?.hand_to(receive),
            check: |size, bytes| {
                let output = bytemuck::try_cast_slice(bytes);
                J::check(size, output.map_err(|_| "it is not an array of the job's elements")?)
            },
        }
    }

    pub(crate) const fn with_opencl<J: InOpenCl>(self, source: &'static str) -> Self {
        let twin = OpenClTwin {
            source,
            target: J::AGAINST_OPENCL,
            run: |cl, plan, receive| J::in_opencl(cl, plan)?.hand_to(receive),
        };
        Self { opencl: Some(twin), ..self }
    }

    /// `None` if that peer has no version of this job.
    pub(crate) fn target(&self, peer: Peer) -> Option<Target> {
        match peer {
            Peer::Cuda => self.cuda_source.and(Some(self.against_cuda)),
            Peer::Dpcpp => self.dpcpp_source.and(Some(self.against_dpcpp)),
            Peer::Rayon => self.against_rayon,
            Peer::OpenCl => self.opencl.map(|twin| twin.target),
        }
    }

    pub(crate) fn in_suite(&self, peers: &[Peer]) -> bool {
        peers.iter().filter_map(|&peer| self.target(peer)).any(|target| target.in_suite)
    }

    /// A [`Receiver`] that passes the time on if the output is right.
    pub(crate) fn checker(&self, size: usize) -> impl Fn(f64, &[u8]) -> Result<f64> {
        move |microseconds, output| {
            (self.check)(size, output).map_err(|why| format!("the result is wrong: {why}"))?;
            Ok(microseconds)
        }
    }

    pub(crate) fn named(name: &str) -> Result<&'static Self> {
        crate::jobs::ALL.iter().find(|job| job.name == name).ok_or_else(|| {
            let known: Vec<_> = crate::jobs::ALL.iter().map(|job| job.name).collect();
            format!("there is no job `{name}`; the jobs are {}", known.join(", ")).into()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_check_accepts_its_job_s_output_and_refuses_a_short_or_half_unwritten_one() {
        let queue = Queue::builder().in_order().build().unwrap();
        // A program would be this test again.
        for job in crate::jobs::ALL.iter().filter(|job| !job.is_program) {
            let check = |output: &[u8]| (job.check)(job.in_tests.size, output);
            let outcome = (job.run)(&queue, job.in_tests, &mut |microseconds, output| {
                check(output)?;
                assert!(check(&output[..output.len() - 4]).is_err(), "{}", job.name);

                // In words, to keep the elements aligned.
                let mut words: Vec<u64> = bytemuck::pod_collect_to_vec(output);
                let spoiled = &mut bytemuck::cast_slice_mut(&mut words)[..output.len()];
                check(spoiled)?;
                spoiled[output.len() / 2..].fill(0);
                assert!(check(spoiled).is_err(), "{}", job.name);
                Ok(microseconds)
            });
            outcome.unwrap_or_else(|error| panic!("{}: {error}", job.name));
        }
    }
}
