//! The command line.

use lexopt::Arg::{Long, Short};

pub(crate) const HELP: &str = "\
Lists the devices that the sycl crate can use, and says why any are missing.

Usage: sycl-ls [OPTIONS]

Options:
  -v, --verbose    Add every property of each device, and what the standard selectors choose
      --json       Print all of that as JSON instead
      --self-test  Run a small kernel on each device, and fail if any gets it wrong
  -h, --help       Print this help
  -V, --version    Print the version

Environment:
  SYCL_DEVICE_SELECTOR    Which devices exist, such as `cuda:0;*:cpu` or `!hip:*`
  ONEAPI_DEVICE_SELECTOR  The same, read when SYCL_DEVICE_SELECTOR is unset or blank
  SYCL_MECHANISM          How GPUs may be reached: a list from liboffload, direct and ur
  SYCL_LIBOFFLOAD_PATH    liboffload's file, when the system's search does not find it
  SYCL_UR_PATH            Unified Runtime's loader, likewise
";

pub(crate) enum Request {
    List(Options),
    Help,
    Version,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Options {
    pub(crate) verbose: bool,
    pub(crate) json: bool,
    pub(crate) self_test: bool,
}

impl Request {
    pub(crate) fn parse() -> Result<Self, lexopt::Error> {
        let mut options = Options::default();
        let mut parser = lexopt::Parser::from_env();
        while let Some(argument) = parser.next()? {
            match argument {
                Short('v') | Long("verbose") => options.verbose = true,
                Long("json") => options.json = true,
                Long("self-test") => options.self_test = true,
                Short('h') | Long("help") => return Ok(Self::Help),
                Short('V') | Long("version") => return Ok(Self::Version),
                _ => return Err(argument.unexpected()),
            }
        }
        Ok(Self::List(options))
    }
}
