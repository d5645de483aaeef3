//! The driver's C API. Addresses are integers here, as a `CUdeviceptr` is.

#![allow(non_snake_case)]

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

use offload_sys::raw::{
    ol_alloc_type_t as Type, ol_errc_t, ol_program_handle_t as Module, ol_queue_info_t,
    ol_symbol_handle_t as Function, ol_symbol_kind_t,
};

use super::context::Context;
use super::graph::{CopyNode, Executable, FillNode, Graph, KernelNode, Node};
use super::status::{self, NOT_INITIALIZED, NOT_READY};
use super::work::{Copy2d, Event, NULL_STREAM, Stream};
use crate::library::call::{self, Name};
use crate::library::exports::{bytes, non_null, put, slice};
use crate::library::handles::Kind;
use crate::library::{Machine, Result, fail};

/// What the JIT says of every image.
const JIT_LOG: &CStr = c"ptxas application ptx input, line 1; error : scripted";

/// Defines functions whose bodies get the machine and give a `Result`. A query's body may clear
/// `$is_ready`. After `as` comes the function of liboffload's that does the same.
macro_rules! exports {
    (
        $machine:ident, $is_ready:ident;
        $($name:ident($($parameter:ident: $type:ty),*) $(as $twin:ident)? $body:block)*
    ) => {
        $(
            #[unsafe(no_mangle)]
            #[allow(unused_mut, unused_unsafe, unused_variables)]
            unsafe extern "C" fn $name($($parameter: $type),*) -> c_int {
                let names = [stringify!($name), $(stringify!($twin))?];
                let name = Name { function: names[names.len() - 1], driver: Some(names[0]) };
                let mut $is_ready = true;
                // SAFETY: a body only hands its arguments to helpers, and the header obliges the
                // caller to pass pointers that are valid for the sizes beside them.
                match call::run_driver(name, |$machine| unsafe { $body }) {
                    None => NOT_INITIALIZED,
                    Some(Ok(())) if !$is_ready => NOT_READY,
                    Some(result) => status::of(result),
                }
            }
        )*

        /// Whether a script can make the function `name` fail.
        pub(in crate::library) fn can_fail(name: &str) -> bool {
            [$(stringify!($name)),*].contains(&name)
        }
    };
}

