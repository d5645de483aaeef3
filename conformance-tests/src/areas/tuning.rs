//! A launch gives the same results and the same panics whichever image runs it.
//!
//! Only a build without debug assertions has tuned images, and not for `native_cpu`. The launches are large enough for
//! their threads to run batches.

use super::panics::panic_of;
use crate::support::*;

const MANY: usize = 1 << 20;

/// The CPU has no tuned image, and its plain form is slow unoptimised.
fn many(queue: &Queue) -> usize {
    if queue.device().is_gpu() { MANY } else { MANY >> 8 }
}

#[apply(case)]
fn each_work_item_runs_once_whatever_is_left_over(queue: &Queue) -> Outcome {
    for (start, extra) in [(0, 0), (0, 1), (3, 255), (0, 257), (1000, 767), (5, 1023)] {
        let end = start + many(queue) + extra;
        let data = numbered([end + 2000]);
        let step = kernel!([x = data.each_mut()] |i: Item| *x += 2 * i.id()[0] + 1);
        queue.parallel_for(start..end, step)?;
        expect(
            &data,
            (0..end + 2000).map(|i| if (start..end).contains(&i) { 3 * i + 1 } else { i }),
        )?;
    }
    Ok(())
}

#[apply(case)]
fn a_stencil_on_windows(queue: &Queue) -> Outcome {
    for (depth, width) in [(1, 1030), (3, 7), (2, 300)] {
        let range = [depth, (many(queue) / depth / (width - 3) + 4) | 1, width];
        let (old, new) = (numbered(range), filled(range, 0));
        let window = [0..depth, 1..range[1], 1..width];
        let (from, to) = (old.slice(window.clone())?, new.slice(window)?);
        let blend = kernel!([from = from.read(), to = to.each_mut()] |i: Item<3>| {
            let [z, y, x] = i.id().into();
            *to += from[[z, y - 1, x]] + 3 * from[[z, y + 1, x - 1]] + 5 * from[[z, y, x + 1]];
        });
        queue.parallel_for([0..depth, 1..range[1] - 2, 1..width - 2], blend)?;
        let inside = [0..depth, 2..range[1] - 1, 2..width - 1];
        let value = |at| (at - width) + 3 * (at + width - 1) + 5 * (at + 1);
        let at = |id| if is_inside(id, &inside) { value(rank(id, range)) } else { 0 };
        expect(&new, ids(range).map(at))?;
    }
    Ok(())
}

/// Runs `read` on a table that is just long enough, and then on one that is not.
fn check_the_edge(
    queue: &Queue,
    read: impl Fn(&[usize], usize, usize) -> usize + Copy + Send + Sync + 'static,
    length: impl Fn(usize) -> usize,
) -> Outcome {
    let n = many(queue) + 77;
    let (table, out, f) = (numbered([length(n)]), filled([n], 0), DeviceFn::new(read));
    let launch = |length: usize| {
        let table = table.slice(0..length)?;
        let gather = kernel!([f, n, table = table.read(), out = out.each_mut()] |i: Item| {
            *out = f(table, i.id()[0], n)
        });
        queue.parallel_for(n, gather)
    };
    launch(length(n))?;
    let whole = table.to_vec()?;
    expect(&out, (0..n).map(|i| read(&whole, i, n)))?;
    let short = length(n) - 1;
    let message = panic_of(launch(short))?.message;
    assert_mentions(&message, &format!("the len is {short} but the index is {short}"));
    Ok(())
}

#[apply(case)]
fn a_computed_index_is_checked_to_the_element(queue: &Queue) -> Outcome {
    check_the_edge(queue, |t, i, _| t[2 * i + 3], |n| 2 * n + 2)?;
    check_the_edge(queue, |t, i, n| t[n - 1 - i], |n| n)?;
    check_the_edge(queue, |t, i, n| t[i / 8] + t[(i + 5) % (n / 2)], |n| n / 2)
}

#[apply(case)]
fn a_guarded_index_is_checked_to_the_element(queue: &Queue) -> Outcome {
    check_the_edge(
        queue,
        |t, i, n| if i > 0 && i + 9 < n { t[i - 1] + t[i + 1] } else { 7 },
        |n| n - 8,
    )?;
    check_the_edge(queue, |t, i, n| t[i.saturating_sub(2)] + t[(i + 2).min(n - 1)], |n| n)?;
    // An assertion keeps LLVM from summing the loop's checks up.
    check_the_edge(
        queue,
        |t, i, n| (1..n % 16).map(|j| t[i + j].strict_add(j)).sum(),
        |n| n + n % 16 - 1,
    )
}

