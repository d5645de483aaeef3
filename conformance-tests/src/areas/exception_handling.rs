//! Asynchronous handlers (4.13.1).

use std::slice;
use std::sync::{Arc, Mutex};

use crate::support::*;

/// What a handler has been given: the sorted messages of each call.
#[derive(Clone, Default)]
struct Inbox(Arc<Mutex<Vec<String>>>);

impl Inbox {
    fn handler(&self) -> impl Fn(Vec<Error>) + Send + Sync + use<> {
        let calls = self.0.clone();
        move |errors| {
            let mut messages = Vec::from_iter(errors.iter().map(Error::to_string));
            messages.sort();
            calls.lock().unwrap().push(messages.join(" "));
        }
    }

    fn with_queue(like: &Queue) -> sycl::Result<(Self, Queue)> {
        let (inbox, builder) = (Self::default(), Queue::builder().device(like.device()));
        builder.async_handler(inbox.handler()).build().map(|queue| (inbox, queue))
    }

    fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

/// Submits a command that fails with `message` after `after`.
pub(super) fn fail(queue: &Queue, after: &Event, message: &'static str) -> sycl::Result<Event> {
    queue.submit(|h| {
        h.depends_on(after);
        h.host_task((), move |()| Err(Error::new(Errc::Event, message)));
    })
}

/// Waits without looking at the result.
fn settle(event: &Event) {
    while !event.is_complete() {
        std::thread::yield_now();
    }
}

/// 4.13.1.1 (Q6, Q7): each error is delivered once, and without errors the handler is not called.
#[apply(case)]
fn wait_and_throw_delivers_each_error_once(queue: &Queue) -> Outcome {
    let (inbox, queue) = Inbox::with_queue(queue)?;
    queue.wait_and_throw()?;
    fail(&queue, &fail(&queue, &Event::default(), "a")?, "b")?;
    queue.wait_and_throw()?;
    queue.wait_and_throw()?;
    queue.wait()?;
    // `wait` returns an error, and then the handler does not get it.
    fail(&queue, &Event::default(), "c")?;
    assert_eq!(refused(queue.wait(), Errc::Event), "c");
    drop(queue);
    assert_eq!(inbox.take(), ["a b"]);
    Ok(())
}

/// 4.13.1.1 (Q7): a kernel's panic is one error, however many commands it spoils.
#[apply(case)]
fn a_panic_reaches_the_handler_once(queue: &Queue) -> Outcome {
    let ((inbox, queue), data) = (Inbox::with_queue(queue)?, numbered([8]));
    super::exceptions::spoil(&queue, &data, 7)?;
    add(&queue, &data, 1)?;
    queue.wait_and_throw()?;
    assert_eq!(inbox.take(), [refused(data.host_read(), Errc::Kernel)]);
    Ok(())
}

/// 4.13.1.2 (Q7): the queue's handler comes before the context's. With neither, errors are returned.
#[apply(case)]
fn the_queues_handler_comes_first(queue: &Queue) -> Outcome {
    let [outer, inner] = [(); 2].map(|()| Inbox::default());
    let context = Context::with_async_handler(slice::from_ref(queue.device()), outer.handler())?;
    let builder = Queue::builder().context(&context);
    let queues = [builder.clone().build()?, builder.async_handler(inner.handler()).build()?];
    for (queue, message) in queues.iter().zip(["outer", "inner"]) {
        fail(queue, &Event::default(), message)?;
        queue.wait_and_throw()?;
    }
    assert_eq!([outer.take(), inner.take()], [["outer"], ["inner"]]);
    fail(queue, &Event::default(), "neither")?;
    assert_eq!(refused(queue.wait_and_throw(), Errc::Event), "neither");
    Ok(())
}

/// 4.6.5.2 (Q6): `throw_asynchronous` delivers what is known, and waits for nothing.
#[apply(case)]
fn throw_asynchronous_does_not_wait(queue: &Queue) -> Outcome {
    let (inbox, queue) = Inbox::with_queue(queue)?;
    let gate = Gate::close(&queue)?;
    let late = fail(&queue, &gate.event, "late")?;
    settle(&fail(&queue, &Event::default(), "early")?);
    assert!(inbox.take().is_empty());
    queue.throw_asynchronous()?;
    assert_eq!(inbox.take(), ["early"]);
    drop(gate);
    settle(&late);
    queue.throw_asynchronous()?;
    assert_eq!(inbox.take(), ["late"]);
    Ok(())
}

/// 4.6.6.2 (EV3): an event delivers the errors of its dependencies' queues, and of no other.
#[apply(case)]
fn an_event_throws_for_its_dependencies(queue: &Queue) -> Outcome {
    let [first, second, other] = [(); 3].map(|()| Inbox::with_queue(queue).unwrap());
    settle(&fail(&other.1, &Event::default(), "other")?);
    let middle = fail(&second.1, &fail(&first.1, &Event::default(), "first")?, "second")?;
    let last = fail(queue, &middle, "last")?;
    assert_eq!(refused(last.wait_and_throw(), Errc::Event), "last");
    middle.wait_and_throw()?;
    assert_eq!([first.0.take(), second.0.take()], [["first"], ["second"]]);
    assert!(other.0.take().is_empty());
    Ok(())
}

/// 4.6.5.6 (Q7, Q8, P1): dropping the last clone delivers what is pending, and nothing does again.
#[apply(case)]
fn dropping_the_queue_delivers(queue: &Queue) -> Outcome {
    let (inbox, queue) = Inbox::with_queue(queue)?;
    let event = fail(&queue, &Event::default(), "pending")?;
    settle(&event);
    drop(queue.clone());
    assert!(inbox.take().is_empty());
    drop(queue);
    event.wait_and_throw()?;
    assert_eq!(inbox.take(), ["pending"]);
    refused(event.wait(), Errc::Event);
    Ok(())
}

/// A command that outlives its queue must not take the handler along, to be dropped inside the runtime.
#[apply(case)]
fn a_handler_is_dropped_with_its_queue(queue: &Queue) -> Outcome {
    let ((inbox, queue), data) = (Inbox::with_queue(queue)?, filled([1], 0));
    let guard = data.host_write()?;
    queue.fill(&data, 1)?;
    drop(queue);
    assert_eq!(Arc::strong_count(&inbox.0), 1);
    drop(guard);
    expect(&data, [1])
}
