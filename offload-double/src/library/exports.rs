//! The C API. Pointers become references and integers here; the work is done elsewhere.
//!
//! A test that links the rlib gets these functions too, unused: an executable does not export
//! them, so they cannot stand in for those of a library that it loads.

#![allow(non_snake_case)]

use std::ffi::{CStr, c_char, c_void};

use offload_sys::raw::*;

use super::devices::Answer;
use super::memory::pointer;
use super::queues::Work;
use super::{Result, call, fail};

/// Defines functions whose bodies get the machine and give a `Result`.
macro_rules! exports {
    ($machine:ident; $($name:ident($($parameter:ident: $type:ty),*) $body:block)*) => {
        $(
            #[unsafe(no_mangle)]
            #[allow(unused_unsafe, unused_variables)]
            unsafe extern "C" fn $name($($parameter: $type),*) -> ol_result_t {
                // SAFETY: a body only hands its arguments to the helpers below, and the header
                // obliges the caller to pass pointers that are valid for the sizes beside them.
                call::run(stringify!($name), |$machine| unsafe { $body })
            }
        )*

        /// Whether a script can make the function `name` fail.
        pub(super) fn can_fail(name: &str) -> bool {
            ["olIterateDevices", $(stringify!($name)),*].contains(&name)
        }

        // Compiles only if every signature is the header's.
        const _: fn(&mut Api) = |api| {
            api.olInit = Ok(olInit);
            api.olIterateDevices = Ok(olIterateDevices);
            $(api.$name = Ok($name);)*
        };
    };
}

