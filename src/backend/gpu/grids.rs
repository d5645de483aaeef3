//! A range beyond the hardware's grid is launched as several grids, one after another.

use crate::kernel::abi::FaultRecord;
use crate::value::axes::{Axes, delinearize, per_axis};

#[derive(Clone, Copy)]
pub(super) struct Grids {
    /// The groups of the whole launch.
    pub(super) groups: Axes,
    /// The most groups in one grid.
    pub(super) limit: Axes,
    /// How many of them one of the hardware's groups runs. It divides the limit.
    pub(super) batch: Axes,
}

impl Grids {
    fn extent(&self) -> Axes {
        // Divisions are slow enough to show in a launch's cost, and one grid is the rule.
        per_axis(|a| {
            if self.groups[a] <= self.limit[a] { 1 } else { self.groups[a].div_ceil(self.limit[a]) }
        })
    }

    pub(super) fn count(&self) -> usize {
        self.extent().iter().product()
    }

    /// The launch's id of a grid's first group.
    pub(super) fn first_group(&self, grid: usize) -> Axes {
        let position = if grid == 0 { [0; 3] } else { delinearize(grid, self.extent()) };
        per_axis(|a| position[a] * self.limit[a])
    }

    /// The launch's id of the group that a panic's report names.
    pub(super) fn reported_group(&self, report: &FaultRecord) -> Axes {
        // An image that runs batches reports the slot in the batch along with the grid.
        let (number, slots) = (report.grid as usize, self.batch.iter().product::<usize>());
        let first_group = self.first_group(number / slots);
        per_axis(|a| {
            let in_grid = report.group_id[a] as usize * self.batch[a] + number % self.batch[a];
            first_group[a].wrapping_add(in_grid)
        })
    }

    /// The number of the hardware's groups in the grid that starts at `first_group`.
    pub(super) fn groups_from(&self, first_group: Axes) -> Axes {
        per_axis(|a| match self.limit[a].min(self.groups[a] - first_group[a]) {
            groups if self.batch[a] == 1 => groups,
            groups => groups.div_ceil(self.batch[a]),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::array;

    use super::*;
    use crate::value::axes::linearize;

    #[test]
    fn the_grids_run_each_group_once_and_no_batch_is_idle() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut batch = [1; 3];
            batch[random.usize(0..3)] = random.usize(1..4);
            let groups: Axes = array::from_fn(|_| random.usize(1..8));
            let grids = Grids { groups, limit: batch.map(|it| it * random.usize(1..4)), batch };
            let mut runs = vec![0; groups.iter().product()];
            for first in (0..grids.count()).map(|grid| grids.first_group(grid)) {
                let launched = grids.groups_from(first);
                let reach = per_axis(|a| launched[a] * batch[a]);
                assert!((0..3).all(|a| first[a] + reach[a] - batch[a] < groups[a]));
                let ids = (0..reach.iter().product()).map(|rank| delinearize(rank, reach));
                let ids = ids.map(|id| per_axis(|a| first[a] + id[a]));
                for id in ids.filter(|id| (0..3).all(|a| id[a] < groups[a])) {
                    runs[linearize(id, groups)] += 1;
                }
            }
            assert!(runs.iter().all(|&count| count == 1), "{groups:?} in {:?}", grids.limit);
        }
    }
}
