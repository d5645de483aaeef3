//! Profiling queues, the status of commands, and transfers in traces.

#[path = "../../examples/timeline/layer.rs"]
mod layer;

use serde_json::json;
use sycl::EventStatus;
use sycl::info::event_profiling::{CommandEnd, CommandStart, CommandSubmit};
use sycl::prelude::*;

use crate::harness::{Gpu, assert_error, calls_during, counting, one, queues, touch, with};

fn profiling(queue: &Queue) -> sycl::Result<Queue> {
    Queue::builder().device(queue.device()).enable_profiling().build()
}

/// 4.6.5.5 (Q3).
#[test]
fn a_device_without_the_aspect_refuses_to_profile() {
    with(one(Gpu::amdgpu()), || {
        let [amd, _] = queues();
        assert!(!amd.device().has(Aspect::QueueProfiling));
        assert_error(profiling(&amd), Errc::FeatureNotSupported, &["gfx942", "queue_profiling"]);
        Ok(())
    });
}

#[test]
fn profiling_costs_two_launches_a_command() {
    with(one(Gpu::cuda()), || {
        let ([plain, _], data) = (queues(), counting([64]));
        let timed = profiling(&plain)?;
        let stamps = |command: &dyn Fn() -> sycl::Result<Event>| {
            let log = calls_during(|| command()?.wait());
            Vec::from_iter(log.launches().iter().map(|launch| launch.kernel == "sycl_stamp"))
        };
        assert_eq!(stamps(&|| touch(&plain, &data)), [false]);
        assert_eq!(stamps(&|| touch(&timed, &data)), [true, false, true]);
        assert_eq!(stamps(&|| timed.fill(&data, 1)), [true, true]);
        assert_eq!(stamps(&|| timed.submit(|_| ())), [true, true]);
        assert!(stamps(&|| timed.host_task((), |()| ())).is_empty());
        Ok(())
    });
}

/// The double runs no kernels, so no stamp is ever written.
#[test]
fn missing_stamps_are_a_profiling_error() {
    with(one(Gpu::cuda()), || {
        let [gpu, _] = queues();
        let event = touch(&profiling(&gpu)?, &counting([4]))?;
        assert_error(
            event.get_profiling_info::<CommandStart>(),
            Errc::Profiling,
            &["did not time"],
        );
        assert_error(event.get_profiling_info::<CommandEnd>(), Errc::Profiling, &["did not time"]);
        event.get_profiling_info::<CommandSubmit>()?;
        event.wait()
    });
}

/// 4.6.6.4 (EV1, EV2): the driver has all three commands, and only the first can have started.
#[test]
fn a_command_behind_another_queue_is_not_running() {
    with(one(Gpu::cuda()).polls(100), || {
        let ([first, _], data) = (queues(), counting([4]));
        let second = Queue::with_device(first.device())?;
        let events =
            [touch(&first, &data)?, touch(&second, &data)?, touch(&first, &counting([0]))?];
        let statuses = events.each_ref().map(Event::status);
        assert_eq!(
            statuses,
            [EventStatus::Running, EventStatus::Submitted, EventStatus::Submitted]
        );
        assert_eq!(events[1].wait_list(), events[..1]);
        Event::wait_all(&events)
    });
}

#[test]
fn each_device_has_a_track_of_transfers() {
    with(one(Gpu::cuda().name("A")).device(Gpu::cuda().name("B")), || {
        let timeline = layer::Timeline::install();
        let ([a, b, _], data) = (queues(), counting([100]));
        touch(&a, &data)?;
        touch(&b, &data.slice(0..10)?)?.wait()?;

        let trace = timeline.to_json();
        let events = trace["traceEvents"].as_array().unwrap().iter();
        let found = events.map(|event| match event["ph"] == "M" {
            true => json!([event["tid"], event["args"]["name"]]),
            false => json!([event["tid"], event["name"], event["args"]["bytes"]]),
        });
        let expected = json!([
            [1, "transfers of A (cuda:0)"],
            [1, "Upload", 400],
            [1, "Download", 40],
            [2, "transfers of B (cuda:1)"],
            [2, "Upload", 40],
        ]);
        assert_eq!(json!(Vec::from_iter(found)), expected);
        Ok(())
    });
}
