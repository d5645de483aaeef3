//! Brings in the functions and statics that other crates define. Symbols must match exactly.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::llvm::{Kind, Linkage, Module, Value};

/// Links what `module` lacks, and then what that lacks, until nothing more can be found.
///
/// `load` gives the modules of the crates with a name, and `prune` deletes what no kernel reaches.
pub(crate) fn run(module: &Module, load: impl Fn(&str) -> Vec<Module>, prune: impl Fn()) {
    let mut crates: BTreeMap<String, Vec<Module>> = BTreeMap::new();
    let mut sought = HashSet::new();
    loop {
        prune();
        let missing =
            module.functions().into_iter().chain(module.globals()).filter(|&item| is_wanted(item));
        let missing: Vec<_> = missing.filter(|item| sought.insert(item.name())).collect();
        if missing.is_empty() {
            return;
        }
        let symbols: Vec<_> = missing.iter().map(|item| item.name()).collect();
        for name in missing.iter().flat_map(|item| crates_in(&item.path())).collect::<BTreeSet<_>>()
        {
            for library in crates.entry(name).or_insert_with_key(|name| load(name)) {
                if symbols.iter().any(|symbol| defines(library, symbol)) {
                    module.link(on_demand(library.clone()));
                }
            }
        }
        // What has been linked is internal by now, so a later function may need it again.
        sought.retain(|symbol| module.item(symbol).is_some_and(Value::is_declaration));
    }
}

fn is_wanted(item: Value) -> bool {
    // What never returns is a panic, which needs no body; formatting is refused.
    let is_panic = item.kind() == Kind::Function && item.has_attribute("noreturn");
    item.is_declaration()
        && !is_panic
        && item.path() != item.name()
        && !item.path().contains("core::fmt")
}

fn defines(library: &Module, symbol: &str) -> bool {
    library
        .item(symbol)
        .is_some_and(|item| !item.is_declaration() && item.linkage() == Linkage::External)
}

/// Makes the linker take only the definitions that are referred to.
fn on_demand(library: Module) -> Module {
    library
        .globals()
        .into_iter()
        .filter(|global| global.name().starts_with("llvm."))
        .for_each(Value::delete);
    let items = library.functions().into_iter().chain(library.globals()).chain(library.aliases());
    items
        .filter(|item| !item.is_declaration() && item.linkage() == Linkage::External)
        .for_each(|item| item.set_linkage(Linkage::IfUsed));
    library
}

/// The first segment of each path within `path`. The item is in one of those crates.
fn crates_in(path: &str) -> Vec<String> {
    let paths =
        path.split(|letter: char| !letter.is_alphanumeric() && letter != '_' && letter != ':');
    paths
        .filter_map(|path| path.split_once("::"))
        .map(|(first, _)| first.to_owned())
        .filter(|first| !first.is_empty())
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_impl_may_be_in_the_crate_of_its_type_or_of_its_trait() {
        assert_eq!(super::crates_in("glam::f32::Mat4::inverse"), ["glam"]);
        assert_eq!(
            super::crates_in("<rand_pcg::Pcg<u8> as rand_core::Seed>::from"),
            ["rand_pcg", "rand_core"]
        );
    }
}
