//! Gathers the code that kernels reach, from their own crate's modules and then from other crates'.
//! Symbols must match exactly.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use crate::driver::upstream::Upstream;
use crate::llvm::{Kind, Linkage, Linker, Machine, Module, Value};
use crate::passes::{describe, inline, leave_host};

/// Bitcode of which only the names have been read.
struct Library {
    bitcode: &'static [u8],
    symbols: HashSet<String>,
    is_precompiled: bool,
}

impl Library {
    fn new(bitcode: Vec<u8>, is_precompiled: bool) -> Self {
        // This process ends soon, and LLVM may read the bytes at any time until then.
        let bitcode = bitcode.leak();
        let module = Module::parse_lazily(bitcode);
        let symbols = offered(&module, is_precompiled).map(Value::name).collect();
        Self { bitcode, symbols, is_precompiled }
    }

    /// A module of which a link takes only the definitions that are referred to.
    fn open(&self, machine: &Machine) -> Module {
        let library = Module::parse_lazily(self.bitcode);
        machine.adopt(&library);
        leave_host::forget_used_lists(&library);
        offered(&library, self.is_precompiled).for_each(|item| item.set_linkage(Linkage::IfUsed));
        if self.is_precompiled {
            library
                .definitions()
                .iter()
                .for_each(|f| f.add_string_attribute(inline::PRECOMPILED, ""));
        }
        library
    }
}

/// Private items with Rust's symbols are among them, so that a static that is linked twice stays one.
/// Precompiled private functions are not: the optimiser has changed how some take their arguments, so
/// they differ from another crate's copies under the same names.
fn offered(module: &Module, is_precompiled: bool) -> impl Iterator<Item = Value> {
    let is_named = move |item: &Value| {
        let may_differ = is_precompiled && item.kind() == Kind::Function;
        item.linkage() == Linkage::External || is_rust_symbol(&item.name()) && !may_differ
    };
    module.items().into_iter().filter(|item| !item.is_declaration()).filter(is_named)
}

fn is_rust_symbol(name: &str) -> bool {
    name.starts_with("_ZN") || name.starts_with("_R")
}

/// All that a crate's kernels reach within it, and the name of each one's describer.
pub(crate) fn own_crate(bitcode: Vec<Vec<u8>>, machine: &Machine) -> (Module, Vec<String>) {
    let libraries: Vec<_> = bitcode.into_iter().map(|part| Library::new(part, false)).collect();
    let symbols = libraries.iter().flat_map(|library| &library.symbols);
    let describers: BTreeSet<_> =
        symbols.filter(|name| describe::is_describer(name)).cloned().collect();
    let describers: Vec<_> = describers.into_iter().collect();

    let module = machine.parse("");
    describers.iter().for_each(|name| _ = module.declare(name, describe::describer_signature()));
    let mut sought = HashSet::new();
    let mut linker = Linker::new(&module);
    let mut link = |library: &Library| linker.link(library.open(machine));
    while link_missing(&module, &mut sought, |_| true, |_| libraries.iter().collect(), &mut link) {}
    drop(linker);
    leave_host::prune(&module, machine, &describers);
    (module, describers)
}

/// The crates that a kernel's crate depends on.
pub(crate) struct Dependencies<'a> {
    upstream: &'a Upstream<'a>,
    crates: RefCell<HashMap<String, Vec<Rc<Library>>>>,
}

impl<'a> Dependencies<'a> {
    pub(crate) fn new(upstream: &'a Upstream<'a>) -> Self {
        Self { upstream, crates: RefCell::default() }
    }

    /// Links what `module` lacks, and then what that lacks, until nothing more can be found. `cut`
    /// runs before each round, and deletes what is not to be sought.
    pub(crate) fn link_into(
        &self,
        module: &Module,
        machine: &Machine,
        is_wanted: impl Fn(&str) -> bool,
        cut: impl Fn(),
    ) {
        let is_wanted = |item: Value| {
            // What never returns is a panic, which needs no body.
            let is_panic = item.kind() == Kind::Function && item.has_attribute("noreturn");
            !is_panic && is_rust_symbol(&item.name()) && is_wanted(&item.path())
        };
        let libraries = |missing: &[Value]| {
            let names: BTreeSet<_> =
                missing.iter().flat_map(|item| crates_in(&item.path())).collect();
            names.into_iter().flat_map(|name| self.libraries(name)).collect()
        };
        let mut sought = HashSet::new();
        cut();
        let link = |library: &Library| module.link(library.open(machine));
        while link_missing(module, &mut sought, is_wanted, libraries, link) {
            cut();
        }
    }

    fn libraries(&self, name: String) -> Vec<Rc<Library>> {
        let load = |name: &String| {
            let library = |bitcode| Rc::new(Library::new(bitcode, name == "core"));
            self.upstream.bitcode(name).into_iter().map(library).collect()
        };
        self.crates.borrow_mut().entry(name).or_insert_with_key(load).clone()
    }
}

/// One round. Says whether it linked anything.
fn link_missing<L: std::ops::Deref<Target = Library>>(
    module: &Module,
    sought: &mut HashSet<String>,
    is_wanted: impl Fn(Value) -> bool,
    libraries: impl Fn(&[Value]) -> Vec<L>,
    mut link: impl FnMut(&Library),
) -> bool {
    let mut missing = module.items();
    missing.retain(|&item| item.is_declaration() && is_wanted(item) && sought.insert(item.name()));
    let mut symbols: Vec<_> = missing.iter().map(|item| item.name()).collect();
    let mut has_linked = false;
    for library in libraries(&missing) {
        let found: Vec<_> =
            symbols.extract_if(.., |symbol| library.symbols.contains(symbol)).collect();
        if !found.is_empty() {
            link(&library);
            has_linked = true;
        }
        // It may be cut, and then be needed again.
        found.iter().for_each(|symbol| _ = sought.remove(symbol));
    }
    has_linked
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
