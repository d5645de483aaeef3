//! Accessors of many element types, in each dimension, in kernels and in host tasks (4.7.6.9).

use std::fmt::Debug;

use crate::support::*;

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy, Pod)]
struct Padded {
    small: u8,
    large: f64,
    odd: [u16; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
enum Shape {
    Point,
    Line(u8),
    Box { sides: [f32; 2], is_solid: bool },
}

fn padded(at: usize) -> Padded {
    Padded { small: at as u8, large: at as f64 / 4.0, odd: [1, at as u16, 3] }
}

fn shape(at: usize) -> Shape {
    let solid = Shape::Box { sides: [at as f32, 0.5], is_solid: at.is_multiple_of(2) };
    [Shape::Point, Shape::Line(at as u8), solid][at % 3]
}

fn made_of<T: DeviceCopy, const D: usize>(
    range: [usize; D],
    value: fn(usize) -> T,
) -> Buffer<T, D> {
    Buffer::from_vec((0..range.iter().product()).map(value).collect(), range).unwrap()
}

/// Swaps the elements of two windows that lie at different offsets.
fn check_swap<T: Pod + PartialEq + Debug, const D: usize>(
    queue: &Queue,
    range: [usize; D],
    value: fn(usize) -> T,
) -> Outcome {
    let (near, far) = (range.map(|extent| 0..extent - 2), range.map(|extent| 2..extent));
    let (a, b) = (made_of(range, value), made_of(range, value));
    let (own, shared) = (a.slice(near.clone())?, b.slice(far.clone())?);
    let swap = kernel!([own = own.each_mut(), shared = shared.read_write()] |i: Item<D>| {
        shared.set(i, std::mem::replace(own, shared.get(i)));
    });
    queue.parallel_for(own.range(), swap)?;
    let mut model = [(); 2].map(|()| Vec::from_iter((0..a.len()).map(value)));
    for (near, far) in ranks_inside(range, &near).into_iter().zip(ranks_inside(range, &far)) {
        (model[0][near], model[1][far]) = (value(far), value(near));
    }
    let [in_a, in_b] = model;
    expect(&a, in_a)?;
    expect(&b, in_b)
}

/// 4.7.6.9 (ACC3): writing accessors follow their windows, whatever the element's size and padding.
#[apply(case)]
fn ranged_writers(queue: &Queue) -> Outcome {
    check_swap(queue, [77], |at| [at as u8, 1, 2])?;
    check_swap(queue, [7, 9], |at| -(at as i16))?;
    check_swap(queue, [4, 5, 6], padded)
}

/// 4.7.6.9 (ACC3): an element that is not `Pod` is read and written whole.
#[apply(case)]
fn elements_with_invalid_bit_patterns(queue: &Queue) -> Outcome {
    let (from, to) = (made_of([40], shape), filled([30], None));
    let reverse = kernel!([from = from.slice(5..35)?.read(), to = to.each_mut()] |i: Item| {
        *to = from.iter().rev().nth(i.linear_id()).copied();
    });
    queue.parallel_for(30, reverse)?;
    queue.host_task(to.slice(0..2)?.each_mut(), |to| to.fill(None))?;
    expect(&to, [None; 2].into_iter().chain((5..33).rev().map(|at| Some(shape(at)))))
}

/// 4.7.6.9 (ACC4): there is no zero-dimensional accessor, but a single task reaches element 0.
#[apply(case)]
fn a_single_task_reaches_the_first_element(queue: &Queue) -> Outcome {
    let data = numbered([5]);
    let set =
        |window: &Window<usize>| queue.single_task(kernel!([x = window.each_mut()] || *x = 9));
    set(&data)?;
    set(&data.slice(3..5)?)?;
    refused(set(&data.slice(2..2)?), Errc::Invalid);
    expect(&data, [9, 1, 2, 9, 4])
}

/// 4.7.6.9 (ACC4, DEP2): an absent or empty accessor gives no elements, and waits for nothing.
#[apply(case)]
fn absent_and_empty_accessors(queue: &Queue) -> Outcome {
    let (data, out) = (numbered([5]), filled([1], Some(9)));
    let measure = |from: Option<sycl::accessor::Read<usize>>| {
        queue.single_task(kernel!([from, out = out.each_mut()] || *out = from.map(<[_]>::len)))
    };
    let guard = data.host_write()?;
    measure(None)?;
    expect(&out, [None])?;
    measure(Some(data.slice(2..2)?.read()))?;
    expect(&out, [Some(0)])?;
    assert_held_up(&measure(Some(data.slice(2..5)?.read()))?);
    drop(guard);
    expect(&out, [Some(3)])
}

/// 4.7.6.4 (ACC2, HT2): in a host task too, `no_init` discards its window and no more.
#[apply(case)]
fn no_init_in_a_host_task(queue: &Queue) -> Outcome {
    let data = numbered([3, 3]);
    add(queue, &data, 10)?;
    let corner = data.slice([1..3, 1..3])?.read_write().no_init();
    queue.host_task(corner, |mut corner| corner.rows_mut().for_each(|row| row.fill(0)))?;
    add(queue, &data, 100)?;
    expect(&data, [110, 111, 112, 113, 100, 100, 116, 100, 100])
}
