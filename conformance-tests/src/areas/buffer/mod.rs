//! Buffers and their windows (4.7.2).

mod random;
mod views;

use crate::support::*;

/// 4.7.2.1 (BUF1): each way of making a buffer gives the device its contents.
#[apply(case)]
fn constructors(queue: &Queue) -> Outcome {
    for data in [
        Buffer::from(vec![4, 5, 6]),
        Buffer::from([4, 5, 6]),
        Buffer::from(&[4, 5, 6][..]),
        Buffer::from_iter(4..7),
        Buffer::from_vec(vec![4, 5, 6], 3)?,
    ] {
        assert_eq!((data.len(), data.range(), data.is_empty()), (3, Range::new([3]), false));
        add(queue, &data, 10)?;
        expect(&data, 14..17)?;
    }
    Ok(())
}

/// `into_vec` has the last command's result, and leaves the data to whatever else still has it.
#[apply(case)]
fn into_vec_gives_the_vector_back(queue: &Queue) -> Outcome {
    let mut original = Vec::with_capacity(50);
    original.extend([4, 5, 6]);
    let (address, capacity) = (original.as_ptr(), original.capacity());
    let data = Buffer::from(original);
    add(queue, &data, 10)?;
    let returned = data.into_vec()?;
    assert_eq!(returned, [14, 15, 16]);
    assert_eq!((returned.as_ptr(), returned.capacity()), (address, capacity));

    let data = Buffer::from(returned);
    assert_eq!(data.clone().into_vec()?, [14, 15, 16]);
    add(queue, &data, 1)?;
    let tail = data.slice(1..3)?.reshape([2])?;
    drop(data);
    assert_eq!(tail.into_vec()?, [16, 17]);

    let bytes = Buffer::from(vec![0x0707u16]).reinterpret::<u8, 1>(2)?;
    assert_eq!(bytes.into_vec()?, [7, 7]);
    assert_eq!(Buffer::<u8, 2>::zeroed([1, 2])?.into_vec()?, [0, 0]);
    assert_eq!(Buffer::from(vec![(); 3]).into_vec()?, [(); 3]);
    assert_eq!(Buffer::from(Vec::<u8>::new()).into_vec()?, [0u8; 0]);
    Ok(())
}

/// A zeroed buffer is zero wherever it is first used, even in memory that another has just left.
#[apply(case)]
fn zeroed_is_zero_everywhere(queue: &Queue) -> Outcome {
    for _ in 0..3 {
        let (data, bounds) = (Buffer::<usize, 2>::zeroed([33, 65])?, [3..20, 5..60]);
        add(queue, &data.slice(bounds.clone())?, 5)?;
        add(queue, &data, 1)?;
        expect(&data, ids([33, 65]).map(|id| if is_inside(id, &bounds) { 6 } else { 1 }))?;
    }
    assert_eq!(Buffer::<f32>::zeroed(5)?.to_vec()?, [0.0; 5]);
    Ok(())
}

/// 4.7.2.1: a size that is wrong or impossible is an error.
#[apply(case)]
fn bad_sizes_are_errors(_: &Queue) -> Outcome {
    refused(Buffer::from_vec(vec![0; 5], [2, 3]), Errc::Invalid);
    refused(Buffer::from_vec(Vec::<u8>::new(), [1 << 32, 1 << 32]), Errc::Invalid);
    refused(Buffer::<u8, 2>::zeroed([1 << 32, 1 << 32]), Errc::MemoryAllocation);
    refused(Buffer::<u64>::zeroed(1 << 61), Errc::MemoryAllocation);
    Ok(())
}

/// 4.5.2: clones share the data, and the last to go may be an accessor.
#[apply(case)]
fn clones_and_accessors_keep_the_data(queue: &Queue) -> Outcome {
    let (data, out) = (numbered([4]), numbered([4]));
    assert_same_handle(&data, &data.clone());
    assert_ne!(data, out);
    add(queue, &data.clone(), 5)?;
    let from = data.read();
    drop(data);
    queue.parallel_for(4, kernel!([from, to = out.each_mut()] |i: Item| *to = from[i]))?;
    expect(&out, 5..9)
}

/// 4.7.2.4 (BUF2): dropping a buffer does not wait for the commands that use it, and they still run.
#[apply(case)]
fn dropping_never_blocks(queue: &Queue) -> Outcome {
    let (gate, from, to) = (Gate::close(queue)?, numbered([1000]), filled([1000], 0));
    let copy = queue.submit(|h| {
        h.depends_on(&gate.event);
        h.copy(&from, &to);
    })?;
    drop(from);
    assert_held_up(&copy);
    drop(gate);
    expect(&to, 0..1000)
}

