//! Work-group barriers (4.17.2.3).

mod shapes;

use crate::support::*;

/// 4.17.2.3 (G2, IX7): a tree of sums needs every barrier, at any group size.
#[apply(case)]
fn tree_sum(queue: &Queue) -> Outcome {
    let sum = |data: &Buffer<usize>, sums: &Buffer<usize>, local: usize| {
        let (data, sum, tree) = (data.read(), sums.per_group_mut(), Local::<usize>::new(local));
        kernel!([data, sum, tree] |it: NdItem| {
            let (me, mut live) = (it.local_id()[0], tree.len());
            tree.set(me, data[it]);
            while live > 1 {
                it.barrier();
                let half = live.div_ceil(2);
                if me + half < live {
                    tree.set(me, tree.get(me) + tree.get(me + half));
                }
                live = half;
            }
            if let Some(sum) = sum {
                *sum = tree.get(0);
            }
        })
    };
    let largest = queue.device().max_work_group_size(&sum(&numbered([1]), &numbered([1]), 1024))?;
    for local in [1, 2, 31, 32, 33, 100, largest] {
        let (data, sums) = (numbered([5 * local]), numbered([5]));
        queue.parallel_for(NdRange::new(5 * local, local), sum(&data, &sums, local))?;
        expect(&sums, (0..5).map(|group| (group * local..(group + 1) * local).sum()))?;
    }
    Ok(())
}

/// 4.17.2.3 (G2): a barrier also publishes writes to global memory.
#[apply(case)]
fn global_memory_is_published(queue: &Queue) -> Outcome {
    let data = numbered([6, 200]);
    let rotate = kernel!([data = data.read_write()] |it: NdItem<2>| {
        let [row, me] = it.global_id().into();
        for _ in 0..10 {
            let value = data.get([row, (me + 37) % 200]);
            it.barrier();
            data.set(it, value);
            it.barrier();
        }
    });
    queue.parallel_for(NdRange::new([6, 200], [1, 200]), rotate)?;
    expect(&data, ids([6, 200]).map(|[row, me]| 200 * row + (me + 370) % 200))
}

/// 4.17.2 (G1): control flow need be uniform only within a group.
#[apply(case)]
fn groups_take_different_paths(queue: &Queue) -> Outcome {
    let data = numbered([5, 70]);
    let rotate = kernel!([x = data.each_mut(), ring = Local::<usize>::new(70)] |it: NdItem<2>| {
        let [group, me] = it.global_id().into();
        if group == 3 {
            return;
        }
        for _ in 0..group {
            ring.set(me, *x);
            it.barrier();
            *x = ring.get((me + 1) % 70);
            it.barrier();
        }
    });
    queue.parallel_for(NdRange::new([5, 70], [1, 70]), rotate)?;
    expect(&data, ids([5, 70]).map(|[group, me]| 70 * group + (me + [0, 1, 2, 0, 4][group]) % 70))
}

/// 4.17.2 (G1): a barrier that part of a group misses is the kernel's bug, and the CPU says where.
#[apply(case)]
fn divergence_is_reported(queue: &Queue) -> Outcome {
    require(queue.device().backend() == Backend::NativeCpu, "only the CPU device looks for it")?;
    // Each work-item meets the barrier as often as its entry says.
    for counts in [[1, 1, 0, 1], [0, 0, 0, 1], [1, 0, 0, 0], [2, 2, 3, 2]] {
        let kernel = kernel!([counts] |it: NdItem| for _ in 0..counts[it.local_id()[0]] {
            it.barrier();
        });
        let place = format!("{}:{}", file!(), line!() - 2);
        let result = queue.parallel_for(NdRange::new(8, 4), kernel)?.wait();
        assert_mentions(&refused(result, Errc::Kernel), &place);
    }
    Ok(())
}

/// 4.17.2 (G1): two barriers are not the same barrier.
#[apply(case)]
fn meeting_at_different_barriers_is_reported(queue: &Queue) -> Outcome {
    require(queue.device().backend() == Backend::NativeCpu, "only the CPU device looks for it")?;
    let first_line = line!() + 3;
    let kernel = kernel!([x = numbered([4]).each_mut()] |it: NdItem| {
        if *x < 2 {
            it.barrier();
            *x = 1;
        } else {
            it.barrier();
        }
    });
    let other = match is_vectorized(queue, &kernel) {
        true => "work-item [2] of the same group went another way".into(),
        false => format!("{}:{}", file!(), first_line + 3),
    };
    let text = refused(queue.parallel_for(NdRange::new(4, 4), kernel)?.wait(), Errc::Kernel);
    assert_mentions(&text, &format!("{}:{first_line}", file!()));
    assert_mentions(&text, &other);
    Ok(())
}

/// 4.17.2.3 (G2): a sub-group's barrier is its own, so the rest of the group need never reach it.
#[apply(case)]
fn one_sub_group_meets_alone(queue: &Queue) -> Outcome {
    let data = numbered([192]);
    let swap = kernel!([x = data.each_mut(), tile = Local::<usize>::new(192)] |it: NdItem| {
        let (me, sub_group) = (it.local_id()[0], it.sub_group());
        tile.set(me, 0);
        it.barrier();
        if sub_group.group_linear_id() == 1 {
            tile.set(me, *x);
            group_barrier(sub_group);
            *x = tile.get(me ^ 1);
        } else {
            *x ^= 1;
        }
    });
    queue.parallel_for(NdRange::new(192, 192), swap)?;
    expect(&data, (0..192).map(|me| me ^ 1))
}
