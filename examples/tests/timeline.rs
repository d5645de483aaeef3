//! The timeline example's trace, on the CPU. `tests/offload` checks its transfers.

#[allow(dead_code, reason = "its `main` writes a file")]
#[path = "../timeline.rs"]
mod example;

use serde_json::Value;
use sycl::prelude::*;

use crate::example::layer::Timeline;

#[test]
fn each_command_is_one_event_on_its_queues_track() -> sycl::Result<()> {
    let (timeline, cpu) = (Timeline::install(), Device::select(cpu_selector)?);
    assert_eq!(example::pipeline(&cpu, 100)?, [0.0, 200.0, 400.0, 600.0]);

    let data = Buffer::from([0]);
    let plain = Queue::with_device(&cpu)?;
    plain.fill(&data, 1)?;
    plain.host_task((), |()| ())?;
    plain.wait()?;
    let profiling = Queue::builder().device(&cpu).enable_profiling().build()?;
    assert!(profiling.copy(&data, &data).is_err());
    let fill = profiling.fill(&data, 2)?;
    let start = fill.get_profiling_info::<info::event_profiling::CommandStart>()?;
    let end = fill.get_profiling_info::<info::event_profiling::CommandEnd>()?;

    let trace = timeline.to_json();
    let events = trace["traceEvents"].as_array().unwrap();
    let of_kind = |kind: &'static str| events.iter().filter(move |event| event["ph"] == kind);
    let name = cpu.get_info::<info::device::Name>()?;
    let on_queue = |queue: usize| -> Vec<&Value> {
        let title = format!("queue {queue} on {name} (native_cpu:0)");
        let track = of_kind("M").find(|track| track["args"]["name"] == title).expect(&title);
        of_kind("X").filter(|event| event["tid"] == track["tid"]).collect()
    };
    let turns = ["copy", "amplify", "copy"].repeat(example::CHUNKS / 2);
    // Without profiling, only a host task has times.
    let expected = [[&turns[..], &["host_task"]].concat(), turns, vec!["host_task"], vec!["fill"]];
    assert_eq!(of_kind("M").count(), expected.len());
    assert_eq!(of_kind("X").count(), expected.concat().len());
    for (queue, names) in expected.into_iter().enumerate() {
        let events = on_queue(queue);
        assert_eq!(Vec::from_iter(events.iter().map(|event| event["name"].clone())), names);
        let times = events.iter().flat_map(|event| {
            ["start_ns", "end_ns"].map(|field| event["args"][field].as_u64().unwrap())
        });
        assert!(times.is_sorted(), "{events:?}");
    }
    let fill = on_queue(3)[0];
    assert_eq!(
        [&fill["ts"], &fill["dur"]],
        [start as f64 / 1e3, (end - start) as f64 / 1e3].each_ref()
    );
    Ok(())
}
