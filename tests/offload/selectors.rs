//! Choosing devices, and putting them in contexts.

use offload_double::Script;
use sycl::prelude::*;

use crate::harness::{
    Child, Gpu, as_child, assert_error, calls, counting, one, three_gpus, with, with_liboffload,
};

fn devices<const N: usize>() -> [Device; N] {
    Device::all().unwrap().try_into().unwrap()
}

#[test]
fn the_standard_selectors_prefer_the_first_gpu() {
    with(three_gpus(), || {
        let [first, _, _, cpu] = devices();
        assert_eq!(Queue::new()?.device(), &first);
        assert_eq!(Device::select(gpu_selector)?, first);
        assert_eq!(Device::select(cpu_selector)?, cpu);
        assert_eq!(Device::select(aspect_selector(&[], &[]))?, first);
        assert_eq!(Device::select(aspect_selector(&[Aspect::Fp64], &[Aspect::Gpu]))?, cpu);
        Ok(())
    });
}

fn devices_of_local_ranks<const N: usize>(ranks: [usize; N]) -> [Device; N] {
    ranks.map(|rank| Device::select(local_rank_selector(rank)).unwrap())
}

/// The program has no image for the AMD one.
fn three_usable_gpus_of_four() -> Script {
    three_gpus().device(Gpu::cuda().name("D"))
}

#[test]
fn local_ranks_take_turns_at_the_best_gpus() {
    with(three_usable_gpus_of_four(), || {
        let [a, b, d, _, _] = devices();
        let chosen = devices_of_local_ranks([0, 1, 2, 3, 4, usize::MAX]);
        assert_eq!(chosen.each_ref(), [&a, &b, &d, &a, &b, &a]);
        Ok(())
    });
}

#[test]
fn local_ranks_count_only_visible_gpus_and_ignore_the_launcher() {
    let body = || {
        let [b, d, _, _] = devices();
        assert_eq!(devices_of_local_ranks([0, 1, 2]).each_ref(), [&b, &d, &b]);
        Ok(())
    };
    if !as_child(body) {
        let child = Child::new(three_usable_gpus_of_four()).env("SYCL_DEVICE_SELECTOR", "!cuda:0");
        child.env("OMPI_COMM_WORLD_LOCAL_RANK", "1").env("MPI_LOCALRANKID", "1").run();
    }
}

#[test]
fn local_ranks_share_the_cpu_if_there_is_no_gpu() {
    with_liboffload(Script::new(), || {
        let [cpu] = devices();
        assert_eq!(devices_of_local_ranks([0, 5]).each_ref(), [&cpu; 2]);
        Ok(())
    });
}

#[test]
fn the_highest_score_wins_and_only_a_negative_one_rules_out() {
    with(three_gpus(), || {
        let [_, second, amd, _] = devices();
        let mut asked = Vec::new();
        let chosen = Device::select(|device| {
            asked.push(device.clone());
            if *device == second { i32::MAX } else { 1 }
        })?;
        assert_eq!((chosen, asked), (second, Device::all()?));
        assert_eq!(Device::select(|device| if *device == amd { 0 } else { i32::MIN })?, amd);
        assert_error(Device::select(|_| -1), Errc::Runtime, &["A (cuda:0)", "C (hip:0)"]);
        Ok(())
    });
}

#[test]
fn no_match_says_what_was_skipped() {
    with_liboffload(one(Gpu::cuda().name("Faulty").failing_platform()), || {
        let words = ["native_cpu:0", "skipped Faulty", "Platform failed"];
        assert_error(Device::select(gpu_selector), Errc::Runtime, &words);
        assert_error(Device::select(accelerator_selector), Errc::Runtime, &words);
        assert_error(
            Device::select(aspect_selector(&[Aspect::Custom], &[])),
            Errc::Runtime,
            &words,
        );
        assert!(Queue::new()?.device().is_cpu());
        Ok(())
    });
}

#[test]
fn no_match_names_the_variable_that_hid_the_devices() {
    let body = || {
        assert_error(Queue::new(), Errc::Runtime, &["SYCL_DEVICE_SELECTOR=cuda:*", "found no GPU"]);
        Ok(())
    };
    if !as_child(body) {
        Child::new(Script::new()).env("SYCL_DEVICE_SELECTOR", "cuda:*").run();
    }
}

#[test]
fn a_bad_variable_fails_every_attempt_before_the_library_starts() {
    let body = || {
        assert_error(Queue::new(), Errc::Invalid, &["`cuda:`"]);
        assert_error(Platform::all(), Errc::Invalid, &["`cuda:`"]);
        Ok(())
    };
    if !as_child(body) {
        assert_eq!(Child::new(three_gpus()).env("SYCL_DEVICE_SELECTOR", "cuda:").run().calls, []);
    }
}

#[test]
fn threads_that_start_together_share_one_discovery() {
    with(three_gpus(), || {
        let threads = [(); 4].map(|()| std::thread::spawn(Device::all));
        for thread in threads {
            assert_eq!(thread.join().unwrap()?, Device::all()?);
        }
        let log = calls();
        assert_eq!((log.count("olInit"), log.count("olIterateDevices")), (1, 1));
        Ok(())
    });
}

fn two_cuda_platforms_and_amd() -> Script {
    three_gpus().device(Gpu::cuda().name("D").platform(1))
}

#[test]
fn a_context_holds_the_devices_of_one_platform() {
    with_liboffload(two_cuda_platforms_and_amd(), || {
        let [a, b, d, c, cpu] = devices();
        assert_eq!(a.platform().default_context().devices(), [a.clone(), b.clone()]);
        assert_eq!(Queue::with_device(&a)?.context(), Queue::with_device(&b)?.context());
        assert_ne!(Queue::with_device(&a)?.context(), Queue::with_device(&d)?.context());
        for other in [d, c, cpu] {
            let mixed = Context::new(&[a.clone(), b.clone(), other]);
            assert_error(mixed, Errc::Invalid, &["different platforms"]);
        }

        let in_context = Queue::builder().context(&Context::new(std::slice::from_ref(&b))?);
        assert_eq!(in_context.clone().build()?.device(), &b);
        assert_error(in_context.device(&a).build(), Errc::Invalid, &["not in the queue's context"]);
        Ok(())
    });
}

#[test]
fn buffers_and_events_cross_contexts() {
    with(two_cuda_platforms_and_amd(), || {
        let (data, mut expected) = (counting([8]), Vec::from_iter(0..8));
        let mut events = vec![Event::default()];
        for (at, device) in Device::all()?.into_iter().enumerate() {
            let queue = Queue::builder().context(&Context::new(&[device])?).build()?;
            let window = data.slice(at..at + 1)?;
            events.push(queue.submit(|h| {
                h.depends_on(&events[at]);
                h.fill(&window, 99);
            })?);
            expected[at] = 99;
        }
        events.last().unwrap().wait()?;
        assert!(events.iter().all(Event::is_complete));
        assert_eq!(data.to_vec()?, expected);
        Ok(())
    });
}
