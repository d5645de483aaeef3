//! `Library::open` against tiny libraries that export what other releases do.

use std::env::consts::DLL_EXTENSION;
use std::path::Path;
use std::process::Command;

use offload_sys::{Library, LoadError};

/// What release 21 has in common with the later ones.
const COMMON: &str = "olInit olShutDown olIterateDevices olGetDeviceInfo olGetDeviceInfoSize \
    olGetPlatformInfo olGetPlatformInfoSize olCreateQueue olDestroyQueue olDestroyEvent \
    olMemAlloc olMemFree olMemcpy olCreateProgram olDestroyProgram olLaunchKernel";
const ADDED_BY_22: &str = "olSyncQueue olSyncEvent olWaitEvents olCreateEvent olGetEventInfo \
    olGetQueueInfo olGetMemInfo olMemFill olMemRegister olGetSymbol olGetSymbolInfo \
    olCalculateOptimalOccupancy";

/// Builds and opens a library that exports `functions`, each of which aborts if called.
fn open(name: &str, functions: &[&str]) -> Result<Library, LoadError> {
    let source = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.rs"));
    let library = source.with_extension(DLL_EXTENSION);
    let text: String = functions
        .iter()
        .flat_map(|list| list.split_whitespace())
        .map(|name| format!("#[no_mangle] extern \"C\" fn {name}() {{ std::process::abort() }}\n"))
        .collect();
    std::fs::write(&source, text).unwrap();
    let status = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args(["--crate-type=cdylib", "-Cstrip=debuginfo", "-o"])
        .args([&library, &source])
        .status()
        .unwrap();
    assert!(status.success());
    // SAFETY: the library has no initialisers of its own, and no test calls into it.
    unsafe { Library::open(library.as_os_str()) }
}

#[track_caller]
fn assert_says(error: &LoadError, words: &str) {
    assert!(error.to_string().contains(words), "{error}");
}

#[test]
fn release_22_opens_and_can_be_shared() {
    fn shared(library: impl Send + Sync + std::fmt::Debug) -> String {
        format!("{library:?}")
    }
    let library = open("release_22", &[COMMON, ADDED_BY_22]).unwrap();
    assert!(shared(library).contains("release_22"));
}

#[test]
fn release_21_is_too_old() {
    let error = open("release_21", &[COMMON, "olWaitQueue olWaitEvent"]).unwrap_err();
    assert!(matches!(error, LoadError::TooOld { .. }));
    assert_says(&error, "lacks olSyncQueue, so it is liboffload 21");
}

#[test]
fn release_23_is_too_new() {
    let added = "olQueryQueue olGetEventElapsedTime olMemAllocAligned olMemPrefetch";
    let error = open("release_23", &[COMMON, ADDED_BY_22, added]).unwrap_err();
    assert!(matches!(error, LoadError::TooNew { .. }));
    assert_says(&error, "exports olGetEventElapsedTime, so it is liboffload 23");
}

#[test]
fn a_missing_function_is_named() {
    let added = ADDED_BY_22.replace("olMemFill", "");
    let error = open("incomplete", &[COMMON, &added]).unwrap_err();
    assert!(matches!(error, LoadError::MissingFunction { .. }));
    assert_says(&error, "lacks olMemFill");
}

#[test]
fn an_unrelated_library_is_not_taken_for_an_old_release() {
    let error = open("unrelated", &["deflate"]).unwrap_err();
    assert!(matches!(error, LoadError::MissingFunction { .. }));
    assert_says(&error, "lacks olInit");
}

#[test]
fn an_absent_file_gives_the_loaders_message() {
    // SAFETY: there is nothing to load.
    let error = unsafe { Library::open("no-such-liboffload.so".as_ref()) }.unwrap_err();
    assert!(matches!(error, LoadError::NotFound { .. }));
    // Windows's loader does not repeat the name.
    if cfg!(unix) {
        assert_says(&error, "no-such-liboffload.so");
    }
}
