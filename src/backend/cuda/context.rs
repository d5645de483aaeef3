//! One of the driver's devices, and its primary context.

use std::ffi::c_int;
use std::ptr;
use std::sync::OnceLock;

use super::api::{Api, Failure, Handle, is_ready};
use crate::backend::gpu::Backoff;
use crate::backend::gpu::exit;
use crate::backend::gpu::raw::Called;
use crate::backend::{Address, Hint};
use crate::value::properties::{Advice, CudaHandles};

pub(in crate::backend) struct Context {
    pub(super) api: &'static Api,
    pub(super) device: c_int,
    /// It is made on first use, since it takes time and hundreds of megabytes, and is kept for good.
    primary: OnceLock<usize>,
}

impl Context {
    pub(super) fn new(api: &'static Api, ordinal: c_int) -> Called<Self> {
        let mut device = 0;
        // SAFETY: the call only writes its result.
        api.call(|api| unsafe { api.cuDeviceGet(&raw mut device, ordinal) })?;
        Ok(Self { api, device, primary: OnceLock::new() })
    }

    /// The device that another library, which has started the driver, knows by this name. Its `uid`
    /// settles which it is if it ends in the UUID, and otherwise the `ordinal` does.
    pub(in crate::backend) fn find(name: &str, uid: &str, ordinal: usize) -> Option<Self> {
        let api = Api::open().ok()?;
        let uid = uid.replace('-', "").to_ascii_lowercase();
        let mut all = (0..).map_while(|ordinal| Self::new(api, ordinal).ok());
        let found = all.find(|context| context.uuid().is_ok_and(|uuid| uid.ends_with(&uuid)));
        let found = found.or_else(|| Self::new(api, ordinal.try_into().ok()?).ok())?;
        (found.name().ok()? == name).then_some(found)
    }

    #[inline]
    pub(super) fn primary(&self) -> Result<Handle, Failure> {
        let primary = self.primary.get().map_or_else(|| self.retain(), |&known| Ok(known))?;
        Ok(ptr::with_exposed_provenance_mut(primary))
    }

    #[cold]
    fn retain(&self) -> Result<usize, Failure> {
        let mut context = ptr::null_mut();
        // SAFETY: the call only writes its result, which is the same for threads that race here.
        unsafe { self.api.cuDevicePrimaryCtxRetain(&raw mut context, self.device) }?;
        exit::precede_the_driver();
        Ok(*self.primary.get_or_init(|| context.expose_provenance()))
    }

    pub(in crate::backend) fn handles(&self) -> Called<CudaHandles> {
        let context = self.api.call(|_| self.primary())?.expose_provenance();
        Ok(CudaHandles { device: self.device, context })
    }

    /// Makes calls with the context current, and leaves the thread with the one that it had.
    #[inline]
    pub(super) fn call<T>(&self, calls: impl FnOnce(&Api) -> Result<T, Failure>) -> Called<T> {
        self.api.call(|api| {
            let (own, mut current) = (self.primary()?, ptr::null_mut());
            // SAFETY: the call only writes its result.
            unsafe { api.cuCtxGetCurrent(&raw mut current) }?;
            if current != own {
                // SAFETY: the context is never released.
                unsafe { api.cuCtxPushCurrent_v2(own) }?;
            }
            let outcome = calls(api);
            // A thread that had none keeps the first device's, as CUDA's runtime would have it do.
            if current != own && !(current.is_null() && self.device == 0) {
                // SAFETY: this undoes the push. A failure must not hide that the calls were made.
                let _ = unsafe { api.cuCtxPopCurrent_v2(&raw mut current) };
            }
            outcome
        })
    }

    /// # Safety
    ///
    /// `stream` is null, or is live and of this context.
    pub(super) unsafe fn hint(
        &self,
        stream: Handle,
        (Address(start), bytes): (Address, usize),
        hint: Hint,
    ) -> Called {
        const HOST: c_int = -1;
        let device = self.device;
        self.call(|api| {
            // SAFETY: the driver checks the range, and its contents do not change.
            let advise = |advice, place| unsafe { api.cuMemAdvise(start, bytes, advice, place) };
            // The numbers are `CUmem_advise`'s.
            match hint {
                Hint::Advice(Advice::ReadMostly) => advise(1, device),
                Hint::Advice(Advice::PreferDevice) => advise(3, device),
                Hint::Advice(Advice::PreferHost) => advise(3, HOST),
                Hint::Advice(Advice::AccessedByDevice) => advise(5, device),
                Hint::Advice(Advice::Default) => {
                    [2, 4, 6].into_iter().try_for_each(|unset| advise(unset, device))
                }
                // SAFETY: as for `advise`; the caller's promise.
                Hint::Prefetch => unsafe { api.cuMemPrefetchAsync(start, bytes, device, stream) },
            }
        })
    }

    /// For a caller that has none of the driver's streams. It returns when a prefetch has finished.
    pub(in crate::backend) fn hint_and_wait(&self, about: (Address, usize), hint: Hint) -> Called {
        let (stream, mut backoff) = (ptr::null_mut(), Backoff::default());
        // SAFETY: every context has the null stream.
        unsafe {
            self.hint(stream, about, hint)?;
            while matches!(hint, Hint::Prefetch)
                && !self.call(|api| is_ready(api.cuStreamQuery(stream)))?
            {
                backoff.pause();
            }
        }
        Ok(())
    }
}
