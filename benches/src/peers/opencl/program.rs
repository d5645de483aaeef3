//! What a job's host code works with: its built source, arrays, and launches on an in-order queue.

use std::ffi::{CStr, CString};
use std::marker::PhantomData;
use std::ptr::null;
use std::rc::Rc;

use bytemuck::Pod;

use super::api::{self, Api, Owned, api, check, query, text};
use super::device::Device;
use crate::Result;
use crate::timing::time_with;

/// A context and its one queue.
pub(super) struct Queue {
    cl: &'static Api,
    device: Device,
    queue: Owned,
    context: Owned,
}

impl Queue {
    pub(super) fn new(device: Device) -> Result<Rc<Self>> {
        let cl = api()?;
        // SAFETY: the loader listed the device, and each object gets its own kind's release.
        unsafe {
            let context = Owned::new("making a context", cl.clReleaseContext, |status| {
                (cl.clCreateContext)(null(), 1, &device.handle, null(), null(), status)
            })?;
            let queue = Owned::new("making a queue", cl.clReleaseCommandQueue, |status| {
                (cl.clCreateCommandQueue)(context.handle, device.handle, 0, status)
            })?;
            Ok(Rc::new(Self { cl, device, queue, context }))
        }
    }
}

/// A job's `.cl` twin, built for a device.
pub(crate) struct Program {
    program: Owned,
    on: Rc<Queue>,
}

/// Elements of 4 bytes or a multiple, on the device.
pub(crate) struct Array<T> {
    memory: Owned,
    length: usize,
    element: PhantomData<T>,
}

/// A kernel with its arguments and its range.
pub(crate) struct Launch<'a> {
    kernel: Owned,
    grid: Grid,
    on: &'a Queue,
}

/// A launch's range. As OpenCL has it, the first dimension is the one along a row.
pub(crate) struct Grid {
    global: Vec<usize>,
    local: Option<Vec<usize>>,
}

impl Grid {
    /// As many groups as cover `global`.
    pub(crate) fn in_groups<const D: usize>(global: [usize; D], local: [usize; D]) -> Self {
        let global = global.iter().zip(local).map(|(all, group)| all.next_multiple_of(group));
        Self { global: global.collect(), local: Some(local.into()) }
    }
}

pub(crate) trait Argument {
    fn bytes(&self) -> Vec<u8>;
}

impl<T> Argument for Array<T> {
    fn bytes(&self) -> Vec<u8> {
        self.memory.handle.expose_provenance().to_ne_bytes().into()
    }
}

impl Argument for f32 {
    fn bytes(&self) -> Vec<u8> {
        self.to_ne_bytes().into()
    }
}

/// A length, which kernels take as an `int`.
impl Argument for usize {
    fn bytes(&self) -> Vec<u8> {
        i32::try_from(*self).expect("no job is that large").to_ne_bytes().into()
    }
}

impl Program {
    pub(super) fn build(on: &Rc<Queue>, source: &str) -> Result<Self> {
        let Queue { cl, device, context, .. } = &**on;
        let options = CString::new(device.build_options())?;
        // SAFETY: the objects are alive, the source has its length, the options end in a zero, and
        // `query` gives the room that it states.
        unsafe {
            let program = Owned::new("reading the source", cl.clReleaseProgram, |status| {
                let (start, length) = (source.as_ptr(), source.len());
                (cl.clCreateProgramWithSource)(context.handle, 1, &start, &length, status)
            })?;
            let (handle, device) = (program.handle, device.handle);
            let status = (cl.clBuildProgram)(handle, 1, &device, options.as_ptr(), null(), null());
            if let Err(error) = check("building", status) {
                let log = query("reading the build's log", 0, |room, log, length| {
                    let key = api::PROGRAM_BUILD_LOG;
                    (cl.clGetProgramBuildInfo)(handle, device, key, room, log, length)
                });
                return Err(format!("{error}:\n{}", text(log?)).into());
            }
            Ok(Self { program, on: on.clone() })
        }
    }

    pub(crate) fn device(&self) -> &Device {
        &self.on.device
    }

    /// Exactly `global`. A CPU's driver picks the groups; a GPU gets `on_gpu` if that divides it.
    pub(crate) fn plain<const D: usize>(&self, global: [usize; D], on_gpu: [usize; D]) -> Grid {
        let divides = global.iter().zip(on_gpu).all(|(all, group)| all.is_multiple_of(group));
        let local = (self.device().is_gpu && divides).then(|| on_gpu.into());
        Grid { global: global.into(), local }
    }

    /// A work-item for each of `length` elements.
    pub(crate) fn each(&self, length: usize) -> Grid {
        self.plain([length], [256])
    }

    /// An array that kernels only read.
    pub(crate) fn uploaded<T: Pod>(&self, elements: Vec<T>) -> Result<Array<T>> {
        self.array(elements.len(), Some(&elements))
    }

