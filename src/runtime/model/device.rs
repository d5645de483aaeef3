//! Made-up devices that fill and copy `u32`s, one at a step. Each stream is a thread.

use std::any::Any;
use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::Ordering;
use std::sync::{Arc, LazyLock};

use super::explore::spawn_detached;
use super::machine::{self, Fault, GARBAGE, Service};
use crate::backend::{
    Address, Driver, Format, KernelHandle, Memory, Operation, Refusal, Runs, Span, Stream, Ticket,
};
use crate::runtime::discovery::{DeviceRecord, PlatformRecord};
use crate::runtime::sync::{AtomicU64, Condvar, Mutex, process_wide};
use crate::value::clock::Times;
use crate::value::error::{Error, Result, error};
use crate::value::properties::{DeviceProperties, PlatformProperties};
use crate::{Backend, Context, Device, DeviceType, Mechanism, Queue, QueueBuilder, UsmKind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// It works in the host's memory, and skips an operation whose input has failed.
    Cpu,
    /// Its streams can wait for each other.
    Gpu,
    UnchainedGpu,
}

/// That of every device here.
pub(super) const BACKEND: Backend = Backend::Cuda;

impl Kind {
    pub(super) const ALL: &[Self] = &[Self::Cpu, Self::Gpu, Self::UnchainedGpu];

    pub(super) fn builder(self) -> QueueBuilder {
        static RECORDS: LazyLock<Vec<DeviceRecord>> =
            LazyLock::new(|| Kind::ALL.iter().map(Kind::record).collect());
        let device = Device(&RECORDS[self as usize]);
        Queue::builder()
            .device(&device)
            .context(&Context::new(std::slice::from_ref(&device)).unwrap())
    }

    pub(super) fn queue(self) -> Result<Queue> {
        self.builder().build()
    }

    fn record(&'static self) -> DeviceRecord {
        let name = format!("{self:?}");
        let properties = PlatformProperties {
            backend: BACKEND,
            mechanism: Mechanism::Builtin,
            name: name.clone(),
            vendor: None,
            version: None,
        };
        let platform = Box::leak(Box::new(PlatformRecord { properties }));
        let properties = DeviceProperties {
            device_type: if *self == Self::Cpu { DeviceType::Cpu } else { DeviceType::Gpu },
            name,
            vendor: None,
            vendor_id: None,
            driver_version: None,
            aspects: Vec::new(),
            compute_units: None,
            clock_megahertz: None,
            max_group_size: 1,
            max_group_extent: [1; 3],
            global_memory: None,
            max_allocation: u64::MAX,
            local_memory: 0,
            max_parameter_size: 0,
            sub_group_sizes: &[1],
            sub_group_size: 1,
            vector_bytes: 4,
            cache_size: None,
            ordinal: None,
        };
        DeviceRecord { platform, index: *self as usize, properties, driver: self, parent: None }
    }
}

impl Driver for Kind {
    fn format(&self) -> Format {
        Format::Image(&[])
    }

    fn memory(&'static self) -> Option<&'static dyn Memory> {
        (*self != Self::Cpu).then_some(self)
    }

    fn create_stream(&'static self, _: bool) -> Result<Box<dyn Stream>> {
        machine::with(|machine| machine.streams += 1);
        let (state, changed, outcomes) = Default::default();
        let line =
            Arc::new(Line { kind: *self, state, changed, finished: AtomicU64::new(0), outcomes });
        let served = line.clone();
        spawn_detached(move || served.serve());
        Ok(Box::new(ModelStream(line)))
    }

    fn chains_streams(&self) -> bool {
        *self == Self::Gpu
    }

    fn load(&'static self, _: &[u8], _: &str) -> Result<KernelHandle> {
        unreachable!("it has no images")
    }

    fn max_group_size(&'static self, _: KernelHandle, _: usize) -> Result<usize> {
        unreachable!("it has no images")
    }
}

/// Copies the element at `from`, or else `value`, and gives what it stored.
///
/// # Safety
///
/// Each address is that of a `u32` which the runtime keeps alive.
unsafe fn store(from: Option<Address>, value: u32, to: Address) -> u32 {
    // SAFETY: the caller's promise. Only one thread runs at a time.
    unsafe {
        let value = from.map_or(value, |from| machine::element(from).read());
        machine::element(to).write(value);
        value
    }
}

/// # Safety
///
/// As for [`Memory`]'s transfers.
unsafe fn transfer(from: Option<Address>, to: Address, runs: Runs<'_>) -> Result<()> {
    let outcome = machine::ask(Service::Transfer);
    let (from, value) = if outcome.is_ok() { (from, 0) } else { (None, GARBAGE) };
    for at in runs.flat_map(|run| run.step_by(4)) {
        // SAFETY: the caller's promise.
        unsafe { store(from.map(|from| from.plus(at)), value, to.plus(at)) };
    }
    outcome
}

impl Memory for Kind {
    fn allocate(&self, _: UsmKind, bytes: usize, _: usize) -> Result<Address> {
        machine::allocate(bytes)
    }

