//! Races between groups, and between the work-items of a plain range.

use crate::harness::*;

#[test]
fn a_sum_that_is_not_atomic() {
    planted(&["data race on element [0] of a buffer of [1]", "`reduction`"], |queue, is_mended| {
        let sum = zeros(1);
        let kernel = kernel!([is_mended, sum = sum.read_write()] |_: Item| {
            if is_mended {
                sum.atomic(0).fetch_add(1, Relaxed);
            } else {
                sum.set(0, sum.get(0) + 1); // here
            }
        });
        queue.parallel_for(100, kernel)
    });
}

#[test]
fn a_stencil_in_place() {
    planted(&["data race", "of a buffer of [9, 30]", "second buffer"], |queue, is_mended| {
        let field = Buffer::<f64, 2>::zeroed([9, 30])?;
        let kernel = kernel!([is_mended, field = field.read_write()] |i: Item<2>| {
            let [row, column] = i.id().into();
            // One colour of a chessboard reads only the other.
            if (row + column) % 2 == 0 || !is_mended {
                let sum = field.get([row - 1, column]) + field.get([row, column + 1]); // here
                field.set([row, column], sum / 2.0); // here
            }
        });
        queue.parallel_for([1..8, 1..29], kernel)
    });
}

#[test]
fn a_scatter_with_one_index_twice() {
    let phrases = ["element [70] of", "work-item [70] writes it", "work-item [9001] writes it"];
    planted(&phrases, |queue, is_mended| {
        let mut indices = Vec::from_iter(0..10_000usize);
        indices[9001] = if is_mended { 9001 } else { 70 };
        let (indices, out) = (Buffer::from(indices), zeros(10_000));
        let kernel = kernel!([indices = indices.read(), out = out.read_write()] |i: Item| {
            out.set(indices[i], 1); // here
        });
        queue.parallel_for(10_000, kernel)
    });
}

#[test]
fn a_barrier_that_is_taken_to_span_groups() {
    planted(&["of group [0]", "of group [1]", "no barrier reaches across"], |queue, is_mended| {
        let data = zeros(128);
        let kernel = kernel!([is_mended, data = data.read_write()] |it: NdItem| {
            let me = it.global_id()[0];
            data.set(me, 1); // here
            it.barrier();
            data.get(me ^ if is_mended { 32 } else { 64 }); // here
        });
        queue.parallel_for(two_groups(), kernel)
    });
}

#[test]
fn clearing_a_total_in_the_launch_that_adds_to_it() {
    planted(&["data race", "launch of its own"], |queue, is_mended| {
        let total = zeros(1);
        let kernel = kernel!([is_mended, total = total.read_write()] |it: NdItem| {
            if it.global_id()[0] == 0 && !is_mended {
                total.set(0, 0); // here
            }
            it.barrier();
            total.atomic(0).fetch_add(1, Relaxed); // here
        });
        queue.parallel_for(two_groups(), kernel)
    });
}

#[test]
fn wide_stores_that_overlap() {
    planted(&["data race", "of a window on a buffer of [1000]"], |queue, is_mended| {
        let out = Buffer::from([0u8; 1000]);
        let kernel = kernel!([is_mended, out = out.slice(8..1000)?.read_write()] |i: Item| {
            let stride = if is_mended { 4 } else { 3 };
            out.store(i.id()[0] * stride, [1; 4]); // here
        });
        queue.parallel_for(200, kernel)
    });
}

#[test]
fn neighbouring_bytes_and_interleaved_windows_are_apart() {
    innocent(|queue| {
        let grid = Buffer::<u8, 2>::zeroed([16, 10])?;
        let [left, right] = [0..5, 5..10].map(|columns| grid.slice([0..16, columns]));
        let kernel = kernel!([left = left?.read_write(), right = right?.read_write().no_init()] |i: Item<2>| {
            right.set(i.id(), left.get(i.id()) + 2);
            left.set(i.id(), right.get(i.id()) - 1);
        });
        queue.parallel_for([16, 5], kernel)?;
        assert_eq!(grid.to_vec()?, [[1; 5], [2; 5]].concat().repeat(16));
        Ok(())
    });
}
