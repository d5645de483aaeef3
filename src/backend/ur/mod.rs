//! Whatever the adapters of oneAPI's Unified Runtime reach: the `ur` mechanism.

mod api;
mod device;
mod discovery;
mod properties;

pub(crate) use self::discovery::discover;
