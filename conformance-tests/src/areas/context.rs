//! Contexts (4.6.3).

use std::slice;

use crate::support::*;

/// 4.6.2 (P4): queues made without a context share the platform's, which has all its devices.
#[apply(case)]
fn queues_share_the_default_context(queue: &Queue) -> Outcome {
    let platform = queue.device().platform();
    assert_same_handle(queue.context(), &platform.default_context());
    assert_same_handle(queue.context(), in_order(queue)?.context());
    assert_eq!(queue.context().devices(), platform.devices());
    Ok(())
}

/// 4.5.2, 4.6.3.3 (P1, P13): a new context is a new object, and reports what it was made from.
#[apply(case)]
fn a_new_context_is_distinct(queue: &Queue) -> Outcome {
    let devices = slice::from_ref(queue.device());
    let context = Context::new(devices)?;
    assert_same_handle(&context, &context.clone());
    assert_ne!(context, Context::new(devices)?);
    assert_ne!(&context, queue.context());
    assert_eq!(context.get_info::<info::context::Devices>()?, devices);
    assert_eq!(context.get_info::<info::context::Platform>()?, devices[0].platform());
    assert_eq!(context.backend(), devices[0].backend());
    Ok(())
}

/// 4.6.3.1 (P5): a context has at least one device.
#[apply(case)]
fn no_devices_is_invalid(_: &Queue) -> Outcome {
    refused(Context::new(&[]), Errc::Invalid);
    Ok(())
}

/// 4.6.3.1, 4.6.5.1 (P5, Q2): a context keeps to one platform, and a queue to its context.
#[apply(case)]
fn another_platforms_device_is_invalid(queue: &Queue) -> Outcome {
    let mut strangers = Device::all()?;
    strangers.retain(|other| other.platform() != queue.device().platform());
    require(!strangers.is_empty(), "there is only one platform")?;
    for stranger in strangers {
        refused(Context::new(&[queue.device().clone(), stranger.clone()]), Errc::Invalid);
        let builder = Queue::builder().context(queue.context()).device(&stranger);
        refused(builder.build(), Errc::Invalid);
    }
    Ok(())
}

/// 3.8.1: buffers follow their commands from one context to another.
#[apply(case)]
fn buffers_cross_contexts(queue: &Queue) -> Outcome {
    let context = Context::new(slice::from_ref(queue.device()))?;
    let other = Queue::builder().context(&context).build()?;
    assert_eq!((other.device(), other.context()), (queue.device(), &context));
    let data = numbered([100]);
    add(queue, &data, 1)?;
    add(&other, &data, 10)?;
    add(queue, &data, 100)?;
    expect(&data, 111..211)
}
