//! Collectives that are misused, or that lose a work-item.

use crate::support::*;

/// Asserts that a work-item panicked, blaming this `line` of `file`, and returns the message.
#[track_caller]
pub(in crate::areas) fn panicked_at(result: sycl::Result<()>, file: &str, line: u32) -> String {
    let error = result.expect_err("the launch should have failed");
    let panic = error.kernel_panic().unwrap_or_else(|| panic!("no panic in {error}"));
    assert_eq!((panic.file.as_str(), panic.line), (file, line), "{error}");
    panic.message.clone()
}

/// 4.17.2 (G1): the CPU names a call that part of a group or a sub-group skips, and who skipped it.
#[apply(case)]
fn a_skipped_call_is_reported(queue: &Queue) -> Outcome {
    require(queue.device().backend() == Backend::NativeCpu, "only the CPU device looks for it")?;
    for call in 0..7u32 {
        for (absent, waits_later) in [(0usize, false), (39, false), (17, true)] {
            let first_line = line!() + 4;
            let kernel = kernel!([call, absent, waits_later] |it: NdItem| {
                match call {
                    _ if it.local_id()[0] == absent => {}
                    0 => group_barrier(it.group()),
                    1 => group_barrier(it.sub_group()),
                    2 => _ = group_broadcast(it.group(), 1, 1),
                    3 => _ = reduce_over_group(it.group(), 1, Plus),
                    4 => _ = any_of_group(it.sub_group(), true),
                    5 => _ = shift_group_left(it.sub_group(), 1, 1),
                    _ => _ = joint_reduce(it.group(), &[1, 2][..], Plus),
                }
                if waits_later {
                    it.barrier();
                }
            });
            let instead = match is_vectorized(queue, &kernel) {
                true => "went another way",
                false if waits_later => "waits at the one at",
                false => "returned",
            };
            let result = queue.parallel_for(NdRange::new(40, 40), kernel)?.wait();
            let text = refused(result, Errc::Kernel);
            assert_mentions(&text, &format!("{}:{}:", file!(), first_line + call));
            assert_mentions(&text, &format!("work-item [{absent}]"));
            assert_mentions(&text, instead);
        }
    }
    Ok(())
}

/// 4.17.2 (G1, IX7): a loop around a collective ends when the work-item that it waits for panics.
#[apply(case)]
fn a_panic_ends_loops_on_collectives(queue: &Queue) -> Outcome {
    for (call, culprit) in ids([5, 3]).map(|[call, who]| (call, [0usize, 45, 69][who])) {
        let line = line!() + 3;
        let kernel = kernel!([call, culprit, flag = filled([1], 0u32).read_write()] |it: NdItem| {
            let (lanes, flag) = (it.sub_group(), flag.atomic(0));
            assert!(it.global_id()[0] != culprit, "gave up");
            if it.global_id()[0] == culprit {
                flag.store(1, Relaxed);
            }
            while match call {
                0 => none_of_group(lanes, flag.load(Relaxed) == 1),
                1 => none_of_group(it.group(), flag.load(Relaxed) == 1),
                2 => group_ballot(lanes, flag.load(Relaxed) == 1) == 0,
                3 => select_from_group(lanes, flag.load(Relaxed), 0) == 0,
                _ => reduce_over_group(it.group(), flag.load(Relaxed), Maximum) == 0,
            } {}
        });
        // The second group waits for the first, which starts no later, unless the checker shuffles them.
        let items = if is_checking(queue) { 70 } else { 140 };
        let result = queue.parallel_for(NdRange::new(items, 70), kernel)?.wait();
        assert_eq!(panicked_at(result, file!(), line), "gave up");
    }
    Ok(())
}

/// 4.17.2.2, 4.17.3.6 (G3, G6): a source outside the group, or too short an output, is the caller's panic.
#[apply(case)]
fn arguments_out_of_range_panic(queue: &Queue) -> Outcome {
    for (call, n) in [(0u32, 3usize), (0, 1 << 32), (1, 3), (2, 3)] {
        let first_line = line!() + 2;
        let kernel = kernel!([call, n, x = numbered([4]).read_write()] |it: NdItem| match call {
            0 => _ = group_broadcast(it.group(), 1, n),
            1 => _ = group_broadcast(it.sub_group(), 1, n),
            _ => joint_inclusive_scan(it.group(), x, x.slice(0..n), Plus),
        });
        let result = queue.parallel_for(NdRange::new(3, 3), kernel)?.wait();
        assert_mentions(&panicked_at(result, file!(), first_line + call), &n.to_string());
    }
    Ok(())
}
