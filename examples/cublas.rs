//! Calls cuBLAS on this crate's buffers, between two kernels. It needs an NVIDIA GPU and cuBLAS.
//!
//! The host task declares its buffers as a kernel does, so all three run in order, and the matrices
//! never leave the device.

use std::error::Error;
use std::ffi::{c_int, c_void};
use std::ptr;

use libloading::Library;
use sycl::interop::{CudaDevice, NativeMemory};
use sycl::prelude::*;

const SIDE: usize = 512;

type Handle = *mut c_void;
type Matrix<'task> = NativeMemory<'task, f32, 2>;
type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// Calls a function of `library` that returns zero for success.
macro_rules! call {
    ($library:expr, $name:ident($($argument:expr => $kind:ty),*)) => {{
        let name = stringify!($name);
        match $library.get::<unsafe extern "C" fn($($kind),*) -> c_int>(name)?($($argument),*) {
            0 => Outcome::Ok(()),
            status => Err(format!("{name} failed with status {status}").into()),
        }
    }};
}

/// The libraries are opened at run time only so that this example builds on any machine.
struct Cublas {
    device: CudaDevice,
    driver: Library,
    blas: Library,
}

impl Cublas {
    fn open(device: CudaDevice) -> Outcome<Self> {
        // SAFETY: NVIDIA's libraries can be loaded at any time.
        let (driver, blas) =
            unsafe { (Library::new("libcuda.so.1")?, Library::new("libcublas.so")?) };
        Ok(Self { device, driver, blas })
    }

    /// `c = a × b`, for square matrices. It returns when the device has finished.
    fn multiply(&self, a: Matrix, b: Matrix, c: Matrix) -> Outcome {
        const AS_IS: c_int = 0;
        assert!([a, b, c].iter().all(|matrix| matrix.range() == Range::new([SIDE; 2])));
        let pitch = |matrix: Matrix| matrix.strides()[0] as c_int;
        let (n, mut handle) = (SIDE as c_int, ptr::null_mut());
        // SAFETY: these are the documented signatures. The matrices are on this device, and are the
        // task's until it returns, by when the default stream has finished.
        unsafe {
            call!(self.driver, cuCtxSetCurrent(self.device.context() => Handle))?;
            call!(self.blas, cublasCreate_v2(&raw mut handle => *mut Handle))?;
            // cuBLAS goes by columns, so it is asked for the transpose.
            let product = call!(self.blas, cublasSgemm_v2(
                handle => Handle, AS_IS => c_int, AS_IS => c_int, n => c_int, n => c_int, n => c_int,
                &1.0 => *const f32,
                b.as_ptr() => *const f32, pitch(b) => c_int,
                a.as_ptr() => *const f32, pitch(a) => c_int,
                &0.0 => *const f32,
                c.as_ptr() => *mut f32, pitch(c) => c_int
            ));
            call!(self.driver, cuStreamSynchronize(ptr::null_mut() => Handle))?;
            call!(self.blas, cublasDestroy_v2(handle => Handle))?;
            product
        }
    }
}

#[sycl::kernel]
fn make_factors(i: Item<2>, a: &mut f32, b: &mut f32) {
    let [row, column] = i.id().into();
    *a = ((row + 2 * column) % 7) as f32 - 3.0;
    *b = ((3 * row + column) % 5) as f32 - 2.0;
}

fn main() -> Outcome {
    let queue = Queue::new()?;
    let cublas = Cublas::open(queue.device().native()?)?;
    let matrix = || Buffer::<f32, 2>::zeroed([SIDE, SIDE]);
    let (a, b, c) = (matrix()?, matrix()?, matrix()?);

    queue.parallel_for(a.range(), make_factors(a.each_mut(), b.each_mut()))?;
    let [a_there, b_there] = [&a, &b].map(|factor| factor.native(Backend::Cuda).read_only());
    // A task that panics fails as a kernel does: whoever uses `c` next gets the error.
    queue.host_task((a_there, b_there, c.native(Backend::Cuda)), move |(a, b, c)| {
        cublas.multiply(a, b, c).expect("cuBLAS multiplies");
    })?;
    queue.parallel_for(c.range(), kernel!([c = c.each_mut()] |_: Item<2>| *c = c.max(0.0)))?;

    let (a, b, c) = (a.host_read()?, b.host_read()?, c.host_read()?);
    for (at, &found) in c.iter().enumerate() {
        let term = |k| a[at / SIDE * SIDE + k] * b[k * SIDE + at % SIDE];
        assert_eq!(found, (0..SIDE).map(term).sum::<f32>().max(0.0));
    }
    println!("max(0, a × b) is right in all {} elements", c.len());
    Ok(())
}
