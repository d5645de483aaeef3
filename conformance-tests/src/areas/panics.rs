//! A panic in a kernel fails that launch with its message and place, and no group hangs.

use sycl::KernelPanic;

use super::atomic_ref::draw_turn;
use crate::support::*;

/// Waits for a launch that must panic.
#[track_caller]
pub(super) fn panic_of(launch: sycl::Result<Event>) -> Outcome<KernelPanic> {
    let error = launch?.wait().expect_err("the kernel should panic");
    assert_eq!(error.code(), Errc::Kernel, "{error}");
    let panic = error.kernel_panic().unwrap_or_else(|| panic!("no panic in: {error}"));
    assert_mentions(&error.to_string(), &format!("{}:{}", panic.file, panic.line));
    assert_mentions(&error.to_string(), &panic.message);
    Ok(panic.clone())
}

/// Asserts that the launch panicked on the line before this call.
#[track_caller]
fn assert_panicked_above(launch: sycl::Result<Event>, message: &str, item: &[usize]) -> Outcome {
    let (panic, here) = (panic_of(launch)?, std::panic::Location::caller());
    assert_eq!((&*panic.message, &*panic.work_item), (message, item));
    assert_eq!((&*panic.file, panic.line), (here.file(), here.line() - 1));
    Ok(())
}

fn out_of_bounds(length: usize, index: usize) -> String {
    format!("index out of bounds: the len is {length} but the index is {index}")
}

/// A slice's bounds check blames the kernel's line and work-item.
#[apply(case)]
fn slice_bounds(queue: &Queue) -> Outcome {
    let (from, to) = (numbered([1000]).slice(0..776)?.read(), numbered([777]).each_mut());
    let kernel = kernel!([from, to] |i: Item| *to = from[i]);
    assert_panicked_above(queue.parallel_for(777, kernel), &out_of_bounds(776, 776), &[776])
}

/// A view checks each dimension, though the element would still be inside the buffer.
#[apply(case)]
fn view_bounds(queue: &Queue) -> Outcome {
    let (from, to, ids) = (numbered([4, 9]).read(), numbered([4, 10]).each_mut(), [1..2, 3..10]);
    let kernel = kernel!([from = from.clone(), to = to.clone()] |i: Item<2>| *to = from[i]);
    assert_panicked_above(queue.parallel_for(ids, kernel), &out_of_bounds(9, 9), &[1, 9])?;
    let (ids, to) = ([0..4, 2..3], to.no_init());
    let kernel = kernel!([from, to] |i: Item<2>| *to = from[i.id()[0] + 1][0]);
    assert_panicked_above(queue.parallel_for(ids, kernel), &out_of_bounds(4, 4), &[3, 2])
}

/// Each way into shared memory is checked, and a vector access up to its last element.
#[apply(case)]
fn shared_bounds(queue: &Queue) -> Outcome {
    let (data, message) = (|| numbered([2, 3, 4]).read_write(), out_of_bounds(4, 4));
    let kernel = kernel!([x = data()] |i: Item<3>| x.set(i, 0));
    assert_panicked_above(queue.parallel_for([1..2, 2..3, 0..5], kernel), &message, &[1, 2, 4])?;
    let kernel =
        kernel!([x = data()] |i: Item| x.set([1, 0, i.id()[0] % 4], x.get([0, 0, i.id()[0]])));
    assert_panicked_above(queue.parallel_for(5, kernel), &message, &[4])?;
    let kernel = kernel!([x = data()] |i: Item| x.store([0, i.id()[0], i.id()[0]], [0; 3]));
    assert_panicked_above(queue.parallel_for(3, kernel), &message, &[2])?;
    let kernel = kernel!([x = data(), at = 4usize] || x.atomic([0, 0, at]).store(0, Relaxed));
    assert_panicked_above(queue.single_task(kernel), &message, &[0])
}

/// A tile is checked too, and the work-item is given by its global id.
#[apply(case)]
fn tile_bounds(queue: &Queue) -> Outcome {
    #[sycl::kernel]
    fn overrun(it: NdItem<2>, #[local] tile: Tile<u8, 4, 8>) {
        let slip = usize::from(it.global_id() == [5, 23]);
        tile.set(it.local_id() + [0, slip], 1);
    }
    let line = line!() - 2;
    let panic = panic_of(queue.parallel_for(NdRange::new([8, 32], [4, 8]), overrun()))?;
    assert_eq!((&*panic.file, panic.line), (file!(), line));
    assert_eq!((panic.message, panic.work_item), (out_of_bounds(8, 8), vec![5, 23]));
    Ok(())
}

