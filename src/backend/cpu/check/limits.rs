//! Gives the CPU device the tightest limits of the devices in a listing by `sycl-ls --json`.

use std::fs;
use std::path::Path;

use tinyjson::JsonValue;

use crate::value::error::{Result, error};
use crate::value::properties::{Aspect, DeviceProperties};

/// Those that a kernel or an allocation can ask for. The rest say what the CPU is.
const NEEDED: [Aspect; 8] = [
    Aspect::Fp16,
    Aspect::Fp64,
    Aspect::Atomic64,
    Aspect::UsmDeviceAllocations,
    Aspect::UsmHostAllocations,
    Aspect::UsmAtomicHostAllocations,
    Aspect::UsmSharedAllocations,
    Aspect::UsmAtomicSharedAllocations,
];

pub(in crate::backend::cpu) fn adopt(own: &mut DeviceProperties, file: &Path) -> Result<()> {
    let text = fs::read_to_string(file).map_err(|cause| cause.to_string());
    text.and_then(|text| tighten(own, &text)).map_err(|cause| {
        error!(Invalid, "SYCL_CHECK_LIMITS: cannot use {}: {cause}; name a file that holds the output of `sycl-ls --json`", file.display())
    })
}

fn field<'a>(object: &'a JsonValue, name: &str) -> Result<&'a JsonValue, String> {
    let JsonValue::Object(fields) = object else { return Err(format!("`{name}` is missing")) };
    fields.get(name).ok_or_else(|| format!("`{name}` is missing"))
}

fn list<'a>(object: &'a JsonValue, name: &str) -> Result<&'a Vec<JsonValue>, String> {
    field(object, name)?.get().ok_or_else(|| format!("`{name}` is not a list"))
}

fn whole(value: &JsonValue, name: &str, least: u64) -> Result<u64, String> {
    let number = value.get::<f64>().filter(|it| it.fract() == 0.0 && **it >= least as f64);
    number
        .map(|&it| it as u64)
        .ok_or_else(|| format!("`{name}` is not a whole number of at least {least}"))
}

fn tighten(own: &mut DeviceProperties, text: &str) -> Result<(), String> {
    let listing: JsonValue =
        text.trim_start_matches('\u{feff}').parse().map_err(|cause| format!("{cause}"))?;
    let mut names = Vec::new();
    for platform in list(&listing, "platforms")? {
        for device in list(platform, "devices")? {
            tighten_to(own, device)?;
            names.push(field(device, "id")?.get::<String>().ok_or("`id` is not text")?.as_str());
        }
    }
    if names.is_empty() {
        return Err("it lists no device".into());
    }
    own.name += &format!(" with the limits of {}", names.join(" and "));
    Ok(())
}

fn tighten_to(own: &mut DeviceProperties, device: &JsonValue) -> Result<(), String> {
    let least_of =
        |own: u64, name, least| Ok::<_, String>(own.min(whole(field(device, name)?, name, least)?));
    own.max_group_size = least_of(own.max_group_size as u64, "max_work_group_size", 1)? as usize;
    own.local_memory = least_of(own.local_memory as u64, "local_mem_size", 0)? as usize;
    own.max_parameter_size =
        least_of(own.max_parameter_size as u64, "max_parameter_size", 0)? as usize;
    own.max_allocation = least_of(own.max_allocation, "max_mem_alloc_size", 1)?;
    // The listing has SYCL's order, in which the fastest axis is the last.
    for (extent, listed) in
        own.max_group_extent.iter_mut().zip(list(device, "max_work_item_sizes")?.iter().rev())
    {
        *extent = whole(listed, "max_work_item_sizes", 1)?.min(*extent as u64) as usize;
    }

    let aspects = list(device, "aspects")?;
    let is_listed = |aspect: &Aspect| aspects.contains(&JsonValue::String(aspect.word().into()));
    own.aspects.retain(|aspect| !NEEDED.contains(aspect) || is_listed(aspect));

    let listed = list(device, "sub_group_sizes")?;
    let is_common = |&size: &usize| listed.contains(&JsonValue::Number(size as f64));
    own.sub_group_sizes =
        Vec::from_iter(own.sub_group_sizes.iter().copied().filter(is_common)).leak();
    if !own.sub_group_sizes.contains(&own.sub_group_size) {
        own.sub_group_size =
            *own.sub_group_sizes.last().ok_or("its devices have no size of sub-group in common")?;
    }
    Ok(())
}
