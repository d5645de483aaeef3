//! Reads of local and `no_init` memory that nobody has written.

use crate::harness::*;

#[test]
fn a_tile_whose_last_element_is_never_filled() {
    planted(&["element 64 of a local array of 65 is read, but nobody"], |queue, is_mended| {
        let kernel = kernel!([is_mended, tile = Local::<f32>::new(65)] |it: NdItem| {
            let me = it.local_id()[0];
            tile.set(me, 1.0);
            if me == 0 && is_mended { tile.set(64, 0.0) }
            it.barrier();
            tile.get(me + 1); // here
        });
        queue.parallel_for(two_groups(), kernel)
    });
}

#[test]
fn local_memory_that_only_another_group_has_written() {
    planted(&["nobody has written", "of group [77]"], |queue, is_mended| {
        let kernel = kernel!([is_mended, count = Local::<u32>::new(1)] |it: NdItem| {
            if it.group().leader() && (is_mended || it.group_id()[0] != 77) {
                count.atomic(0).store(0, Relaxed);
            }
            it.barrier();
            count.atomic(0).fetch_add(1, Relaxed); // here
        });
        queue.parallel_for(NdRange::new(100 * 4, 4), kernel)
    });
}

#[test]
fn an_unwritten_divisor_is_blamed_for_the_panic() {
    planted(&["nobody has written"], |queue, is_mended| {
        let kernel = kernel!([is_mended, divisors = Local::<u32>::new(64)] |it: NdItem| {
            if is_mended { divisors.set(it.local_id(), 1) }
            _ = 1 / divisors.get(it.local_id()); // here
        });
        queue.parallel_for(two_groups(), kernel)
    });
}

#[test]
fn counting_in_bins_that_were_discarded() {
    planted(&["of a buffer of [16] is read, but nobody", "`no_init`"], |queue, is_mended| {
        let bins = zeros(16);
        let bins = if is_mended { bins.read_write() } else { bins.read_write().no_init() };
        let kernel = kernel!([bins] |i: Item| {
            bins.atomic(i.id()[0] % 16).fetch_add(1, Relaxed); // here
        });
        queue.parallel_for(1000, kernel)
    });
}

#[test]
fn adding_to_an_output_that_was_discarded() {
    planted(
        &["element [0] of a buffer of [500] depends on memory that nobody"],
        |queue, is_mended| {
            let out = Buffer::from([1.0f32; 500]);
            let out = if is_mended { out.each_mut() } else { out.each_mut().no_init() };
            queue.parallel_for(500, kernel!([out] |_: Item| *out += 1.0)) // here
        },
    );
}

#[test]
fn a_chunk_whose_old_contents_are_an_index() {
    planted(
        &["nobody has written leads to a failure", "index out of bounds"],
        |queue, is_mended| {
            let out = zeros(100);
            let out = if is_mended { out.chunks_mut(4) } else { out.chunks_mut(4).no_init() };
            queue.parallel_for(25, kernel!([out] |_: Item| out[out[3] as usize] = 1)) // here
        },
    );
}

/// Such a launch runs twice.
#[test]
fn a_launch_that_discards_has_its_effects_once() {
    let child = || {
        let (out, steps, count, sum) =
            (Buffer::from([(0u8, 0u32); 100]), zeros(100), zeros(1), zeros(1));
        let gaps = zeros(100);
        let kernel = kernel!(
            [out = out.each_mut().no_init(), gaps = gaps.each_mut().no_init(), step = steps.each_mut(), count = count.read_write(), sum = reduction(&sum, Plus)]
            |i: Item| {
                (*step, *out) = (*step + 1, (1, count.atomic(0).fetch_add(1, Relaxed)));
                *sum += 2;
                if i.id()[0] == 7 {
                    *gaps = 1;
                    sycl::println!("[[printed]]");
                }
            }
        );
        Queue::new()?.parallel_for(100, kernel)?.wait()?;
        let mut tickets = out.to_vec()?;
        tickets.sort();
        assert_eq!(tickets, Vec::from_iter((0..100).map(|ticket| (1, ticket))));
        assert_eq!(
            (steps.to_vec()?, count.to_vec()?, sum.to_vec()?),
            (vec![1; 100], vec![100], vec![200])
        );
        assert_eq!(gaps.to_vec()?[6..8], [0x3f3f_3f3f, 1]);
        sycl::Result::Ok(())
    };
    if let Some(parent) = parent_of(|| child().unwrap()) {
        assert_eq!(parent.run(&[]), "printed");
    }
}
