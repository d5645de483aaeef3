//! Ratios and their limits.

mod chart;
mod table;
#[cfg(test)]
mod tests;

use sycl::Mechanism;

pub(crate) use self::chart::chart;
pub(crate) use self::table::{limit_cell, markdown, ratio_cell};
use crate::job::Entry;
use crate::jobs;
use crate::peers::Peer;

/// One side's time for a launch.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Time {
    Microseconds(f64),
    /// It did not run to the end, or its result was wrong.
    Failed,
    /// The peer is not on this machine, or has no version of the job.
    Absent,
}

pub(crate) struct Row {
    pub(crate) job: &'static Entry,
    pub(crate) work: &'static str,
    /// One for each of the report's mechanisms.
    pub(crate) ours: Vec<Time>,
    /// One for each of its peers.
    pub(crate) theirs: Vec<Time>,
}

impl Row {
    pub(crate) fn failed(&self) -> bool {
        self.theirs.contains(&Time::Failed) || self.ours.contains(&Time::Failed)
    }
}

/// Our time over the peer's.
#[derive(Clone, Copy)]
pub(crate) struct Ratio {
    pub(crate) value: f64,
    pub(crate) limit: Option<f64>,
}

impl Ratio {
    pub(crate) fn missed(self) -> bool {
        self.limit.is_some_and(|limit| self.value > limit)
    }
}

pub(crate) struct Report {
    pub(crate) mechanisms: Vec<Mechanism>,
    pub(crate) peers: &'static [Peer],
    pub(crate) rows: Vec<Row>,
}

/// The two sides of a ratio, by their places among a report's mechanisms and peers.
#[derive(Clone, Copy, PartialEq)]
struct Pair {
    ours: usize,
    theirs: usize,
}

impl Report {
    /// A GPU or an OpenCL device has one peer and may have several mechanisms. The CPU device is
    /// the other way round.
    fn has_one_peer(&self) -> bool {
        self.peers.len() == 1
    }

    fn pairs(&self) -> impl Iterator<Item = Pair> {
        let with_each_peer = |ours| (0..self.peers.len()).map(move |theirs| Pair { ours, theirs });
        (0..self.mechanisms.len()).flat_map(with_each_peer)
    }

    fn in_suite(&self, row: &Row) -> bool {
        row.job.in_suite(self.peers)
    }

    /// `None` unless both sides have a time.
    fn ratio(&self, row: &Row, pair: Pair) -> Option<Ratio> {
        let target = row.job.target(self.peers[pair.theirs])?;
        let limit = target.limit_through(self.mechanisms[pair.ours]);
        match (row.ours[pair.ours], row.theirs[pair.theirs]) {
            (Time::Microseconds(ours), Time::Microseconds(theirs)) => {
                Some(Ratio { value: ours / theirs, limit })
            }
            _ => None,
        }
    }

    /// One for each pair.
    fn ratios(&self, row: &Row) -> Vec<Option<Ratio>> {
        self.pairs().map(|pair| self.ratio(row, pair)).collect()
    }

    /// The suite's geometric mean for each pair. Only the whole suite's has a limit.
    fn means(&self) -> Vec<Option<Ratio>> {
        let whole = jobs::ALL.iter().filter(|job| job.in_suite(self.peers)).count();
        self.summarise_suite(|peer, ratios| Ratio {
            value: (ratios.iter().map(|it| it.ln()).sum::<f64>() / ratios.len() as f64).exp(),
            limit: peer.mean_limit().filter(|_| ratios.len() == whole),
        })
    }

    fn worst(&self) -> Vec<Option<Ratio>> {
        self.summarise_suite(|peer, ratios| Ratio {
            value: ratios.iter().copied().fold(0.0, f64::max),
            limit: peer.worst_limit(),
        })
    }

    /// `None` where a job has no ratio: leaving that job out could flatter the rest.
    fn summarise_suite(&self, summary: impl Fn(Peer, &[f64]) -> Ratio) -> Vec<Option<Ratio>> {
        let summarise = |pair| {
            let suite = self.rows.iter().filter(|row| self.in_suite(row));
            let ratios: Vec<_> =
                suite.map(|row| Some(self.ratio(row, pair)?.value)).collect::<Option<_>>()?;
            (!ratios.is_empty()).then(|| summary(self.peers[pair.theirs], &ratios))
        };
        self.pairs().map(summarise).collect()
    }

    /// Whether every result is right, and every ratio within its limit.
    pub(crate) fn passed(&self) -> bool {
        let ratios = self.rows.iter().flat_map(|row| self.ratios(row)).chain(self.means());
        !self.rows.iter().any(Row::failed) && !ratios.flatten().any(Ratio::missed)
    }
}
