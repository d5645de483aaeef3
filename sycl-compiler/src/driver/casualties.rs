//! The kernels on whose images for the CPU the lowering process has died.
//!
//! The CPU can run their plain form, so the process is started again and leaves those images out.

use std::path::{Path, PathBuf};
use std::{fs, ptr};

use super::cache::Digest;

/// Names the kernel that is being worked on, for as long as it is.
const AT_WORK: &str = "at-work";

/// LLVM's back ends can loop for ever. The largest kernels in the tests take a quarter of this.
const MOST_SECONDS: libc::time_t = 150;

/// The folder in which both processes keep track of them.
pub(crate) struct Casualties<'a>(pub(crate) &'a Path);

impl Casualties<'_> {
    /// What `work` makes of `kernel`, or else the last words of the process that tried it before.
    pub(crate) fn attempt<T>(&self, kernel: Digest, work: impl FnOnce() -> T) -> Result<T, String> {
        if let Ok(last_words) = fs::read_to_string(self.record(&kernel.to_string())) {
            return Err(last_words);
        }
        // Without the file, a death is an error of the build.
        let _ = fs::write(self.0.join(AT_WORK), kernel.to_string());
        die_after(MOST_SECONDS);
        let made = work();
        die_after(0);
        let _ = fs::remove_file(self.0.join(AT_WORK));
        Ok(made)
    }

    /// After a process has ended: whether it did so in an attempt, which the next will not repeat.
    pub(super) fn note(&self, last_words: &str) -> bool {
        let at_work = self.0.join(AT_WORK);
        fs::read_to_string(&at_work)
            .and_then(|kernel| fs::write(self.record(&kernel), last_words))
            .and_then(|()| fs::remove_file(at_work))
            .is_ok()
    }

    fn record(&self, kernel: &str) -> PathBuf {
        self.0.join(format!("failed-{kernel}"))
    }
}

/// Ends the process once it has computed for so many more seconds, or never if they are zero.
fn die_after(seconds: libc::time_t) {
    let time = |tv_sec| libc::timeval { tv_sec, tv_usec: 0 };
    let timer = libc::itimerval { it_interval: time(0), it_value: time(seconds) };
    // SAFETY: it reads one timer, and is given no place to write the old one.
    unsafe { libc::setitimer(libc::ITIMER_VIRTUAL, &raw const timer, ptr::null_mut()) };
}

#[cfg(test)]
mod tests {
    use std::{env, panic, process};

    use super::*;

    #[test]
    fn only_the_kernel_that_was_fatal_is_not_tried_again() {
        let folder = env::temp_dir().join(format!("sycl-casualties-{}", process::id()));
        fs::create_dir_all(&folder).unwrap();
        let (casualties, [sound, fatal]) = (Casualties(&folder), [1, 2].map(|it| Digest::of(&it)));
        assert_eq!(casualties.attempt(sound, || 1), Ok(1));
        assert!(!casualties.note("elsewhere"));

        panic::catch_unwind(|| casualties.attempt(fatal, || panic::resume_unwind(Box::new(()))))
            .map(|_: Result<(), _>| ())
            .unwrap_err();
        assert!(casualties.note("LLVM ERROR"));
        assert_eq!(casualties.attempt(fatal, || 2), Err("LLVM ERROR".into()));
        assert_eq!(casualties.attempt(sound, || 3), Ok(3));
        assert!(!casualties.note("elsewhere"));
        fs::remove_dir_all(folder).unwrap();
    }
}
