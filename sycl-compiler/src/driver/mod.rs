//! Runs the two child processes that make a crate's images.

pub(crate) mod cache;
pub(crate) mod casualties;
mod choice;
pub(crate) mod journal;
mod rehearsal;
pub(crate) mod upstream;

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::{env, fs, io};

use self::cache::Digest;
use self::casualties::Casualties;
use self::journal::{Entry, Journal};
use crate::invocation::{CURRENT, Invocation, SCRATCH_VARIABLE};
use crate::{Compiled, Diagnostic};

/// The host's arguments, one a line, for the second child.
const ARGUMENTS_FILE: &str = "arguments";
const JOURNAL_FILE: &str = "journal";

/// The making of one crate's images.
pub(crate) struct Job {
    pub(crate) host: Invocation,
    pub(crate) targets: Vec<String>,
    /// It lasts as long as the job. What is kept for the next build lies beside it.
    pub(crate) scratch: PathBuf,
}

/// Fills in `compiled` for the crate that rustc is compiling, whose own folder is `work`.
pub(crate) fn compile(work: PathBuf, compiled: &mut Compiled) {
    let outcome = choice::from_environment(&CURRENT).and_then(|targets| {
        let job = Job { host: CURRENT.clone(), targets, scratch: work.join("scratch") };
        if job.targets.is_empty() {
            compiled.images = Err("it was built with SYCL_TARGETS=none".into());
        } else if let Err(reason) = job.host.check_platform() {
            compiled.images = Err(reason);
        } else {
            let outcome = job.make_images(compiled);
            // The bitcode of a whole crate is large, and of no further use.
            let _ = fs::remove_dir_all(&job.scratch);
            let folder = work.display();
            outcome.map_err(|cause| {
                format!("the device compiler cannot work in `{folder}`: {cause}")
            })?;
        }
        Ok(())
    });
    compiled.diagnostics.extend(outcome.err().map(|message| Diagnostic { site: None, message }));
}

/// The work of the second child. Anywhere else it does nothing.
pub(crate) fn lower() {
    let Some(scratch) = env::var_os(SCRATCH_VARIABLE).map(PathBuf::from) else { return };
    let Ok(arguments) = fs::read_to_string(scratch.join(ARGUMENTS_FILE)) else { return };
    // rustc would say only that the macro panicked.
    std::panic::set_hook(Box::new(|panic| eprintln!("{panic}")));
    let host = Invocation::parse(arguments.lines().map(Into::into));
    let targets = choice::from_environment(&host).expect("the parent has checked them");
    let job = Job { host, targets, scratch };
    let journal =
        Journal::create(&job.scratch.join(JOURNAL_FILE)).expect("the build folder is writable");
    if let Err(reason) = crate::lowering::run(&job, &journal) {
        journal.write(&Entry::Unavailable(reason));
    }
    journal.write(&Entry::Finished);
}

impl Job {
    fn make_images(&self, compiled: &mut Compiled) -> io::Result<()> {
        let device_pass = self.run_device_pass()?;
        if !device_pass.status.success() {
            // Most likely the crate has an error, which the host's pass is about to report.
            let errors = String::from_utf8_lossy(&device_pass.stderr);
            compiled.images = Err(format!(
                "rustc failed when it was run again for the device: {}",
                errors.trim()
            ));
            return Ok(());
        }

        // LLVM ends its process on any error, so it gets one of its own.
        fs::write(self.scratch.join(ARGUMENTS_FILE), self.host.arguments.join("\n"))?;
        let source = self.scratch.join("lower.rs");
        fs::write(&source, "#![no_std]\nsycl_macros::lower_kernels!();\n")?;
        let mut lower = self.rustc()?;
        lower
            .args(["--edition=2024", "--crate-type=lib", "--emit=metadata", "--error-format=short"])
            .arg(format!("--extern=sycl_macros={}", path_of_this_library().display()))
            .arg(source);
        let lowering = loop {
            let lowering = lower.output()?;
            let (status, output) = (lowering.status, String::from_utf8_lossy(&lowering.stderr));
            let last_words = Vec::from_iter(output.lines().take(2)).join(" ");
            if !Casualties(&self.scratch).note(&format!("{status}: {last_words}")) {
                break lowering;
            }
        };
        self.read_journal(&lowering, compiled);
        Ok(())
    }

