//! Scripted devices and failures.

use offload_double::{Backend, Device, Failure, Script};
use offload_sys::info::{device, mem, platform};
use offload_sys::raw::{ol_device_info_t, ol_device_type_t, ol_errc_t};

use crate::harness::{DEVICE, HOST, ol, one_gpu, passes};

#[test]
fn devices_come_in_order_with_the_host_last() {
    let script = one_gpu()
        .device(Device::amdgpu())
        .device(Device::cuda().name("Second").memory(4096))
        .device(Device::cuda().platform(1))
        .device(Device::new(Backend::Number(77)));
    passes(script, |double| {
        let devices = double.devices::<6>();
        let platforms = devices.map(|it| double.info::<device::Platform>(it).unwrap());
        let backends = platforms.map(|it| double.info::<platform::Backend>(it).unwrap().0);
        assert_eq!(backends, [1, 2, 1, 1, 77, 4]);
        assert_eq!(platforms[0], platforms[2]);
        assert_ne!(platforms[0], platforms[3]);
        assert_eq!(double.info::<device::Name>(devices[2]).unwrap(), "Second");
        assert_eq!(double.info::<device::GlobalMemSize>(devices[2]), Ok(4096));
        let host_type = double.info::<device::Type>(devices[5]);
        assert_eq!(host_type, Ok(ol_device_type_t::OL_DEVICE_TYPE_HOST));
        for key in (0..ol_device_info_t::OL_DEVICE_INFO_LAST.0).map(ol_device_info_t) {
            assert_eq!(ol!(double.olGetDeviceInfoSize(devices[0], key, &mut 0)), Ok(()));
        }
    });
}

#[test]
fn a_failing_query_spares_other_keys_and_devices() {
    let script = Script::new()
        .device(Device::cuda().failing_platform())
        .device(Device::cuda().failing_backend())
        .device(Device::cuda().failing_key(ol_device_info_t::OL_DEVICE_INFO_NAME));
    passes(script, |double| {
        let outcomes = double.devices().map(|it| {
            let platform = double.info::<device::Platform>(it);
            let backend = platform.clone().and_then(|it| double.info::<platform::Backend>(it));
            (platform.is_ok(), backend.is_ok(), double.info::<device::Name>(it).is_ok())
        });
        let expected =
            [(false, false, true), (true, false, true), (true, true, false), (true, true, true)];
        assert_eq!(outcomes, expected);
    });
}

#[test]
fn a_failed_init_keeps_earlier_devices_and_is_not_retried() {
    passes(one_gpu().device(Device::cuda()).init_fails_after(1), |double| {
        assert!(double.init.is_err());
        assert_eq!(ol!(double.olInit()), Ok(()));
        let [gpu] = double.devices();
        assert!(double.alloc(gpu, DEVICE, 8).is_ok());
    });
}

#[test]
fn scripted_calls_fail() {
    let script =
        one_gpu().fail(Failure::nth("olMemAlloc", 2)).fail(Failure::nth_of_any(6).onwards());
    passes(script, |double| {
        let [gpu, _] = double.devices();
        let outcomes = [(); 6].map(|()| double.alloc(gpu, DEVICE, 8).is_ok());
        assert_eq!(outcomes, [true, false, true, true, false, false]);
    });
}

#[test]
fn device_memory_runs_out_and_comes_back() {
    passes(Script::new().device(Device::cuda().memory(1000)), |double| {
        let [gpu, _] = double.devices();
        let block = double.alloc(gpu, DEVICE, 600).unwrap();
        assert_eq!(double.info::<mem::Base>(block.wrapping_byte_add(599)), Ok(block));
        let error = double.alloc(gpu, DEVICE, 401).unwrap_err();
        assert_eq!(error.code, ol_errc_t::OL_ERRC_UNKNOWN);
        assert!(double.alloc(gpu, HOST, 2000).is_ok());
        ol!(double.olMemFree(block)).unwrap();
        assert!(double.alloc(gpu, DEVICE, 1000).is_ok());
    });
}

#[cfg(unix)]
#[test]
fn linking_the_rlib_exports_nothing_from_the_test() {
    let this = libloading::os::unix::Library::this();
    // SAFETY: the symbol would be neither called nor read.
    assert!(unsafe { this.get::<*const ()>("olInit") }.is_err());
}
