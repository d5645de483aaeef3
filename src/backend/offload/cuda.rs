//! What liboffload lacks and NVIDIA's driver, which it has loaded, can do.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr;
use std::sync::LazyLock;

use libloading::Library;

use super::library::Offload;
use super::queue::Backoff;
use crate::backend::{Address, Hint};
use crate::value::properties::{Advice, CudaHandles};

const SUCCESS: c_int = 0;
const NOT_READY: c_int = 600;

/// `CUdevice_attribute`.
#[derive(Clone, Copy)]
pub(super) enum Attribute {
    L2CacheSize = 38,
    HostNativeAtomics = 86,
    ConcurrentManagedAccess = 89,
    OptInSharedMemory = 97,
}

/// Calls the driver's function, whose parameters have these types, and gives its status if it has the
/// function. It needs an `unsafe` block.
macro_rules! cu {
    ($function:ident($($argument:expr => $type:ty),*)) => {
        DRIVER.as_ref().and_then(|driver| {
            let function = driver.get::<unsafe extern "C" fn($($type),*) -> c_int>(stringify!($function));
            function.ok().map(|function| function($($argument),*))
        })
    };
}

// SAFETY: this is the driver's soname, and liboffload has run its initialisers already.
static DRIVER: LazyLock<Option<Library>> =
    LazyLock::new(|| unsafe { Library::new("libcuda.so.1") }.ok());

#[derive(Clone, Copy)]
pub(super) struct Cuda(pub(super) CudaHandles);

impl Cuda {
    /// The driver's device with this `ordinal`, provided that it has this `name`.
    pub(super) fn find(ordinal: usize, name: &str) -> Option<Self> {
        let (mut device, mut context, mut its_name) = (0, ptr::null_mut(), [0u8; 256]);
        let (ordinal, text) = (ordinal.try_into().ok()?, its_name.as_mut_ptr().cast());
        // SAFETY: these are the documented signatures. The calls only write their results, and fail if
        // the driver has not been initialised. liboffload keeps the same context for good.
        let statuses = unsafe {
            [
                cu!(cuDeviceGet(&raw mut device => *mut c_int, ordinal => c_int)),
                cu!(cuDeviceGetName(text => *mut c_char, 255 => c_int, device => c_int)),
                cu!(cuDevicePrimaryCtxRetain(&raw mut context => *mut *mut c_void, device => c_int)),
            ]
        };
        let is_same = CStr::from_bytes_until_nul(&its_name).ok()?.to_bytes() == name.as_bytes();
        let handles = CudaHandles { device, context: context.expose_provenance() };
        (statuses == [Some(SUCCESS); 3] && is_same).then_some(Self(handles))
    }

    pub(super) fn attribute(self, attribute: Attribute) -> Option<u64> {
        let (mut value, device) = (0, self.0.device);
        // SAFETY: this is the documented signature, and the call only writes its result.
        let status = unsafe {
            cu!(cuDeviceGetAttribute(&raw mut value => *mut c_int, attribute as c_int => c_int, device => c_int))
        };
        u64::try_from(value).ok().filter(|_| status == Some(SUCCESS))
    }

    /// Passes on a hint about managed memory, and returns when a prefetch has finished. The contents
    /// do not depend on it, so it needs no ordering, and its failure is only logged.
    pub(super) fn hint(self, offload: &Offload, (start, bytes): (Address, usize), hint: Hint) {
        const HOST: c_int = -1;
        let (start, device, stream) = (start.0, self.0.device, ptr::null_mut());
        let advise = |advice: c_int, place: c_int| {
            // SAFETY: this is the documented signature, and the driver checks the range.
            self.in_context(offload, || unsafe {
                cu!(cuMemAdvise(start => *mut u8, bytes => usize, advice => c_int, place => c_int))
            })
        };
        // The numbers are `CUmem_advise`'s.
        let status = match hint {
            Hint::Advice(Advice::ReadMostly) => advise(1, device),
            Hint::Advice(Advice::PreferDevice) => advise(3, device),
            Hint::Advice(Advice::PreferHost) => advise(3, HOST),
            Hint::Advice(Advice::AccessedByDevice) => advise(5, device),
            Hint::Advice(Advice::Default) => {
                [2, 4, 6].map(|unset| advise(unset, device)).into_iter().max().flatten()
            }
            Hint::Prefetch => {
                // SAFETY: as for `advise`. liboffload's streams do not wait for the null one.
                let started = self.in_context(offload, || unsafe {
                    cu!(cuMemPrefetchAsync(start => *mut u8, bytes => usize, device => c_int, stream => *mut c_void))
                });
                // SAFETY: this is the documented signature.
                let query = || unsafe { cu!(cuStreamQuery(stream => *mut c_void)) };
                let backoff = Backoff::new();
                while self.in_context(offload, query) == Some(NOT_READY) {
                    backoff.pause();
                }
                started
            }
        };
        if status != Some(SUCCESS) {
            tracing::warn!(?hint, ?status, "the driver did not take a hint about shared memory");
        }
    }

    fn in_context(self, offload: &Offload, call: impl FnOnce() -> Option<c_int>) -> Option<c_int> {
        let mut context: *mut c_void = ptr::with_exposed_provenance_mut(self.0.context);
        // SAFETY: these are the documented signatures, and the context is live.
        offload.unless_exiting(|| unsafe {
            cu!(cuCtxPushCurrent_v2(context => *mut c_void)).filter(|&status| status == SUCCESS)?;
            let status = call();
            cu!(cuCtxPopCurrent_v2(&raw mut context => *mut *mut c_void));
            status
        })?
    }
}
