//! Lists the jobs: the modules of `src/jobs` that have a `.cu` twin.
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
        let twin = format!("src/jobs/{name}.cu");
        if Path::new(&twin).exists() {
            let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
            let job: String = name.split('_').map(capitalised).collect();
            let source = fs::read_to_string(twin)?;
            entries += &format!("Entry::of::<{name}::{job}>({name:?}, {source:?}),\n");
        }
    }
    let folder = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    fs::write(Path::new(&folder).join("jobs.rs"), format!("[{entries}]"))
}
