//! The images that the program's crates carry, found by a kernel's key.

use std::sync::{Mutex, PoisonError};

use super::discovery::DeviceRecord;
use crate::backend::{Format, HostCode};
use crate::kernel::abi::Term;
use crate::kernel::entry::Descriptor;
use crate::value::axes::Axes;
use crate::value::error::{Error, Result, error};

/// What the device compiler made of one crate. The crate's first macro registers it.
#[derive(Debug)]
#[allow(missing_docs, reason = "hidden")]
pub struct CrateImages {
    pub crate_name: &'static str,
    /// Or why it made none.
    pub images: Result<&'static [Image], &'static str>,
    pub host_images: &'static [HostImage],
}

static CARRIERS: Mutex<Vec<&'static CrateImages>> = Mutex::new(Vec::new());

impl CrateImages {
    /// Makes the images known. It runs before `main`, or as a library is loaded.
    ///
    /// # Safety
    ///
    /// The device compiler made them, for this program.
    pub unsafe fn register(&'static self) {
        CARRIERS.lock().unwrap_or_else(PoisonError::into_inner).push(self);
    }
}

/// Declares the macro that has the loader call [`CrateImages::register`]. The platform is chosen here,
/// because a `cfg` in the expansion would be linted as the user's own.
macro_rules! register_through {
    ($dollar:tt $section:literal) => {
        #[doc(hidden)]
        #[macro_export]
        macro_rules! __register_images {
                    ($dollar unsafe_token:tt $dollar images:expr) => {
                        extern "C" fn register() {
                            static IMAGES: $dollar crate::__private::CrateImages = $dollar images;
                            $dollar unsafe_token { IMAGES.register() }
                        }
                        #[used]
                        #[unsafe(link_section = $section)]
                        static CONSTRUCTOR: extern "C" fn() = register;
                    };
                }
    };
}
#[cfg(target_vendor = "apple")]
register_through!($ "__DATA,__mod_init_func,mod_init_funcs");
#[cfg(windows)]
register_through!($ ".CRT$XCU");
#[cfg(not(any(target_vendor = "apple", windows)))]
register_through!($ ".init_array");

/// Declares the macro that assembles a host image into the program, with `global_asm!`'s options.
macro_rules! assemble_with {
    ($dollar:tt $($option:ident)*) => {
        #[doc(hidden)]
        #[macro_export]
        macro_rules! __host_code {
            ($dollar unsafe_token:tt $dollar symbol:ident $dollar assembly:tt) => {
                ::core::arch::global_asm!($dollar assembly, options($($option),*));
                $dollar unsafe_token extern "C" {
                    pub(super) fn $dollar symbol(_: *const u8, _: *const u8, _: *mut u8, _: *mut u8);
                }
            };
        }
    };
}
#[cfg(target_arch = "x86_64")]
assemble_with!($ raw att_syntax);
#[cfg(not(target_arch = "x86_64"))]
assemble_with!($ raw);

fn carriers() -> Vec<&'static CrateImages> {
    CARRIERS.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

/// One kernel, compiled for one target.
#[derive(Debug)]
#[allow(missing_docs, reason = "hidden")]
pub struct Image {
    pub key: u128,
    /// The target's name in `SYCL_TARGETS`.
    pub target: &'static str,
    /// The name of its entry point.
    pub symbol: &'static str,
    /// The local memory that it needs beyond what its arguments ask for.
    pub local_bytes: usize,
    /// Whether its launches need an output for text.
    pub prints: bool,
    /// Or why this target cannot have it.
    pub code: Result<&'static [u8], &'static str>,
    /// The bytes of the argument block that hold specialization constants.
    pub constants: &'static [std::ops::Range<usize>],
    pub tuned: Option<Tuned>,
}

/// A faster form of an [`Image`], with the same symbol and needs.
#[derive(Debug)]
#[allow(missing_docs, reason = "hidden")]
pub struct Tuned {
    /// How many groups along each axis one of the hardware's runs.
    pub batch: Axes,
    /// It is right only for the launches that meet them.
    pub premises: &'static [Term],
    pub code: &'static [u8],
}

/// One kernel, compiled for one of the CPU's instruction sets.
#[derive(Debug)]
#[allow(missing_docs, reason = "hidden")]
pub struct HostImage {
    pub key: u128,
    /// Its name in `SYCL_TARGETS`.
    pub instruction_set: &'static str,
    /// Or why the kernel runs as plain Rust.
    pub code: Result<HostCode, &'static str>,
}

