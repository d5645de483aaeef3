//! `sycl_khr_queue_flush`.

use crate::support::*;

/// (X3): it does not wait for what is held up, and the rest runs with no further call.
#[apply(case)]
fn flushed_commands_make_progress(queue: &Queue) -> Outcome {
    let (gate, data) = (Gate::close(queue)?, numbered([3]));
    let (sender, receiver) = std::sync::mpsc::channel();
    add(queue, &data, 1)?;
    queue.host_task(data.read(), move |data| sender.send(data.to_vec()).unwrap())?;
    queue.flush();
    assert_eq!(receiver.recv().unwrap(), [1, 2, 3]);
    assert_held_up(&gate.event);
    Ok(())
}
