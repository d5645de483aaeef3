//! When a kernel bundle reaches the driver.

use sycl::prelude::*;

use crate::harness::{
    Gpu, assert_error, calls_during, counting, failing, on_demand, one, queues, three_gpus, with,
};

#[sycl::kernel]
fn clear(_: Item, x: &mut u32) {
    *x = 0;
}

/// 4.11.7 (KB1).
#[test]
fn an_executable_bundle_loads_once_ahead_of_the_launch() {
    with(three_gpus(), || {
        let ([a, b, ..], data) = (queues::<4>(), counting([4]));
        let (kernel, devices) = (clear(data.each_mut()), [&a, &b].map(|it| it.device().clone()));
        let ids = [KernelId::of(&kernel)];
        let input = || KernelBundle::input(a.context(), &devices, &ids);
        let executable = || KernelBundle::executable(a.context(), &devices, &ids);

        assert_eq!(calls_during(|| input()?.compile(&devices)).calls, []);
        assert_eq!(calls_during(|| input()?.build(&devices[..1])).count("olCreateProgram"), 1);
        assert_eq!(calls_during(executable).count("olCreateProgram"), 1);
        assert_eq!(calls_during(executable).calls, []);
        let log =
            calls_during(|| a.parallel_for(4, &kernel).and(b.parallel_for(4, &kernel))?.wait());
        assert_eq!((log.count("olCreateProgram"), log.launches().len()), (0, 2));
        Ok(())
    });
}

/// 4.11.11 (KB1): the refusal is not remembered.
#[test]
fn a_refused_image_is_a_build_error() {
    with(one(Gpu::cuda()).fail(on_demand("olCreateProgram", 1)), || {
        let [gpu, _] = queues();
        let (ids, devices) =
            ([KernelId::of(&clear(counting([1]).each_mut()))], [gpu.device().clone()]);
        let input = KernelBundle::input(gpu.context(), &devices, &ids)?;
        let objects = [input.compile(&devices)?];
        let results = failing(|| {
            [
                KernelBundle::executable(gpu.context(), &devices, &ids),
                input.build(&devices),
                KernelBundle::link(&objects, &devices),
            ]
        });
        for result in results {
            assert_error(result, Errc::Build, &["scripted failure"]);
        }
        assert_eq!(calls_during(|| input.build(&devices)).count("olCreateProgram"), 1);
        Ok(())
    });
}

/// 4.11.7, 4.11.9 (KB2, KB5).
#[test]
fn a_kernel_without_an_image_is_incompatible() {
    with(one(Gpu::amdgpu()), || {
        let ([amd, cpu], id) = (queues(), KernelId::of(&clear(counting([1]).each_mut())));
        assert!(id.is_compatible(cpu.device()) && !id.is_compatible(amd.device()));
        let bundle = KernelBundle::executable(amd.context(), amd.context().devices(), &[id]);
        assert_error(bundle, Errc::Invalid, &["no image for gfx942"]);
        Ok(())
    });
}
