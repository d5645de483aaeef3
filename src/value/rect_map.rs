//! A value for every element of a box, stored once for each run of equal ones.
//!
//! The box is cut into planes, those into rows, and those into runs; equal neighbours are joined at
//! every level. So an operation costs what it touches, and the map returns to one cell when its
//! values become equal again.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::axes::Axes;
use super::rect::Rect;

/// Consecutive intervals from zero, each given by its end.
#[derive(Clone, PartialEq)]
struct Bands<T>(SmallVec<[(usize, T); 1]>);

impl<T: Clone + PartialEq> Bands<T> {
    fn first(&self) -> &T {
        &self.0[0].1
    }

    fn first_mut(&mut self) -> &mut T {
        &mut self.0[0].1
    }

    fn start_of(&self, band: usize) -> usize {
        band.checked_sub(1).map_or(0, |previous| self.0[previous].0)
    }

    /// The bands that meet `range`, clipped to it.
    fn within(&self, range: Range<usize>) -> impl Iterator<Item = (Range<usize>, &T)> {
        let first = self.0.partition_point(|(end, _)| *end <= range.start);
        let clip = move |band: usize| {
            (self.start_of(band).max(range.start)..self.0[band].0.min(range.end), &self.0[band].1)
        };
        (first..self.0.len()).map(clip).take_while(|(clipped, _)| !clipped.is_empty())
    }

    /// Makes `at` an edge, and returns the band that starts there.
    fn cut(&mut self, at: usize) -> usize {
        let band = self.0.partition_point(|(end, _)| *end <= at);
        if self.start_of(band) == at {
            return band;
        }
        self.0.insert(band, (at, self.0[band].1.clone()));
        band + 1
    }

    fn update(&mut self, range: Range<usize>, mut change: impl FnMut(&mut T)) {
        let (first, end) = (self.cut(range.start), self.cut(range.end));
        self.0[first..end].iter_mut().for_each(|(_, value)| change(value));
        // Only the changed bands and their two neighbours can have become equal.
        let (mut kept, last) = (first.saturating_sub(1), end.min(self.0.len() - 1));
        for next in kept + 1..=last {
            if self.0[kept].1 == self.0[next].1 {
                self.0[kept].0 = self.0[next].0;
            } else {
                kept += 1;
                self.0.swap(kept, next);
            }
        }
        if kept < last {
            self.0.drain(kept + 1..=last);
        }
    }
}

pub(crate) struct RectMap<T>(Bands<Bands<Bands<T>>>);

fn cell([x, y, z]: [&Range<usize>; 3]) -> Rect {
    Rect { start: [x.start, y.start, z.start], end: [x.end, y.end, z.end] }
}

impl<T: Clone + PartialEq> RectMap<T> {
    pub(crate) fn new([width, height, depth]: Axes, value: T) -> Self {
        Self(Bands(smallvec![(
            depth,
            Bands(smallvec![(height, Bands(smallvec![(width, value)]))])
        )]))
    }

    /// Whether `rect` is the whole map and has one value: the usual case, which needs no search.
    fn is_only_cell(&self, rect: &Rect) -> bool {
        let [(depth, plane)] = &self.0.0[..] else { return false };
        let [(height, row)] = &plane.0[..] else { return false };
        matches!(row.0[..], [(width, _)] if *rect == Rect::whole([width, *height, *depth]))
    }

    /// Shows `look` each cell that meets `rect`, clipped to it.
    pub(crate) fn visit<'a>(&'a self, rect: &Rect, mut look: impl FnMut(Rect, &'a T)) {
        let along = |a: usize| rect.start[a]..rect.end[a];
        if self.is_only_cell(rect) && !rect.is_empty() {
            return look(*rect, self.0.first().first().first());
        }
        for (z, plane) in self.0.within(along(2)) {
            for (y, row) in plane.within(along(1)) {
                row.within(along(0)).for_each(|(x, value)| look(cell([&x, &y, &z]), value));
            }
        }
    }

    /// Applies `change` to the values in `rect`, which lies within the map.
    pub(crate) fn update(&mut self, rect: &Rect, mut change: impl FnMut(&mut T)) {
        let along = |a: usize| rect.start[a]..rect.end[a];
        if self.is_only_cell(rect) {
            change(self.0.first_mut().first_mut().first_mut());
        } else if !rect.is_empty() {
            self.0.update(along(2), |plane| {
                plane.update(along(1), |row| row.update(along(0), &mut change))
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::axes::per_axis;
    use super::*;

    #[test]
    fn it_agrees_with_a_dense_array_and_shrinks_back() {
        const EXTENT: Axes = [7, 5, 3];
        let mut seed = 1usize;
        let mut below = |limit: usize| {
            seed = seed.wrapping_mul(1_103_515_245).wrapping_add(12_345);
            (seed >> 16) % limit
        };
        let (mut map, mut dense) = (RectMap::new(EXTENT, 0), vec![0; EXTENT.iter().product()]);
        for _ in 0..2000 {
            let [changed, seen] = [(); 2].map(|()| {
                let [a, b] = [(); 2].map(|()| EXTENT.map(|extent| below(extent + 1)));
                Rect::new(per_axis(|i| a[i].min(b[i])), per_axis(|i| a[i].max(b[i])))
            });
            let step = below(3);
            map.update(&changed, |value| *value = (*value + step) % 3);
            changed.runs(EXTENT).flatten().for_each(|at| dense[at] = (dense[at] + step) % 3);

            let mut found = Vec::new();
            map.visit(&seen, |rect, &value| {
                found.extend(rect.runs(EXTENT).flatten().map(|at| (at, value)))
            });
            found.sort_unstable();
            assert_eq!(
                found,
                seen.runs(EXTENT).flatten().map(|at| (at, dense[at])).collect::<Vec<_>>()
            );
        }
        map.update(&Rect::whole(EXTENT), |value| *value = 9);
        let mut cells = Vec::new();
        map.visit(&Rect::whole(EXTENT), |rect, _| cells.push(rect));
        assert_eq!(cells, [Rect::whole(EXTENT)]);
    }
}