/// `Option`'s and `Result`'s panics keep their words.
#[apply(case)]
fn unwrap_and_expect(queue: &Queue) -> Outcome {
    let (none, message) = (None::<u8>, "called `Option::unwrap()` on a `None` value");
    let launch = queue.single_task(kernel!([x = none] || _ = x.unwrap()));
    assert_panicked_above(launch, message, &[0])?;
    let launch = queue.single_task(kernel!([x = none] || _ = x.expect("a byte")));
    assert_panicked_above(launch, "a byte", &[0])?;
    // A GPU may not be able to show the error's value.
    let launch = queue.single_task(kernel!([n = 300] || _ = u8::try_from(n).expect("a byte")));
    assert!(panic_of(launch)?.message.starts_with("a byte: "));
    Ok(())
}

/// Assertions show their operands.
#[apply(case)]
fn assertions(queue: &Queue) -> Outcome {
    let launch = queue.parallel_for(9, kernel!(|i: Item| assert!(i.linear_id() != 5)));
    assert_panicked_above(launch, "assertion failed: i.linear_id() != 5", &[5])?;
    let message = "assertion `left == right` failed\n  left: -3\n right: 4";
    let launch = queue.single_task(kernel!([a = -3, b = 4] || assert_eq!(a, b)));
    assert_panicked_above(launch, message, &[0])?;
    let message = "assertion `left != right` failed: row 7\n  left: 1.5\n right: 1.5";
    let kernel = kernel!([a = 1.5, b = 1.5, n = 7] || assert_ne!(a, b, "row {n}"));
    assert_panicked_above(queue.single_task(kernel), message, &[0])
}

/// Division is checked in every profile.
#[apply(case)]
fn division(queue: &Queue) -> Outcome {
    let divide = |a: i32, b: i32| {
        let x = filled([1], a).each_mut();
        panic_of(queue.single_task(kernel!([b, x] || *x /= b))).map(|panic| panic.message)
    };
    assert_eq!(divide(1, 0)?, "attempt to divide by zero");
    assert_eq!(divide(i32::MIN, -1)?, "attempt to divide with overflow");
    Ok(())
}

/// Slicing by a range says what was wrong with it.
#[apply(case)]
fn slice_ranges(queue: &Queue) -> Outcome {
    let (from, to) = (numbered([4]).read(), numbered([1]).each_mut());
    let message = "range end index 6 out of range for slice of length 4";
    let launch = queue.single_task(kernel!([from, to, n = 6usize] || *to = from[1..n].len()));
    assert_panicked_above(launch, message, &[0])
}

/// Launches a kernel that panics with this format, and expects what `format!` makes of it.
macro_rules! assert_formats {
    ($queue:ident, [$($name:ident = $value:expr),*] $($format:tt)*) => {{
        $(let $name = $value;)*
        let launch = $queue.single_task(kernel!([$($name),*] || panic!($($format)*)));
        assert_eq!(panic_of(launch)?.message, format!($($format)*));
    }};
}

/// A literal arrives as written.
#[apply(case)]
fn literal_messages(queue: &Queue) -> Outcome {
    assert_formats!(queue, [] "{{braces}}, \"quotes\", ünïcödé and a\nsecond line");
    let launch = queue.single_task(kernel!(|| unreachable!()));
    assert_panicked_above(launch, "internal error: entered unreachable code", &[0])
}

/// Integers of every width, in decimal and hexadecimal.
#[apply(case)]
fn formatted_integers(queue: &Queue) -> Outcome {
    assert_formats!(queue, [a = i8::MIN, b = u16::MAX, c = -7i32] "{a} < {c:?} < {b}, again {a}");
    assert_formats!(queue, [a = i128::MIN, b = u128::MAX, c = usize::MAX] "{a}{b}{c}");
    assert_formats!(queue, [a = 48_879u32, b = -2i16] "{a:x} {a:#x} {b:x}");
    Ok(())
}

/// Floats, with and without a precision.
#[apply(case)]
fn formatted_floats(queue: &Queue) -> Outcome {
    assert_formats!(queue, [a = 0.1f32, b = -2.0f64] "{a} {b} {b:?} {a:.3} {b:.0}");
    assert_formats!(queue, [a = f32::NAN, b = f64::NEG_INFINITY, c = 1e300f64] "{a} {b} {c:?}");
    Ok(())
}

