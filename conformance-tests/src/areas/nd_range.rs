//! Ranges divided into work-groups (4.9.1.2, 4.9.4.2).

use crate::support::*;

#[sycl::kernel]
fn count<const D: usize>(it: NdItem<D>, visits: Shared<u32, D>, groups: Option<&mut [usize; 2]>) {
    visits.atomic(it).fetch_add(1, Relaxed);
    if let Some(group) = groups {
        *group = [it.group_linear_id(), it.group_range().size()];
    }
}

fn visit<const D: usize>(queue: &Queue, global: [usize; D], local: [usize; D]) -> Outcome {
    let total = (0..D).map(|d| global[d] / local[d]).product();
    let (visits, groups) = (Buffer::zeroed(global)?, Buffer::zeroed([total])?);
    let kernel = count::<D>(visits.read_write(), groups.per_group_mut());
    queue.parallel_for(NdRange::new(global, local), kernel)?;
    expect(&visits, vec![1; visits.len()])?;
    expect(&groups, (0..total).map(|group| [group, total]))
}

/// Launches a kernel that must not run.
fn attempt(queue: &Queue, global: [usize; 3], local: [usize; 3]) -> sycl::Result<()> {
    let forbidden = kernel!(|_: NdItem<3>| panic!("a work-item ran"));
    queue.parallel_for(NdRange::new(global, local), forbidden)?.wait()
}

/// 4.9.1.2: the getters, and `covering`, which rounds up to whole groups.
#[apply(case)]
fn covering_rounds_up(_: &Queue) -> Outcome {
    let range = NdRange::covering([0, 16, 17], [4, 8, 16]);
    assert_eq!(range.global_range(), [0, 16, 32]);
    assert_eq!(range.local_range(), [4, 8, 16]);
    assert_eq!(range.group_range(), [0, 2, 2]);
    Ok(())
}

/// 4.9.4.2 (IX3): the local range divides the global one in every dimension.
#[apply(case)]
fn indivisible_ranges_are_refused(queue: &Queue) -> Outcome {
    for local in [[3, 2, 2], [2, 3, 2], [2, 2, 3], [8, 1, 1], [0, 2, 2], [2, 2, 0]] {
        refused(attempt(queue, [4, 4, 4], local), Errc::NdRange);
    }
    Ok(())
}

/// 3.7.2, 4.9.4.2 (IX2, IX3): an empty range runs nothing, and need not be divisible.
#[apply(case)]
fn empty_ranges_are_exempt(queue: &Queue) -> Outcome {
    attempt(queue, [0, 4, 4], [2, 2, 2])?;
    attempt(queue, [5, 5, 0], [2, 2, 2])?;
    Ok(attempt(queue, [0, 0, 0], [0, 0, 0])?)
}

/// 3.7.2 (IX2): an empty launch still waits for its dependencies, and holds up what depends on it.
#[apply(case)]
fn empty_launches_keep_their_place(queue: &Queue) -> Outcome {
    let (gate, data) = (Gate::close(queue)?, numbered([4]));
    let (visits, groups) = (Buffer::zeroed([0])?, Buffer::zeroed([0])?);
    let empty = queue.submit(|h| {
        h.depends_on(&gate.event);
        h.parallel_for(NdRange::new(0, 4), count::<1>(visits.read_write(), groups.per_group_mut()))
    })?;
    let successor = queue.submit(|h| {
        h.depends_on(&empty);
        h.fill(&data, 7)
    })?;
    assert_held_up(&empty);
    assert_held_up(&successor);
    drop(gate);
    expect(&data, [7; 4])
}

/// 4.6.4.4 (IX3, K7): a group is limited in its size and in each dimension.
#[apply(case)]
fn oversized_groups_are_refused(queue: &Queue) -> Outcome {
    let most = queue.device().get_info::<info::device::MaxWorkGroupSize>()?;
    let [z, y, x] = queue.device().get_info::<info::device::MaxWorkItemSizes<3>>()?.into();
    for local in [[1, 2, most], [z + 1, 1, 1], [1, y + 1, 1], [1, 1, x + 1], [1, 1, (1 << 32) + 1]]
    {
        refused(attempt(queue, local, local), Errc::NdRange);
    }
    Ok(())
}

/// 4.6.4.4 (K7): a group may reach the limit of each dimension.
#[apply(case)]
fn groups_at_the_limits_run(queue: &Queue) -> Outcome {
    let most = queue.device().get_info::<info::device::MaxWorkGroupSize>()?;
    let limits = queue.device().get_info::<info::device::MaxWorkItemSizes<3>>()?;
    for d in 0..3 {
        let mut local = [1; 3];
        local[d] = limits[d].min(most);
        visit(queue, local.map(|extent| extent * 2), local)?;
    }
    Ok(())
}

/// 4.9.4.2: group ids stay right past CUDA's limit of 65,535 groups in y and z.
#[apply(case)]
fn slow_dimensions_exceed_65535_groups(queue: &Queue) -> Outcome {
    visit(queue, [65_535, 1], [1, 1])?;
    visit(queue, [2 * 65_536, 2], [2, 2])?;
    visit(queue, [131_073, 1, 1], [1, 1, 1])?;
    visit(queue, [2, 65_537, 2], [1, 1, 2])
}

/// 4.9.1.5: global ids past 2^32, and more groups than CUDA's 2^31 - 1 in x.
#[apply(case)]
fn more_than_2_pow_32_items(queue: &Queue) -> Outcome {
    require(!queue.device().is_cpu(), "the CPU takes minutes over so many grouped work-items")?;
    for (size, local) in [((1 << 32) + 512, 256), ((1 << 32) + 6, 2)] {
        let samples = Buffer::<[usize; 2]>::zeroed((size >> 24) + 1)?;
        let sample = kernel!([samples = samples.read_write()] |it: NdItem| {
            let id = it.global_id()[0];
            if id % (1 << 24) == 5 {
                samples.set(id >> 24, [it.global_linear_id(), it.group_id()[0]]);
            }
        });
        queue.parallel_for(NdRange::new(size, local), sample)?;
        expect(&samples, (5..size).step_by(1 << 24).map(|id| [id, id / local]))?;
    }
    Ok(())
}
