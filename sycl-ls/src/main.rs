//! Lists the devices that the `sycl` crate can use, and says why any are missing.

mod options;
mod report;
mod self_test;
mod text;

use std::io::{self, Write};
use std::process::ExitCode;

use options::{HELP, Options, Request};
use report::Report;

fn main() -> ExitCode {
    match Request::parse() {
        Ok(Request::Help) => print(HELP),
        Ok(Request::Version) => print(concat!("sycl-ls ", env!("CARGO_PKG_VERSION"), "\n")),
        Ok(Request::List(options)) => list(options),
        Err(error) => {
            tell(format_args!("{error}; see `sycl-ls --help`"));
            ExitCode::from(2)
        }
    }
}

fn list(options: Options) -> ExitCode {
    let report = match Report::gather(options.self_test) {
        Ok(report) => report,
        Err(error) => {
            tell(error);
            return ExitCode::FAILURE;
        }
    };
    let printed = if options.json {
        print(&(serde_json::to_string_pretty(&report).expect("a report is plain data") + "\n"))
    } else {
        for (name, value) in &report.filters.0 {
            tell(format_args!(
                "the list is filtered by {name}={value}; unset it to see everything"
            ));
        }
        print(&text::Text { report: &report, verbose: options.verbose }.to_string())
    };
    if report.has_failed_test() { ExitCode::FAILURE } else { printed }
}

fn print(text: &str) -> ExitCode {
    match io::stdout().write_all(text.as_bytes()) {
        // A reader that leaves early, as `head` does, has all that it wanted.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            tell(format_args!("cannot write the output: {error}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// `eprintln!` would panic if standard error were closed.
fn tell(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "sycl-ls: {message}");
}
