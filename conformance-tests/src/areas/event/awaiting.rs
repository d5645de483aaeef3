//! Events as futures.

use std::pin::Pin;
use std::sync::{Arc, mpsc};
use std::task::{self, Poll, Wake, Waker};

use sycl::EventFuture;

use crate::areas::exceptions::spoil;
use crate::support::*;

struct Bell(mpsc::Sender<()>);

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        let _ = self.0.send(());
    }
}

/// Polls once, with a new waker that rings the receiver.
fn poll(future: &mut EventFuture) -> (Poll<sycl::Result<()>>, mpsc::Receiver<()>) {
    let (sender, rings) = mpsc::channel();
    let waker = Waker::from(Arc::new(Bell(sender)));
    (Pin::new(future).poll(&mut task::Context::from_waker(&waker)), rings)
}

fn block_on(event: Event) -> sycl::Result<()> {
    let mut future = event.into_future();
    loop {
        match poll(&mut future) {
            (Poll::Ready(result), _) => return result,
            (Poll::Pending, rings) => rings.recv().expect("the waker was dropped unwoken"),
        }
    }
}

/// A future is pending until its command is complete, and then wakes its latest waker only.
#[apply(case)]
fn the_latest_waker_is_woken(queue: &Queue) -> Outcome {
    let gate = Gate::close(queue)?;
    let mut future = gate.event.clone().into_future();
    let [(first, old), (second, new)] = [(); 2].map(|()| poll(&mut future));
    assert!(first.is_pending() && second.is_pending() && new.try_recv().is_err());
    drop(gate);
    assert!(new.recv().is_ok() && old.recv().is_err());
    assert!(matches!(poll(&mut future).0, Poll::Ready(Ok(()))));
    Ok(())
}

/// Awaiting gives the command's result, and dropping a future cancels nothing.
#[apply(case)]
fn awaiting_gives_the_result(queue: &Queue) -> Outcome {
    let data = numbered([20_000]);
    let guard = data.host_read()?;
    assert!(poll(&mut add(queue, &data, 1)?.into_future()).0.is_pending());
    drop(guard);
    block_on(add(queue, &data, 1)?)?;
    block_on(Event::default())?;
    assert_mentions(
        &refused(block_on(spoil(queue, &numbered([4]), 3)?), Errc::Kernel),
        "failure 3.",
    );
    expect(&data, 2..20_002)
}
