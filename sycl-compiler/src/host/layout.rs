//! Which work-items share a chunk.

use crate::passes::describe::Kernel;

/// The work-items that run as the lanes of one vector: a rectangle, whose rows follow each other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Chunk {
    pub(super) columns: u32,
    pub(super) rows: u32,
}

impl Chunk {
    pub(super) const ONE: Self = Self::row(1);

    pub(super) const fn row(columns: u32) -> Self {
        Self { columns, rows: 1 }
    }

    pub(super) fn lanes(self) -> u32 {
        self.columns * self.rows
    }
}

/// The two ways in which an image can cover a launch. It has at least one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Layout {
    /// Chunks that are full, and lie along the launch's own rows.
    pub(super) whole: Option<Chunk>,
    /// The lanes of chunks that take the work-items by rank, whatever rows they span. They suit any
    /// launch, as the last can be partial.
    pub(super) ragged: Option<u32>,
}

/// Few groups in two dimensions are wider.
const USUAL_GROUP_WIDTH: u32 = 16;
/// Shorter rows are no better than gathers.
const SHORTEST_ROW: u32 = 4;

impl Layout {
    /// Each kind that it has, the whole first, with whether it is ragged.
    pub(super) fn chunks(self) -> impl Iterator<Item = (Chunk, bool)> {
        let ragged = self.ragged.map(|lanes| (Chunk::row(lanes), true));
        self.whole.map(|chunk| (chunk, false)).into_iter().chain(ragged)
    }

    pub(super) fn scalar(kernel: &Kernel) -> Self {
        match kernel.is_grouped {
            true => Self { whole: None, ragged: Some(1) },
            false => Self { whole: Some(Chunk::ONE), ragged: None },
        }
    }

    /// With chunks of at most `widest` lanes, and at least `narrowest`. If `by_rank`, a chunk's lanes
    /// must have consecutive ranks, as sub-groups do.
    pub(super) fn wide(kernel: &Kernel, [narrowest, widest]: [u32; 2], by_rank: bool) -> Self {
        let ragged = Some(narrowest);
        let Some([width, height, _]) = kernel.required_size.filter(|_| kernel.is_grouped) else {
            let is_tiled = kernel.is_grouped && kernel.dimensions > 1 && !by_rank;
            let columns = if is_tiled { widest.min(USUAL_GROUP_WIDTH) } else { widest };
            return Self { whole: Some(Chunk { columns, rows: widest / columns }), ragged };
        };
        let dividing = |extent: u64, most: u32| 1 << extent.trailing_zeros().min(most.ilog2());
        let columns = dividing(width, widest);
        let may_stack = !by_rank || u64::from(columns) == width;
        let chunk =
            Chunk { columns, rows: if may_stack { dividing(height, widest / columns) } else { 1 } };
        match columns >= SHORTEST_ROW && chunk.lanes() >= narrowest {
            true => Self { whole: Some(chunk), ragged: None },
            false => Self { whole: None, ragged },
        }
    }
}