    fn run_device_pass(&self) -> io::Result<Output> {
        let run = |with_dead_code: bool| {
            let _ = fs::remove_dir_all(&self.scratch);
            fs::create_dir_all(&self.scratch)?;
            let mut rustc = self.rustc()?;
            rustc.args(self.host.for_device_pass()).arg("--emit=llvm-bc");
            rustc.args(with_dead_code.then_some("-Clink-dead-code"));
            if self.host.is_incremental() {
                // An edit then costs only the units that it touches.
                let folder = self.scratch.with_file_name("incremental");
                rustc.args(["-Ccodegen-units=256", &format!("-Cincremental={}", folder.display())]);
            }
            rustc.output()
        };
        // A library has kernels that only its users launch, for which rustc would make no code.
        let output = run(self.host.is_library())?;
        // Code that nothing calls may hold a constant that cannot be evaluated.
        let has_bad_constant = String::from_utf8_lossy(&output.stderr).contains("error[E0080]");
        if has_bad_constant && self.host.is_library() { run(false) } else { Ok(output) }
    }

    fn read_journal(&self, lowering: &Output, compiled: &mut Compiled) {
        let message = "the device compiler failed".to_owned();
        let mut unfinished = Some(Diagnostic { site: None, message });
        for entry in journal::decode(&fs::read(self.scratch.join(JOURNAL_FILE)).unwrap_or_default())
        {
            match entry {
                Entry::Attempt(diagnostic) => unfinished = Some(diagnostic),
                Entry::Image(image) => _ = compiled.images.as_mut().map(|all| all.push(image)),
                Entry::Host(image) => compiled.host_images.push(image),
                // A generic kernel has the same error in each of its instances.
                Entry::Error(error)
                    if compiled.diagnostics.iter().any(|known| known.repeats(&error)) => {}
                Entry::Error(error) => compiled.diagnostics.push(error),
                Entry::Unavailable(reason) => compiled.images = Err(reason),
                Entry::Finished => unfinished = None,
            }
        }
        // Those from the cache came first, and a build's result must not depend on the one before.
        if let Ok(images) = &mut compiled.images {
            images.sort_by_key(|image| image.key);
        }
        compiled.host_images.sort_by_key(|image| image.key);
        compiled.diagnostics.extend(unfinished.map(|Diagnostic { site, message }| {
            let (status, output) = (lowering.status, String::from_utf8_lossy(&lowering.stderr));
            let help =
                "this is a bug in sycl; SYCL_TARGETS=none builds plain Rust for the CPU alone";
            Diagnostic {
                site,
                message: format!("{message} ({status}):\n{}\nhelp: {help}", output.trim()),
            }
        }));
    }

    /// The modules that the device pass has made.
    pub(crate) fn bitcode(&self) -> Vec<Vec<u8>> {
        const READABLE: &str = "rustc wrote the crate's bitcode";
        let files = fs::read_dir(&self.scratch).expect(READABLE).flatten().map(|file| file.path());
        let mut files: Vec<_> =
            files.filter(|path| path.extension() == Some("bc".as_ref())).collect();
        files.sort();
        files.iter().map(|path| fs::read(path).expect(READABLE)).collect()
    }

    /// The very compiler that is running, whatever wrappers started it.
    pub(crate) fn rustc(&self) -> io::Result<Command> {
        let mut command = Command::new(env::current_exe()?);
        command.arg("--out-dir").arg(&self.scratch).env(SCRATCH_VARIABLE, &self.scratch);
        command.stdin(Stdio::null());
        Ok(command)
    }

    /// It changes whenever this compiler is built again.
    fn compiler_stamp(&self) -> String {
        let library = path_of_this_library();
        let built = fs::metadata(&library).and_then(|file| file.modified()).ok();
        Digest::of(&(library, built)).to_string()
    }

    /// A place for bitcode that is the same for every crate of the build.
    pub(crate) fn shared_file(&self, name: &str) -> PathBuf {
        let products = self.scratch.ancestors().nth(2).expect("it is in the crate's own folder");
        let stamp = Digest::of(&(self.compiler_stamp(), self.host.platform_options()));
        products.join(format!("{name}-{stamp}.bc"))
    }
}

/// The file of the proc-macro library that this code is linked into.
fn path_of_this_library() -> PathBuf {
    // SAFETY: `Dl_info` is all pointers. For an address within a loaded library, `dladdr` points them
    // at strings that live as long as the library does.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        let is_found =
            libc::dladdr(path_of_this_library as *const libc::c_void, &raw mut info) != 0;
        assert!(is_found, "running code is in a loaded library");
        OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes()).into()
    }
}
