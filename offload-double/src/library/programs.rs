//! Programs, kernels and launches.

use std::collections::HashMap;

use offload_sys::raw::{
    ol_device_handle_t, ol_errc_t, ol_kernel_launch_size_args_t, ol_program_handle_t,
    ol_queue_handle_t, ol_symbol_handle_t, ol_symbol_info_t, ol_symbol_kind_t,
};

use super::devices::{Answer, unknown_key, word};
use super::handles::Kind;
use super::ptx::{self, Entry};
use super::queues::Work;
use super::{Machine, Result, fail};
use crate::{Backend, Detail, Launch};

const ELF_MAGIC: &[u8] = b"\x7fELF";
const SPIRV_MAGIC: &[u8] = &0x0723_0203u32.to_le_bytes();

pub(super) const LOCAL_MEMORY_WITHOUT_OPT_IN: u64 = 48 << 10;

pub(super) struct Program {
    device: usize,
    image: Image,
}

enum Image {
    Ptx(HashMap<String, Entry>),
    /// An image in which a kernel's name, followed by `suffix`, is all that is looked for.
    Binary {
        bytes: Vec<u8>,
        suffix: &'static str,
    },
}

#[derive(Clone)]
pub(super) struct Kernel {
    program: usize,
    name: String,
    pub(super) entry: Entry,
}

impl Machine {
    pub(super) fn create_program(
        &mut self,
        device: ol_device_handle_t,
        bytes: &[u8],
    ) -> Result<ol_program_handle_t> {
        let device = self.gpu(device, "a program");
        self.set_context(device);
        let binary = |magic, suffix| {
            let bytes = bytes.starts_with(magic).then(|| bytes.to_vec())?;
            Some(Image::Binary { bytes, suffix })
        };
        let (image, code) = match self.backend(device) {
            Backend::Amdgpu => (binary(ELF_MAGIC, ".kd\0"), ol_errc_t::OL_ERRC_INVALID_BINARY),
            Backend::LevelZero => (binary(SPIRV_MAGIC, "\0"), ol_errc_t::OL_ERRC_INVALID_BINARY),
            _ => (ptx::entries(bytes).map(Image::Ptx), ol_errc_t::OL_ERRC_UNKNOWN),
        };
        match image {
            Some(image) => Ok(Kind::handle(self.programs.insert(Program { device, image }))),
            None => fail(code, "device kernel image is invalid"),
        }
    }

    /// As in the real library, PTX and bare SPIR-V load but do not count as valid.
    pub(super) fn is_valid_binary(
        &mut self,
        device: ol_device_handle_t,
        bytes: &[u8],
    ) -> Result<bool> {
        let device = self.gpu(device, "a program");
        Ok(self.backend(device) == Backend::Amdgpu && bytes.starts_with(ELF_MAGIC))
    }

    pub(super) fn destroy_program(&mut self, handle: ol_program_handle_t) -> Result {
        let program = self.programs.id(handle);
        if let Image::Ptx(_) = self.programs[program].image {
            misuse!("olDestroyProgram on PTX, which cannot be unloaded");
        }
        self.unload(handle)
    }

    pub(super) fn unload(&mut self, handle: ol_program_handle_t) -> Result {
        let program = self.programs.id(handle);
        self.programs.live.remove(&program);
        self.kernels.live.retain(|_, kernel| kernel.program != program);
        Ok(())
    }

    pub(super) fn symbol(
        &mut self,
        handle: ol_program_handle_t,
        name: &str,
        kind: ol_symbol_kind_t,
    ) -> Result<ol_symbol_handle_t> {
        let program = self.programs.id(handle);
        self.call.device = Some(self.programs[program].device);
        self.call.detail = Some(Detail::Symbol(name.into()));
        let entry = match &self.programs[program].image {
            Image::Ptx(entries) => entries.get(name).copied(),
            Image::Binary { bytes, suffix } => {
                let symbol = format!("{name}{suffix}").into_bytes();
                bytes.windows(symbol.len()).any(|window| window == symbol).then(Entry::default)
            }
        };
        let (Some(entry), ol_symbol_kind_t::OL_SYMBOL_KIND_KERNEL) = (entry, kind) else {
            return fail(ol_errc_t::OL_ERRC_NOT_FOUND, format!("named symbol not found: {name}"));
        };
        let known = self.kernels.live.iter().find_map(|(&id, kernel)| {
            (kernel.program == program && kernel.name == name).then_some(id)
        });
        let name = name.into();
        let id = known.unwrap_or_else(|| self.kernels.insert(Kernel { program, name, entry }));
        Ok(Kind::handle(id))
    }