    unsafe fn free(&self, address: Address) {
        machine::free(address);
    }

    unsafe fn upload(&self, host: Address, device: Address, runs: Runs<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { transfer(Some(host), device, runs) }
    }

    unsafe fn download(&self, device: Address, host: Address, runs: Runs<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { transfer(Some(device), host, runs) }
    }

    unsafe fn zero(&self, device: Address, runs: Runs<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { transfer(None, device, runs) }
    }
}

process_wide! {
    static IS_RESUMED: Mutex<bool> = Mutex::new(false);
    static RESUMED: Condvar = Condvar::new();
}

/// Lets the fills that stall go on.
pub(super) fn resume() {
    *IS_RESUMED.lock() = true;
    RESUMED.notify_all();
}

struct ModelStream(Arc<Line>);

struct Line {
    kind: Kind,
    state: Mutex<State>,
    changed: Condvar,
    finished: AtomicU64,
    /// Those that have not been taken. It is never locked during a step.
    outcomes: parking_lot::Mutex<BTreeMap<Ticket, Result<()>>>,
}

#[derive(Default)]
struct State {
    issued: Ticket,
    waiting: VecDeque<Order>,
}

enum Order {
    Nothing,
    Fill(Span, u32),
    /// With the earlier operations whose results it reads.
    Copy(Span, Span, Vec<Ticket>),
    /// The part of a refused fill that was enqueued. It has no ticket.
    Spoil(Span),
    /// It has no ticket either.
    Follow(Arc<Line>, Ticket),
}

fn fault_of(value: u32) -> Option<Fault> {
    machine::with(|machine| machine.faults.get(&value).copied())
}

pub(super) fn error_of(value: u32) -> Error {
    error!(Kernel, "{value}")
}

fn elements(span: Span) -> impl Iterator<Item = Address> {
    span.runs().flat_map(|(start, bytes)| (0..bytes).step_by(4).map(move |at| start.plus(at)))
}

fn write(to: Span, value: u32) {
    // SAFETY: `enqueue`'s caller keeps the span alive.
    elements(to).for_each(|to| _ = unsafe { store(None, value, to) });
}

/// Gives the values.
fn copy(from: Span, to: Span) -> Vec<u32> {
    // SAFETY: `enqueue`'s caller keeps the spans alive.
    elements(from).zip(elements(to)).map(|(from, to)| unsafe { store(Some(from), 0, to) }).collect()
}

fn fill(to: Span, value: u32) -> Result<()> {
    if fault_of(value) == Some(Fault::Stalls) {
        RESUMED.wait_while(&mut IS_RESUMED.lock(), |is_resumed| !*is_resumed);
    }
    let crashes = fault_of(value) == Some(Fault::Crashes);
    machine::run_as(value, || write(to, if crashes { GARBAGE } else { value }));
    if crashes { Err(error_of(value)) } else { Ok(()) }
}

impl Line {
    fn serve(&self) {
        let (mut ticket, mut spoiled) = (0, Vec::new());
        loop {
            let mut state = self.state.lock();
            self.changed.wait_while(&mut state, |state| state.waiting.is_empty());
            let order = state.waiting.pop_front().unwrap();
            drop(state);
            let outcome = match order {
                Order::Nothing => Ok(()),
                Order::Fill(to, value) => fill(to, value).inspect_err(|_| spoiled.push(ticket + 1)),
                Order::Copy(from, to, inputs) => {
                    let is_cpu = self.kind == Kind::Cpu;
                    if is_cpu && inputs.iter().any(|input| spoiled.contains(input)) {
                        spoiled.push(ticket + 1);
                    } else {
                        let has_read_garbage = copy(from, to).contains(&GARBAGE);
                        assert!(
                            !(is_cpu && has_read_garbage),
                            "the CPU ran on a failed command's output"
                        );
                    }
                    Ok(())
                }
                Order::Spoil(to) => {
                    write(to, GARBAGE);
                    continue;
                }
                Order::Follow(other, ticket) => {
                    other.wait(ticket);
                    continue;
                }
            };
            ticket += 1;
            self.outcomes.lock().insert(ticket, outcome);
            let _state = self.state.lock();
            self.finished.store(ticket, Ordering::Release);
            self.changed.notify_all();
        }
    }

