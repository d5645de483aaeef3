//! Which images a build makes: `SYCL_TARGETS`, or what suits the building machine.

use std::path::Path;
use std::{env, fs};

use crate::host::instruction_set::{self, InstructionSet};
use crate::invocation::Invocation;
use crate::llvm::version::AMD_PROCESSORS;

/// Stands for the instruction sets of the architecture that the program is built for.
const HOST: &str = "host";

/// Where Linux lists the processors that ROCm can use.
const AMD_NODES: &str = "/sys/class/kfd/kfd/topology/nodes";

/// The targets' names, in a fixed order, or what is wrong with the variable.
pub(super) fn from_environment(build: &Invocation) -> Result<Vec<String>, String> {
    let setting = env::var_os("SYCL_TARGETS").unwrap_or_default();
    let names = parse(&setting.to_string_lossy(), AMD_NODES.as_ref())?;
    Ok(choose_instruction_sets(names, &build.architecture(), build.has_debug_assertions()))
}

/// Spells out `host`, and leaves out the instruction sets of other architectures. A build for debugging
/// waits only for the most common one.
fn choose_instruction_sets(
    mut names: Vec<String>,
    architecture: &str,
    is_debug: bool,
) -> Vec<String> {
    let is_for_host = |name: &mut String| name == HOST || InstructionSet::named(name).is_some();
    let asked: Vec<_> = names.extract_if(.., is_for_host).collect();
    let own = instruction_set::ALL.iter().filter(|set| set.architecture == architecture);
    let chosen = own.enumerate().filter(|&(at, set)| {
        asked.iter().any(|name| name == set.name || name == HOST && (at == 0 || !is_debug))
    });
    chosen.map(|(_, set)| set.name.to_owned()).chain(names).collect()
}

fn parse(setting: &str, amd_nodes: &Path) -> Result<Vec<String>, String> {
    let words = setting.split(',').map(str::trim).filter(|word| !word.is_empty());
    let mut names: Vec<_> = words.map(str::to_ascii_lowercase).collect();
    if names.is_empty() {
        names = amd_processors(amd_nodes).chain([HOST, "ptx", "spirv"].map(String::from)).collect();
    }
    names.sort();
    names.dedup();
    if names == ["none"] {
        return Ok(Vec::new());
    }
    let sets = || instruction_set::ALL.iter().map(|set| set.name);
    let known =
        || [HOST, "ptx", "spirv"].into_iter().chain(sets()).chain(AMD_PROCESSORS.iter().copied());
    match names.iter().find(|&name| known().all(|known| known != name)) {
        None => Ok(names),
        Some(name) => Err(format!(
            "SYCL_TARGETS is `{}`, and `{name}` is not a target. Set it to `none` alone, or to a list, \
             with commas, from `ptx`, `spirv`, `host`, the host's {} and AMD's {}",
            setting.trim(),
            Vec::from_iter(sets()).join(", "),
            AMD_PROCESSORS.join(", ")
        )),
    }
}

/// Those of the machine's AMD GPUs that an image can be made for.
fn amd_processors(nodes: &Path) -> impl Iterator<Item = String> {
    let processor = |node: fs::DirEntry| {
        let properties = fs::read_to_string(node.path().join("properties")).ok()?;
        let version = properties.lines().find_map(|line| line.strip_prefix("gfx_target_version "));
        let version: u32 = version?.parse().ok()?;
        Some(format!("gfx{}{:x}{:x}", version / 10_000, version / 100 % 100, version % 100))
    };
    let processors = fs::read_dir(nodes).into_iter().flatten().flatten().filter_map(processor);
    processors.filter(|name| AMD_PROCESSORS.contains(&name.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn targets_ignore_case_spaces_order_and_repeats() {
        let parsed =
            |setting| parse(setting, "no-such-folder".as_ref()).map(|names| names.join(" "));
        for (setting, expected) in [
            ("", "host ptx spirv"),
            (" ", "host ptx spirv"),
            ("Avx512 ,HOST", "avx512 host"),
            (" PTX, ", "ptx"),
            ("None\r", ""),
            ("ptx, GFX90A,gfx11-generic ,gfx90a", "gfx11-generic gfx90a ptx"),
        ] {
            assert_eq!(parsed(setting).as_deref(), Ok(expected), "{setting:?}");
        }
        for (setting, wrong) in [
            ("ptx,none", "none"),
            ("cuda", "cuda"),
            ("ptx gfx942", "ptx gfx942"),
            ("gfx803", "gfx803"),
        ] {
            let message = parsed(setting).unwrap_err();
            assert!(message.contains(&format!("`{wrong}` is not")) && message.contains("gfx1100"));
        }
    }

    #[test]
    fn host_stands_for_the_instruction_sets_of_the_architecture() {
        for (names, architecture, is_debug, expected) in [
            ("host ptx", "x86_64", false, "avx2 avx512 ptx"),
            ("host ptx", "x86_64", true, "avx2 ptx"),
            ("avx512 host", "x86_64", true, "avx2 avx512"),
            ("avx512 neon", "x86_64", false, "avx512"),
            ("avx2 host", "aarch64", false, "neon"),
        ] {
            let names = names.split(' ').map(String::from).collect();
            assert_eq!(choose_instruction_sets(names, architecture, is_debug).join(" "), expected);
        }
    }

    #[test]
    fn the_default_adds_the_machines_amd_gpus() {
        let nodes = env::temp_dir().join(format!("sycl-nodes-{}", std::process::id()));
        // A CPU, two equal GPUs, another, and one that is too old.
        for (node, version) in [0, 90_010, 90_010, 110_001, 80_003].into_iter().enumerate() {
            let folder = nodes.join(node.to_string());
            fs::create_dir_all(&folder).unwrap();
            let properties =
                format!("simd_count 4\ngfx_target_version {version}\nvendor_id 4098\n");
            fs::write(folder.join("properties"), properties).unwrap();
        }
        let (default, chosen) = (parse("", &nodes), parse("ptx", &nodes));
        fs::remove_dir_all(nodes).unwrap();
        assert_eq!(default.unwrap(), ["gfx1101", "gfx90a", "host", "ptx", "spirv"]);
        assert_eq!(chosen.unwrap(), ["ptx"]);
    }
}
