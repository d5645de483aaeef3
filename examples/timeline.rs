//! Shows queues and transfers on a timeline: run it, and open `timeline.json` in Perfetto.
//!
//! Two queues take turns at the chunks of a stream, so that on a GPU one's copies overlap the other's
//! kernel. An argument names another file.

#[path = "timeline/layer.rs"]
pub(crate) mod layer;

use sycl::prelude::*;

pub(crate) const CHUNKS: usize = 4;

#[sycl::kernel]
fn amplify(_: Item, gain: &[f32], sample: &mut f32) {
    *sample *= gain[0];
}

/// Amplifies [`CHUNKS`] chunks of `len` samples, and returns the sum of each.
pub(crate) fn pipeline(device: &Device, len: usize) -> sycl::Result<Vec<f32>> {
    let builder = Queue::builder().device(device).in_order().enable_profiling();
    let queues = [builder.clone().build()?, builder.build()?];
    let resident = [Usm::<f32>::device(len, &queues[0])?, Usm::device(len, &queues[1])?];
    let pin = |chunk| Usm::from_slice(UsmKind::Host, &vec![chunk as f32; len], &queues[0]);
    let chunks: [_; CHUNKS] = std::array::from_fn(pin);
    let chunks = chunks.into_iter().collect::<sycl::Result<Vec<_>>>()?;
    // The runtime moves a buffer by itself, which shows as a transfer.
    let (gain, sums) = (Buffer::from([2.0f32]), Buffer::from([0.0f32; CHUNKS]));

    for (at, chunk) in chunks.iter().enumerate() {
        let (queue, resident) = (&queues[at % 2], &resident[at % 2]);
        queue.copy(chunk, resident)?;
        queue.parallel_for(len, amplify(gain.read(), resident.each_mut()))?;
        queue.copy(resident, chunk)?;
    }
    let results: [_; CHUNKS] = std::array::from_fn(|at| chunks[at].read());
    queues[0].host_task((results, sums.read_write()), |(results, sums)| {
        sums.copy_from_slice(&results.map(|chunk| chunk.iter().sum()));
    })?;
    // A command's span ends when the runtime sees that it is complete.
    queues.iter().try_for_each(Queue::wait)?;
    sums.to_vec()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let timeline = layer::Timeline::install();
    let device = Device::select(aspect_selector(&[Aspect::QueueProfiling], &[]))?;
    let sums = pipeline(&device, 1 << 22)?;

    let path = std::env::args().nth(1).unwrap_or_else(|| "timeline.json".into());
    std::fs::write(&path, timeline.to_json().to_string())?;
    println!("the sums are {sums:?}; open {path} at https://ui.perfetto.dev");
    Ok(())
}
