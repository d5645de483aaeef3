//! OpenCL's own calls on the runtime's devices and memory (4.5.1, 4.10.2).

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::{LazyLock, mpsc};

use libloading::Library;
use sycl::interop::{NativeMemory, OpenClDevice};

use crate::support::*;

type Handle = *mut c_void;

const DEVICE_NAME: u32 = 0x102b;
const DEVICE_PLATFORM: u32 = 0x1031;
const CONTEXT_DEVICES: u32 = 0x1081;
const MEMORY_SIZE: u32 = 0x1102;
const MEMORY_CONTEXT: u32 = 0x1106;

const SOURCE: &CStr = c"__kernel void scale(__global ulong* data, ulong first, ulong pitch) {
    data[first + get_global_id(1) * pitch + get_global_id(0)] *= 3;
}";

// SAFETY: the runtime has loaded it already, if a test gets this far.
static LOADER: LazyLock<Library> =
    LazyLock::new(|| unsafe { Library::new("libOpenCL.so.1") }.unwrap());

/// Calls one of the loader's functions, whose parameters have these types. It needs an `unsafe` block.
macro_rules! cl {
    ($function:ident($($argument:expr => $type:ty),*) -> $result:ty) => {
        LOADER.get::<unsafe extern "C" fn($($type),*) -> $result>(stringify!($function)).unwrap()($($argument),*)
    };
}

fn handles(queue: &Queue) -> Outcome<OpenClDevice> {
    require(queue.backend() == Backend::OpenCl, "it is not an OpenCL device")?;
    Ok(queue.device().native()?)
}

/// The answer of the `clGet...Info` that has this name.
///
/// # Safety
///
/// The object is live, and of that function's kind.
unsafe fn ask(function: &str, object: Handle, key: u32) -> Vec<u8> {
    type Query = unsafe extern "C" fn(Handle, u32, usize, *mut u8, *mut usize) -> i32;
    let (mut answer, mut size) = (vec![0; 1024], 0);
    // SAFETY: the caller's promise; the call writes no more than it is told to.
    let status = unsafe {
        LOADER.get::<Query>(function).unwrap()(
            object,
            key,
            1024,
            answer.as_mut_ptr(),
            &raw mut size,
        )
    };
    assert_eq!(status, 0, "{function}");
    answer[..size].to_vec()
}

/// Multiplies the elements by three, with a kernel and a queue of its own.
fn scale(native: OpenClDevice, memory: NativeMemory<'_, usize, 2>) {
    type SetPointer = unsafe extern "C" fn(Handle, u32, *mut usize) -> i32;
    let (context, device, none) = (native.context(), native.device(), null_mut());
    let ([height, width], [pitch, _]) = (memory.range().into(), memory.strides());
    let (source, size) = (SOURCE.as_ptr(), [width, height]);
    // SAFETY: these are the documented signatures, and the task has the elements to itself.
    unsafe {
        let queue = cl!(clCreateCommandQueue(context => Handle, device => Handle, 0 => u64, none => Handle) -> Handle);
        let program = cl!(clCreateProgramWithSource(
            context => Handle, 1 => u32, &source => *const *const c_char, none => Handle, none => Handle
        ) -> Handle);
        let built = cl!(clBuildProgram(
            program => Handle, 1 => u32, &device => *const Handle, none => Handle, none => Handle, none => Handle
        ) -> i32);
        assert_eq!(built, 0);
        let kernel = cl!(clCreateKernel(program => Handle, c"scale".as_ptr() => *const c_char, none => Handle) -> Handle);
        let set = |index: u32, word: usize| cl!(clSetKernelArg(kernel => Handle, index => u32, 8 => usize, &word => *const usize) -> i32);
        let statuses = match memory.opencl_buffer() {
            Some((buffer, offset)) => [set(0, buffer.expose_provenance()), set(1, offset / 8)],
            None => {
                let set_pointer = cl!(clGetExtensionFunctionAddressForPlatform(
                    native.platform() => Handle, c"clSetKernelArgMemPointerINTEL".as_ptr() => *const c_char
                ) -> Option<SetPointer>);
                [set_pointer.unwrap()(kernel, 0, memory.as_ptr()), set(1, 0)]
            }
        };
        assert_eq!((statuses, set(2, pitch)), ([0; 2], 0));
        let statuses = [
            cl!(clEnqueueNDRangeKernel(
                queue => Handle, kernel => Handle, 2 => u32, null() => *const usize, size.as_ptr() => *const usize,
                null() => *const usize, 0 => u32, none => Handle, none => Handle
            ) -> i32),
            cl!(clFinish(queue => Handle) -> i32),
            cl!(clReleaseKernel(kernel => Handle) -> i32),
            cl!(clReleaseProgram(program => Handle) -> i32),
            cl!(clReleaseCommandQueue(queue => Handle) -> i32),
        ];
        assert_eq!(statuses, [0; 5]);
    }
}

