//! What surrounds every call: initialisation, scripted failures and the log.

use std::collections::HashMap;
use std::ffi::CString;
use std::fs::File;
use std::io::Write;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use offload_sys::raw::{ol_errc_t, ol_error_struct_t, ol_result_t};

use super::{Machine, Result, exit, exports, fail, overlap, queues};
use crate::{Call, Device, Script};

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

static INSTANCE: OnceLock<Instance> = OnceLock::new();

/// `olInit`. Only the first call does anything, even if it fails.
pub(super) fn init() -> ol_result_t {
    let mut result = Ok(());
    let instance = INSTANCE.get_or_init(|| {
        exit::watch();
        let script = read_script();
        let log = script.log.as_ref().map(|path| {
            File::create(path).unwrap_or_else(|error| misuse!("{}: {error}", path.display()))
        });
        let mut state = State::default();
        state.machine.polls = script.polls.unwrap_or(3);
        result = state.machine.start_devices(&script);
        let state = Mutex::new(state);
        Instance { script, log, state }
    });
    let _one_line_at_a_time = instance.state.lock().unwrap();
    instance.record("olInit", Call::default(), &result);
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
        if failure.call == 0 || function.is_some_and(|name| !exports::can_fail(name)) {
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
    let Some(instance) = INSTANCE.get() else {
        return to_c(fail(ol_errc_t::OL_ERRC_UNINITIALIZED, "olInit has not been called"));
    };
    overlap::enter(function);
    std::thread::sleep(Duration::from_micros(instance.script.latency_micros));
    let mut state = instance.state.lock().unwrap();
    let result = if state.count_and_match(function, &instance.script) {
        if WAITS.contains(&function) {
            state.machine.drain_queues();
        }
        fail(ol_errc_t::OL_ERRC_UNKNOWN, format!("scripted failure of {function}"))
    } else {
        body(&mut state.machine)
    };
    instance.record(function, std::mem::take(&mut state.machine.call), &result);
    drop(state);
    overlap::leave(result.is_err());
    exit::check(function);
    to_c(result)
}

impl State {
    /// Counts a call, and says whether the script fails it.
    fn count_and_match(&mut self, function: &'static str, script: &Script) -> bool {
        let mut matched = false;
        for (index, failure) in script.failures.iter().enumerate() {
            if failure.function.as_deref().is_none_or(|name| name == function)
                && failure.while_exists.as_ref().is_none_or(|path| path.exists())
            {
                let count = self.counts.entry(index).or_default();
                *count += 1;
                matched |= *count == failure.call || failure.onwards && *count > failure.call;
            }
        }
        matched
    }
}

impl Instance {
    fn record(&self, function: &str, mut call: Call, result: &Result) {
        let Some(mut log) = self.log.as_ref() else {
            return;
        };
        call.function = function.into();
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