/// `step_by` counts its rounds down beside the index.
#[apply(case)]
fn a_stepping_index_is_checked_to_the_element(queue: &Queue) -> Outcome {
    let last = |n: usize| (n % 16 + 20 - 1) / 3 * 3;
    check_the_edge(
        queue,
        |t, i, n| (0..n % 16 + 20).step_by(3).map(|j| t[i + j].strict_add(j)).sum(),
        |n| n + last(n),
    )
}

#[apply(case)]
fn an_index_that_wraps_is_out_of_bounds(queue: &Queue) -> Outcome {
    let (n, table) = (many(queue), numbered([many(queue)]));
    for shift in [1 << 32, usize::MAX] {
        let out = filled([n], 0);
        let gather = kernel!([shift, table = table.read(), out = out.each_mut()] |i: Item| {
            *out = table[i.id()[0].wrapping_add(shift)]
        });
        let panic = panic_of(queue.parallel_for(n, gather))?;
        let index = panic.work_item[0].wrapping_add(shift);
        assert_mentions(&panic.message, &format!("the len is {n} but the index is {index}"));
    }
    Ok(())
}

/// The rows are more than one grid holds, even in batches.
#[apply(case)]
fn a_panic_names_its_own_work_item_of_a_batch(queue: &Queue) -> Outcome {
    let (range, table) = ([many(queue) / 3, 4], numbered([1]));
    for row in [0, 5, 6, 7, range[0] - 6, range[0] - 1] {
        let indices = filled(range, 0);
        queue.fill(&indices.slice([row..row + 1, 2..3])?, 9)?;
        let gather = kernel!(
            #[reqd_work_group_size(1, 4)]
            [table = table.read(), x = indices.each_mut()] |_: Item<2>| *x = table[*x]
        );
        let panic = panic_of(queue.parallel_for(range, gather))?;
        assert_eq!(panic.work_item, [row, 2]);
        assert_mentions(&panic.message, "the len is 1 but the index is 9");
    }
    Ok(())
}

#[apply(case)]
fn a_work_item_sees_its_own_store(queue: &Queue) -> Outcome {
    let (n, data, none) = (many(queue), numbered([many(queue)]), 0usize);
    let double = kernel!([none, data = data.read_write()] |i: Item| {
        let at = i.id()[0];
        data.set(at, data.get(at) + 1);
        data.set(at, 2 * data.get(at + none));
    });
    queue.parallel_for(n, double)?;
    expect(&data, (0..n).map(|i| 2 * (i + 1)))
}

#[apply(case)]
fn an_index_may_need_more_than_31_bits(queue: &Queue) -> Outcome {
    const FAR: usize = 5 << 29;
    let largest = queue.device().get_info::<info::device::MaxMemAllocSize>()?;
    require(queue.device().is_gpu() && largest >= 4 << 30, "it needs a GPU with 4 GiB")?;
    let (bytes, out) = (Buffer::<u8>::zeroed(FAR + MANY)?, filled([MANY], 9));
    queue.fill(&bytes.slice(FAR..FAR + MANY)?, 1)?;
    let gather = kernel!([bytes = bytes.read(), out = out.each_mut()] |i: Item| {
        *out = bytes[i.id()[0] / (MANY / 2) * FAR + i.id()[0] % 1024]
    });
    queue.parallel_for(MANY, gather)?;
    expect(&out, (0..MANY).map(|i| u8::from(i >= MANY / 2)))
}

/// There are more sets of values than get code of their own.
#[apply(case)]
fn each_launch_has_its_own_constants(queue: &Queue) -> Outcome {
    static SHAPE: SpecializationId<(u8, u64, i16)> = SpecializationId::new((1, 1, 0));
    let out = filled([40], 0);
    for round in (0..20u8).chain([3, 19]) {
        let (count, divisor, bias) = (round / 2, u64::from(round % 2) << 40 | 3, -i16::from(round));
        let extra = i64::from(round) + 1;
        let sum = move |i: usize, (count, divisor, bias): (u8, u64, i16), extra: i64| {
            let terms = (0..u64::from(count)).map(|k| ((i as u64) << 39 | k) / divisor);
            terms.sum::<u64>() as i64 + i64::from(bias) * extra
        };
        let f = DeviceFn::new(sum);
        queue.submit(|h| {
            h.set_specialization_constant(&SHAPE, (count, divisor, bias))?;
            let fill = kernel!([f, extra, shape = &SHAPE, x = out.each_mut()] |i: Item| {
                *x = f(i.id()[0], shape, extra)
            });
            h.parallel_for(40, fill);
            Ok(())
        })?;
        expect(&out, (0..40).map(|i| sum(i, (count, divisor, bias), extra)))?;
    }
    Ok(())
}