/// 4.7.6.8 (BUF5, ACC3): a window is indexed from zero, and so is a window on it.
#[apply(case)]
fn windows_nest(queue: &Queue) -> Outcome {
    let (range, bounds) = ([5, 6, 7], [2..4, 2..5, 4..6]);
    let data = numbered(range);
    let inner = data.slice([1..5, 2..6, 3..7])?.slice([1..3, 0..3, 1..3])?;
    assert_same_handle(&inner, &data.slice(bounds.clone())?);
    assert_eq!(inner.range(), [2, 3, 2]);
    expect(&inner, ranks_inside(range, &bounds))?;
    add(queue, &inner, 1000)?;
    expect(&data, ids(range).map(|id| rank(id, range) + 1000 * usize::from(is_inside(id, &bounds))))
}

/// 4.7.6.8 (BUF5, ACC3): a window lies within its parent in every dimension.
#[apply(case)]
#[allow(clippy::reversed_empty_ranges, reason = "that is the mistake under test")]
fn windows_out_of_bounds_are_invalid(_: &Queue) -> Outcome {
    let window = numbered([9, 9]).slice([0..4, 0..6])?;
    for bounds in [[0..5, 0..1], [0..1, 0..7], [3..2, 0..1], [5..5, 0..1], [0..1, 1..usize::MAX]] {
        refused(window.slice(bounds), Errc::Invalid);
    }
    assert!(window.slice([4..4, 0..6])?.is_empty());
    Ok(())
}

/// 4.9.4.3 (H4, H5): the host's side of a copy is densely packed.
#[apply(case)]
fn copy_from_slice_replaces_a_window(queue: &Queue) -> Outcome {
    let data = numbered([3, 3]);
    add(queue, &data, 10)?;
    let window = data.slice([1..3, 0..2])?;
    refused(window.copy_from_slice(&[1, 2, 3]), Errc::Invalid);
    window.copy_from_slice(&[1, 2, 3, 4])?;
    add(queue, &data, 100)?;
    expect(&data, [110, 111, 112, 101, 102, 115, 103, 104, 118])
}

/// 3.8.1 (DEP1): transfers too large to be staged at once arrive whole, contiguous or not.
#[apply(case)]
fn large_transfers(queue: &Queue) -> Outcome {
    let [height, width] = [1201, 4099];
    let data = numbered([height, width]);
    add(queue, &data.slice([0..height, 1..width])?, 1)?;
    expect(&data, (0..height * width).map(|at| at + usize::from(at % width != 0)))?;
    data.host_write()?.fill(3);
    add(queue, &data, 1)?;
    expect(&data, vec![4; height * width])
}

/// 4.7.2.1: elements may have no size.
#[apply(case)]
fn elements_of_no_size(queue: &Queue) -> Outcome {
    let (units, others, out) = (filled([9], ()), Buffer::<()>::zeroed(9)?, numbered([9]));
    queue.fill(&units, ())?;
    queue.copy(&units, &others)?;
    let measure =
        kernel!([units = others.read(), out = out.each_mut()] |_: Item| *out = units.len());
    queue.parallel_for(9, measure)?;
    assert_eq!(others.host_read()?.len(), 9);
    queue.host_task(units.read_write(), |_| -> sycl::Result<()> { panic!("as it should") })?;
    assert!(queue.wait().is_err());
    assert!(units.reshape([3, 3])?.to_vec().is_err(), "the failure is lost");
    expect(&out, [9; 9])
}

/// 4.7.2.1 (BUF1): an empty buffer costs nothing, however long its other sides are.
#[apply(case)]
fn empty_with_a_huge_side(queue: &Queue) -> Outcome {
    let empty = Buffer::<u8, 2>::zeroed([usize::MAX, 0])?;
    queue.fill(&empty, 1)?;
    empty.copy_from_slice(&[])?;
    assert_eq!(format!("{:?}", empty.host_read()?), "[]");
    expect(&empty, [])
}

/// 4.7.2.3 (BUF1, BUF8): a buffer takes over its vector, and its guards show that very memory.
#[apply(case)]
fn a_vector_is_used_in_place(queue: &Queue) -> Outcome {
    let vector = Vec::from_iter(0..100);
    let (address, data) = (vector.as_ptr(), Buffer::from(vector));
    add(queue, &data, 1)?;
    assert_eq!(data.host_read()?.as_ptr(), address);
    assert_eq!(data.slice(7..9)?.host_write()?.as_ptr(), address.wrapping_add(7));
    expect(&data, 1..101)
}
