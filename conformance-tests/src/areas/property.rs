//! Properties (4.5.4), and what every handle has (4.5.2).

use std::fmt::Debug;

use sycl::{accessor, bundle_state};

use crate::support::*;

/// 4.5.4.1 (P7, Q3): a queue has just the properties that it was given.
#[apply(case)]
fn a_queue_reports_its_properties(queue: &Queue) -> Outcome {
    let plain = Queue::builder().device(queue.device());
    let timed = plain.clone().enable_profiling();
    let builders = [plain.clone(), plain.in_order(), timed.clone(), timed.in_order()];
    for (at, builder) in builders.into_iter().enumerate() {
        if at >= 2 && !queue.device().has(Aspect::QueueProfiling) {
            refused(builder.build(), Errc::FeatureNotSupported);
            continue;
        }
        let built = builder.build()?;
        assert_eq!([built.is_in_order(), built.is_profiling()], [at % 2 == 1, at >= 2]);
        assert_eq!(&built.get_info::<info::queue::Device>()?, queue.device());
        assert_eq!(&built.get_info::<info::queue::Context>()?, queue.context());
    }
    Ok(())
}

/// 4.5.2 (P1): handles and arguments can be printed, and all but guards and handlers shared.
#[apply(case)]
fn handles_are_debug_send_and_sync(queue: &Queue) -> Outcome {
    fn printable<T: Debug>() {}
    fn shareable<T: Debug + Send + Sync>() {}
    macro_rules! each {
        ($check:ident: $($type:ty),*) => { $($check::<$type>();)* };
    }
    each!(shareable: Platform, Device, Context, Queue, sycl::QueueBuilder, Event, sycl::EventFuture);
    each!(shareable: Error, Errc, sycl::KernelPanic, sycl::Skipped, sycl::Partition<'_>);
    each!(shareable: KernelId, sycl::DeviceKernel, SpecializationId<u8>, KernelBundle);
    each!(shareable: KernelBundle<bundle_state::Input>, KernelBundle<bundle_state::Object>);
    each!(shareable: Buffer<u8, 2>, Window<u8, 3>, Usm<u8>, DevicePtr<u8>, Local<u8>);
    each!(shareable: accessor::Read<u8>, accessor::ReadWrite<u8>, accessor::EachMut<u8>);
    each!(shareable: accessor::Padded<u8>, accessor::PerGroupMut<u8>, accessor::ChunksMut<u8>);
    each!(shareable: accessor::TilesMut<u8, 2>, accessor::Pointer<u8>, sycl::interop::Native<u8>);
    each!(shareable: sycl::Reduction<u32, Plus>, sycl::ArrayReduction<2, u32, Plus>);
    each!(shareable: Range<1>, Id<2>, NdRange<3>, sycl::Region<2>);
    each!(printable: Handler, sycl::HostRead<u8>, sycl::HostWrite<u8>, sycl::interop::CudaDevice);
    assert_mentions(&format!("{queue:?}"), &queue.device().get_info::<info::device::Name>()?);
    assert_mentions(&format!("{:?}", Event::default()), "complete: true");
    Ok(())
}
