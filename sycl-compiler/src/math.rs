//! Compiles the math library, the first time that a kernel needs it.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};

use crate::builtins;
use crate::llvm::{Machine, Module};
use crate::passes::leave_host;
use crate::targets::ptx;

macro_rules! sources {
    ($($name:literal),*) => {
        [$((concat!($name, ".rs"), include_str!(concat!("../math/", $name, ".rs")))),*]
    };
}

const SOURCES: [(&str, &str); 12] = sources![
    "lib",
    "approximate",
    "coefficients",
    "exponential",
    "hyperbolic",
    "inverse_trigonometric",
    "logarithm",
    "pair",
    "power",
    "real",
    "reduction",
    "trigonometric"
];

pub(crate) struct Library {
    folder: PathBuf,
    module: OnceCell<Module>,
}

impl Library {
    pub(crate) fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), module: OnceCell::new() }
    }

    /// A copy to link.
    pub(crate) fn module(&self, machine: &Machine) -> Module {
        self.module.get_or_init(|| self.compile(machine)).clone()
    }

    fn compile(&self, machine: &Machine) -> Module {
        let sources = self.folder.join("math");
        fs::create_dir_all(&sources).expect("the build folder is writable");
        let module = builtins::compile_crate(&self.folder, &sources, "sycl_math", &SOURCES);
        machine.adopt(&module);
        for ir in [&portable_instructions(), ptx::APPROXIMATIONS] {
            let instructions = Module::parse(ir.as_bytes());
            machine.adopt(&instructions);
            module.link(instructions);
        }
        leave_host::run(&module, machine);
        // Done once here, this spares every kernel the generic layers.
        machine.run(&module, "always-inline,globaldce,function(sroa,early-cse,simplifycfg)");
        module
    }
}

/// What the library cannot say in Rust without `std`.
fn portable_instructions() -> String {
    [("float", "f32"), ("double", "f64")]
        .map(|(name, suffix)| {
            include_str!("../math/instructions.ll").replace("FLOAT", name).replace("SUFFIX", suffix)
        })
        .concat()
}
