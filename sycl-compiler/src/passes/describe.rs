//! Reads a kernel's description: the operands of a marker call, once they have folded to constants.

use super::reserved_memory::{self, Reserved};
use crate::llvm::{Machine, Module, Type, Value};
use crate::targets::MAX_GROUP_SIZE;

pub(crate) const MARKER: &str = "sycl.kernel";

/// How freely floating-point arithmetic may be rearranged.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Arithmetic {
    Strict,
    Fma,
    Fast,
}

/// How a kernel is launched.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Launches {
    Once,
    /// Its work-items synchronise or reduce.
    Together,
    /// Over a plain range. A thread may run several work-items along `axis`.
    Independent {
        axis: usize,
    },
}

/// What image it wants for the CPU.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OnCpu {
    Widened,
    Scalar,
    Never,
}

/// A kernel has an entry for each. The numbers are their positions among the marker's operands.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Gpu = 0,
    Host = 1,
}

pub(crate) struct Kernel {
    pub(crate) side: Side,
    /// The side's entry, which runs one work-item.
    pub(crate) body: Value,
    pub(crate) key: u128,
    pub(crate) block_size: u64,
    /// Where in the block the launch's header starts.
    pub(crate) header_offset: u64,
    pub(crate) name: String,
    pub(crate) file: String,
    pub(crate) line: u64,
    pub(crate) site: u64,
    /// The id of the crate that it is written in.
    pub(crate) origin: u64,
    /// Along x, y and z.
    pub(crate) required_size: Option<[u64; 3]>,
    /// The most work-items that a group of it can have.
    pub(crate) largest_group: u64,
    pub(crate) arithmetic: Arithmetic,
    pub(crate) recursion_depth: Option<u64>,
    pub(crate) launches: Launches,
    pub(crate) dimensions: u64,
    /// Whether it is launched over an nd-range.
    pub(crate) is_grouped: bool,
    /// Those of all one work-item's reducers.
    pub(crate) reducer_bytes: u64,
    /// The size of its sub-groups on the CPU device, and in SPIR-V.
    pub(crate) sub_group_size: u32,
    /// What its work-group's collectives need on the CPU device.
    pub(crate) host_scratch_bytes: u64,
    pub(crate) on_cpu: OnCpu,
    pub(crate) reserved: Reserved,
    pub(crate) prints: bool,
}

/// Whether `symbol` is that of a function that describes a kernel.
pub(crate) fn is_describer(symbol: &str) -> bool {
    const PATH: &str = "sycl::kernel::entry::sycl_describe_kernel";
    let path = || format!("{:#}", rustc_demangle::demangle(symbol));
    symbol.contains("sycl_describe_kernel")
        && path().strip_prefix(PATH).is_some_and(|rest| rest.is_empty() || rest.ends_with('>'))
}

pub(crate) fn describer_signature() -> Type {
    Type::void().function(&[])
}

/// Makes the one describer in `module` forget the other side's entry, so that it is not compiled.
pub(crate) fn keep_side(module: &Module, side: Side) {
    module.calls_to(MARKER)[0].set_operand(1 - side as usize, Type::pointer().zero());
}

/// `describer` is the only one in `module`, and has everything inlined into it.
pub(crate) fn run(module: &Module, machine: &Machine, describer: Value, side: Side) -> Kernel {
    machine.run_on_function(describer, "instcombine,simplifycfg,sroa,instcombine");
    let operands = module.calls_to(MARKER)[0].arguments();
    let &[
        on_gpu,
        on_host,
        identity,
        fingerprint,
        block_size,
        header_offset,
        name,
        _,
        file,
        _,
        line,
        site,
        origin,
        x,
        y,
        z,
        arithmetic,
        recursion_depth,
        launches,
        dimensions,
        is_grouped,
        reducer_bytes,
        sub_group_size,
        on_cpu,
    ] = &operands[..]
    else {
        panic!("`sycl` and its device compiler disagree about a kernel's description");
    };
    let number =
        |operand: Value| operand.as_integer().expect("a kernel's description folds to constants");
    let text = |operand: Value| operand.as_text().unwrap_or_default();
    let required_size = Some([x, y, z].map(number)).filter(|size| size[0] != 0);
    let volume = |size: [u64; 3]| size.into_iter().fold(1, u64::saturating_mul);
    let group_size = required_size.map_or(MAX_GROUP_SIZE, volume).min(MAX_GROUP_SIZE);
    // The runtime refuses a size that the CPU does not have.
    let sub_group_size = number(sub_group_size).clamp(4, 64).next_power_of_two();
    Kernel {
        side,
        dimensions: number(dimensions),
        is_grouped: number(is_grouped) != 0,
        reducer_bytes: number(reducer_bytes),
        sub_group_size: sub_group_size as u32,
        host_scratch_bytes: reserved_memory::largest_slot(module)
            * group_size.div_ceil(sub_group_size),
        on_cpu: [OnCpu::Widened, OnCpu::Scalar, OnCpu::Never][number(on_cpu) as usize],
        reserved: Reserved::measure(module, group_size, sub_group_size),
        prints: !module.calls_to("sycl.print").is_empty(),
        body: [on_gpu, on_host][side as usize],
        key: u128::from(number(fingerprint)) << 64 | u128::from(number(identity)),
        block_size: number(block_size),
        header_offset: number(header_offset),
        name: text(name),
        file: text(file),
        line: number(line),
        site: number(site),
        origin: number(origin),
        required_size,
        largest_group: group_size,
        arithmetic: [Arithmetic::Strict, Arithmetic::Fma, Arithmetic::Fast]
            [number(arithmetic) as usize],
        recursion_depth: Some(number(recursion_depth)).filter(|&depth| depth != 0),
        launches: match number(launches) as usize {
            0 => Launches::Once,
            1 => Launches::Together,
            more => Launches::Independent { axis: more - 2 },
        },
    }
}

impl Kernel {
    pub(crate) fn plain_name(&self) -> String {
        self.name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
    }

    /// A name for the entry point that every target accepts, and that a profiler's user recognises.
    pub(crate) fn symbol(&self) -> String {
        let name = self.plain_name();
        let letter =
            if name.starts_with(|first: char| first.is_ascii_alphabetic()) { "" } else { "k" };
        format!("{letter}{name}_{:016x}", self.key as u64)
    }
}
