//! Boxes of elements, the unit of dependency tracking and of data movement.

use std::ops;

use super::axes::{Axes, as_written, delinearize, linearize, per_axis};

/// A half-open box, in axis order. `start` never exceeds `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rect {
    pub(crate) start: Axes,
    pub(crate) end: Axes,
}

impl Rect {
    /// The box from `start` to `end`; an axis that runs backwards is empty.
    #[inline]
    pub(crate) fn new(start: Axes, end: Axes) -> Self {
        Self { start, end: per_axis(|a| end[a].max(start[a])) }
    }

    #[inline]
    pub(crate) fn whole(extent: Axes) -> Self {
        Self { start: [0; 3], end: extent }
    }

    #[inline]
    pub(crate) fn extent(&self) -> Axes {
        per_axis(|a| self.end[a] - self.start[a])
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.start[0] == self.end[0] || self.start[1] == self.end[1] || self.start[2] == self.end[2]
    }

    /// The number of elements, for a box inside a buffer.
    pub(crate) fn volume(&self) -> usize {
        if self.is_empty() { 0 } else { self.extent().iter().product() }
    }

    /// The part of `self` that `inner` names, counting from `self.start`.
    #[inline]
    pub(crate) fn clip(&self, inner: &Rect) -> Rect {
        let place = |at: Axes| per_axis(|a| self.start[a].saturating_add(at[a]).min(self.end[a]));
        Rect { start: place(inner.start), end: place(inner.end) }
    }

    /// The elements in both, if there are any.
    pub(crate) fn intersection(&self, other: &Rect) -> Option<Rect> {
        let start = per_axis(|a| self.start[a].max(other.start[a]));
        let common = Rect::new(start, per_axis(|a| self.end[a].min(other.end[a])));
        (!common.is_empty()).then_some(common)
    }

    /// The two as one box, if `next` continues `self` along `axis`.
    fn joined(&self, next: &Rect, axis: usize) -> Option<Rect> {
        let lines_up = |a: usize| match a == axis {
            true => self.end[a] == next.start[a],
            false => self.start[a] == next.start[a] && self.end[a] == next.end[a],
        };
        (0..3).all(lines_up).then_some(Rect { start: self.start, end: next.end })
    }

    /// The longest runs of consecutive elements, in order, within a dense array of `outer`.
    pub(crate) fn runs(&self, outer: Axes) -> impl Iterator<Item = ops::Range<usize>> + use<> {
        let (start, [width, height, depth]) = (self.start, self.extent());
        let (length, rows) = if self.is_empty() {
            (0, [1, 0, 0])
        } else if width < outer[0] {
            (width, [1, height, depth])
        } else if height < outer[1] {
            (width * height, [1, 1, depth])
        } else {
            (width * height * depth, [1, 1, 1])
        };
        (0..rows[1] * rows[2]).map(move |row| {
            let at = delinearize(row, rows);
            let first = linearize(per_axis(|a| start[a] + at[a]), outer);
            first..first + length
        })
    }

    /// The bounds as a user would write them.
    pub(crate) fn as_written(&self, dimensions: usize) -> Vec<ops::Range<usize>> {
        as_written(per_axis(|a| self.start[a]..self.end[a]), dimensions)
    }
}

/// Joins the boxes that continue each other.
pub(crate) fn coalesce(rects: &mut Vec<Rect>) {
    for axis in 0..3 {
        rects.sort_unstable_by_key(|rect| [2, 1, 0].map(|turn| rect.start[(axis + turn) % 3]));
        rects.dedup_by(|next, kept| kept.joined(next, axis).map(|joined| *kept = joined).is_some());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OUTER: Axes = [4, 3, 3];

    fn every_rect() -> Vec<Rect> {
        let corners = OUTER.map(|extent| extent + 1);
        let corner = |rank| delinearize(rank, corners);
        let count = corners.iter().product();
        (0..count)
            .flat_map(|start| (0..count).map(move |end| (corner(start), corner(end))))
            .filter(|(start, end)| (0..3).all(|a| start[a] <= end[a]))
            .map(|(start, end)| Rect { start, end })
            .collect()
    }

    fn points(rect: &Rect) -> Vec<usize> {
        let inside = |at: Axes| (0..3).all(|a| (rect.start[a]..rect.end[a]).contains(&at[a]));
        (0..OUTER.iter().product()).filter(|&rank| inside(delinearize(rank, OUTER))).collect()
    }

    #[test]
    fn runs_list_each_point_in_order_and_never_touch() {
        for rect in every_rect() {
            let runs: Vec<_> = rect.runs(OUTER).collect();
            assert_eq!(runs.iter().cloned().flatten().collect::<Vec<_>>(), points(&rect));
            assert!(runs.windows(2).all(|pair| pair[0].end < pair[1].start), "{rect:?}");
        }
    }

    #[test]
    fn an_intersection_holds_the_common_points() {
        let rects = every_rect();
        for (one, other) in rects.iter().zip(rects.iter().cycle().step_by(37)) {
            let common: Vec<_> =
                points(one).into_iter().filter(|point| points(other).contains(point)).collect();
            assert_eq!(one.intersection(other).as_ref().map(points).unwrap_or_default(), common);
        }
    }

    #[test]
    fn single_elements_coalesce_into_their_box() {
        for rect in every_rect().into_iter().filter(|rect| !rect.is_empty()) {
            let cell = |rank| delinearize(rank, OUTER);
            let mut cells: Vec<_> = (points(&rect).into_iter().rev())
                .map(|rank| Rect { start: cell(rank), end: cell(rank).map(|at| at + 1) })
                .collect();
            coalesce(&mut cells);
            assert_eq!(cells, [rect]);
        }
    }
}
