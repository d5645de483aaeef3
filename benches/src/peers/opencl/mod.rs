//! Runs the versions in OpenCL C, on the driver that our side uses.
//!
//! The driver is the compiler, so each is built in the peer's own process, on its first turn.

mod api;
mod device;
mod program;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, hash_map};
use std::fmt;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use self::device::Device;
use self::program::Queue;
pub(crate) use self::program::{Grid, Program};
use super::{Build, Builds, Compiler};
use crate::Result;
use crate::job::{Entry, Plan, Receiver};
use crate::worker::Card;

/// The driver of our side's device.
#[derive(Deserialize, Serialize)]
pub(crate) struct Driver {
    /// The device's, in the loader's order.
    position: usize,
    release: String,
    options: String,
}

impl Driver {
    /// This starts every driver, so only the peer's worker calls it.
    pub(crate) fn of(card: &Card) -> Result<Self> {
        let devices = Device::all()?;
        let names: Vec<_> = devices.iter().map(|device| device.name.as_str()).collect();
        let position = position(&names, card.name.trim(), card.index)?;
        let device = &devices[position];
        Ok(Self { position, release: device.driver.clone(), options: device.build_options() })
    }
}

/// The runtime does not number the devices that it skips, so `index` only tells namesakes apart.
fn position(names: &[&str], name: &str, index: usize) -> Result<usize> {
    let namesakes: Vec<_> = (0..names.len()).filter(|&at| names[at] == name).collect();
    match namesakes[..] {
        [only] => Ok(only),
        _ if namesakes.contains(&index) => Ok(index),
        _ => Err(format!("cannot tell which of {names:?} is {name} (opencl:{index})").into()),
    }
}

impl Compiler for Driver {
    fn compile(&self, jobs: &[&'static Entry]) -> Builds {
        jobs.iter().map(|job| (job.name, Ok(Build::OpenCl { position: self.position }))).collect()
    }
}

impl fmt::Display for Driver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "OpenCL C on {}, with {}", self.release, self.options)
    }
}

/// What the peer's worker keeps between turns.
pub(crate) struct Programs {
    queue: Rc<Queue>,
    built: HashMap<&'static str, Program>,
}

impl Programs {
    /// `position` is a [`Driver`]'s.
    pub(crate) fn open(position: usize) -> Result<Self> {
        Self::on(Device::all()?.into_iter().nth(position).ok_or("its device is gone")?)
    }

    fn on(device: Device) -> Result<Self> {
        Ok(Self { queue: Queue::new(device)?, built: HashMap::new() })
    }

    pub(crate) fn run(&mut self, job: &Entry, plan: Plan, receive: Receiver) -> Result<f64> {
        let twin = job.opencl.ok_or("it has no `.cl` twin")?;
        let program = match self.built.entry(job.name) {
            hash_map::Entry::Occupied(built) => built.into_mut(),
            hash_map::Entry::Vacant(place) => {
                place.insert(Program::build(&self.queue, twin.source)?)
            }
        };
        (twin.run)(program, plan, receive)
    }
}