/// `kernel`'s best image among `sets` and its code, or why it runs as plain Rust.
pub(crate) fn find_on_host(
    kernel: &Descriptor,
    sets: &[&str],
) -> Result<(&'static str, &'static HostCode), String> {
    let all = carriers().into_iter().flat_map(|carrier| carrier.host_images);
    let own: Vec<_> = all.filter(|image| image.key == kernel.key).collect();
    let usable =
        sets.iter().flat_map(|&set| own.iter().filter(move |it| it.instruction_set == set));
    match usable.min_by_key(|image| image.code.is_err()) {
        Some(HostImage { instruction_set, code: Ok(code), .. }) => Ok((instruction_set, code)),
        Some(HostImage { code: Err(reason), .. }) => Err((*reason).into()),
        None if !own.is_empty() => Err(format!(
            "its images are for {}, which this processor lacks or SYCL_CPU_IMAGES rules out",
            Vec::from_iter(own.iter().map(|image| image.instruction_set)).join(" and ")
        )),
        None if self::all().any(|image| image.key == kernel.key) => {
            Err("it was built without `host` in SYCL_TARGETS".into())
        }
        None => Err(why_absent(kernel)),
    }
}

pub(super) fn all() -> impl Iterator<Item = &'static Image> {
    carriers().into_iter().flat_map(|carrier| carrier.images.unwrap_or_default())
}

/// Whether `device` is the CPU, or some kernel in the program has an image for it.
pub(crate) fn program_can_run_on(device: &DeviceRecord) -> bool {
    match device.driver.format() {
        Format::Host(_) => true,
        Format::Image(targets) => program_has(targets),
    }
}

/// Whether some kernel in the program has an image for one of `targets`.
pub(super) fn program_has(targets: &[&str]) -> bool {
    all().any(|image| targets.contains(&image.target) && image.code.is_ok())
}

/// `kernel`'s best image among `targets`, and its code.
pub(super) fn find(
    kernel: &Descriptor,
    targets: &[&str],
    device: &DeviceRecord,
) -> Result<(&'static Image, &'static [u8])> {
    let refuse = |why: &str| -> Error {
        let source = &kernel.attributes.source;
        let (name, file, line) = (source.name, source.file, source.line);
        error!(
            KernelNotSupported,
            "kernel `{name}` ({file}:{line}) has no image for {device}: {why}"
        )
    };
    let own: Vec<_> = all().filter(|image| image.key == kernel.key).collect();
    let usable = targets.iter().flat_map(|&target| own.iter().filter(move |i| i.target == target));
    if let Some(image) = usable.min_by_key(|image| image.code.is_err()) {
        let code = image.code.map_err(refuse)?;
        device.driver.check(code).map_err(|why| refuse(&why))?;
        return Ok((image, code));
    }
    let mut built: Vec<_> = own.iter().map(|image| image.target).collect();
    let mut on_host = carriers().into_iter().flat_map(|carrier| carrier.host_images);
    built.extend(on_host.any(|image| image.key == kernel.key).then_some("host"));
    if !built.is_empty() {
        built.sort_unstable();
        built.dedup();
        let (built, needed) = (built.join(","), targets[0]);
        return Err(refuse(&format!(
            "it was built only for {built}; build it with SYCL_TARGETS={built},{needed}"
        )));
    }
    Err(refuse(&why_absent(kernel)))
}

/// Why the program has no image at all with `kernel`'s key.
fn why_absent(kernel: &Descriptor) -> String {
    let on_host = carriers().into_iter().flat_map(|carrier| carrier.host_images);
    let mut keys = all().map(|image| image.key).chain(on_host.map(|image| image.key));
    // The low half of a key is the kernel's identity, and the high half what it looked like.
    if keys.any(|key| key as u64 == kernel.key as u64) {
        return "the device compiler saw other source or other type layouts than the host's did; \
                build again, and keep the kernel's types free of anything that differs between runs"
            .into();
    }
    let mut why = "the crate that launches it carries none. If that crate has no kernel of its \
                   own, add `sycl::kernels!();` to it. Doctests never have images"
        .to_owned();
    for carrier in carriers() {
        if let Err(reason) = carrier.images {
            why = format!("{why}. Crate `{}` has none because {reason}", carrier.crate_name);
        }
    }
    why
}
