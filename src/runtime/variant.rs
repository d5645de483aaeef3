//! One image's code on one device: loaded as it is, or with a launch's constants folded in.

use std::sync::OnceLock;

use parking_lot::{Mutex, RwLock};

use super::discovery::DeviceRecord;
use super::folding;
use super::images::Image;
use super::room::with_room_on;
use crate::backend::{KernelHandle, spirv};
use crate::value::error::Result;

/// Code is never unloaded, and each load takes the driver milliseconds. So after this many sets of
/// values, others travel with the launch.
const MOST_FOLDED: usize = 16;

/// Code that a device can launch.
#[derive(Clone, Copy)]
pub(super) struct Loaded {
    pub(super) handle: KernelHandle,
    /// The largest group to use when the launch has no local memory.
    pub(super) max_group_size: usize,
    /// The largest that can run at all, if the driver tells.
    pub(super) group_limit: Option<usize>,
}

pub(super) struct Variant {
    device: &'static DeviceRecord,
    image: &'static Image,
    code: &'static [u8],
    plain: OnceLock<Loaded>,
    /// By the bytes of the constants.
    folded: RwLock<Vec<(Vec<u8>, Loaded)>>,
    /// Keeps two first launches from loading the same code.
    loading: Mutex<Unsized>,
}

/// Code that was loaded, but whose groups could not be sized. Loading it again would leak it.
type Unsized = Option<(Vec<u8>, KernelHandle)>;

impl Variant {
    /// `code` is one of the forms of `image`.
    pub(super) fn new(
        device: &'static DeviceRecord,
        image: &'static Image,
        code: &'static [u8],
    ) -> Self {
        let (plain, folded, loading) = Default::default();
        Self { device, image, code, plain, folded, loading }
    }

    pub(super) fn folds(&self) -> bool {
        !self.image.constants.is_empty() && ["ptx", spirv::TARGET].contains(&self.image.target)
    }

    /// Loads it on first use. A failure is not remembered, so the next launch tries again.
    #[inline]
    pub(super) fn plain(&self) -> Result<Loaded> {
        let known = || self.plain.get().copied();
        known().map(Ok).unwrap_or_else(|| {
            let loading = &mut self.loading.lock();
            let load =
                || self.load(self.code, loading).map(|loaded| *self.plain.get_or_init(|| loaded));
            known().map_or_else(load, Ok)
        })
    }

    /// The code for the constants in `block`, unless too many others have come first.
    pub(super) fn folded(&self, block: &[u8]) -> Result<Option<Loaded>> {
        let constants = self.image.constants;
        let values = || constants.iter().flat_map(|bytes| &block[bytes.clone()]);
        let known = || {
            let folded = self.folded.read();
            let own = folded.iter().find(|(known, _)| values().eq(known)).map(|&(_, own)| own);
            (own.is_some() || folded.len() >= MOST_FOLDED).then_some(own)
        };
        known().map(Ok).unwrap_or_else(|| {
            let loading = &mut self.loading.lock();
            known().map(Ok).unwrap_or_else(|| {
                let loaded = self.load(&self.fold(block), loading)?;
                self.folded.write().push((values().copied().collect(), loaded));
                Ok(Some(loaded))
            })
        })
    }

    fn fold(&self, block: &[u8]) -> Vec<u8> {
        let Image { target, symbol, constants, .. } = *self.image;
        match target {
            spirv::TARGET => spirv::Image::fold(self.code, constants, block),
            _ => {
                folding::fold(&String::from_utf8_lossy(self.code), symbol, constants, block).into()
            }
        }
    }

    #[cold]
    fn load(&self, code: &[u8], earlier: &mut Unsized) -> Result<Loaded> {
        let (device, symbol) = (self.device, self.image.symbol);
        let is_tuned = self.image.tuned.as_ref().is_some_and(|it| std::ptr::eq(it.code, self.code));
        let _span = tracing::debug_span!("load", kernel = symbol, is_tuned).entered();
        let handle = match earlier.take_if(|(loaded, _)| loaded == code) {
            Some((_, handle)) => handle,
            None => with_room_on(device, || device.driver.load(code, symbol))?,
        };
        let max_group_size = with_room_on(device, || device.driver.max_group_size(handle, 0))
            .inspect_err(|_| *earlier = Some((code.into(), handle)))?;
        Ok(Loaded { handle, max_group_size, group_limit: device.driver.group_limit(handle) })
    }
}
