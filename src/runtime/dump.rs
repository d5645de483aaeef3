//! Writes the program's images to files, for `SYCL_DUMP_IMAGES`.

use std::fs;
use std::path::Path;

use super::images::{self, Image};
use crate::backend::spirv;
use crate::value::error::{Result, error};

pub(super) fn write_images(folder: &Path) -> Result<()> {
    let write = || {
        fs::create_dir_all(folder)?;
        images::all().try_for_each(|Image { symbol, target, code, tuned, .. }| {
            let tuned = tuned.iter().map(|tuned| (folder.join("tuned"), tuned.code));
            code.iter().map(|&code| (folder.to_owned(), code)).chain(tuned).try_for_each(
                |(folder, code)| {
                    fs::create_dir_all(&folder)?;
                    let write = |(extension, code)| {
                        fs::write(folder.join(format!("{symbol}.{extension}")), code)
                    };
                    files(target, code).into_iter().try_for_each(write)
                },
            )
        })
    };
    write().map_err(|cause| {
        error!(
            Invalid,
            "SYCL_DUMP_IMAGES: cannot write to `{}`: {cause}; name a writable folder",
            folder.display()
        )
    })
}

/// What tools can read of an image, each with its extension.
fn files<'code>(target: &str, code: &'code [u8]) -> Vec<(String, &'code [u8])> {
    match target {
        "ptx" => vec![(target.into(), code)],
        spirv::TARGET => {
            let spirv::Image { portable, native, .. } = spirv::Image::new(code);
            let native = native.map(|module| ("native.spv".into(), module));
            [("spv".into(), portable)].into_iter().chain(native).collect()
        }
        processor => vec![(format!("{processor}.hsaco"), code)],
    }
}
