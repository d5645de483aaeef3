//! The record of calls: a line of JSON for each.

use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// The calls that a process made, in order. Work is logged when it is queued, not when it runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Log {
    /// Every call, those that failed included.
    pub calls: Vec<Call>,
}

impl Log {
    /// Reads the file given to [`Script::log`](crate::Script::log). Lines are not buffered, so
    /// the process that writes it may read it too.
    pub fn read(path: impl AsRef<Path>) -> io::Result<Log> {
        let text = std::fs::read_to_string(path)?;
        // Another thread may be halfway through the last line.
        let lines = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        let calls = lines.map(serde_json::from_str).collect::<Result<_, _>>()?;
        Ok(Log { calls })
    }

    /// How many calls of `function` succeeded.
    pub fn count(&self, function: &str) -> usize {
        self.successes().filter(|call| call.is(function)).count()
    }

    /// The size in bytes of each copy that went in the direction `wanted`.
    pub fn copies(&self, wanted: Direction) -> Vec<usize> {
        let size = |call: &Call| match call.detail {
            Some(Detail::Copy { direction, bytes }) if direction == wanted => Some(bytes),
            _ => None,
        };
        self.successes().filter_map(size).collect()
    }

    /// The launches that were accepted.
    pub fn launches(&self) -> Vec<&Launch> {
        let launches = self.successes().filter_map(|call| match &call.detail {
            Some(Detail::Launch(launch)) => Some(launch),
            _ => None,
        });
        launches.collect()
    }

    fn successes(&self) -> impl Iterator<Item = &Call> {
        self.calls.iter().filter(|call| call.error.is_none())
    }
}

/// One call. A [scripted failure](crate::Failure) has only its function and its error.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    /// The C function's name. For the driver's, it is that of liboffload's twin if there is one, so
    /// that one test serves both.
    pub function: String,
    /// The function's own name, if it is the driver's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub driver_function: Option<String>,
    /// The device concerned, by its position in the script.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<usize>,
    /// The queue concerned, numbered from 0 in order of creation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queue: Option<usize>,
    /// The address that a copy or fill writes to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub destination: Option<usize>,
    /// The main arguments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<Detail>,
    /// The message, if it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Call {
    /// Whether it has this name, of its own or through its twin.
    pub fn is(&self, function: &str) -> bool {
        self.function == function || self.driver_function.as_deref() == Some(function)
    }
}

/// The main arguments of a call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Detail {
    /// Of `olMemAlloc` or `olMemFree`.
    Allocation {
        /// The kind of memory.
        memory: Memory,
        /// Its size.
        bytes: usize,
    },
    /// Of `olMemcpy`.
    Copy {
        /// The direction, as the device handles give it.
        direction: Direction,
        /// The size of the copy.
        bytes: usize,
    },
    /// Of `olMemFill`.
    Fill {
        /// What is repeated.
        pattern: Vec<u8>,
        /// The size of the destination.
        bytes: usize,
    },
    /// Of `cuMemAdvise` or `cuMemPrefetchAsync`.
    Hint {
        /// The `CUmem_advise`, unless it is a prefetch.
        advice: Option<i32>,
        /// The size of the range.
        bytes: usize,
    },
    /// Of `olWaitEvents`: the queue of each event.
    Wait(Vec<usize>),
    /// Of `olGetSymbol`: the name.
    Symbol(String),
    /// Of `olLaunchKernel`.
    Launch(Launch),
}

/// A kind of allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Memory {
    /// Pinned host memory.
    Host,
    /// Device memory.
    Device,
    /// Memory that migrates.
    Managed,
}

/// Which way a copy goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// From the host to a GPU.
    ToDevice,
    /// From a GPU to the host.
    ToHost,
    /// Inside one GPU.
    WithinDevice,
    /// From one GPU to another.
    BetweenDevices,
    /// From the host to the host.
    WithinHost,
}

/// A kernel launch. Axes are liboffload's: x, y, z.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Launch {
    /// The kernel's symbol.
    pub kernel: String,
    /// The number of groups.
    pub groups: [u32; 3],
    /// The size of a group.
    pub group_size: [u32; 3],
    /// Bytes of dynamic local memory.
    pub local_memory: usize,
    /// The size of the packed arguments.
    pub argument_bytes: usize,
}