/// 4.5.1.2 (P6): the handles are those of the device, its platform, and a context of it.
#[apply(case)]
fn handles_belong_together(queue: &Queue) -> Outcome {
    let native = handles(queue)?;
    assert_eq!(native, handles(&in_order(queue)?)?);
    // SAFETY: the handles live as long as the process.
    let [name, platform, devices] = unsafe {
        [
            ask("clGetDeviceInfo", native.device(), DEVICE_NAME),
            ask("clGetDeviceInfo", native.device(), DEVICE_PLATFORM),
            ask("clGetContextInfo", native.context(), CONTEXT_DEVICES),
        ]
    };
    let name = CStr::from_bytes_until_nul(&name).unwrap().to_string_lossy();
    assert_eq!(name.trim(), queue.device().get_info::<info::device::Name>()?);
    assert_eq!(platform, native.platform().addr().to_ne_bytes());
    assert_eq!(devices, native.device().addr().to_ne_bytes());
    Ok(())
}

/// 4.5.1.2 (P6): only an OpenCL device has them.
#[apply(case)]
fn other_backends_are_a_mismatch(queue: &Queue) -> Outcome {
    let (native, data) = (queue.device().native::<OpenClDevice>(), numbered([1]));
    let task = queue.host_task(data.native(Backend::OpenCl), |_| ());
    if queue.backend() == Backend::OpenCl {
        assert!(!native?.context().is_null());
        return Ok(task?.wait()?);
    }
    assert_mentions(&refused(native, Errc::BackendMismatch), "opencl");
    assert_mentions(&refused(task, Errc::BackendMismatch), "opencl");
    Ok(())
}

/// 4.10.2.3 (HT2, HT3): an OpenCL kernel on a window is in order with the kernels around it.
#[apply(case)]
fn an_opencl_kernel_between_kernels(queue: &Queue) -> Outcome {
    let (native, range, bounds) = (handles(queue)?, [6, 50], [1..4, 7..40]);
    let usm = Usm::from_slice(UsmKind::Device, &Vec::from_iter(0..300), queue)?;
    for data in [numbered(range), usm.reshape(range)?] {
        add(queue, &data, 1000)?;
        let window = data.slice(bounds.clone())?.native(Backend::OpenCl);
        queue.host_task(window, move |memory| scale(native, memory))?;
        add(queue, &data, 1)?;
        let factor = |id| if is_inside(id, &bounds) { 3 } else { 1 };
        expect(&data, ids(range).map(|id| (rank(id, range) + 1000) * factor(id) + 1))?;
    }
    Ok(())
}

/// 4.10.2.3 (HT3): memory is a `cl_mem` of the device's context, just where there is no USM.
#[apply(case)]
fn memory_is_a_buffer_or_a_pointer(queue: &Queue) -> Outcome {
    let (native, data, (sender, seen)) = (handles(queue)?, numbered([100]), mpsc::channel());
    let windows = [0..100, 10..100, 5..5]
        .map(|at| data.slice(at).unwrap().native(Backend::OpenCl).read_only());
    let task = queue.host_task(windows, move |memories| {
        let describe = |(buffer, offset): (Handle, usize)| {
            // SAFETY: the buffer is live while the task runs.
            let [size, context] = [MEMORY_SIZE, MEMORY_CONTEXT]
                .map(|key| unsafe { ask("clGetMemObjectInfo", buffer, key) });
            assert_eq!(context, native.context().addr().to_ne_bytes());
            (offset, usize::from_ne_bytes(size.try_into().unwrap()))
        };
        sender.send(memories.map(|memory| memory.opencl_buffer().map(describe))).unwrap();
    });
    task?.wait()?;
    match (seen.recv().unwrap(), queue.device().has(Aspect::UsmHostAllocations)) {
        ([None, None, None], true) => {}
        ([Some((whole, size)), Some((rest, _)), None], false) => {
            assert!(rest == whole + 80 && whole + 800 <= size, "{whole} {rest} {size}");
        }
        seen => panic!("{seen:?}"),
    }
    Ok(())
}
