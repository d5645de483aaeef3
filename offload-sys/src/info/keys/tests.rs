//! The table against the header and the installed library.

use std::ffi::c_void;

use super::{device, event, mem, platform, queue, symbol};
use crate::raw::{self, ol_device_handle_t};
use crate::{Library, LoadError, SONAME, check};

#[test]
fn the_table_has_every_key_once() {
    for (table, count) in [
        (platform::TABLE, raw::ol_platform_info_t::OL_PLATFORM_INFO_LAST.0),
        (device::TABLE, raw::ol_device_info_t::OL_DEVICE_INFO_LAST.0),
        (queue::TABLE, raw::ol_queue_info_t::OL_QUEUE_INFO_LAST.0),
        (event::TABLE, raw::ol_event_info_t::OL_EVENT_INFO_LAST.0),
        (mem::TABLE, raw::ol_mem_info_t::OL_MEM_INFO_LAST.0),
        (symbol::TABLE, raw::ol_symbol_info_t::OL_SYMBOL_INFO_LAST.0),
    ] {
        assert!(table.iter().map(|row| row.0).eq(0..count), "{table:?}");
    }
}

fn installed_library() -> Option<Library> {
    // SAFETY: the soname leads to liboffload 22.
    match unsafe { Library::open(SONAME.as_ref()) } {
        Ok(library) => Some(library),
        Err(error @ LoadError::NotFound { .. }) => {
            test_skip::skip("liboffload", error);
            None
        }
        Err(error) => panic!("{error}"),
    }
}

fn host_device(library: &Library) -> ol_device_handle_t {
    unsafe extern "C" fn keep(device: ol_device_handle_t, last: *mut c_void) -> bool {
        // SAFETY: `last` is the variable below.
        unsafe { last.cast::<ol_device_handle_t>().write(device) };
        true
    }
    // The host device is listed last.
    let mut last: ol_device_handle_t = std::ptr::null_mut();
    // SAFETY: `keep` gets the pointer that it expects.
    unsafe { check(library.olIterateDevices(Some(keep), (&raw mut last).cast())) }.unwrap();
    last
}

fn assert_sizes(table: &[(u32, &str, usize)], query: impl Fn(u32, *mut usize) -> raw::ol_result_t) {
    for &(key, type_name, size) in table {
        let mut reported = 0;
        // SAFETY: `query` returns the library's result.
        unsafe { check(query(key, &mut reported)) }.unwrap();
        if type_name != "String" {
            assert_eq!(reported, size, "key {key}, of type {type_name}");
        }
    }
}

// One test, because calls that fail must not overlap. Only devices and platforms are covered:
// the other handles cannot be made without a GPU.
#[test]
fn the_installed_library_agrees_with_the_table() {
    let Some(library) = installed_library() else {
        return;
    };
    // SAFETY: every handle comes from this library, which no other thread is using.
    unsafe {
        check(library.olInit()).unwrap();
        let host = host_device(&library);
        let its_platform = library.info::<device::Platform>(host).unwrap();
        assert_sizes(device::TABLE, |key, size| {
            library.olGetDeviceInfoSize(host, raw::ol_device_info_t(key), size)
        });
        assert_sizes(platform::TABLE, |key, size| {
            library.olGetPlatformInfoSize(its_platform, raw::ol_platform_info_t(key), size)
        });

        assert_eq!(
            library.info::<device::Type>(host),
            Ok(raw::ol_device_type_t::OL_DEVICE_TYPE_HOST)
        );
        assert_eq!(
            library.info::<platform::Backend>(its_platform),
            Ok(raw::ol_platform_backend_t::OL_PLATFORM_BACKEND_HOST)
        );
        assert_eq!(library.info::<platform::Version>(its_platform).unwrap(), "v0.0.1");

        let error = library.info::<mem::Size>((&raw const host).cast()).unwrap_err();
        assert_eq!(error.code, raw::ol_errc_t::OL_ERRC_NOT_FOUND);
        assert_eq!(error.to_string(), format!("{} (OL_ERRC_NOT_FOUND)", error.details));
    }
}
