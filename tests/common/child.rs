//! The child's side of a test that runs again in another process. Its harness gives the settings.

use std::{env, process, thread};

use super::{CHILD, PATIENCE};

/// Runs `body` if this process is a child, and says whether it is.
pub(crate) fn as_child(body: impl FnOnce() -> sycl::Result<()>) -> bool {
    let is_child = env::var_os(CHILD).is_some();
    if is_child {
        thread::spawn(|| {
            thread::sleep(PATIENCE);
            eprintln!("the test hung");
            process::abort();
        });
        body().unwrap();
    }
    is_child
}
