//! A value for every element of a box, stored once for each run of equal ones.
//!
//! The box is cut into planes, those into rows, and those into runs; equal neighbours are joined at
//! every level. So an operation costs what it touches, and the map returns to one cell when its
//! values become equal again.

use std::collections::BTreeMap;
use std::mem;
use std::ops::Range;

use smallvec::SmallVec;

use super::axes::Axes;
use super::rect::Rect;

/// Consecutive intervals from zero, each given by its end. A lone one allocates nothing.
#[derive(Clone, PartialEq)]
struct Bands<T> {
    earlier: BTreeMap<usize, T>,
    end: usize,
    last: T,
}

impl<T: Clone + PartialEq> Bands<T> {
    fn of(end: usize, last: T) -> Self {
        Self { earlier: BTreeMap::new(), end, last }
    }

    fn only_mut(&mut self) -> Option<&mut T> {
        self.earlier.is_empty().then_some(&mut self.last)
    }

    /// The bands that end at `least` or later, and the last in any case.
    fn ending_from(&self, least: usize) -> impl Iterator<Item = (usize, &T)> {
        let earlier = self.earlier.range(least..).map(|(&end, value)| (end, value));
        earlier.chain([(self.end, &self.last)])
    }

    /// The bands that meet `range`, clipped to it.
    fn within(
        &self,
        Range { mut start, end }: Range<usize>,
    ) -> impl Iterator<Item = (Range<usize>, &T)> {
        self.ending_from(start.saturating_add(1)).map_while(move |(edge, value)| {
            let clipped = mem::replace(&mut start, edge)..edge.min(end);
            (!clipped.is_empty()).then_some((clipped, value))
        })
    }

    /// Makes `at` an edge.
    fn cut(&mut self, at: usize) {
        let around = (at > 0).then(|| self.ending_from(at).next()).flatten();
        if let Some((_, value)) = around.filter(|&(end, _)| end > at) {
            self.earlier.insert(at, value.clone());
        }
    }

    /// `range` is not empty.
    fn update(&mut self, Range { start, end }: Range<usize>, mut change: impl FnMut(&mut T)) {
        self.cut(start);
        self.cut(end);
        self.earlier.range_mut(start + 1..=end).for_each(|(_, value)| change(value));
        if end == self.end {
            change(&mut self.last);
        }
        // Only the changed bands and their two neighbours can have become equal.
        let mut needless_edges = SmallVec::<[usize; 2]>::new();
        let mut before = None;
        for band @ (edge, value) in self.ending_from(start) {
            let equal = before.replace(band).filter(|&(_, earlier)| earlier == value);
            needless_edges.extend(equal.map(|(edge, _)| edge));
            if edge > end {
                break;
            }
        }
        needless_edges.iter().for_each(|edge| _ = self.earlier.remove(edge));
    }
}

pub(crate) struct RectMap<T> {
    extent: Axes,
    cells: Cells<T>,
}

enum Cells<T> {
    /// The usual case, which needs no search.
    Uniform(T),
    Cut(Bands<Bands<Bands<T>>>),
}

fn cell([x, y, z]: [&Range<usize>; 3]) -> Rect {
    Rect { start: [x.start, y.start, z.start], end: [x.end, y.end, z.end] }
}

impl<T: Clone + PartialEq> RectMap<T> {
    pub(crate) fn new(extent: Axes, value: T) -> Self {
        Self { extent, cells: Cells::Uniform(value) }
    }

    /// Shows `look` each cell that meets `rect`, which lies within the map, clipped to it.
    #[inline]
    pub(crate) fn visit<'a>(&'a self, rect: &Rect, mut look: impl FnMut(Rect, &'a T)) {
        match &self.cells {
            Cells::Uniform(_) if rect.is_empty() => {}
            Cells::Uniform(value) => look(*rect, value),
            Cells::Cut(planes) => Self::visit_cut(planes, rect, &mut look),
        }
    }

    fn visit_cut<'a>(
        planes: &'a Bands<Bands<Bands<T>>>,
        rect: &Rect,
        look: &mut dyn FnMut(Rect, &'a T),
    ) {
        let along = |a: usize| rect.start[a]..rect.end[a];
        for (z, plane) in planes.within(along(2)) {
            for (y, row) in plane.within(along(1)) {
                row.within(along(0)).for_each(|(x, value)| look(cell([&x, &y, &z]), value));
            }
        }
    }

    /// Applies `change` to the values in `rect`, which lies within the map.
    #[inline]
    pub(crate) fn update(&mut self, rect: &Rect, mut change: impl FnMut(&mut T)) {
        match &mut self.cells {
            Cells::Uniform(value) if *rect == Rect::whole(self.extent) => change(value),
            _ if rect.is_empty() => {}
            _ => self.update_part(rect, &mut change),
        }
    }

    fn update_part(&mut self, rect: &Rect, change: &mut dyn FnMut(&mut T)) {
        if let Cells::Uniform(value) = &mut self.cells {
            let [width, height, depth] = self.extent;
            let row = Bands::of(width, value.clone());
            self.cells = Cells::Cut(Bands::of(depth, Bands::of(height, row)));
        }
        let Cells::Cut(planes) = &mut self.cells else { return };
        let along = |a: usize| rect.start[a]..rect.end[a];
        planes.update(along(2), |plane| {
            plane.update(along(1), |row| row.update(along(0), &mut *change))
        });
        if let Some(only) = planes.only_mut().and_then(Bands::only_mut).and_then(Bands::only_mut) {
            self.cells = Cells::Uniform(only.clone());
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
