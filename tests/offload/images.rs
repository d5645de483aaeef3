//! The images that this program carries, and devices for which it has none.

use std::fs;

use sycl::prelude::*;

use crate::harness::{
    Child, Gpu, as_child, assert_error, calls, calls_during, counting, one, queues, touch, with,
};

#[test]
fn dumped_images_are_the_ptx_that_is_launched() {
    let body = || {
        let [gpu, _] = queues();
        touch(&gpu, &counting([4]))?;
        let kernel = calls().launches()[0].kernel.clone();
        let ptx = fs::read_to_string(format!("new/folder/{kernel}.ptx")).unwrap();
        assert!(ptx.contains(&format!(".entry {kernel}")), "{ptx}");
        // Kernels that this run never launches are there too.
        assert!(fs::read_dir("new/folder").unwrap().count() > 5);
        Ok(())
    };
    if !as_child(body) {
        Child::new(one(Gpu::cuda())).env("SYCL_DUMP_IMAGES", "new/folder").run();
    }
}

#[test]
fn an_unwritable_dump_folder_is_named() {
    // Unlike a lack of permission, a file in the way stops root too.
    const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml/images");
    let body = || {
        assert_error(Queue::new(), Errc::Invalid, &["SYCL_DUMP_IMAGES", FOLDER, "writable"]);
        Ok(())
    };
    if !as_child(body) {
        Child::new(one(Gpu::cuda())).env("SYCL_DUMP_IMAGES", FOLDER).run();
    }
}

#[test]
fn a_launch_without_an_image_says_why_and_runs_nowhere_else() {
    with(one(Gpu::amdgpu()), || {
        let ([amd, _], data) = (queues(), counting([4]));
        let log = calls_during(|| {
            let clear = kernel!([x = data.each_mut()] |_i: Item| *x = 0);
            let words = [file!(), "no image for gfx942", "SYCL_TARGETS=host,ptx,spirv,gfx942"];
            assert_error(amd.parallel_for(4, clear), Errc::KernelNotSupported, &words);
            Ok(())
        });
        assert_eq!((log.calls, data.to_vec()?), (vec![], vec![0, 1, 2, 3]));
        Ok(())
    });
}

#[test]
fn the_default_selector_avoids_a_device_without_images() {
    with(one(Gpu::amdgpu()), || {
        assert!(Queue::new()?.device().is_cpu());
        assert_eq!(Device::select(gpu_selector)?.backend(), Backend::Hip);
        Ok(())
    });
}