exports! {
    machine, is_ready;

    cuInit(flags: c_uint) {
        machine.driver.is_initialised = machine.driver.version.is_some();
        match machine.cuda_devices().next().filter(|_| machine.driver.is_initialised) {
            Some(_) => Ok(()),
            None => fail(ol_errc_t::OL_ERRC_UNKNOWN, "no CUDA-capable device is detected"),
        }
    }
    cuDriverGetVersion(out: *mut c_int) {
        put(out, machine.driver.version.unwrap_or(0))
    }
    cuDeviceGetCount(out: *mut c_int) {
        put(out, machine.cuda_devices().count() as c_int)
    }
    cuDeviceGet(out: *mut c_int, ordinal: c_int) {
        machine.cuda_device(ordinal).and_then(|_| put(out, ordinal))
    }
    cuDeviceGetName(out: *mut u8, room: c_int, device: c_int) {
        let id = machine.cuda_device(device)?;
        let name = machine.devices[id].name.bytes().take(room as usize - 1).chain([0]);
        name.enumerate().try_for_each(|(at, byte)| put(out.add(at), byte))
    }
    cuDeviceGetUuid(out: *mut [u8; 16], device: c_int) {
        put(out, (machine.cuda_device(device)? as u128).to_be_bytes())
    }
    cuDeviceGetAttribute(out: *mut c_int, attribute: c_int, device: c_int) {
        put(out, machine.attribute(device, attribute)?)
    }
    cuDeviceTotalMem_v2(out: *mut u64, device: c_int) {
        let id = machine.cuda_device(device)?;
        put(out, machine.devices[id].limits.memory)
    }
    cuDevicePrimaryCtxRetain(out: *mut Context, device: c_int) {
        put(out, Kind::handle(machine.cuda_device(device)?))
    }

    cuStreamCreate(out: *mut Stream, flags: c_uint) as olCreateQueue {
        if flags != 1 {
            misuse!("a stream that waits for the null one, which is the user's");
        }
        put(out, machine.create_queue(machine.current())?)
    }
    cuStreamDestroy_v2(stream: Stream) as olDestroyQueue {
        let stream = machine.stream(stream);
        machine.destroy_queue(stream)
    }
    cuStreamQuery(stream: Stream) as olGetQueueInfo {
        if stream != NULL_STREAM {
            let stream = machine.stream(stream);
            is_ready = machine.queue_info(stream, ol_queue_info_t::OL_QUEUE_INFO_EMPTY)? == [1];
        }
        Ok(())
    }
    cuStreamSynchronize(stream: Stream) as olSyncQueue {
        let stream = machine.stream(stream);
        machine.sync_queue(stream)
    }
    cuStreamWaitEvent(stream: Stream, event: *mut Event, flags: c_uint) as olWaitEvents {
        let stream = machine.stream(stream);
        machine.wait_events(stream, &[machine.recorded(event)])
    }
    cuEventCreate(out: *mut *mut Event, flags: c_uint) {
        put(out, machine.new_event())
    }
    cuEventRecord(event: *mut Event, stream: Stream) as olCreateEvent {
        machine.record(event, stream)
    }
    cuEventQuery(event: *mut Event) as olGetEventInfo {
        machine.has_happened(event).map(|has_happened| is_ready = has_happened)
    }

    cuMemAlloc_v2(out: *mut usize, size: usize) as olMemAlloc {
        put(out, allocate(machine, Type::OL_ALLOC_TYPE_DEVICE, size)?)
    }
    cuMemAllocManaged(out: *mut usize, size: usize, flags: c_uint) as olMemAlloc {
        put(out, allocate(machine, Type::OL_ALLOC_TYPE_MANAGED, size)?)
    }
    cuMemHostAlloc(out: *mut usize, size: usize, flags: c_uint) as olMemAlloc {
        put(out, allocate(machine, Type::OL_ALLOC_TYPE_HOST, size)?)
    }
    cuMemFree_v2(base: usize) as olMemFree {
        machine.free_as(base, false)
    }
    cuMemFreeHost(base: usize) as olMemFree {
        machine.free_as(base, true)
    }
    cuMemAdvise(start: usize, size: usize, advice: c_int, device: c_int) {
        machine.hint(start, size, Some(advice), NULL_STREAM)
    }
    cuMemPrefetchAsync(start: usize, size: usize, device: c_int, stream: Stream) {
        machine.hint(start, size, None, stream)
    }

    cuMemcpyHtoDAsync_v2(to: usize, from: usize, size: usize, stream: Stream) as olMemcpy {
        machine.copy_row((to, false), (from, true), size, stream)
    }
    cuMemcpyDtoHAsync_v2(to: usize, from: usize, size: usize, stream: Stream) as olMemcpy {
        machine.copy_row((to, true), (from, false), size, stream)
    }
    cuMemcpyDtoDAsync_v2(to: usize, from: usize, size: usize, stream: Stream) as olMemcpy {
        machine.copy_row((to, false), (from, false), size, stream)
    }
    cuMemcpy2DAsync_v2(copy: *const Copy2d, stream: Stream) as olMemcpy {
        machine.copy_rows(&*non_null(copy), stream)
    }
    cuMemsetD8Async(to: usize, word: u8, count: usize, stream: Stream) as olMemFill {
        machine.fill_rows((to, None), &[word], [count, 1], stream)
    }
    cuMemsetD16Async(to: usize, word: u16, count: usize, stream: Stream) as olMemFill {
        machine.fill_rows((to, None), &word.to_le_bytes(), [count, 1], stream)
    }
    cuMemsetD32Async(to: usize, word: u32, count: usize, stream: Stream) as olMemFill {
        machine.fill_rows((to, None), &word.to_le_bytes(), [count, 1], stream)
    }
    cuMemsetD2D8Async(
        to: usize, pitch: usize, word: u8, count: usize, rows: usize, stream: Stream
    ) as olMemFill {
        machine.fill_rows((to, Some(pitch)), &[word], [count, rows], stream)
    }
    cuMemsetD2D16Async(
        to: usize, pitch: usize, word: u16, count: usize, rows: usize, stream: Stream
    ) as olMemFill {
        machine.fill_rows((to, Some(pitch)), &word.to_le_bytes(), [count, rows], stream)
    }
    cuMemsetD2D32Async(
        to: usize, pitch: usize, word: u32, count: usize, rows: usize, stream: Stream
    ) as olMemFill {
        machine.fill_rows((to, Some(pitch)), &word.to_le_bytes(), [count, rows], stream)
    }

    cuModuleLoadDataEx(
        out: *mut Module, image: *const c_char, count: c_uint, options: *const c_int,
        values: *const usize
    ) as olCreateProgram {
        let device = machine.devices.id(machine.current());
        if !machine.devices[device].refuses_images {
            let image = CStr::from_ptr(non_null(image)).to_bytes();
            return put(out, machine.create_program(machine.current(), image)?);
        }
        let (options, values) = (slice(options, count as usize), slice(values, count as usize));
        let value = |option| options.iter().position(|&it| it == option).map(|at| values[at]);
        // These are the error log's address and size.
        if let (Some(log), Some(room)) = (value(5), value(6)) {
            let text = JIT_LOG.to_bytes_with_nul();
            crate::library::memory::pointer(log).copy_from(text.as_ptr(), text.len().min(room));
        }
        fail(ol_errc_t::OL_ERRC_UNKNOWN, "device kernel image is invalid")
    }
    cuModuleUnload(module: Module) {
        machine.unload(module)
    }
    cuModuleGetFunction(out: *mut Function, module: Module, name: *const c_char) as olGetSymbol {
        let name = CStr::from_ptr(non_null(name)).to_string_lossy();
        let kernel = machine.symbol(module, &name, ol_symbol_kind_t::OL_SYMBOL_KIND_KERNEL)?;
        machine.kernel(machine.current(), kernel);
        put(out, kernel)
    }
    cuFuncGetAttribute(out: *mut c_int, attribute: c_int, kernel: Function) {
        let (device, _) = machine.kernel(machine.current(), kernel);
        let limits = &machine.devices[device].limits;
        match attribute {
            // Its largest group.
            0 => put(out, limits.group.min(limits.launchable) as c_int),
            // Its static local memory.
            1 => put(out, 0),
            _ => misuse!("the double does not know a kernel's attribute {attribute}"),
        }
    }
    cuFuncSetAttribute(kernel: Function, attribute: c_int, value: c_int) {
        match attribute {
            8 => machine.opt_in(kernel, value as usize),
            _ => misuse!("the double does not know a kernel's attribute {attribute}"),
        }
    }
    cuOccupancyMaxPotentialBlockSize(
        groups: *mut c_int, size: *mut c_int, kernel: Function, local_bytes_of: *const c_void,
        local_bytes: usize, limit: c_int
    ) as olCalculateOptimalOccupancy {
        machine.set_context(machine.devices.id(machine.current()));
        put(size, machine.occupancy(machine.current(), kernel, local_bytes)? as c_int)?;
        put(groups, 1)
    }
    cuLaunchKernel(
        kernel: Function, groups_x: c_uint, groups_y: c_uint, groups_z: c_uint,
        size_x: c_uint, size_y: c_uint, size_z: c_uint, local_bytes: c_uint, stream: Stream,
        parameters: *const *const c_void, extra: *const c_void
    ) as olLaunchKernel {
        let shape = [[groups_x, groups_y, groups_z], [size_x, size_y, size_z]];
        let read = |size| bytes(*non_null(parameters), size);
        machine.launch_grid(kernel, shape, local_bytes as usize, stream, read)
    }

    cuGraphCreate(out: *mut *mut Graph, flags: c_uint) {
        put(out, machine.new_graph()?)
    }
    cuGraphAddKernelNode(
        out: *mut *mut Node, graph: *mut Graph, after: *const *mut Node, count: usize,
        node: *const KernelNode
    ) {
        let work = (*non_null(node)).work(machine);
        put(out, machine.add_node(graph, slice(after, count), work))
    }
    cuGraphAddMemsetNode(
        out: *mut *mut Node, graph: *mut Graph, after: *const *mut Node, count: usize,
        node: *const FillNode, context: Context
    ) {
        machine.check_current(machine.devices.id(context));
        put(out, machine.add_node(graph, slice(after, count), (*non_null(node)).work()))
    }
    cuGraphAddMemcpyNode(
        out: *mut *mut Node, graph: *mut Graph, after: *const *mut Node, count: usize,
        node: *const CopyNode, context: Context
    ) {
        machine.check_current(machine.devices.id(context));
        put(out, machine.add_node(graph, slice(after, count), (*non_null(node)).work()))
    }
    cuGraphInstantiateWithFlags(out: *mut *mut Executable, graph: *mut Graph, flags: u64) {
        put(out, machine.instantiate(graph))
    }
    cuGraphLaunch(graph: *mut Executable, stream: Stream) {
        machine.launch_graph(graph, stream)
    }
    cuGraphDestroy(graph: *mut Graph) {
        machine.driver.graphs.live.remove(&machine.driver.graphs.id(graph));
        Ok(())
    }
    cuGraphExecDestroy(graph: *mut Executable) {
        machine.driver.executables.live.remove(&machine.driver.executables.id(graph));
        Ok(())
    }
}

fn allocate(machine: &mut Machine, kind: Type, size: usize) -> Result<usize> {
    machine.allocate(machine.current(), kind, size)
}

/// Gives a status's name, or with `which` as 1 its text. `out` must be valid for a write.
unsafe fn put_words(status: c_int, which: usize, out: *mut *const c_char) -> c_int {
    // SAFETY: this function's condition.
    status::words(status).map_or(1, |words| status::of(unsafe { put(out, words[which].as_ptr()) }))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuGetErrorName(status: c_int, out: *mut *const c_char) -> c_int {
    // SAFETY: the header obliges the caller to pass room for a pointer.
    unsafe { put_words(status, 0, out) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuGetErrorString(status: c_int, out: *mut *const c_char) -> c_int {
    // SAFETY: as above.
    unsafe { put_words(status, 1, out) }
}
