//! What surrounds every call: initialisation, scripted failures and the log.

use std::collections::HashMap;
use std::ffi::CString;
use std::fs::File;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use offload_sys::raw::{ol_errc_t, ol_error_struct_t, ol_result_t};

use super::{Machine, Result, cuda, exit, exports, fail, overlap, queues};
use crate::{Call, Device, Failure, Script};

const WAITS: [&str; 4] = ["olSyncQueue", "olSyncEvent", "olGetQueueInfo", "olGetEventInfo"];

struct Instance {
    script: Script,
    log: Option<File>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    machine: Machine,
    /// The calls that each of the script's failures has counted, by its position.
    counts: HashMap<usize, u64>,
}

/// A function of liboffload's, or one of the driver's and its twin there if it has one.
#[derive(Clone, Copy)]
pub(super) struct Name {
    pub(super) function: &'static str,
    pub(super) driver: Option<&'static str>,
}

static INSTANCE: OnceLock<Instance> = OnceLock::new();
static HAS_INIT_RUN: AtomicBool = AtomicBool::new(false);

fn start() -> &'static Instance {
    INSTANCE.get_or_init(|| {
        exit::watch();
        let script = read_script();
        let log = script.log.as_ref().map(|path| {
            File::create(path).unwrap_or_else(|error| misuse!("{}: {error}", path.display()))
        });
        let mut state = State::default();
        state.machine.polls = script.polls.unwrap_or(3);
        state.machine.driver.version = script.driver;
        state.machine.driver.has_graphs = script.graphs;
        state.machine.add_devices(&script);
        let state = Mutex::new(state);
        Instance { script, log, state }
    })
}

/// `olInit`, which starts the driver too. Only the first call can fail.
pub(super) fn init() -> ol_result_t {
    let instance = start();
    let driver = &mut instance.state.lock().unwrap().machine.driver;
    driver.is_initialised = driver.version.is_some();
    let result = match (HAS_INIT_RUN.swap(true, Ordering::SeqCst), instance.script.init_fails_after)
    {
        (false, Some(_)) => fail(ol_errc_t::OL_ERRC_UNKNOWN, "scripted failure of olInit"),
        _ => Ok(()),
    };
    instance.record(Name { function: "olInit", driver: None }, Call::default(), &result);
    to_c(result)
}

fn read_script() -> Script {
    let Some(json) = std::env::var_os(Script::VARIABLE) else {
        return Script::new().device(Device::cuda());
    };
    let script: Script = serde_json::from_slice(json.as_encoded_bytes())
        .unwrap_or_else(|error| misuse!("{}: {error}", Script::VARIABLE));
    // A failure that can never happen would let its test pass for no reason.
    for failure in &script.failures {
        let function = failure.function.as_deref();
        let is_unknown = |name| !exports::can_fail(name) && !cuda::can_fail(name);
        if failure.call == 0 || function.is_some_and(is_unknown) {
            misuse!("{}: no call matches {failure:?}", Script::VARIABLE);
        }
    }
    script
}

/// Runs `body` as the C function `function`, unless the script fails this call.
pub(super) fn run(
    function: &'static str,
    body: impl FnOnce(&mut Machine) -> Result,
) -> ol_result_t {
    if queues::IN_HOST_FUNCTION.get() {
        misuse!("{function} called from a host function");
    }
    let Some(instance) = INSTANCE.get().filter(|_| HAS_INIT_RUN.load(Ordering::SeqCst)) else {
        return to_c(fail(ol_errc_t::OL_ERRC_UNINITIALIZED, "olInit has not been called"));
    };
    overlap::enter(function);
    let result = instance.run(Name { function, driver: None }, body);
    overlap::leave(result.is_err());
    to_c(result)
}

/// As [`run`] for the driver, whose calls may overlap. It gives `None` before `cuInit`.
pub(super) fn run_driver(name: Name, body: impl FnOnce(&mut Machine) -> Result) -> Option<Result> {
    let is_ready = |it: &&Instance| it.state.lock().unwrap().machine.driver.is_initialised;
    let instance =
        if name.function == "cuInit" { start() } else { INSTANCE.get().filter(is_ready)? };
    Some(instance.run(name, body))
}

impl State {
    /// Counts a call, and gives the failure that the script has for it.
    fn count_and_match<'a>(&mut self, name: Name, script: &'a Script) -> Option<&'a Failure> {
        let mut matched = None;
        for (index, failure) in script.failures.iter().enumerate() {
            if failure
                .function
                .as_deref()
                .is_none_or(|it| it == name.function || Some(it) == name.driver)
                && failure.while_exists.as_ref().is_none_or(|path| path.exists())
            {
                let count = self.counts.entry(index).or_default();
                *count += 1;
                if *count == failure.call || failure.onwards && *count > failure.call {
                    match failure.lost_device {
                        Some(device) => _ = self.machine.lost.insert(device),
                        None => matched = Some(failure),
                    }
                }
            }
        }
        matched
    }
}

impl Instance {
    fn run(&self, name: Name, body: impl FnOnce(&mut Machine) -> Result) -> Result {
        let called = name.driver.unwrap_or(name.function);
        std::thread::sleep(Duration::from_micros(self.script.latency_micros));
        let mut state = self.state.lock().unwrap();
        let result = if let Some(failure) = state.count_and_match(name, &self.script) {
            if WAITS.contains(&name.function) {
                state.machine.drain_queues();
            }
            let cause =
                if failure.is_out_of_memory { "out of memory in" } else { "scripted failure of" };
            fail(ol_errc_t::OL_ERRC_UNKNOWN, format!("{cause} {called}"))
        } else {
            state.machine.unless_lost(body)
        };
        self.record(name, std::mem::take(&mut state.machine.call), &result);
        drop(state);
        exit::check(called);
        result
    }

    fn record(&self, name: Name, mut call: Call, result: &Result) {
        let Some(mut log) = self.log.as_ref() else {
            return;
        };
        call.function = name.function.into();
        call.driver_function = name.driver.map(Into::into);
        call.error = result.as_ref().err().map(|error| error.details.clone());
        let line = serde_json::to_string(&call).expect("a call is plain data") + "\n";
        log.write_all(line.as_bytes()).expect("the log is writable");
    }
}

/// Errors are leaked because callers may keep them until the process exits.
fn to_c(result: Result) -> ol_result_t {
    let Err(error) = result else {
        return std::ptr::null();
    };
    let details = CString::new(error.details).expect("messages hold no NUL");
    Box::leak(Box::new(ol_error_struct_t { Code: error.code, Details: details.into_raw() }))
}
