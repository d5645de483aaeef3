//! Selectors (4.6.1.1).

use crate::support::*;

/// 4.6.1.1 (SEL1): every device is scored once, and the highest wins.
#[apply(case)]
fn the_highest_score_wins(queue: &Queue) -> Outcome {
    for (mine, others) in [(1, 0), (0, -1), (i32::MAX, i32::MAX - 1), (0, i32::MIN)] {
        let mut scored = Vec::new();
        let chosen = Device::select(|device| {
            scored.push(device.clone());
            if device == queue.device() { mine } else { others }
        })?;
        assert_eq!(&chosen, queue.device());
        assert_eq!(scored, Device::all()?);
    }
    Ok(())
}

/// 4.6.1.1 (SEL1, SEL2): a negative score is never chosen.
#[apply(case)]
fn no_match_is_a_runtime_error(_: &Queue) -> Outcome {
    refused(Device::select(|_| -1), Errc::Runtime);
    refused(Device::select(aspect_selector(&[Aspect::Fp64], &[Aspect::Fp64])), Errc::Runtime);
    Ok(())
}

/// 4.6.1.1 (SEL2): the selectors by type succeed just when there is such a device.
#[apply(case)]
fn selectors_by_type(_: &Queue) -> Outcome {
    for (aspect, chosen) in [
        (Aspect::Cpu, Device::select(cpu_selector)),
        (Aspect::Gpu, Device::select(gpu_selector)),
        (Aspect::Accelerator, Device::select(accelerator_selector)),
    ] {
        if Device::all()?.iter().any(|device| device.has(aspect)) {
            assert!(chosen?.has(aspect));
        } else {
            refused(chosen, Errc::Runtime);
        }
    }
    Ok(())
}

/// 4.6.1.1 (SEL3): an aspect selector needs every required aspect and no denied one.
#[apply(case)]
fn selectors_by_aspect(queue: &Queue) -> Outcome {
    let device = queue.device();
    let own = device.get_info::<info::device::Aspects>()?;
    assert!(aspect_selector(&own, &[Aspect::Custom])(device) >= 0);
    assert!(aspect_selector(&[own[0], Aspect::Custom], &[])(device) < 0);
    assert!(aspect_selector(&[], &[Aspect::Custom, own[0]])(device) < 0);
    assert_eq!(aspect_selector(&[], &[])(device), default_selector(device));
    Ok(())
}

/// 4.6.1.1 (SEL2): the default selector always succeeds, and prefers a GPU.
#[apply(case)]
fn the_default_prefers_a_gpu(queue: &Queue) -> Outcome {
    let best = Device::select(default_selector)?;
    assert_eq!(Queue::new()?.device(), &best);
    assert!(best.is_gpu() || !queue.device().is_gpu());
    Ok(())
}
