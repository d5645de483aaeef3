//! The comparison finds differences that are planted in a kernel. The CPU plays both sides.

use differential_tests::runner::{Agreed, Arguments, ITEMS, Launch, Output, Row, compare};
use sycl::prelude::*;

const NOTHING: u8 = 0;
const WRONG_BIT: u8 = 1;
const WRONG_MESSAGE: u8 = 2;
const WRONG_LINE: u8 = 3;
const MISSING_PANIC: u8 = 4;
const EXTRA_PANIC: u8 = 5;
const UNARMED_PANIC: u8 = 6;

#[sycl::kernel]
fn flawed(it: Item, rows: &[Row], armed: [usize; 2], flaw: u8, output: &mut Output) {
    let id = it.id()[0];
    let is_armed = armed[0] <= id && id < armed[1] || flaw == UNARMED_PANIC;
    if is_armed && (id % 2 == 1 || flaw == EXTRA_PANIC) && flaw != MISSING_PANIC {
        assert!(flaw != WRONG_LINE, "item {id}");
        panic!("item {}", id + usize::from(flaw == WRONG_MESSAGE));
    }
    output[4] = rows[id][0] ^ u64::from(flaw == WRONG_BIT && id == ITEMS - 1);
}

fn launch<const FLAW: u8>(queue: &Queue, with: &Arguments) -> sycl::Result<Event> {
    queue.parallel_for(ITEMS, flawed(with.rows.read(), with.armed, FLAW, with.outputs.each_mut()))
}

fn verdict(subject: Launch) -> Result<Agreed, String> {
    let queue = Queue::with_device(&Device::select(cpu_selector).unwrap()).unwrap();
    compare(1, 0, &|it| it.run(launch::<NOTHING>, &queue), &|it| it.run(subject, &queue))
}

#[test]
fn a_kernel_agrees_with_itself_whichever_work_item_is_reported() {
    let Agreed { outputs, panics } = verdict(launch::<NOTHING>).unwrap();
    assert!(outputs >= 2 && panics >= 2, "{outputs} finished, and {panics} panicked");
}

#[test]
fn every_planted_difference_is_found() {
    let cases: [(Launch, &str); 7] = [
        (launch::<WRONG_BIT>, "1 of 144 outputs differ, first at work-item 143"),
        (launch::<WRONG_MESSAGE>, "the panics differ"),
        (launch::<WRONG_LINE>, "the panics differ"),
        (launch::<MISSING_PANIC>, "found    no panic"),
        (launch::<EXTRA_PANIC>, "expected no panic"),
        (launch::<UNARMED_PANIC>, "another panicked"),
        (|queue, with| queue.copy(&with.outputs, &with.outputs), "failed"),
    ];
    for (at, (subject, expected)) in cases.into_iter().enumerate() {
        let report = verdict(subject).expect_err(&format!("case {at}"));
        assert!(report.contains(expected), "case {at}: {report}");
    }
}
