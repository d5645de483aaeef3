//! The Rust code that images need beyond the user's: the builtins and the math library.
//!
//! The user's rustc compiles them, so that their ABI is that of the user's code.

use std::cell::OnceCell;
use std::fs;

use crate::driver::Job;
use crate::format_layout;
use crate::llvm::{Machine, Module};
use crate::passes::leave_host;

#[allow(dead_code, unreachable_pub, reason = "the compiler needs only the constants")]
#[path = "../builtins/abi.rs"]
pub(crate) mod abi;

macro_rules! sources {
    ($folder:literal: $($name:ident),*) => {
        &[$((
            concat!(stringify!($name), ".rs"),
            include_str!(concat!("../", $folder, "/", stringify!($name), ".rs")),
        )),*]
    };
}

const BUILTINS: &[(&str, &str)] = sources!("builtins": lib, abi, numbers, panics, print, report);
const MATH: &[(&str, &str)] = sources!("math":
    lib, approximate, coefficients, exponential, hyperbolic, inverse_trigonometric, logarithm, pair,
    power, real, reduction, trigonometric
);

/// Each is prepared when a kernel first needs it.
pub(crate) struct Support<'a> {
    job: &'a Job,
    pub(crate) machine: &'a Machine,
    builtins: OnceCell<Module>,
    math: OnceCell<Module>,
}

impl<'a> Support<'a> {
    pub(crate) fn new(job: &'a Job, machine: &'a Machine) -> Self {
        Self { job, machine, builtins: OnceCell::new(), math: OnceCell::new() }
    }

    pub(crate) fn builtins(&self) -> &Module {
        self.builtins.get_or_init(|| {
            let module = self.compile("sycl_builtins", BUILTINS);
            self.simplify(module, "sroa,instcombine,simplifycfg")
        })
    }

    pub(crate) fn math(&self) -> &Module {
        self.math.get_or_init(|| {
            let module = self.compile("sycl_math", MATH);
            // What the library cannot say in Rust without `std`.
            for (name, suffix) in [("float", "f32"), ("double", "f64")] {
                let ir = include_str!("../math/instructions.ll");
                module
                    .link(self.machine.parse(&ir.replace("FLOAT", name).replace("SUFFIX", suffix)));
            }
            self.simplify(module, "sroa,early-cse,simplifycfg")
        })
    }

    /// Done once here, this spares every kernel the generic layers.
    fn simplify(&self, module: Module, passes: &str) -> Module {
        leave_host::run(&module, self.machine);
        self.machine.run(&module, &format!("always-inline,globaldce,function({passes})"));
        module
    }

    /// `lib.rs` is the root of `files`. All crates of a build share the result.
    fn compile(&self, name: &str, files: &[(&str, &str)]) -> Module {
        const WRITABLE: &str = "the build folder is writable";
        let shared = self.job.shared_file(name);
        let bitcode = fs::read(&shared).unwrap_or_else(|_| {
            let folder = self.job.scratch.join(name);
            fs::create_dir_all(&folder).expect(WRITABLE);
            files
                .iter()
                .for_each(|(name, text)| fs::write(folder.join(name), text).expect(WRITABLE));
            let fresh = folder.join("lib.bc");
            let output = (self.job.rustc().expect("rustc knows its own path"))
                .args([
                    "--edition=2024",
                    "--crate-type=lib",
                    "--crate-name",
                    name,
                    "--cap-lints=allow",
                ])
                .args([
                    "-Copt-level=s",
                    "-Cno-prepopulate-passes",
                    "-Ccodegen-units=1",
                    "-Cpanic=abort",
                ])
                .args(self.job.host.platform_options())
                .args(format_layout::is_known().then_some("--cfg=known_format_layout"))
                // A path within `--emit` would end at its first comma.
                .args(["--emit=llvm-bc", "-o"])
                .arg(&fresh)
                .arg(folder.join("lib.rs"))
                .output()
                .expect("rustc can start itself");
            let errors = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success(), "{name} did not compile: {errors}");
            // Other crates' builds may be looking for it, so it appears whole.
            fs::rename(fresh, &shared).and_then(|()| fs::read(&shared)).expect(WRITABLE)
        });
        let module = Module::parse(&bitcode);
        self.machine.adopt(&module);
        module
    }
}
