//! Native handles, and a backend's own calls between two kernels (4.5.1, 4.10.2).

use std::ffi::{c_int, c_void};
use std::sync::mpsc;

use libloading::Library;
use sycl::interop::{CudaDevice, NativeMemory};

use super::usm::{counting, kinds};
use crate::support::*;

/// Sets elements without the runtime's help, as a vendor's library would.
#[derive(Clone, Copy)]
enum Vendor {
    Cpu,
    Cuda(CudaDevice),
}

impl Vendor {
    fn of(queue: &Queue) -> Outcome<Self> {
        let backend = queue.backend();
        require(
            matches!(backend, Backend::NativeCpu | Backend::Cuda),
            "no native calls are known",
        )?;
        Ok(if backend == Backend::Cuda { Self::Cuda(queue.device().native()?) } else { Self::Cpu })
    }

    /// Sets both halves of each element to `half`.
    fn set(self, memory: NativeMemory<'_, usize, 2>, half: u32) {
        let ([height, width], [pitch, step]) = (memory.range().into(), memory.strides());
        assert_eq!(step, 1);
        for row in (0..height).map(|y| memory.as_ptr().wrapping_add(y * pitch).cast::<u32>()) {
            // SAFETY: the row is in this device's memory, and the task has it to itself.
            unsafe {
                match self {
                    Self::Cpu => std::slice::from_raw_parts_mut(row, 2 * width).fill(half),
                    Self::Cuda(device) => cuda_memset(device, row, half, 2 * width).unwrap(),
                }
            }
        }
    }
}

/// # Safety
///
/// `count` words at `to` are the device's, and nobody else is using them.
unsafe fn cuda_memset(
    device: CudaDevice,
    to: *mut u32,
    value: u32,
    count: usize,
) -> Result<(), libloading::Error> {
    type SetContext = unsafe extern "C" fn(*mut c_void) -> c_int;
    type Memset = unsafe extern "C" fn(*mut u32, u32, usize) -> c_int;
    type Synchronize = unsafe extern "C" fn() -> c_int;
    type GetDevice = unsafe extern "C" fn(*mut c_int) -> c_int;
    let mut current = -1;
    // SAFETY: the runtime has loaded the driver already, and these are the documented signatures.
    let statuses = unsafe {
        let driver = Library::new("libcuda.so.1")?;
        [
            driver.get::<SetContext>("cuCtxSetCurrent")?(device.context()),
            driver.get::<GetDevice>("cuCtxGetDevice")?(&raw mut current),
            driver.get::<Memset>("cuMemsetD32_v2")?(to, value, count),
            driver.get::<Synchronize>("cuCtxSynchronize")?(),
        ]
    };
    assert_eq!((statuses, current), ([0; 4], device.device()));
    Ok(())
}

/// 4.10.2.3 (HT2, HT3): native work on a window is in order with the kernels around it.
#[apply(case)]
fn native_calls_between_kernels(queue: &Queue) -> Outcome {
    let (vendor, range, bounds) = (Vendor::of(queue)?, [6, 50], [1..4, 7..40]);
    let mut memories = vec![numbered(range)];
    for kind in kinds(queue) {
        memories.push(counting(kind, 300, queue)?.reshape(range)?);
    }
    for data in memories {
        add(queue, &data, 1000)?;
        let native = data.slice(bounds.clone())?.native(queue.backend());
        queue.host_task(native, move |memory| vendor.set(memory, 5))?;
        add(queue, &data, 1)?;
        let value =
            |id| if is_inside(id, &bounds) { 0x5_0000_0006 } else { rank(id, range) + 1001 };
        expect(&data, ids(range).map(value))?;
    }
    Ok(())
}

/// 4.10.2.3 (HT2): the device has the elements that the task leaves alone, and the host gets them back.
#[apply(case)]
fn native_memory_is_brought_and_fetched(queue: &Queue) -> Outcome {
    let (vendor, data) = (Vendor::of(queue)?, numbered([3, 2]));
    let [first, rest] =
        [0..1, 1..3].map(|y| data.slice([y, 0..2]).unwrap().native(queue.backend()));
    queue.host_task([first, rest], move |[first, _]| vendor.set(first, 1))?;
    expect(&data, [0x1_0000_0001, 0x1_0000_0001, 2, 3, 4, 5])
}

/// 4.10.2.3 (HT3, ACC3): the address is the window's own, and the strides are its buffer's.
#[apply(case)]
fn addresses_and_strides(queue: &Queue) -> Outcome {
    for kind in kinds(queue) {
        let (usm, (sender, seen)) = (counting(kind, 130, queue)?, mpsc::channel());
        let window = usm.slice(10..130)?.reshape([4, 5, 6])?.slice([1..3, 2..5, 3..4])?;
        queue.host_task(window.native(queue.backend()), move |memory| {
            sender
                .send((DevicePtr::new(memory.as_ptr()), memory.range(), memory.strides()))
                .unwrap();
        })?;
        let expected = (usm.address().offset(10 + 45), Range::new([2, 3, 1]), [30, 6, 1]);
        assert_eq!(seen.recv(), Ok(expected));
    }
    Ok(())
}

/// 4.10.2.3 (HT3, DEP1): native access counts as a write, unless it is `read_only`.
#[apply(case)]
fn read_only_shares_with_readers(queue: &Queue) -> Outcome {
    let data = numbered([4]);
    let (native, _guard) = (data.native(queue.backend()), data.host_read()?);
    queue.host_task(native.clone().read_only(), |_| ())?.wait()?;
    assert_held_up(&queue.host_task(native, |_| ())?);
    Ok(())
}

/// 3.8.1 (DEP3): one task cannot write an element both on the host and natively.
#[apply(case)]
fn writing_through_two_targets_is_invalid(queue: &Queue) -> Outcome {
    let data = numbered([4]);
    let both = (data.read_write(), data.slice(3..4)?.native(queue.backend()));
    assert_mentions(&refused(queue.host_task(both, |_| ()), Errc::Invalid), "overlap");
    Ok(())
}

/// 4.10.2.3 (HT3): another device's allocation has no native address here.
#[apply(case)]
fn another_devices_allocation_is_invalid(queue: &Queue) -> Outcome {
    for peer in peers()? {
        let native = counting(UsmKind::Device, 4, &peer)?.native(queue.backend());
        match queue.host_task(native, |_| ()) {
            task if peer.device() == queue.device() => task?.wait()?,
            task => assert_mentions(&refused(task, Errc::Invalid), "cannot reach"),
        }
    }
    Ok(())
}

/// 4.5.1, 4.10.2.3 (P6, HT3): another backend's handles are a mismatch, which names both.
#[apply(case)]
fn backend_mismatch(queue: &Queue) -> Outcome {
    let (own, data) = (queue.backend(), numbered([2]));
    let backends = [Backend::NativeCpu, Backend::Cuda, Backend::Hip];
    for other in backends.into_iter().filter(|&other| other != own) {
        let task =
            queue.host_task((data.read_write(), numbered([1]).native(other)), |(data, _)| {
                data.fill(9);
            });
        let text = refused(task, Errc::BackendMismatch);
        [own, other].iter().for_each(|backend| assert_mentions(&text, &backend.to_string()));
    }
    match queue.device().native::<CudaDevice>() {
        handles if own == Backend::Cuda => assert!(!handles?.context().is_null()),
        handles => assert_mentions(&refused(handles, Errc::BackendMismatch), "cuda"),
    }
    expect(&data, 0..2)
}
