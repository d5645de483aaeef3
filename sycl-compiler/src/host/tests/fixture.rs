//! Makes a step of a few lines of IR, and runs it in this process.

use std::ffi::{CString, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{self, Command};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::{array, env, fs, mem};

use crate::cfg::Cfg;
use crate::host::{Chunk, Flow, InstructionSet, Shapes, Step, widen};
use crate::llvm::{self, Builder, Machine, Module, Output, Value};
use crate::support::abi::Progress;

/// What a compiled step returns, where an image would have ended the launch.
pub(super) const FAILED: u32 = 99;

static HAS_LLVM: LazyLock<bool> = LazyLock::new(|| {
    let sysroot = Command::new("rustc").args(["--print", "sysroot"]).output().unwrap().stdout;
    let files = fs::read_dir(Path::new(str::from_utf8(&sysroot).unwrap().trim()).join("lib"));
    let files = files.into_iter().flatten().flatten();
    // One of them is only a linker script.
    let mut named = files.filter(|file| file.file_name().as_bytes().starts_with(b"libLLVM"));
    _ = named.any(|file| !open(&file.path(), libc::RTLD_GLOBAL).is_null());
    let Err(why) = llvm::load() else { return true };
    test_skip::skip("llvm", why);
    false
});

fn open(library: &Path, scope: i32) -> *mut c_void {
    let path = CString::new(library.as_os_str().as_bytes()).unwrap();
    // SAFETY: it is LLVM, whose initialisers rustc runs too, or a step, which has none.
    unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | scope) }
}

/// A test's turn with LLVM, whose options and targets belong to the whole process.
pub(super) struct Llvm {
    /// For any processor of this architecture, whichever set a step is widened for.
    pub(super) machine: Machine,
    _turn: MutexGuard<'static, ()>,
}

/// `None` if the test must skip.
pub(super) fn llvm() -> Option<Llvm> {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = HAS_LLVM.then(|| TURN.lock().unwrap_or_else(PoisonError::into_inner))?;
    let triple = format!("{}-unknown-linux-gnu", env::consts::ARCH);
    Some(Llvm { machine: Machine::new(&triple, "generic", ""), _turn })
}

pub(super) fn set(name: &str) -> &'static InstructionSet {
    InstructionSet::named(name).unwrap()
}

impl Llvm {
    pub(super) fn step(&self, body: &str) -> Fixture<'_> {
        self.step_for(Chunk::row(8), false, body)
    }

    /// `body` goes on from `%start`, and falls into the return. In it, `;` ends an instruction.
    pub(super) fn step_for(&self, chunk: Chunk, may_be_partial: bool, body: &str) -> Fixture<'_> {
        let ir = include_str!("step.ll").replace("BODY", &body.replace(';', "\n"));
        let module = self.machine.parse(&ir);
        module.verify();
        let step = Step::of(module.function("step").unwrap(), chunk, true, may_be_partial);
        Fixture { module, machine: &self.machine, step }
    }
}

pub(super) struct Fixture<'a> {
    pub(super) module: Module,
    machine: &'a Machine,
    pub(super) step: Step,
}

impl Fixture<'_> {
    pub(super) fn value(&self, name: &str) -> Value {
        self.all(|it| it.name() == name).pop().unwrap_or_else(|| panic!("there is no %{name}"))
    }

    pub(super) fn all(&self, holds: impl Fn(Value) -> bool) -> Vec<Value> {
        self.step.function.instructions().into_iter().filter(|&it| holds(it)).collect()
    }

    /// Those of the named instructions of which something holds.
    pub(super) fn names(&self, holds: impl Fn(Value) -> bool) -> String {
        let named = self.all(|it| !it.name().is_empty() && holds(it));
        Vec::from_iter(named.into_iter().map(Value::name)).join(" ")
    }

    /// With sub-groups of eight.
    pub(super) fn shapes(&self) -> Shapes<'_> {
        Shapes::find(&self.step, Flow::of(Cfg::of(self.step.function)), 8, self.machine)
    }

    pub(super) fn widened(self, name: &str, is_thorough: bool) -> Self {
        widen::run(&self.module, &self.step, &self.shapes(), set(name), is_thorough);
        self.machine.run_on_function(self.step.function, "unreachableblockelim,mem2reg,adce");
        self
    }

    pub(super) fn compile(&self) -> Code {
        static COUNT: Mutex<u32> = Mutex::new(0);
        let module = self.module.clone();
        for call in ["panic", "sycl.exit"].into_iter().flat_map(|name| module.calls_to(name)) {
            Builder::before(call).leave(Value::integer(32, FAILED.into()));
            [call.next().unwrap(), call].into_iter().for_each(Value::delete);
        }
        module.verify();
        // The loader knows a library by its name, even once the file is gone.
        let mut count = COUNT.lock().unwrap_or_else(PoisonError::into_inner);
        *count += 1;
        let stem = env::current_exe().unwrap().with_file_name(format!("{}-{count}", process::id()));
        let [object, library] = ["o", "so"].map(|extension| stem.with_extension(extension));
        fs::write(&object, self.machine.emit(&module, Output::Object).unwrap()).unwrap();
        let linked = Command::new("cc").args(["-shared", "-o"]).args([&library, &object]).status();
        assert!(linked.unwrap().success());
        let handle = open(&library, libc::RTLD_LOCAL);
        [object, library].into_iter().for_each(|file| fs::remove_file(file).unwrap());
        assert!(!handle.is_null(), "cannot load:\n{}", module.text());
        // SAFETY: the library stays open, and `step.ll` defines the function with this signature.
        unsafe { mem::transmute::<*mut c_void, Code>(libc::dlsym(handle, c"step".as_ptr())) }
    }
}

type At = *mut c_void;
type Code = unsafe extern "C" fn(At, At, At, At, At, u64, u64, u64, u64, u32, At, At) -> u32;

/// A step's arguments, and all the memory that it may touch.
#[repr(C, align(64))]
pub(super) struct Call {
    pub(super) frame: [u64; 8],
    pub(super) input: [u32; 256],
    /// It is the local memory too.
    pub(super) output: [u32; 256],
    pub(super) progress: Progress,
    pub(super) site: usize,
    pub(super) number: u64,
    pub(super) place: [u64; 2],
    pub(super) live: u64,
    pub(super) state: u32,
}

impl Call {
    /// The input is small numbers in no order.
    pub(super) fn new(number: u64) -> Self {
        let (input, progress) = (array::from_fn(|at| at as u32 * 7 % 11), Progress::default());
        let (frame, output, place) = ([0; _], [0; _], [0; _]);
        Self { frame, input, output, progress, site: 0, number, place, live: !0, state: 0 }
    }

    pub(super) fn run(&mut self, code: Code) -> u32 {
        let Self { number, place: [column, row], live, state, .. } = *self;
        let (mut share, out) = ([0u64; 64], (&raw mut self.output).cast());
        let mut block: [At; 2] = [(&raw mut self.input).cast(), out];
        let (block, share) = ((&raw mut block).cast(), (&raw mut share).cast());
        let (progress, frame) = ((&raw mut self.progress).cast(), (&raw mut self.frame).cast());
        let site = (&raw mut self.site).cast();
        // SAFETY: each test's IR stays within these.
        unsafe {
            code(block, share, progress, out, out, number, column, row, live, state, frame, site)
        }
    }

    pub(super) fn output_of(mut self, code: Code) -> [u32; 256] {
        assert_eq!(self.run(code), 0);
        self.output
    }
}
