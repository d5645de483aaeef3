//! Programs, launches and occupancy.

use offload_double::{Device, Log};
use offload_sys::raw::ol_errc_t;

use crate::harness::{DEVICE, PTX, log_path, ol, one_gpu, passes};

#[test]
fn an_image_must_suit_its_device_and_hold_the_kernel() {
    passes(one_gpu().device(Device::amdgpu()), |double| {
        let [cuda, amdgpu, _] = double.devices();
        let elf = "\x7fELF\0any.kd\0";
        for (device, image, other) in [(cuda, PTX, elf), (amdgpu, elf, PTX)] {
            assert!(double.program(device, other).is_err());
            assert!(double.kernel(device, image, c"any").is_ok());
            let error = double.kernel(device, image, c"an").unwrap_err();
            assert_eq!(error.code, ol_errc_t::OL_ERRC_NOT_FOUND);
        }
    });
}

#[test]
fn launches_are_checked_and_logged() {
    passes(one_gpu().log(log_path()), |double| {
        let [gpu, _] = double.devices();
        let queue = double.queue(gpu);
        let [any, tiled] = [c"any", c"tiled"].map(|name| double.kernel(gpu, PTX, name).unwrap());
        let one = [1; 3];
        for (kernel, words, sizes, local_memory, reason) in [
            (any, 2, [[0, 1, 1], one], 0, "empty"),
            (any, 2, [one, [64, 32, 1]], 0, "too large"),
            (any, 2, [one, [1, 1, 65]], 0, "too large"),
            (any, 2, [[1, 70_000, 1], one], 0, "too many"),
            (any, 2, [one, one], 300_000, "local memory"),
            (any, 1, [one, one], 0, "shorter"),
            (tiled, 0, [one, [256, 1, 1]], 0, ".reqntid"),
        ] {
            let error = double.launch(queue, kernel, &[0; 2][..words], sizes, local_memory);
            assert!(error.unwrap_err().details.contains(reason), "{reason}");
        }
        double.launch(queue, tiled, &[0], [[70_000, 2, 1], [16, 16, 1]], 100_000).unwrap();

        let log = Log::read(log_path()).unwrap();
        let [launch] = log.launches()[..] else { panic!("{log:?}") };
        assert_eq!(
            (&*launch.kernel, launch.groups, launch.group_size),
            ("tiled", [70_000, 2, 1], [16, 16, 1])
        );
    });
}

#[test]
fn occupancy_needs_a_context_and_little_local_memory() {
    passes(one_gpu(), |double| {
        let [gpu, _] = double.devices();
        // Another thread loads the program, so only that one gets the context.
        let load = || double.kernel(double.devices::<2>()[0], PTX, c"any").unwrap().addr();
        let kernel = std::thread::scope(|scope| scope.spawn(load).join().unwrap());
        let occupancy = |local_memory| {
            let (kernel, mut size) = (std::ptr::without_provenance_mut(kernel), 1);
            ol!(double.olCalculateOptimalOccupancy(gpu, kernel, local_memory, &mut size))
                .map(|()| size)
        };
        assert_eq!(occupancy(0).unwrap_err().details, "invalid device context");
        double.fill(double.queue(gpu), double.alloc(gpu, DEVICE, 4).unwrap(), &[0], 4);
        assert_eq!(occupancy(48 << 10), Ok(1024));
        assert_eq!(occupancy((48 << 10) + 1), Ok(0));
    });
}
