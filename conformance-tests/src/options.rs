//! The command line, and the outputs that it asks for.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use clap::Parser;
use libtest_mimic::Arguments;

use crate::report::Report;

#[derive(Parser)]
pub(crate) struct Options {
    /// Write each test's result to FILE, as JSON
    #[arg(long, value_name = "FILE", conflicts_with = "list")]
    report: Option<PathBuf>,
    /// Print a table of the results, and send all else to standard error
    #[arg(long, conflicts_with = "list")]
    markdown: bool,
    #[command(flatten)]
    pub(crate) libtest: Arguments,
}

/// They are opened before any test runs, so that a bad path does not waste a run.
pub(crate) struct Outputs<'a> {
    json: Option<(File, &'a Path)>,
    markdown: Option<File>,
}

impl Options {
    pub(crate) fn open_outputs(&self) -> Result<Outputs<'_>, String> {
        let create = |path| Ok((File::create(path).map_err(json_error(path))?, path));
        let json: Option<Result<_, String>> = self.report.as_deref().map(create);
        let markdown = self.markdown.then(take_stdout).transpose().map_err(markdown_error)?;
        Ok(Outputs { json: json.transpose()?, markdown })
    }
}

impl Outputs<'_> {
    pub(crate) fn write(self, report: &Report) -> Result<(), String> {
        if let Some((file, path)) = self.json {
            report.write_json(file).map_err(json_error(path))?;
        }
        self.markdown.map_or(Ok(()), |file| report.write_markdown(file)).map_err(markdown_error)
    }
}

fn json_error(path: &Path) -> impl Fn(io::Error) -> String {
    move |cause| format!("cannot write the report to `{}`: {cause}", path.display())
}

fn markdown_error(cause: io::Error) -> String {
    format!("cannot print the table: {cause}")
}

/// Returns standard output. What libtest, tests and drivers print then goes to standard error.
fn take_stdout() -> io::Result<File> {
    #[cfg(unix)]
    let stdout = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?;
    #[cfg(windows)]
    let stdout = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned()?;
    // SAFETY: nothing owns the standard streams' descriptors, and both stay open.
    if unsafe { libc::dup2(2, 1) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(stdout.into())
}
