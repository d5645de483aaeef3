//! Lists the jobs, which are the modules of `src/jobs`, with the sources of their twins in C++ and
//! OpenCL C.
//!
//! A macro could declare and list them at once, but `cargo fmt` would then skip their files.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src/jobs");
    let mut entries = String::new();
    for line in fs::read_to_string("src/jobs/mod.rs")?.lines() {
        let Some(name) = line.strip_prefix("mod ").and_then(|it| it.strip_suffix(';')) else {
            continue;
        };
        let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
        let job: String = name.split('_').map(capitalised).collect();
        let (cuda, dpcpp) = (twin(name, "cu")?, twin(name, "cpp")?);
        entries += &format!("Entry::of::<{name}::{job}>({name:?}, {cuda:?}, {dpcpp:?})");
        if let Some(source) = twin(name, "cl")? {
            entries += &format!(".with_opencl::<{name}::{job}>({source:?})");
        }
        entries += ",\n";
    }
    let folder = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    fs::write(Path::new(&folder).join("jobs.rs"), format!("[{entries}]"))
}

fn twin(name: &str, extension: &str) -> io::Result<Option<String>> {
    let path = Path::new("src/jobs").join(name).with_extension(extension);
    path.exists().then(|| fs::read_to_string(path)).transpose()
}
