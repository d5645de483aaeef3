//! The environment variables that are read when the runtime starts.

use std::env;
use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use super::filter::Filter;
use crate::backend::cache::Cache;
use crate::backend::cpu::Checking;
use crate::value::error::{Result, error};
use crate::value::properties::Mechanism;

const DEFAULT_MECHANISMS: [Mechanism; 3] =
    [Mechanism::Liboffload, Mechanism::Direct, Mechanism::Ur];

pub(super) struct Environment {
    pub(super) filter: Filter,
    /// Those to try, the preferred one first.
    pub(super) mechanisms: Vec<Mechanism>,
    pub(super) liboffload_path: Option<OsString>,
    pub(super) ur_path: Option<OsString>,
    pub(super) cache: Option<Cache>,
    pub(super) dump_folder: Option<OsString>,
    /// The best instruction set whose images the CPU device may run.
    pub(super) cpu_images: Option<String>,
    pub(super) checking: Option<Checking>,
}

impl Environment {
    pub(super) fn read() -> Result<Self> {
        let selector = ["SYCL_DEVICE_SELECTOR", "ONEAPI_DEVICE_SELECTOR"]
            .into_iter()
            .find_map(|name| Some((name, variable(name)?)));
        Ok(Self {
            filter: match selector {
                Some((name, text)) => Filter::parse(name, &text.to_string_lossy())?,
                None => Filter::default(),
            },
            mechanisms: parse_mechanisms(
                &variable("SYCL_MECHANISM").unwrap_or_default().to_string_lossy(),
            )?,
            liboffload_path: variable("SYCL_LIBOFFLOAD_PATH"),
            ur_path: variable("SYCL_UR_PATH"),
            cache: cache_folder().map(Cache::new),
            dump_folder: variable("SYCL_DUMP_IMAGES"),
            cpu_images: variable("SYCL_CPU_IMAGES").map(|name| name.to_string_lossy().into()),
            checking: checking()?,
        })
    }
}

/// A variable without its surrounding spaces. A blank one counts as unset.
fn variable(name: &str) -> Option<OsString> {
    let value = env::var_os(name)?;
    let value = value.to_str().map_or_else(|| value.clone(), |text| text.trim().into());
    (!value.is_empty()).then_some(value)
}

fn checking() -> Result<Option<Checking>> {
    let text = |name| variable(name).map(|value| value.to_string_lossy().into_owned());
    match text("SYCL_CHECK").unwrap_or_default().to_ascii_lowercase().as_str() {
        "" | "0" | "off" | "false" | "no" => return Ok(None),
        "1" | "on" | "true" | "yes" => {}
        other => {
            return Err(error!(
                Invalid,
                "SYCL_CHECK: `{other}` is neither on nor off; write 1 or 0"
            ));
        }
    }
    let seed = match text("SYCL_CHECK_SEED") {
        // Short enough to type.
        None => RandomState::new().hash_one(()) % 1_000_000,
        Some(text) => text.parse().map_err(|_| {
            error!(
                Invalid,
                "SYCL_CHECK_SEED: `{text}` is not a seed; write a whole number from 0 to {}",
                u64::MAX
            )
        })?,
    };
    Ok(Some(Checking { seed, limits: variable("SYCL_CHECK_LIMITS").map(PathBuf::from) }))
}

fn cache_folder() -> Option<PathBuf> {
    if let Some(folder) = variable("SYCL_CACHE_DIR") {
        // The program may change its working folder later.
        return std::path::absolute(&folder).ok().filter(|_| !folder.eq_ignore_ascii_case("off"));
    }
    let absolute = |name| variable(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let caches = absolute("XDG_CACHE_HOME").or_else(|| Some(absolute("HOME")?.join(".cache")))?;
    Some(caches.join("sycl-rs"))
}

fn parse_mechanisms(text: &str) -> Result<Vec<Mechanism>> {
    let mut mechanisms = Vec::new();
    for word in text.split(',').map(str::trim).filter(|word| !word.is_empty()) {
        let known = Mechanism::ALL.iter().find(|known| known.word().eq_ignore_ascii_case(word));
        let mechanism = *known.ok_or_else(|| {
            error!(
                Invalid,
                "SYCL_MECHANISM: `{word}` is not a mechanism; write a list, separated by commas, \
                 from liboffload, direct and ur (or builtin, for the CPU alone)"
            )
        })?;
        if !mechanisms.contains(&mechanism) {
            mechanisms.push(mechanism);
        }
    }
    Ok(if mechanisms.is_empty() { DEFAULT_MECHANISMS.into() } else { mechanisms })
}
