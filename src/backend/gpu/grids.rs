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
