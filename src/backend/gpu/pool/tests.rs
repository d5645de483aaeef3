//! The pool over a driver whose memory is only numbers, so that it can be of any size.

use std::ptr;

use super::*;

const MIB: usize = 1 << 20;

struct Model {
    pool: Pool,
    /// Sizes, by address.
    slabs: BTreeMap<usize, usize>,
    blocks: BTreeMap<usize, usize>,
    /// Slabs lie end to end, so a hole that grew across two would be handed out.
    next_slab: usize,
    driver_calls: usize,
}

impl Model {
    fn new() -> Self {
        let (slabs, blocks) = Default::default();
        Self { pool: Pool::sharing(), slabs, blocks, next_slab: GRANULE, driver_calls: 0 }
    }

    fn allocate(&mut self, bytes: usize) -> usize {
        let block = self.pool.take(bytes, 1).unwrap_or_else(|| {
            let (order, base) = (self.pool.order_for(bytes), self.next_slab);
            self.slabs.insert(base, order.bytes.next_multiple_of(GRANULE));
            self.next_slab += self.slabs[&base];
            self.driver_calls += 1;
            self.pool.take_from_new((Address(ptr::without_provenance_mut(base)), order), bytes, 1)
        });
        let (start, end) = (block.0.addr(), block.0.addr() + bytes);
        let (base, size) = self.slabs.range(..=start).next_back().unwrap();
        assert!(end <= base + size && start % ALIGNMENT == 0);
        assert!(self.blocks.range(..end).next_back().is_none_or(|(at, size)| at + size <= start));
        self.blocks.insert(start, bytes);
        self.trim();
        start
    }

    fn free(&mut self, start: usize) {
        assert!(self.pool.give_back(Address(ptr::without_provenance_mut(start))));
        self.blocks.remove(&start);
        self.trim();
    }

    fn trim(&mut self) {
        while self.pool.has_surplus() {
            let base = self.pool.shed().unwrap().0.addr();
            let size = self.slabs.remove(&base).unwrap();
            assert_eq!(self.blocks.range(base..base + size).next(), None);
            self.driver_calls += 1;
        }
    }

    #[track_caller]
    fn assert_lean(&self) {
        let [held, used] = [&self.slabs, &self.blocks].map(|sizes| sizes.values().sum::<usize>());
        assert!(held <= used + used / 20 + 64 * MIB, "{held} bytes are held for {used}");
    }
}

/// Sizes from one byte to 256 MiB, spread evenly over their logarithms.
fn sizes(mut seed: u64) -> impl FnMut() -> usize {
    move || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        1 + (seed >> 20) as usize % (2 << ((seed >> 50) % 28))
    }
}

#[test]
fn many_blocks_of_any_one_size_lose_little_to_granules() {
    let awkward = (0..45).map(|n| n * MIB + 1).chain([MIB / 16 + 1, 700_000]);
    for bytes in awkward {
        let mut model = Model::new();
        let blocks = Vec::from_iter((0..300).map(|_| {
            let block = model.allocate(bytes);
            model.assert_lean();
            block
        }));
        for block in blocks {
            model.free(block);
            model.assert_lean();
        }
    }
}

#[test]
fn a_random_mix_never_overlaps_and_stays_lean() {
    for seed in 0..4 {
        let (mut model, mut size, mut live) = (Model::new(), sizes(seed), Vec::new());
        for step in 0..3000 {
            live.push(model.allocate(size()));
            if step % 3 > 0 {
                model.free(live.swap_remove(size() % live.len()));
            }
            model.assert_lean();
        }
        live.into_iter().for_each(|block| model.free(block));
        model.assert_lean();
        assert_eq!(model.pool.loss(), 0);
    }
}

#[test]
fn small_blocks_do_not_keep_the_slabs_of_large_ones() {
    let frame = (3840 * 2160 * 4, 256 * 256 * 4);
    for (large, small) in [frame, (39 * MIB, MIB), (38 * MIB + 1, 2 * MIB), (3 * MIB, 100)] {
        let mut model = Model::new();
        let pairs = Vec::from_iter((0..300).map(|_| [large, small].map(|n| model.allocate(n))));
        pairs.into_iter().for_each(|[large, _]| model.free(large));
        model.assert_lean();
    }
}

#[test]
fn a_loop_is_warm_after_one_round_whatever_came_before() {
    let mut model = Model::new();
    let stale = Vec::from_iter((0..1000).map(|_| model.allocate(60_000)));
    stale.into_iter().for_each(|block| model.free(block));
    for round in 0..3 {
        let before = model.driver_calls;
        let blocks = [4, 100_000, 3 * MIB, 20 * MIB + 1].map(|bytes| model.allocate(bytes));
        blocks.into_iter().for_each(|block| model.free(block));
        assert_eq!(model.driver_calls == before, round > 0);
        // This is not kept, and pushes nothing else out.
        let huge = model.allocate(1024 * MIB);
        model.free(huge);
    }
}
