//! How work-groups are cut into sub-groups (4.9.1.8, 5.8.1).

use crate::support::*;

/// Ids and ranges, each within the sub-group and then among sub-groups.
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
struct Seen {
    ids: [Id; 2],
    ranges: [Range; 2],
    linear: [[usize; 2]; 2],
    width: usize,
    is_leader: bool,
    /// What collectives say: who is there, the local linear id of the last, and a scan of the group.
    ballot: u64,
    last: usize,
    before: usize,
}

fn look<const D: usize>(it: NdItem<D>) -> Seen {
    let (lanes, me) = (it.sub_group(), it.local_linear_id());
    Seen {
        ids: [lanes.local_id(), lanes.group_id()],
        ranges: [lanes.local_range(), lanes.group_range()],
        linear: [
            [lanes.local_linear_id(), lanes.group_linear_id()],
            [lanes.local_linear_range(), lanes.group_linear_range()],
        ],
        width: lanes.max_local_range()[0],
        is_leader: lanes.leader(),
        ballot: group_ballot(lanes, true),
        last: reduce_over_group(lanes, me, Maximum),
        before: exclusive_scan_over_group(it.group(), me, Plus),
    }
}

#[sycl::kernel]
fn record<const D: usize>(it: NdItem<D>, seen: &mut Option<Seen>) {
    *seen = Some(look(it));
}

#[sycl::kernel(reqd_sub_group_size(N))]
fn record_at<const N: usize>(it: NdItem, seen: &mut Option<Seen>) {
    *seen = Some(look(it));
}

/// The size of a full sub-group in a kernel that requires none.
pub(super) fn usual_width(queue: &Queue) -> sycl::Result<usize> {
    let seen = filled([1], None);
    queue.parallel_for(NdRange::new(1, 1), record::<1>(seen.each_mut()))?;
    Ok(seen.to_vec()?[0].expect("the kernel ran").width)
}

fn check<const D: usize, K: Kernel<Space = NdRange<D>>>(
    queue: &Queue,
    (local, width): ([usize; D], usize),
    kernel: impl Fn(&Buffer<Option<Seen>>) -> K,
) -> Outcome {
    let (mut global, size) = (local, local.iter().product::<usize>());
    global[0] *= 2;
    let seen = filled([2 * size], None);
    queue.parallel_for(NdRange::new(global, local), kernel(&seen))?;
    let expected = ids([2, size]).map(|[_, me]| {
        let (first, ids) = (me - me % width, [me % width, me / width]);
        let ranges = [width.min(size - first), size.div_ceil(width)];
        Some(Seen {
            ids: ids.map(Id::from),
            ranges: ranges.map(Range::from),
            linear: [ids, ranges],
            width,
            is_leader: me == first,
            ballot: u64::MAX >> (64 - ranges[0]),
            last: first + ranges[0] - 1,
            before: (me * me - me) / 2,
        })
    });
    expect(&seen, expected)
}

/// 4.9.1.8 (IX6): sub-groups have a size that the device lists, and only the last is smaller.
#[apply(case)]
fn only_the_last_is_partial(queue: &Queue) -> Outcome {
    let width = usual_width(queue)?;
    assert!(queue.device().get_info::<info::device::SubGroupSizes>()?.contains(&width));
    let kernel = |seen: &Buffer<Option<Seen>>| record::<1>(seen.each_mut());
    let largest = queue.device().max_work_group_size(&kernel(&filled([1], None)))?;
    let sizes = [1, 31, 32, 33, 100, largest - 1, largest];
    sizes.into_iter().try_for_each(|size| check(queue, ([size], width), kernel))
}

/// 4.9.1.8 (IX1, IX6): they follow linear ids across the rows of a group, and have one dimension.
#[apply(case)]
fn sub_groups_span_rows(queue: &Queue) -> Outcome {
    let width = usual_width(queue)?;
    for local in [[3, 5, 7], [33, 1, 1], [1, 2, 48]] {
        check(queue, (local, width), |seen| record::<3>(seen.each_mut()))?;
    }
    Ok(())
}

fn check_required<const N: usize>(queue: &Queue) -> Outcome {
    let kernel = |seen: &Buffer<Option<Seen>>| record_at::<N>(seen.each_mut());
    let sample = kernel(&filled([4], None));
    if !queue.device().get_info::<info::device::SubGroupSizes>()?.contains(&N) {
        let result = queue.parallel_for(NdRange::new(4, 4), sample);
        assert_mentions(&refused(result, Errc::KernelNotSupported), &format!("sub-groups of {N}"));
        return Ok(());
    }
    let sizes = [N - 1, N, 2 * N + 1, queue.device().max_work_group_size(&sample)?];
    sizes.into_iter().try_for_each(|size| check(queue, ([size], N), kernel))
}

/// 5.8.1 (K4): a size that the device lists is the one that collectives use, and another is refused.
#[apply(case)]
fn each_size_can_be_required(queue: &Queue) -> Outcome {
    let sizes = queue.device().get_info::<info::device::SubGroupSizes>()?;
    assert!(sizes.iter().all(|size| [4, 8, 16, 32, 64].contains(size)), "untested: {sizes:?}");
    check_required::<4>(queue)?;
    check_required::<8>(queue)?;
    check_required::<16>(queue)?;
    check_required::<32>(queue)?;
    check_required::<64>(queue)
}

/// 4.6.4.4 (K4): code that is written for warps runs on the CPU and on OpenCL too.
#[apply(case)]
fn all_but_amd_offer_32(queue: &Queue) -> Outcome {
    let backend = queue.device().backend();
    require(backend != Backend::Hip, "its hardware decides")?;
    assert!(queue.device().get_info::<info::device::SubGroupSizes>()?.contains(&32));
    Ok(())
}
