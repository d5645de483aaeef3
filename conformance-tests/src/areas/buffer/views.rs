//! A buffer seen with another shape or type (4.7.2.2).

use crate::support::*;

/// 4.7.2.2 (BUF7): a reshaped buffer is the same memory, in linear order.
#[apply(case)]
fn reshape_aliases(queue: &Queue) -> Outcome {
    let data = numbered([4, 6]);
    let (cube, bounds) = (data.reshape([2, 3, 4])?, [0..2, 1..3, 1..2]);
    add(queue, &cube.slice(bounds.clone())?, 100)?;
    add(queue, &data.slice([3..4, 0..6])?, 1000)?;
    let inside = ranks_inside([2, 3, 4], &bounds);
    let value = |at| at + 100 * usize::from(inside.contains(&at)) + 1000 * usize::from(at >= 18);
    expect(&data, (0..24).map(value))?;
    assert_same(&cube.host_read()?, &data.host_read()?, "");
    assert_same_handle(&cube.reshape([4, 6])?, &data);
    assert_ne!(data.reshape([6, 4])?.slice([0..1, 0..1])?, data.slice([0..1, 0..1])?);
    Ok(())
}

/// 4.7.2.2 (BUF7, BUF6): a window keeps its bytes when it is reinterpreted, at any offset that suits.
#[apply(case)]
fn reinterpret_keeps_the_window(queue: &Queue) -> Outcome {
    let bytes = Buffer::<u8, 2>::zeroed([4, 16])?;
    let words = bytes.slice([1..3, 0..16])?.reinterpret::<usize, 1>(4)?;
    add(queue, &words.slice(1..3)?, 0x0201)?;
    queue.fill(&words.slice(3..4)?.reinterpret::<u16, 2>([2, 2])?.slice([0..2, 1..2])?, 0x0403)?;
    let mut model = [0; 64];
    for (at, low) in [(24, 1), (32, 1), (42, 3), (46, 3)] {
        model[at..at + 2].copy_from_slice(&[low, low + 1]);
    }
    expect(&bytes, model)?;
    expect(&words, [0, 0x0201, 0x0201, 0x0403_0000_0403_0000])
}

/// 4.7.2.2 (BUF7, H5): a fill needs only its element's alignment, which may be less than its size.
#[apply(case)]
fn fills_at_odd_offsets(queue: &Queue) -> Outcome {
    for start in 0..4 {
        let bytes = Buffer::<u8>::zeroed(24)?;
        let part = |at: usize| bytes.slice(start + at..start + at + 8);
        queue.fill(&*part(0)?.reinterpret::<[u8; 4], 1>(2)?, [1, 2, 3, 4])?;
        queue.fill(&*part(8)?.reinterpret::<[u8; 2], 1>(4)?, [5, 6])?;
        let mut model = [0; 24];
        model[start..start + 16].copy_from_slice(&[1, 2, 3, 4, 1, 2, 3, 4, 5, 6, 5, 6, 5, 6, 5, 6]);
        expect(&bytes, model)?;
    }
    Ok(())
}

/// 4.7.2.2 (BUF7, ACC2): overwriting part of an element keeps the rest, wherever that was written.
#[apply(case)]
fn overwriting_part_of_an_element(queue: &Queue) -> Outcome {
    for peer in peers()? {
        let data = filled([3], 0);
        let bytes = data.reinterpret::<u8, 1>(24)?;
        add(&peer, &data, 0x0303_0303)?;
        queue.fill(&bytes.slice(1..2)?, 7)?;
        bytes.slice(10..11)?.copy_from_slice(&[8])?;
        queue.copy(&Buffer::from([9]), &bytes.slice(19..24)?)?;
        expect(&data, [0x0303_0703, 0x0308_0303, 0x0903_0303])?;
    }
    Ok(())
}

/// 4.7.2.2 (BUF7, DEP2): views wait for each other where they share elements, and only there.
#[apply(case)]
fn views_depend_on_their_own_elements(queue: &Queue) -> Outcome {
    let data = numbered([4, 4]);
    let bytes = data.reinterpret::<u8, 1>(128)?;
    let guard = data.slice([1..2, 1..3])?.host_write()?;
    for apart in [0..32, 32..40, 56..64, 64..128] {
        queue.fill(&bytes.slice(apart)?, 0)?.wait()?;
    }
    for sharing in [39..41, 55..57, 31..65] {
        refused(bytes.slice(sharing)?.host_read(), Errc::Invalid);
    }
    assert_held_up(&queue.fill(&bytes.slice(48..49)?, 9)?);
    drop(guard);
    expect(&data, [0, 0, 0, 0, 0, 5, 9, 0, 0, 0, 0, 0, 0, 0, 0, 0])
}

/// 4.7.2.2 (BUF7): the size must agree, and the window be contiguous and aligned.
#[apply(case)]
fn impossible_views_are_invalid(_: &Queue) -> Outcome {
    let data = Buffer::<u16, 2>::zeroed([4, 6])?;
    for range in [[5, 5], [23, 1], [0, 24], [(1 << 63) + 12, 2]] {
        assert_mentions(&refused(data.reshape(range), Errc::Invalid), "48 bytes");
    }
    for len in [0, 9, 10, usize::MAX] {
        refused(data.reinterpret::<[u8; 5], 1>(len), Errc::Invalid);
    }
    refused(data.reinterpret::<u64, 1>((1 << 61) + 6), Errc::Invalid);
    assert_mentions(&refused(data.slice([0..2, 0..5])?.reshape(10), Errc::Invalid), "gaps");
    let odd = data.slice([1..2, 1..5])?;
    assert_mentions(&refused(odd.reinterpret::<u32, 1>(2), Errc::Invalid), "aligned to 2 bytes");
    let inner = odd.reinterpret::<u8, 1>(8)?;
    refused(inner.slice(0..4)?.reinterpret::<u32, 1>(1), Errc::Invalid);
    expect(&*inner.slice(2..6)?.reinterpret::<u32, 1>(1)?, [0])?;
    expect(&*data.slice([1..3, 1..1])?.reinterpret::<u64, 2>([7, 0])?, [])
}

/// A window's bounds take any of Rust's forms of range.
#[apply(case)]
fn bounds_may_be_open(_: &Queue) -> Outcome {
    let line = Buffer::from_iter(0..12);
    expect(&line.slice(10..)?, [10, 11])?;
    expect(&line.slice(..2)?, [0, 1])?;
    expect(&line.slice(3..=4)?.slice(..=0)?, [3])?;
    expect(&line.slice(..)?, 0..12)?;
    expect(&line.reshape([3, 4])?.slice((1.., ..=1))?, [4, 5, 8, 9])?;
    expect(&line.reshape([2, 3, 2])?.slice((.., 2..3, 1..))?, [5, 11])?;
    refused(line.slice(13..), Errc::Invalid);
    refused(line.slice(..=12), Errc::Invalid);
    refused(line.slice(..=usize::MAX), Errc::Invalid);
    Ok(())
}
