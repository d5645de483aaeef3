//! Finding the shared object that cargo built beside this crate's rlib.

use std::env::{self, consts};
use std::ffi::OsString;
use std::path::PathBuf;

/// A value for `LD_LIBRARY_PATH` under which the double is NVIDIA's driver.
///
/// # Panics
///
/// As [`library_path`] does, or if no link can be made beside that file.
pub fn search_path() -> OsString {
    let library = library_path();
    let folder = library.with_file_name("offload-double-driver");
    // A link, so that both names give one library with one state.
    #[cfg(unix)]
    match std::fs::create_dir_all(&folder).and_then(|()| {
        let target = PathBuf::from("..").join(library.file_name().unwrap_or_default());
        std::os::unix::fs::symlink(target, folder.join("libcuda.so.1"))
    }) {
        Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => panic!("{error}"),
        _ => {}
    }
    let inherited = env::var_os("LD_LIBRARY_PATH");
    let folders = [folder].into_iter().chain(inherited.iter().flat_map(env::split_paths));
    env::join_paths(folders).expect("no folder's name holds a separator")
}

/// The double's shared object, for a test whose package depends on this one.
///
/// # Panics
///
/// If the file is not where cargo puts it, as when the test's executable has been moved.
pub fn library_path() -> PathBuf {
    let name = format!("{}offload_double{}", consts::DLL_PREFIX, consts::DLL_SUFFIX);
    // Tests and benchmarks lie in `deps`, with the library.
    let beside = env::current_exe().map(|exe| exe.with_file_name(&name));
    // Doctests and examples lie elsewhere, but cargo puts `deps` on their search path. It puts
    // the folder above there too, whose copy only `cargo build` refreshes.
    let search = env::var_os(match consts::OS {
        "windows" => "PATH",
        "macos" => "DYLD_FALLBACK_LIBRARY_PATH",
        _ => "LD_LIBRARY_PATH",
    });
    let searched = search
        .iter()
        .flat_map(env::split_paths)
        .filter(|folder| folder.ends_with("deps"))
        .map(|folder| folder.join(&name));
    let found = beside.into_iter().chain(searched).find(|path| path.is_file());
    found.unwrap_or_else(|| panic!("cannot find {name}: run this test through cargo"))
}