    fn push(&self, order: Order) -> Ticket {
        let mut state = self.state.lock();
        state.issued += Ticket::from(!matches!(order, Order::Spoil(_) | Order::Follow(..)));
        state.waiting.push_back(order);
        self.changed.notify_all();
        state.issued
    }

    fn wait(&self, ticket: Ticket) {
        let is_unfinished = || self.finished.load(Ordering::Acquire) < ticket;
        if is_unfinished() {
            self.changed.wait_while(&mut self.state.lock(), |_| is_unfinished());
        }
    }
}

impl Stream for ModelStream {
    unsafe fn enqueue(
        &self,
        operation: &mut Operation,
        inputs: &mut dyn Iterator<Item = Ticket>,
    ) -> Result<Ticket, Refusal> {
        Ok(self.0.push(match operation {
            Operation::Nothing => Order::Nothing,
            Operation::Copy { from, to } => Order::Copy(*from, *to, inputs.collect()),
            Operation::Fill { to, pattern } => {
                // SAFETY: every buffer here is of `u32`s.
                let value = unsafe { pattern.bytes().as_ptr().cast::<u32>().read_unaligned() };
                if let Some(Fault::Refused { has_written }) = fault_of(value) {
                    if has_written {
                        self.0.push(Order::Spoil(*to));
                    }
                    return Err(Refusal { error: error_of(value), has_written });
                }
                Order::Fill(*to, value)
            }
            _ => unreachable!("it only fills and copies"),
        }))
    }

    fn mark(&self) -> Ticket {
        self.0.push(Order::Nothing)
    }

    fn follow(&self, other: &dyn Stream, ticket: Ticket) {
        let Self(other) = (other as &dyn Any).downcast_ref().unwrap();
        assert_eq!([self.0.kind, other.kind], [Kind::Gpu; 2], "these streams cannot be chained");
        self.0.push(Order::Follow(other.clone(), ticket));
    }

    fn poll(&self, _: Option<Ticket>) -> Ticket {
        self.0.finished.load(Ordering::Acquire)
    }

    fn wait(&self, ticket: Ticket) {
        self.0.wait(ticket);
    }

    fn take_outcome(&self, ticket: Ticket) -> Result<()> {
        let (next, outcome) = self.0.outcomes.lock().pop_first().expect("it has finished");
        assert_eq!(next, ticket, "outcomes are taken in order");
        outcome
    }

    fn take_times(&self, _: Ticket) -> Option<Times> {
        None
    }
}

impl Drop for ModelStream {
    fn drop(&mut self) {
        let issued = self.0.state.lock().issued;
        let is_retired = self.poll(None) == issued && self.0.outcomes.lock().is_empty();
        assert!(
            is_retired || std::thread::panicking(),
            "a stream is dropped with commands in flight"
        );
        machine::with(|machine| machine.streams -= 1);
    }
}
