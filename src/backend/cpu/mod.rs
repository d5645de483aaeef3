//! The CPU device, which runs each kernel's host image, or else its plain Rust form, on all cores.

mod check;
mod fibers;
mod group;
mod group_memory;
mod image;
mod panics;
mod partials;
mod parting;
mod pieces;
mod pool;
mod spin;
mod spoiled;
mod stream;
mod task;

use std::ops;
use std::path::PathBuf;
use std::sync::OnceLock;

use self::pool::Pool;
use super::{
    COMMON_ASPECTS, Driver, Format, FoundPlatform, KernelHandle, MAX_PARAMETER_SIZE, Memory,
    Stream, instruction_sets,
};
use crate::kernel::checks;
use crate::kernel::entry::HOST_SUB_GROUP_SIZE;
use crate::value::error::Result;
use crate::value::properties::{
    Aspect, Backend, DeviceProperties, DeviceType, Mechanism, PlatformProperties,
};

/// As on current GPUs, so that a launch that suits one suits the CPU too.
const MAX_GROUP_SIZE: usize = 1024;
const LOCAL_MEMORY: usize = 256 << 10;

const SUB_GROUP_SIZES: [usize; 5] = [4, 8, 16, 32, 64];

/// Those whose images it runs, the best first.
static INSTRUCTION_SETS: OnceLock<&[&str]> = OnceLock::new();

static CHECK_SEED: OnceLock<u64> = OnceLock::new();

/// What `SYCL_CHECK` and its kin ask for.
pub(crate) struct Checking {
    pub(crate) seed: u64,
    /// A listing by `sycl-ls --json`.
    pub(crate) limits: Option<PathBuf>,
}

/// `highest_set` is the value of `SYCL_CPU_IMAGES`.
///
/// # Safety
///
/// It is called at most once.
pub(crate) unsafe fn discover(
    highest_set: Option<&str>,
    checking: Option<&Checking>,
) -> Result<FoundPlatform> {
    let mut sets = instruction_sets::allowed(instruction_sets::supported(), highest_set)?;
    if let Some(checking) = checking {
        // SAFETY: the device does not exist yet.
        unsafe { checks::turn_on() };
        CHECK_SEED.get_or_init(|| checking.seed);
        sets = &[];
    }
    INSTRUCTION_SETS.get_or_init(|| sets);
    let version = Some(env!("CARGO_PKG_VERSION").to_owned());
    let (processor, memory) = (read_table("/proc/cpuinfo"), read_table("/proc/meminfo"));
    let kibibytes = |text: String| text.split(' ').next()?.parse::<u64>().ok();
    let mut aspects = vec![Aspect::Cpu, Aspect::HostDebuggable, Aspect::QueueProfiling];
    aspects.extend(COMMON_ASPECTS);
    aspects.extend([
        Aspect::UsmSharedAllocations,
        Aspect::UsmAtomicHostAllocations,
        Aspect::UsmAtomicSharedAllocations,
    ]);
    // 32-bit x86 Linux aligns a `u64` to four bytes, which is too little for an atomic.
    aspects.extend((align_of::<u64>() == 8).then_some(Aspect::Atomic64));
    let mut device = DeviceProperties {
        device_type: DeviceType::Cpu,
        name: processor("model name").unwrap_or_else(|| format!("{} CPU", std::env::consts::ARCH)),
        vendor: processor("vendor_id"),
        vendor_id: None,
        driver_version: version.clone(),
        aspects,
        compute_units: pool::all_cores().try_into().ok(),
        clock_megahertz: processor("cpu MHz")
            .and_then(|text| text.parse::<f32>().ok())
            .map(|f| f as u32),
        max_group_size: MAX_GROUP_SIZE,
        max_group_extent: [MAX_GROUP_SIZE; 3],
        global_memory: memory("MemTotal").and_then(kibibytes).map(|size| size << 10),
        max_allocation: isize::MAX as u64,
        local_memory: LOCAL_MEMORY,
        max_parameter_size: MAX_PARAMETER_SIZE,
        sub_group_sizes: &SUB_GROUP_SIZES,
        sub_group_size: HOST_SUB_GROUP_SIZE,
        vector_bytes: instruction_sets::vector_bytes(sets),
        cache_size: last_cache_size(),
        ordinal: None,
    };
    if let Some(file) = checking.and_then(|checking| checking.limits.as_ref()) {
        check::limits::adopt(&mut device, file)?;
    }
    let properties = PlatformProperties {
        backend: Backend::NativeCpu,
        mechanism: Mechanism::Builtin,
        name: "Native CPU".into(),
        vendor: Some("sycl".into()),
        version,
    };
    Ok(FoundPlatform { properties, devices: vec![(device, Pool::on(0..pool::all_cores()))] })
}

/// That of the first core's largest cache, if Linux lists them.
fn last_cache_size() -> Option<u64> {
    let size = |index| {
        std::fs::read_to_string(format!("/sys/devices/system/cpu/cpu0/cache/index{index}/size"))
            .ok()
    };
    let kibibytes = |text: String| text.trim().strip_suffix('K')?.parse::<u64>().ok();
    (0..).map_while(size).filter_map(kibibytes).max().map(|size| size << 10)
}

/// Looks up `key: value` lines in the first paragraph of one of Linux's files, if there is one.
fn read_table(path: &str) -> impl Fn(&str) -> Option<String> + use<> {
    use std::io::BufRead;
    // The kernel measures each processor as its paragraph is read, which is slow on a large machine.
    let lines = std::fs::File::open(path)
        .into_iter()
        .flat_map(|file| std::io::BufReader::new(file).lines());
    let lines: Vec<_> = lines.map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    move |key| {
        let mut pairs = lines.iter().filter_map(|line| line.split_once(':'));
        pairs.find(|(name, _)| name.trim() == key).map(|(_, value)| value.trim().to_owned())
    }
}

impl Driver for Pool {
    fn format(&self) -> Format {
        Format::Host(INSTRUCTION_SETS.get().copied().unwrap_or_default())
    }

    fn check_seed(&self) -> Option<u64> {
        CHECK_SEED.get().copied()
    }

    fn memory(&'static self) -> Option<&'static dyn Memory> {
        None
    }

    fn create_stream(&'static self, is_timed: bool) -> Result<Box<dyn Stream>> {
        self.start()?;
        Ok(Box::new(stream::CpuStream::new(self, is_timed)))
    }

    fn part(&self, units: ops::Range<usize>) -> Option<&'static dyn Driver> {
        Some(Self::on(self.cores.start + units.start..self.cores.start + units.end))
    }

    fn chains_streams(&self) -> bool {
        false
    }

    fn load(&'static self, _: &[u8], _: &str) -> Result<KernelHandle> {
        // The code is in the launch itself.
        Ok(KernelHandle::default())
    }

    fn max_group_size(&'static self, _: KernelHandle, _: usize) -> Result<usize> {
        Ok(MAX_GROUP_SIZE)
    }
}
