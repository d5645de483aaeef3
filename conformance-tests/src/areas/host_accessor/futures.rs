//! Guards that are awaited.

use std::pin::Pin;
use std::sync::{Arc, mpsc};
use std::task::{self, Poll, Wake, Waker};
use std::thread;

use crate::support::*;

struct Bell(mpsc::Sender<()>);

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        let _ = self.0.send(());
    }
}

/// An executor of one future, which it polls again only when it is woken.
struct Task<F> {
    future: Pin<Box<F>>,
    rings: mpsc::Receiver<()>,
}

impl<T, F: Future<Output = T> + Send> Task<F> {
    fn new(future: F) -> Self {
        Self { future: Box::pin(future), rings: mpsc::channel().1 }
    }

    /// Each poll has a new waker, and only the latest is heard.
    fn poll(&mut self) -> Poll<T> {
        let (bell, rings) = mpsc::channel();
        self.rings = rings;
        let waker = Waker::from(Arc::new(Bell(bell)));
        self.future.as_mut().poll(&mut task::Context::from_waker(&waker))
    }

    /// Starts a future that must have to wait.
    #[track_caller]
    fn pending(future: F) -> Self {
        let mut task = Self::new(future);
        assert!(task.poll().is_pending() && task.poll().is_pending());
        task
    }

    /// Finishes one that is pending.
    fn resume(mut self) -> T {
        loop {
            self.rings.recv().expect("a pending future keeps its waker");
            if let Poll::Ready(output) = self.poll() {
                return output;
            }
        }
    }

    fn run(mut self) -> T {
        match self.poll() {
            Poll::Ready(output) => output,
            Poll::Pending => self.resume(),
        }
    }
}

/// Fills `window` once the gate is dropped.
fn gated_fill(queue: &Queue, window: &Window<usize>, value: usize) -> sycl::Result<Gate> {
    let gate = Gate::close(queue)?;
    queue.submit(|h| {
        h.depends_on(&gate.event);
        h.fill(window, value);
    })?;
    Ok(gate)
}

/// 3.9.8.1 (DEP4): awaited guards take turns with kernels, as blocking ones do.
#[apply(case)]
fn awaited_guards_take_turns(queue: &Queue) -> Outcome {
    let data = numbered([3, 50]);
    for _ in 0..4 {
        add(queue, &data, 1)?;
        Task::new(data.host_write_async()).run()?.iter_mut().for_each(|x| *x *= 2);
    }
    let window = data.slice([1..3, 4..6])?;
    add(queue, &window, 1)?;
    assert_eq!(Task::new(window.host_read_async()).run()?[[1, 1]], 16 * 105 + 31);
    let mut guard = Task::new(window.host_write_async()).run()?;
    assert_held_up(&queue.update_host(&data)?);
    guard[[0, 0]] = 0;
    drop(guard);
    expect(&window, [0, 16 * 55 + 31, 16 * 104 + 31, 16 * 105 + 31])
}

/// 3.9.8.1 (DEP4): a future is pending behind a writer, and is woken, on another thread too.
#[apply(case)]
fn a_future_is_woken(queue: &Queue) -> Outcome {
    let data = numbered([4]);
    let gate = gated_fill(queue, &data.slice(1..3)?, 7)?;
    let task = Task::pending(data.host_read_async());
    assert_eq!(task.rings.try_recv(), Err(mpsc::TryRecvError::Empty));
    let seen = thread::scope(|scope| {
        let reader = scope.spawn(|| task.resume().map(|guard| guard.to_vec()));
        drop(gate);
        reader.join().unwrap()
    })?;
    assert_eq!(seen, [0, 7, 7, 3]);
    Ok(())
}

/// 3.9.8.1 (DEP4): only a future that writes waits for readers, which may be on its own thread.
#[apply(case)]
fn a_writer_awaits_readers(queue: &Queue) -> Outcome {
    let data = numbered([4]);
    let first = data.host_read()?;
    let Poll::Ready(second) = Task::new(data.host_read_async()).poll() else { panic!("it waits") };
    let mut writer = Task::pending(data.host_write_async());
    drop(first);
    assert!(writer.poll().is_pending());
    drop(second?);
    writer.resume()?[0] = 50;
    add(queue, &data, 1)?;
    expect(&data, [51, 2, 3, 4])
}

/// A future that is cancelled, or is not polled, holds nothing up. Later commands go before it.
#[apply(case)]
fn a_waiting_future_holds_nothing_up(queue: &Queue) -> Outcome {
    let data = numbered([4]);
    let gate = gated_fill(queue, &data, 7)?;
    let Task { future, rings } = Task::pending(data.host_write_async());
    drop(future);
    // Its waker is gone with it.
    assert_eq!(rings.try_recv(), Err(mpsc::TryRecvError::Disconnected));
    let idle = Task::pending(data.host_write_async());
    let later = add(queue, &data, 1)?;
    drop(gate);
    later.wait()?;
    assert_eq!(*idle.resume()?, [8; 4]);
    Ok(())
}

/// A writer's failure comes through a future, whether it is known already or not.
#[apply(case)]
fn failures_come_through(queue: &Queue) -> Outcome {
    let data = numbered([4]);
    let guard = data.host_write()?;
    queue.host_task(data.slice(0..1)?.each_mut(), |_| Err(Error::new(Errc::Event, "no luck")))?;
    let task = Task::pending(data.host_read_async());
    drop(guard);
    assert_mentions(&refused(task.resume(), Errc::Event), "no luck");
    refused(Task::new(data.host_write_async()).run(), Errc::Event);
    assert_eq!(*Task::new(data.slice(1..4)?.host_read_async()).run()?, [1, 2, 3]);
    queue.fill(&data, 7)?;
    assert_eq!(*Task::new(data.host_read_async()).run()?, [7; 4]);
    Ok(())
}