/// Strings chosen at run time, characters and booleans.
#[apply(case)]
fn formatted_text(queue: &Queue) -> Outcome {
    assert_formats!(queue, [n = 1usize] "{0} and {0:?}", ["left", "ri\"ght"][n]);
    assert_formats!(queue, [a = 'ß', b = true] "{a} {a:?} {b}");
    Ok(())
}

/// What an image cannot format costs only that placeholder.
#[apply(case)]
fn other_values_keep_the_rest_of_the_message(queue: &Queue) -> Outcome {
    let kernel = kernel!([pair = (1, 2), n = 3] || panic!("a {pair:?} b {n:4} c"));
    let expected =
        if is_plain_rust(queue, &kernel) { "a (1, 2) b    3 c" } else { "a <value> b 3 c" };
    assert_eq!(panic_of(queue.single_task(kernel))?.message, expected);
    Ok(())
}

/// When every work-item panics, the report is all from one of them.
#[apply(case)]
fn every_item_panics(queue: &Queue) -> Outcome {
    let kernel = kernel!(|i: Item<2>| panic!("{} {}", i.id()[0], i.id()[1]));
    for _ in 0..5 {
        let KernelPanic { message, work_item, .. } =
            panic_of(queue.parallel_for([500, 700], &kernel))?;
        assert_eq!(message, format!("{} {}", work_item[0], work_item[1]));
    }
    Ok(())
}

/// The rest of the group does not wait for a dead work-item, wherever it is in the group.
#[apply(case)]
fn the_group_waits_at_a_barrier(queue: &Queue) -> Outcome {
    for (victim, fatal_round) in [(0usize, 0), (37, 0), (127, 2), (128 + 64, 3)] {
        let kernel = kernel!([victim, fatal_round, x = numbered([512]).each_mut()] |it: NdItem| {
            for round in 0..4 {
                assert!((it.global_id()[0], round) != (victim, fatal_round));
                it.barrier();
                *x += 1;
            }
        });
        assert_eq!(
            panic_of(queue.parallel_for(NdRange::new(512, 128), kernel))?.work_item,
            [victim]
        );
    }
    Ok(())
}

/// The first group's work-item 40 dies instead of setting a flag for which `waiters` loop.
#[sycl::kernel]
fn await_the_dead<const SPINS: bool>(
    it: NdItem,
    waiters: [usize; 2],
    [next, flag]: [Shared<usize>; 2],
    #[local] turn: Tile<usize, 1>,
    #[local] is_set: Tile<usize, 1>,
) {
    let (me, turn) = (it.local_id()[0], draw_turn(it, next, turn));
    if (turn, me) == (0, 40) {
        // Dying late gives the others time to start waiting.
        while flag.atomic(1).fetch_add(1, Relaxed) < 20_000 {}
        assert!(flag.len() > 2, "the setter died");
        flag.atomic(0).store(1, Release);
    }
    if turn < waiters[0] || turn > waiters[1] {
        return;
    }
    if SPINS {
        while flag.atomic(0).load(Acquire) == 0 {
            it.spin_wait();
        }
        return;
    }
    loop {
        if me == 0 {
            is_set.set(0, flag.atomic(0).load(Acquire));
        }
        it.barrier();
        if is_set.get(0) != 0 {
            break;
        }
        it.barrier();
    }
}

fn check_waiters<const SPINS: bool>(queue: &Queue, waiters: [usize; 2]) -> Outcome {
    let shared = [1, 2].map(|length| filled([length], 0).read_write());
    let kernel = await_the_dead::<SPINS>(waiters, shared);
    let panic = panic_of(queue.parallel_for(NdRange::new(4 * 96, 96), kernel))?;
    assert_eq!((&*panic.message, panic.work_item[0] % 96), ("the setter died", 40));
    Ok(())
}

/// A barrier in a loop notices that a work-item of its group has died.
#[apply(case)]
fn its_group_loops_on_a_barrier(queue: &Queue) -> Outcome {
    check_waiters::<false>(queue, [0, 0])
}

/// It also notices a death in another group.
#[apply(case)]
fn other_groups_loop_on_a_barrier(queue: &Queue) -> Outcome {
    check_waiters::<false>(queue, [1, 3])
}

/// `spin_wait` notices that a work-item of its group has died.
#[apply(case)]
fn its_group_spins(queue: &Queue) -> Outcome {
    check_waiters::<true>(queue, [0, 0])
}

/// It also notices a death in another group.
#[apply(case)]
fn other_groups_spin(queue: &Queue) -> Outcome {
    check_waiters::<true>(queue, [1, 3])
}
