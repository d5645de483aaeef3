//! A launch's index space: its validation, and its division into work-groups.

use super::discovery::DeviceRecord;
use crate::kernel::entry::Attributes;
use crate::value::axes::{Axes, as_written, checked_volume};
use crate::value::error::{Result, error};
use crate::value::rect::Rect;

/// Enough work-items to hide latency, and few enough that several groups share a multiprocessor.
pub(super) const PREFERRED_GROUP_SIZE: usize = 256;

/// What the user asked to launch, in axis order.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub(crate) dimensions: usize,
    pub(crate) ids: Rect,
    /// `None` for a plain range.
    pub(crate) local_range: Option<Axes>,
}

impl Shape {
    /// Validates the launch, and returns the extent of its groups, none of it zero.
    #[inline]
    pub(super) fn group_size(
        &self,
        kernel: &Attributes,
        kernel_limit: usize,
        device: &DeviceRecord,
    ) -> Result<Axes> {
        let written = |axes: Axes| as_written(axes, self.dimensions);
        let range = self.ids.extent();
        // Leaves room for the padding that rounds a plain range up to whole groups.
        if checked_volume(range).is_none_or(|size| size > isize::MAX as usize) {
            let (range, limit) = (written(range), isize::MAX);
            return Err(error!(
                NdRange,
                "the range {range:?} has more than {limit} work-items; launch a smaller one"
            ));
        }
        let Some(local) = self.local_range else {
            let is_usable = |&hint: &Axes| {
                check_group_fits(hint, self.dimensions, device).is_ok()
                    && hint.iter().product::<usize>() <= kernel_limit
            };
            let asked = kernel.required_size.or(kernel.size_hint.filter(is_usable));
            let largest = device.properties.max_group_extent;
            return Ok(asked.unwrap_or_else(|| choose_group_size(range, kernel_limit, largest)));
        };
        if let Some(required) = kernel.required_size.filter(|&required| required != local) {
            return Err(error!(
                NdRange,
                "kernel `{}` requires work-groups of {:?}, but the launch has {:?}; launch it with \
                 the required size",
                kernel.source.name,
                written(required),
                written(local)
            ));
        }
        if self.ids.is_empty() {
            return Ok(kernel.required_size.unwrap_or([1; 3]));
        }
        let divides = |a: usize| match local[a].is_power_of_two() {
            true => range[a] & (local[a] - 1) == 0,
            false => range[a].is_multiple_of(local[a]),
        };
        if !(0..3).all(divides) {
            return Err(error!(
                NdRange,
                "work-groups of {:?} do not divide the global range {:?}; choose a local range of \
                 at least 1 that does, or round up with `NdRange::covering`",
                written(local),
                written(range)
            ));
        }
        check_group_fits(local, self.dimensions, device).map_err(|limit| {
            error!(
                NdRange,
                "the launch has work-groups of {:?}, but {limit}; use smaller groups",
                written(local)
            )
        })?;
        Ok(local)
    }
}

/// Says which of the device's limits a group of `size` exceeds, if any.
pub(super) fn check_group_fits(
    size: Axes,
    dimensions: usize,
    device: &DeviceRecord,
) -> Result<(), String> {
    let (most, largest) = (device.properties.max_group_size, device.properties.max_group_extent);
    if checked_volume(size).is_none_or(|items| items > most) {
        Err(format!("{device} allows at most {most} work-items in a group"))
    } else if (0..3).any(|a| size[a] > largest[a]) {
        Err(format!("{device} allows at most {:?}", as_written(largest, dimensions)))
    } else {
        Ok(())
    }
}

/// Fills a group from the fastest axis up, so that neighbouring work-items touch neighbouring
/// elements and a short row wastes little.
fn choose_group_size(range: Axes, kernel_limit: usize, largest: Axes) -> Axes {
    let mut room = 1 << kernel_limit.clamp(1, PREFERRED_GROUP_SIZE).ilog2();
    std::array::from_fn(|a| {
        if range[a] <= 1 {
            return 1;
        }
        let extent = range[a].min(room).next_power_of_two().min(largest[a]).max(1);
        // The largest power of two that is at most `room / extent`.
        room >>= extent.next_power_of_two().ilog2();
        extent
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chosen_group_follows_the_range_within_the_limits() {
        let choose = |range, limit| choose_group_size(range, limit, [1024, 1024, 64]);
        assert_eq!(choose([usize::MAX, 1, 1], 1024), [256, 1, 1]);
        assert_eq!(choose([5, 256, 1], 1024), [8, 32, 1]);
        assert_eq!(choose([1, 1, 1000], 1024), [1, 1, 64]);
        assert_eq!(choose([1000, 1000, 1], 96), [64, 1, 1]);
        assert_eq!(choose([0, 0, 0], 0), [1, 1, 1]);
        assert_eq!(choose_group_size([100, 100, 1], 1024, [24, 1024, 64]), [24, 8, 1]);
    }
}
