//! The command line and the exit code of the larger examples.

#![allow(dead_code, reason = "each example takes some kinds of option")]

use std::error::Error;
use std::ffi::OsString;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::process::ExitCode;
use std::str::FromStr;

/// A message converts to this error: `Err(format!(..).into())`.
pub(crate) type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// Prints `help` if asked to. Otherwise calls `run`, once `parse` has taken every argument.
pub(crate) fn main<Options>(
    help: &str,
    parse: impl FnOnce(&mut CommandLine) -> Result<Options>,
    run: impl FnOnce(Options) -> Result,
) -> ExitCode {
    let arguments = std::env::args_os().skip(1).map(with_lower_case_name).collect();
    let mut line = CommandLine(pico_args::Arguments::from_vec(arguments));
    if line.0.contains(["-h", "--help"]) {
        print!("{help}");
        return ExitCode::SUCCESS;
    }
    let options = parse(&mut line).and_then(|options| match line.0.finish().first() {
        Some(extra) => Err(unexpected(extra)),
        None => Ok(options),
    });
    match options.map_err(|error| format!("{error}; see --help").into()).and_then(run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // In one write, so that the lines of several processes stay apart.
            let line = format!("error: {error}\n");
            eprint!("{line}");
            ExitCode::FAILURE
        }
    }
}

/// The arguments that have not been taken yet. A value follows its option after a space or `=`.
pub(crate) struct CommandLine(pico_args::Arguments);

impl CommandLine {
    pub(crate) fn flag(&mut self, name: &'static str) -> bool {
        self.0.contains(name)
    }

    pub(crate) fn number<T: FromStr + PartialOrd + Display>(
        &mut self,
        name: &'static str,
        default: T,
        allowed: RangeInclusive<T>,
    ) -> Result<T> {
        let Some(text) = self.0.opt_value_from_str::<_, String>(name)? else { return Ok(default) };
        text.trim().parse().ok().filter(|number| allowed.contains(number)).ok_or_else(|| {
            let kind = if "0.5".parse::<T>().is_ok() { "number" } else { "whole number" };
            let (least, most) = allowed.into_inner();
            format!("{name} is {text:?}, but must be a {kind} from {least} to {most}").into()
        })
    }

    pub(crate) fn path(&mut self, name: &'static str) -> Result<Option<PathBuf>> {
        Ok(self.0.opt_value_from_str(name)?)
    }

    /// Where to write a picture. A mistake in it is better found before a long run than after.
    pub(crate) fn png(&mut self, name: &'static str) -> Result<Option<PathBuf>> {
        let Some(path) = self.path(name)? else { return Ok(None) };
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
            return Err(format!("{name} is {path:?}, but must end in .png").into());
        }
        if !path.with_file_name(".").is_dir() {
            return Err(format!("{name} is {path:?}, but its folder does not exist").into());
        }
        Ok(Some(path))
    }

    /// The next argument that belongs to no option, so take the options first.
    pub(crate) fn file(&mut self) -> Result<Option<PathBuf>> {
        match self.0.opt_free_from_os_str(|text| Ok::<_, String>(text.to_owned()))? {
            Some(text) if text.as_encoded_bytes().starts_with(b"-") => Err(unexpected(&text)),
            text => Ok(text.map(PathBuf::from)),
        }
    }
}

fn unexpected(argument: &OsString) -> Box<dyn Error> {
    format!("the argument {argument:?} is unknown, or one too many").into()
}

/// Turns `--Output=A.png` into `--output=A.png`.
fn with_lower_case_name(argument: OsString) -> OsString {
    match argument.to_str() {
        Some(text) if text.starts_with("--") => {
            let (name, value) = text.split_at(text.find('=').unwrap_or(text.len()));
            (name.to_lowercase() + value).into()
        }
        _ => argument,
    }
}