#[unsafe(no_mangle)]
extern "C" fn olInit() -> ol_result_t {
    call::init()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olIterateDevices(
    callback: ol_device_iterate_cb_t,
    data: *mut c_void,
) -> ol_result_t {
    let callback = callback.unwrap_or_else(|| misuse!("a null callback"));
    let mut devices = Vec::new();
    let result = call::run("olIterateDevices", |machine| {
        devices = machine.device_handles();
        Ok(())
    });
    // Outside the call, because the callback may query its device.
    for device in devices {
        // SAFETY: the caller promises that the callback takes `data`.
        if !unsafe { callback(device, data) } {
            break;
        }
    }
    result
}

exports! {
    machine;

    olShutDown() {
        misuse!("olShutDown, which races with every other call and fails once PTX is loaded")
    }

    olGetPlatformInfo(
        platform: ol_platform_handle_t, key: ol_platform_info_t, size: usize, out: *mut c_void
    ) {
        put_answer(out, size, machine.platform_info(platform, key)?)
    }
    olGetPlatformInfoSize(
        platform: ol_platform_handle_t, key: ol_platform_info_t, out: *mut usize
    ) {
        put(out, machine.platform_info(platform, key)?.len())
    }
    olGetDeviceInfo(
        device: ol_device_handle_t, key: ol_device_info_t, size: usize, out: *mut c_void
    ) {
        put_answer(out, size, machine.device_info(device, key)?)
    }
    olGetDeviceInfoSize(device: ol_device_handle_t, key: ol_device_info_t, out: *mut usize) {
        put(out, machine.device_info(device, key)?.len())
    }

    olMemAlloc(
        device: ol_device_handle_t, kind: ol_alloc_type_t, size: usize, out: *mut *mut c_void
    ) {
        put(out, pointer(machine.allocate(device, kind, size)?).cast())
    }
    olMemFree(base: *mut c_void) {
        machine.free(base.addr())
    }
    olMemRegister(
        device: ol_device_handle_t, base: *mut c_void, size: usize,
        flags: ol_memory_register_flags_t, out: *mut *mut c_void
    ) {
        put(out, pointer(machine.register(device, base.expose_provenance(), size)?).cast())
    }
    olMemUnregister(device: ol_device_handle_t, base: *mut c_void) {
        machine.unregister(device, base.addr())
    }
    olGetMemInfo(inside: *const c_void, key: ol_mem_info_t, size: usize, out: *mut c_void) {
        put_answer(out, size, machine.memory_info(inside.addr(), key)?)
    }
    olGetMemInfoSize(inside: *const c_void, key: ol_mem_info_t, out: *mut usize) {
        put(out, machine.memory_info(inside.addr(), key)?.len())
    }
    olMemcpy(
        queue: ol_queue_handle_t, to: *mut c_void, to_device: ol_device_handle_t,
        from: *const c_void, from_device: ol_device_handle_t, size: usize
    ) {
        let (to, from) = (to.expose_provenance(), from.expose_provenance());
        machine.copy(queue, (to, to_device), (from, from_device), size)
    }
    olMemFill(
        queue: ol_queue_handle_t, to: *mut c_void,
        pattern_size: usize, pattern: *const c_void, size: usize
    ) {
        let (source, pattern) = (pattern.expose_provenance(), bytes(pattern, pattern_size));
        machine.fill(queue, to.expose_provenance(), (&pattern, Some(source)), size)
    }

    olCreateQueue(device: ol_device_handle_t, out: *mut ol_queue_handle_t) {
        put(out, machine.create_queue(device)?)
    }
    olDestroyQueue(queue: ol_queue_handle_t) {
        machine.destroy_queue(queue)
    }
    olSyncQueue(queue: ol_queue_handle_t) {
        machine.sync_queue(queue)
    }
    olWaitEvents(queue: ol_queue_handle_t, events: *mut ol_event_handle_t, count: usize) {
        machine.wait_events(queue, slice(events, count))
    }
    olGetQueueInfo(queue: ol_queue_handle_t, key: ol_queue_info_t, size: usize, out: *mut c_void) {
        put_answer(out, size, machine.queue_info(queue, key)?)
    }
    olGetQueueInfoSize(queue: ol_queue_handle_t, key: ol_queue_info_t, out: *mut usize) {
        put(out, machine.queue_info(queue, key)?.len())
    }
    olLaunchHostFunction(
        queue: ol_queue_handle_t, function: ol_host_function_cb_t, data: *mut c_void
    ) {
        let function = function.unwrap_or_else(|| misuse!("a null host function"));
        let (queue, _) = machine.queue(queue);
        machine.submit(Some(queue), Work::HostFunction(function, data.expose_provenance()));
        Ok(())
    }

    olCreateEvent(queue: ol_queue_handle_t, out: *mut ol_event_handle_t) {
        put(out, machine.create_event(queue)?)
    }
    olDestroyEvent(event: ol_event_handle_t) {
        machine.destroy_event(event)
    }
    olSyncEvent(event: ol_event_handle_t) {
        machine.sync_event(event)
    }
    olGetEventInfo(event: ol_event_handle_t, key: ol_event_info_t, size: usize, out: *mut c_void) {
        put_answer(out, size, machine.event_info(event, key)?)
    }
    olGetEventInfoSize(event: ol_event_handle_t, key: ol_event_info_t, out: *mut usize) {
        put(out, machine.event_info(event, key)?.len())
    }

    olCreateProgram(
        device: ol_device_handle_t, image: *const c_void, size: usize, out: *mut ol_program_handle_t
    ) {
        put(out, machine.create_program(device, slice(image.cast(), size))?)
    }
    olIsValidBinary(device: ol_device_handle_t, image: *const c_void, size: usize, out: *mut bool) {
        put(out, machine.is_valid_binary(device, slice(image.cast(), size))?)
    }
    olDestroyProgram(program: ol_program_handle_t) {
        machine.destroy_program(program)
    }
    olGetSymbol(
        program: ol_program_handle_t, name: *const c_char, kind: ol_symbol_kind_t,
        out: *mut ol_symbol_handle_t
    ) {
        let name = CStr::from_ptr(non_null(name)).to_string_lossy();
        put(out, machine.symbol(program, &name, kind)?)
    }
    olGetSymbolInfo(
        symbol: ol_symbol_handle_t, key: ol_symbol_info_t, size: usize, out: *mut c_void
    ) {
        put_answer(out, size, machine.symbol_info(symbol, key)?)
    }
    olGetSymbolInfoSize(symbol: ol_symbol_handle_t, key: ol_symbol_info_t, out: *mut usize) {
        put(out, machine.symbol_info(symbol, key)?.len())
    }
    olCalculateOptimalOccupancy(
        device: ol_device_handle_t, kernel: ol_symbol_handle_t, local_memory: usize, out: *mut usize
    ) {
        put(out, machine.occupancy(device, kernel, local_memory)?)
    }
    olLaunchKernel(
        queue: ol_queue_handle_t, device: ol_device_handle_t, kernel: ol_symbol_handle_t,
        arguments: *const c_void, size: usize, sizes: *const ol_kernel_launch_size_args_t
    ) {
        machine.launch(queue, device, kernel, &bytes(arguments, size), &*non_null(sizes))
    }
}

pub(super) fn non_null<T>(pointer: *const T) -> *const T {
    if pointer.is_null() {
        misuse!("a null pointer where a {} is needed", std::any::type_name::<T>());
    }
    pointer
}

/// `start` must be valid for `count` reads until the call returns.
pub(super) unsafe fn slice<'call, T>(start: *const T, count: usize) -> &'call [T] {
    if count == 0 {
        return &[];
    }
    // SAFETY: this function's condition.
    unsafe { std::slice::from_raw_parts(non_null(start), count) }
}

/// Copies what may hold padding. `start` must be valid for `size` reads.
pub(super) unsafe fn bytes(start: *const c_void, size: usize) -> Vec<u8> {
    // SAFETY: this function's condition. The memory comes from beyond the C boundary and the
    // reads are volatile, so padding yields whatever the machine holds there.
    let byte = |offset| unsafe { non_null(start).cast::<u8>().add(offset).read_volatile() };
    (0..size).map(byte).collect()
}

/// `out` must be valid for a write.
pub(super) unsafe fn put<T>(out: *mut T, value: T) -> Result {
    // SAFETY: this function's condition.
    unsafe { non_null(out).cast_mut().write(value) };
    Ok(())
}

/// `out` must be valid for writing `size` bytes.
unsafe fn put_answer(out: *mut c_void, size: usize, answer: Answer) -> Result {
    if size < answer.len() {
        return fail(ol_errc_t::OL_ERRC_INVALID_SIZE, "provided size is invalid");
    }
    let out = non_null(out).cast_mut().cast::<u8>();
    // SAFETY: the answer fits in `size` bytes.
    unsafe { out.copy_from(answer.as_ptr(), answer.len()) };
    Ok(())
}