    pub(crate) fn zeroed<T: Pod>(&self, length: usize) -> Result<Array<T>> {
        let array = self.array(length, None)?;
        self.clear(&array)?;
        self.wait().map(|()| array)
    }

    fn array<T: Pod>(&self, length: usize, contents: Option<&[T]>) -> Result<Array<T>> {
        let Queue { cl, context, .. } = &*self.on;
        let (flags, host) = match contents {
            Some(all) => (api::MEM_READ_ONLY | api::MEM_COPY_HOST_PTR, all[..length].as_ptr()),
            None => (api::MEM_READ_WRITE, null()),
        };
        let bytes = length * size_of::<T>();
        // SAFETY: the context is alive, and any contents have that size and are copied at once.
        let memory = unsafe {
            Owned::new("allocating", cl.clReleaseMemObject, |status| {
                (cl.clCreateBuffer)(context.handle, flags, bytes, host.cast(), status)
            })?
        };
        Ok(Array { memory, length, element: PhantomData })
    }

    /// It does not wait.
    pub(crate) fn clear<T>(&self, array: &Array<T>) -> Result<()> {
        let (cl, queue, memory) = (self.on.cl, self.on.queue.handle, array.memory.handle);
        let bytes = array.length * size_of::<T>();
        // SAFETY: the objects are alive, and the pattern of 4 bytes is copied at once.
        check("clearing", unsafe {
            (cl.clEnqueueFillBuffer)(queue, memory, &0, 4, 0, bytes, 0, null(), null())
        })
    }

    pub(crate) fn read<T: Pod>(&self, array: &Array<T>) -> Result<Vec<T>> {
        let (cl, queue, memory) = (self.on.cl, self.on.queue.handle, array.memory.handle);
        let mut elements = bytemuck::zeroed_vec(array.length);
        let (bytes, host) = (size_of_val::<[T]>(&elements), elements.as_mut_ptr().cast());
        // SAFETY: the objects are alive, the read blocks, and any bytes make a `T`.
        check("reading", unsafe {
            (cl.clEnqueueReadBuffer)(queue, memory, api::TRUE, 0, bytes, host, 0, null(), null())
        })?;
        Ok(elements)
    }

    /// OpenCL does not keep the arrays among `arguments` alive, so the launch borrows them.
    pub(crate) fn kernel<'a>(
        &'a self,
        name: &CStr,
        grid: Grid,
        arguments: &[&'a dyn Argument],
    ) -> Result<Launch<'a>> {
        let cl = self.on.cl;
        // SAFETY: the program is alive and built, and the name ends in a zero.
        let kernel = unsafe {
            Owned::new("finding the kernel", cl.clReleaseKernel, |status| {
                (cl.clCreateKernel)(self.program.handle, name.as_ptr(), status)
            })?
        };
        let launch = Launch { kernel, grid, on: &self.on };
        for (argument, place) in arguments.iter().zip(0..) {
            launch.set_bytes(place, &argument.bytes())?;
        }
        Ok(launch)
    }

    pub(crate) fn wait(&self) -> Result<()> {
        // SAFETY: the queue is alive.
        check("waiting", unsafe { (self.on.cl.clFinish)(self.on.queue.handle) })
    }

    /// As [`time`](crate::timing::time) does on our queue.
    pub(crate) fn time(
        &self,
        launches: usize,
        launch: impl FnMut(usize) -> Result<()>,
    ) -> Result<f64> {
        time_with(launches, launch, || self.wait())
    }
}

impl Launch<'_> {
    /// For an argument that changes between launches.
    pub(crate) fn set(&self, place: u32, value: u32) -> Result<()> {
        self.set_bytes(place, &value.to_ne_bytes())
    }

    fn set_bytes(&self, place: u32, bytes: &[u8]) -> Result<()> {
        // SAFETY: the kernel is alive, and the bytes are copied at once. The only arguments of a
        // handle's size are arrays.
        check("setting an argument", unsafe {
            (self.on.cl.clSetKernelArg)(self.kernel.handle, place, bytes.len(), bytes.as_ptr())
        })
    }

    pub(crate) fn enqueue(&self) -> Result<()> {
        let (Grid { global, local }, Queue { cl, queue, .. }) = (&self.grid, self.on);
        // SAFETY: the objects are alive, and both ranges have that many dimensions. The kernel is
        // one of our peers, which stays inside the arrays that its job gives it.
        check("launching", unsafe {
            (cl.clEnqueueNDRangeKernel)(
                queue.handle,
                self.kernel.handle,
                global.len() as u32,
                null(),
                global.as_ptr(),
                local.as_deref().map_or(null(), <[_]>::as_ptr),
                0,
                null(),
                null(),
            )
        })
    }
}