    pub(super) fn symbol_info(
        &self,
        handle: ol_symbol_handle_t,
        key: ol_symbol_info_t,
    ) -> Result<Answer> {
        self.kernels.id(handle);
        match key {
            ol_symbol_info_t::OL_SYMBOL_INFO_KIND => {
                Ok(word(ol_symbol_kind_t::OL_SYMBOL_KIND_KERNEL.0))
            }
            ol_symbol_info_t::OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS
            | ol_symbol_info_t::OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE => {
                fail(ol_errc_t::OL_ERRC_SYMBOL_KIND, "the symbol is a kernel")
            }
            _ => unknown_key(key.0),
        }
    }

    /// The id of a device, and a kernel that must have been loaded on it.
    pub(super) fn kernel(
        &mut self,
        device: ol_device_handle_t,
        handle: ol_symbol_handle_t,
    ) -> (usize, Kernel) {
        let device = self.gpu(device, "a kernel");
        let kernel = self.kernels[self.kernels.id(handle)].clone();
        let owner = self.programs[kernel.program].device;
        if owner != device {
            misuse!("kernel {} of device {owner} used on device {device}", kernel.name);
        }
        (device, kernel)
    }

    pub(super) fn occupancy(
        &mut self,
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        local_memory: usize,
    ) -> Result<usize> {
        let (device, kernel) = self.kernel(device, kernel);
        if let Backend::Amdgpu | Backend::LevelZero = self.backend(device) {
            return fail(ol_errc_t::OL_ERRC_UNSUPPORTED, "occupancy is calculated on CUDA only");
        }
        if !self.contexts.contains(&(std::thread::current().id(), device)) {
            return fail(ol_errc_t::OL_ERRC_UNKNOWN, "invalid device context");
        }
        let limits = &self.devices[device].limits;
        if local_memory as u64 > limits.local_memory.min(LOCAL_MEMORY_WITHOUT_OPT_IN) {
            return Ok(0);
        }
        let most = limits.group.min(limits.occupancy);
        Ok(kernel.entry.most_items.unwrap_or(u64::MAX).min(most.into()) as usize)
    }

    pub(super) fn launch(
        &mut self,
        queue: ol_queue_handle_t,
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        arguments: &[u8],
        sizes: &ol_kernel_launch_size_args_t,
    ) -> Result {
        let (device, Kernel { name, entry, .. }) = self.kernel(device, kernel);
        let queue = self.optional_queue(queue, device);
        if self.backend(device) == Backend::LevelZero {
            misuse!("a launch on Level Zero, which would set no arguments");
        }
        if u32::try_from(sizes.DynSharedMemory).is_err() {
            misuse!(
                "{} bytes of local memory, which would be cut to 32 bits",
                sizes.DynSharedMemory
            );
        }
        let [groups, group_size] =
            [sizes.NumGroups, sizes.GroupSize].map(|size| [size.x, size.y, size.z]);
        let launch = Launch {
            kernel: name,
            groups,
            group_size,
            local_memory: sizes.DynSharedMemory,
            argument_bytes: arguments.len(),
        };
        let objection = self.objection(device, &entry, &launch);
        self.call.detail = Some(Detail::Launch(launch));
        if let Some(reason) = objection {
            // CUDA says only the first two words.
            return fail(ol_errc_t::OL_ERRC_UNKNOWN, format!("invalid argument: {reason}"));
        }
        let words = arguments.as_chunks().0.iter().map(|word| usize::from_ne_bytes(*word));
        let addresses = words.filter(|&word| self.allocation_at(word).is_some()).collect();
        self.submit(queue, Work::Launch(addresses));
        Ok(())
    }

    /// Why the driver would refuse `launch`, if it would.
    fn objection(&self, device: usize, entry: &Entry, launch: &Launch) -> Option<&'static str> {
        let limits = &self.devices[device].limits;
        let Launch { groups, group_size, .. } = *launch;
        let items = ptx::items(group_size);
        let unit = if self.backend(device) == Backend::Amdgpu { group_size } else { [1; 3] };
        let work = |axis: usize| u64::from(groups[axis]) * u64::from(unit[axis]);
        Some(if items == 0 || groups.contains(&0) {
            "the launch is empty"
        } else if items > limits.launchable.into() {
            "the group needs too many registers"
        } else if items > limits.group.into()
            || (0..3).any(|axis| group_size[axis] > limits.group_per_dimension[axis])
        {
            "the group is too large for the device"
        } else if (0..3).any(|axis| work(axis) > limits.work_per_dimension[axis].into()) {
            "there are too many groups"
        } else if entry.required_size.is_some_and(|size| size != group_size) {
            "the group differs from .reqntid"
        } else if entry.most_items.is_some_and(|most| items > most) {
            "the group exceeds .maxntid"
        } else if launch.local_memory as u64 > limits.opt_in_local_memory {
            "there is too little local memory"
        } else if launch.argument_bytes < entry.parameter_bytes {
            "the arguments are shorter than the parameters"
        } else {
            return None;
        })
    }
}
