//! The one error type, with SYCL's error codes.

use std::fmt;
use std::sync::Arc;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong: SYCL's `errc`.
///
/// [`Error`] has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Errc {
    /// A driver failed, a host task panicked, or no device matched a selector.
    Runtime,
    /// A kernel panicked, or misused a barrier.
    Kernel,
    /// A launch's range or work-group size is not allowed.
    NdRange,
    /// An accessor was misused. Only a program's own errors have this code.
    Accessor,
    /// An event was misused. Only a program's own errors have this code.
    Event,
    /// A kernel's arguments do not suit the launch or the device.
    KernelArgument,
    /// The driver refused a kernel's image.
    Build,
    /// A value is out of bounds, or contradicts another.
    Invalid,
    /// There is not enough host, device or local memory.
    MemoryAllocation,
    /// A platform failed. Only a program's own errors have this code.
    Platform,
    /// A command's times could not be taken.
    Profiling,
    /// The device cannot answer this request.
    FeatureNotSupported,
    /// The device cannot run this kernel.
    KernelNotSupported,
    /// A native handle was asked of another backend than the object's.
    BackendMismatch,
}

/// A failure, with a message that names the value, the limit and the fix.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// let table = Buffer::from([1, 2, 3]);
/// let launch = queue.parallel_for(3, kernel!([table = table.read()] |i: Item| {
///     assert!(table[i] != 2, "found a two");
/// }))?;
///
/// let error = launch.wait().unwrap_err();
/// assert_eq!(error.code(), Errc::Kernel);
/// let panic = error.kernel_panic().unwrap();
/// assert_eq!(panic.message, "found a two");
/// assert_eq!(panic.work_item, [1]);
/// # sycl::Result::Ok(())
/// ```
#[derive(Clone, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Error(Arc<Details>);

struct Details {
    code: Errc,
    message: String,
    panic: Option<KernelPanic>,
    others: Vec<Error>,
}

impl Error {
    /// An error of your own, such as for a host task or a command group to return.
    #[cold]
    pub fn new(code: Errc, message: impl Into<String>) -> Self {
        Self(Arc::new(Details { code, message: message.into(), panic: None, others: Vec::new() }))
    }

    pub(crate) fn from_panic(kernel: &str, panic: KernelPanic) -> Self {
        let KernelPanic { message, file, line, column, work_item } = &panic;
        let message = format!(
            "kernel `{kernel}` panicked at {file}:{line}:{column} in work-item {work_item:?}: {message}"
        );
        let panic = Some(panic);
        Self(Arc::new(Details { code: Errc::Kernel, message, panic, others: Vec::new() }))
    }

    /// The first of `errors`, if there are any, holding the rest.
    pub(crate) fn first_of(errors: impl IntoIterator<Item = Self>) -> Result<()> {
        let mut errors = errors.into_iter();
        errors.next().map_or(Ok(()), |first| Err(first.with_others(errors.collect())))
    }

    fn with_others(self, others: Vec<Error>) -> Self {
        if others.is_empty() {
            return self;
        }
        let message = format!("{self} (and {} more: see `Error::others`)", others.len());
        let panic = self.0.panic.clone();
        Self(Arc::new(Details { code: self.code(), message, panic, others }))
    }

    /// The kind of failure.
    pub fn code(&self) -> Errc {
        self.0.code
    }

    /// Where and why the kernel panicked, if that is what failed.
    pub fn kernel_panic(&self) -> Option<&KernelPanic> {
        self.0.panic.as_ref()
    }

    /// The later failures that the same call to [`Queue::wait`](crate::Queue::wait) collected.
    pub fn others(&self) -> &[Error] {
        &self.0.others
    }
}

// `main` and `unwrap` print this form, so it reads as a sentence.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.code())
    }
}

/// A panic in a kernel. If several work-items panicked, this is one of them.
///
/// [`Error`] has an example.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelPanic {
    /// The panic's message.
    pub message: String,
    /// The source file of the panic.
    pub file: String,
    /// The line in that file.
    pub line: u32,
    /// The column in that line.
    pub column: u32,
    /// The global id of the work-item, one number a dimension.
    pub work_item: Vec<usize>,
}

/// Makes an [`Error`] from an [`Errc`] variant and a format string.
macro_rules! error {
    ($code:ident, $($message:tt)+) => {
        $crate::value::error::Error::new($crate::value::error::Errc::$code, format!($($message)+))
    };
}
pub(crate) use error;
