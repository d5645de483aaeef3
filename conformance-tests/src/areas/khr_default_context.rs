//! `sycl_khr_default_context`.

use crate::support::*;

/// 4.6.2 (X1, P4): each platform has one, of all its devices, which its queues use.
#[apply(case)]
fn it_is_the_context_of_plain_queues(queue: &Queue) -> Outcome {
    for platform in Platform::all()? {
        let context = platform.default_context();
        assert_same_handle(&context, &platform.default_context());
        assert_eq!(context.devices(), platform.devices());
        assert_ne!(context, Context::new(context.devices())?);
        assert_eq!(&context == queue.context(), platform == queue.device().platform());
    }
    Ok(())
}
