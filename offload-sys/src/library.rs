//! Opening liboffload, and telling LLVM 22's from the others.

use std::error::Error as _;
use std::ffi::OsStr;
use std::fmt;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use crate::raw::Api;

/// The name under which the system's loader finds liboffload 22.
pub const SONAME: &str = "libLLVMOffload.so.22.1";

// The library reports version 0.0.1 in every release, so only its exports tell them apart.

/// Functions that 22 was the first to have.
const SINCE_22: [&str; 2] = ["olSyncQueue", "olMemRegister"];

/// Functions that came after 22, newest first, and the release that each implies.
const AFTER_22: [(&str, &str); 3] = [
    ("olCreateContext", "24 or later"),
    ("olGetEventElapsedTime", "23 or later"),
    ("olQueryQueue", "23 or later"),
];

/// What a runtime and [`Library::info`] call.
const REQUIRED: [&str; 26] = [
    "olCalculateOptimalOccupancy",
    "olCreateEvent",
    "olCreateProgram",
    "olCreateQueue",
    "olDestroyEvent",
    "olDestroyQueue",
    "olGetDeviceInfo",
    "olGetDeviceInfoSize",
    "olGetEventInfo",
    "olGetMemInfo",
    "olGetPlatformInfo",
    "olGetPlatformInfoSize",
    "olGetQueueInfo",
    "olGetSymbol",
    "olGetSymbolInfo",
    "olInit",
    "olIterateDevices",
    "olLaunchKernel",
    "olMemAlloc",
    "olMemFill",
    "olMemFree",
    "olMemRegister",
    "olMemcpy",
    "olSyncEvent",
    "olSyncQueue",
    "olWaitEvents",
];

/// Why a file cannot serve as liboffload 22.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The system's loader could not open it.
    #[error("cannot open liboffload: {message}")]
    NotFound {
        /// What was asked for.
        path: PathBuf,
        /// The loader's own message.
        message: String,
    },
    /// It has the ABI of an earlier release.
    #[error("{path} lacks {symbol}, so it is liboffload 21 or earlier; only 22 is supported")]
    TooOld {
        /// What was opened.
        path: PathBuf,
        /// The function whose absence dates it.
        symbol: &'static str,
    },
    /// It has the ABI of a later release.
    #[error("{path} exports {symbol}, so it is liboffload {version}; only 22 is supported")]
    TooNew {
        /// What was opened.
        path: PathBuf,
        /// The function whose presence dates it.
        symbol: &'static str,
        /// The releases that have that function.
        version: &'static str,
    },
    /// It is some other library, or an incomplete one.
    #[error("{path} lacks {symbol}, which liboffload 22 exports")]
    MissingFunction {
        /// What was opened.
        path: PathBuf,
        /// The first function found missing.
        symbol: &'static str,
    },
}

/// liboffload 22, loaded for the rest of the process. It derefs to the library's functions.
///
/// [`Api`]'s methods panic when their function is absent. [`Library::open`] rules that out for
/// all but `olDestroyProgram`, `olIsValidBinary`, `olLaunchHostFunction`, `olMemUnregister`,
/// `olShutDown` and the size queries of queues, events, memory and symbols; for those, the
/// field of the same name says whether it was found.
pub struct Library {
    // Never closed: vendor drivers leave threads and exit handlers behind.
    api: ManuallyDrop<Api>,
    path: PathBuf,
}

impl Library {
    /// Opens `path`, a file or a name for the loader to search for such as [`SONAME`], and
    /// checks its ABI. None of its functions is called, not even `olInit`.
    ///
    /// # Safety
    ///
    /// Loading runs the file's initialisers, which must be sound. If it exports liboffload 22's
    /// set of functions, they must have the signatures of that release.
    pub unsafe fn open(path: &OsStr) -> Result<Library, LoadError> {
        let path = PathBuf::from(path);
        let not_found = |error: libloading::Error| LoadError::NotFound {
            path: path.clone(),
            message: error.source().unwrap_or(&error).to_string(),
        };
        // SAFETY: the caller vouches for the initialisers.
        let library = unsafe { libloading::Library::new(&path) }.map_err(not_found)?;
        // A refused library stays loaded too: its initialisers have run.
        let library = ManuallyDrop::new(library);
        check_abi(&path, |name| {
            // SAFETY: the symbol is neither called nor read, so its type does not matter.
            unsafe { library.get::<*const ()>(name) }.is_ok()
        })?;
        // SAFETY: the exports are release 22's, so the caller vouches for their signatures.
        let api = unsafe { Api::from_library(ManuallyDrop::into_inner(library)) };
        let api = ManuallyDrop::new(api.map_err(not_found)?);
        Ok(Library { api, path })
    }
}

fn check_abi(path: &Path, exports: impl Fn(&str) -> bool) -> Result<(), LoadError> {
    let path = path.to_owned();
    let first_missing = |names: &[&'static str]| names.iter().copied().find(|name| !exports(name));
    // Without this, any unrelated library would pass for an old liboffload.
    if let Some(symbol) = first_missing(&["olInit"]) {
        Err(LoadError::MissingFunction { path, symbol })
    } else if let Some((symbol, version)) = AFTER_22.into_iter().find(|(name, _)| exports(name)) {
        Err(LoadError::TooNew { path, symbol, version })
    } else if let Some(symbol) = first_missing(&SINCE_22) {
        Err(LoadError::TooOld { path, symbol })
    } else if let Some(symbol) = first_missing(&REQUIRED) {
        Err(LoadError::MissingFunction { path, symbol })
    } else {
        Ok(())
    }
}

impl Deref for Library {
    type Target = Api;

    #[inline]
    fn deref(&self) -> &Api {
        &self.api
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Library").field(&self.path).finish()
    }
}
