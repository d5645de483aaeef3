//! Runs the two child processes that make a crate's images.

mod invocation;
pub(crate) mod journal;
#[cfg(unix)]
mod rehearsal;
#[cfg(unix)]
pub(crate) mod upstream;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, fs, io};

use self::invocation::Invocation;
use self::journal::{Entry, Journal};
use crate::{Compiled, Diagnostic};

/// Set in both children: to the work folder. Their macros must not start children of their own.
const FOLDER_VARIABLE: &str = "SYCL_COMPILER_FOLDER";
/// The host's arguments, one a line, for the second child.
const ARGUMENTS_FILE: &str = "arguments";
const BITCODE_FILE: &str = "crate.bc";
const JOURNAL_FILE: &str = "journal";

static INVOCATION: LazyLock<Invocation> = LazyLock::new(Invocation::current);

/// A number that identifies the crate that rustc is compiling.
pub fn current_crate_id() -> u64 {
    INVOCATION.crate_id()
}

/// Makes the images of the crate that rustc is compiling, unless this build needs none.
pub fn compile_current_crate() -> Option<Compiled> {
    let folder = INVOCATION.work_folder().filter(|_| env::var_os(FOLDER_VARIABLE).is_none())?;
    let mut compiled = Compiled {
        crate_name: INVOCATION.crate_name.clone(),
        images: Ok(Vec::new()),
        diagnostics: Vec::new(),
    };
    let targets = env::var_os("SYCL_TARGETS").unwrap_or_default();
    let outcome = match wants_ptx(&targets.to_string_lossy()) {
        Ok(true) => make_images(&folder, &mut compiled).map_err(|cause| {
            format!("the device compiler cannot work in `{}`: {cause}", folder.display())
        }),
        Ok(false) => {
            compiled.images = Err("it was built with SYCL_TARGETS=none".into());
            Ok(())
        }
        Err(message) => Err(message),
    };
    compiled.diagnostics.extend(outcome.err().map(|message| Diagnostic { site: None, message }));
    // The bitcode of a whole crate is large, and of no further use.
    let _ = fs::remove_dir_all(&folder);
    Some(compiled)
}

fn wants_ptx(targets: &str) -> Result<bool, String> {
    let words: Vec<_> = targets.split(',').map(str::trim).filter(|word| !word.is_empty()).collect();
    let all_are = |name: &str| words.iter().all(|word| word.eq_ignore_ascii_case(name));
    match (all_are("ptx"), all_are("none")) {
        (true, _) => Ok(true),
        (_, true) => Ok(false),
        _ => Err(format!(
            "SYCL_TARGETS is `{}`, but this version of sycl knows only `ptx`, or `none` alone",
            targets.trim()
        )),
    }
}

fn make_images(folder: &Path, compiled: &mut Compiled) -> io::Result<()> {
    let Some(macros) = path_of_this_library() else {
        compiled.images = Err("the device compiler needs a Unix host".into());
        return Ok(());
    };
    fs::create_dir_all(folder)?;
    let mut device_pass = rustc(folder)?;
    device_pass
        .args(INVOCATION.for_device_pass())
        .arg(format!("--emit=llvm-bc={}", folder.join(BITCODE_FILE).display()));
    let device_pass = device_pass.output()?;
    if !device_pass.status.success() {
        // Most likely the crate has an error, which the host's pass is about to report.
        let errors = String::from_utf8_lossy(&device_pass.stderr);
        compiled.images =
            Err(format!("rustc failed when it was run again for the device: {}", errors.trim()));
        return Ok(());
    }

    // LLVM ends its process on any error, so it gets one of its own.
    fs::write(folder.join(ARGUMENTS_FILE), INVOCATION.arguments.join("\n"))?;
    let source = folder.join("lower.rs");
    fs::write(&source, "#![no_std]\nsycl_macros::lower_kernels!();\n")?;
    let lowering = rustc(folder)?
        .args(["--edition=2024", "--crate-type=lib", "--emit=metadata", "--error-format=short"])
        .args([format!("--extern=sycl_macros={}", macros.display()).as_ref(), source.as_os_str()])
        .output()?;

    let message = "the device compiler failed".to_owned();
    let mut unfinished = Some(Diagnostic { site: None, message });
    for entry in journal::read(&folder.join(JOURNAL_FILE)) {
        match entry {
            Entry::Attempt(diagnostic) => unfinished = Some(diagnostic),
            Entry::Image(image) => {
                compiled.images.iter_mut().zip([image]).for_each(|(all, image)| all.push(image))
            }
            // A generic kernel has the same error in each of its instances.
            Entry::Error(error)
                if compiled.diagnostics.iter().any(|known| known.message == error.message) => {}
            Entry::Error(error) => compiled.diagnostics.push(error),
            Entry::Unavailable(reason) => compiled.images = Err(reason),
            Entry::Finished => unfinished = None,
        }
    }
    compiled.diagnostics.extend(unfinished.map(|Diagnostic { site, message }| {
        let (status, output) = (lowering.status, String::from_utf8_lossy(&lowering.stderr));
        let help = "this is a bug in sycl; SYCL_TARGETS=none builds for the CPU alone";
        Diagnostic {
            site,
            message: format!("{message} ({status}):\n{}\nhelp: {help}", output.trim()),
        }
    }));
    Ok(())
}

/// The very compiler that is running, whatever wrappers started it.
pub(crate) fn rustc(folder: &Path) -> io::Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    command.arg("--out-dir").arg(folder).env(FOLDER_VARIABLE, folder).stdin(Stdio::null());
    Ok(command)
}

/// The file of the proc-macro library that this code is linked into.
#[cfg(unix)]
fn path_of_this_library() -> Option<PathBuf> {
    use std::ffi::{CStr, OsStr};
    use std::os::unix::ffi::OsStrExt;

    // SAFETY: `Dl_info` is all pointers, which `dladdr` points at strings that live as long as the
    // library does.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        let is_found =
            libc::dladdr(path_of_this_library as *const libc::c_void, &raw mut info) != 0;
        is_found.then(|| OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes()).into())
    }
}

#[cfg(not(unix))]
fn path_of_this_library() -> Option<PathBuf> {
    None
}

/// The work of the second child. Anywhere else it does nothing.
pub fn lower_in_this_process() {
    let Some(folder) = env::var_os(FOLDER_VARIABLE).map(PathBuf::from) else { return };
    let Ok(arguments) = fs::read_to_string(folder.join(ARGUMENTS_FILE)) else { return };
    let (folder, host) = (&folder, Invocation::parse(arguments.lines().map(Into::into)));
    let mut journal =
        Journal::create(&folder.join(JOURNAL_FILE)).expect("the build folder is writable");
    #[cfg(unix)]
    if let Err(reason) = crate::pipeline::run(
        &folder.join(BITCODE_FILE),
        folder,
        host.crate_id(),
        &upstream::Upstream::new(&host, folder),
        &mut journal,
    ) {
        journal.write(&Entry::Unavailable(reason));
    }
    journal.write(&Entry::Finished);
}

#[cfg(test)]
mod tests {
    use super::wants_ptx;

    #[test]
    fn targets_ignore_case_and_spaces() {
        for (text, expected) in
            [("", true), (" ", true), ("ptx", true), (" PTX, ", true), ("None\r", false)]
        {
            assert_eq!(wants_ptx(text), Ok(expected), "{text:?}");
        }
        for text in ["ptx,none", "cuda", "ptx spirv"] {
            assert!(wants_ptx(text).unwrap_err().contains(&format!("`{text}`")));
        }
    }
}
