//! Checks that a long run leaves memory flat, and that a long backlog costs no more a command than a
//! short one. It runs on the default device, and fails above a limit.

mod backlog;
mod flatness;

use std::env;
use std::error::Error;

use sycl::prelude::*;

const USAGE: &str = "usage: endurance [--launches COUNT] [--queued COUNT]
  --launches  how many launches must leave memory flat (10000000; 0 skips it)
  --queued    how many queued commands are compared with a tenth as many (1000000; 0 skips it)
SYCL_DEVICE_SELECTOR chooses the device.";

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

fn main() -> Result<()> {
    let arguments = Vec::from_iter(env::args().skip(1));
    if let Some(outcome) = backlog::serve(&arguments) {
        return outcome;
    }
    let (mut launches, mut queued) = (10_000_000, 1_000_000);
    for option in arguments.chunks(2) {
        match (option[0].as_str(), option.get(1).and_then(|count| count.parse().ok())) {
            ("--launches", Some(count)) => launches = count,
            ("--queued", Some(count)) => queued = count,
            _ => {
                eprintln!("{USAGE}");
                std::process::exit(2);
            }
        }
    }
    let device = Device::select(default_selector)?;
    println!("{}", device.get_info::<info::device::Name>()?);
    let is_flat = launches == 0 || flatness::report(&device, launches)?;
    let is_linear = queued == 0 || backlog::report(queued)?;
    if is_flat && is_linear { Ok(()) } else { Err("a figure is above its limit".into()) }
}
