//! `runtime/sync.rs` for the unit tests. In the model check, another thread may run before each
//! operation. The other tests get the real thing.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::{self, Ordering};
use std::time::Duration;

use super::model::explore::{self, is_checking, step};

pub(crate) enum Mutex<T> {
    Real(parking_lot::Mutex<T>),
    Checked(shuttle::sync::Mutex<T>),
}

pub(crate) enum Guard<'a, T> {
    Real(parking_lot::MutexGuard<'a, T>),
    /// It has no guard during a wait.
    Checked(&'a shuttle::sync::Mutex<T>, Option<shuttle::sync::MutexGuard<'a, T>>),
}

impl<T> Mutex<T> {
    pub(super) fn new(value: T) -> Self {
        if is_checking() {
            Self::Checked(shuttle::sync::Mutex::new(value))
        } else {
            Self::Real(value.into())
        }
    }

    pub(super) fn lock(&self) -> Guard<'_, T> {
        match self {
            Self::Real(mutex) => Guard::Real(mutex.lock()),
            Self::Checked(mutex) => Guard::Checked(mutex, Some(mutex.lock().unwrap())),
        }
    }

    pub(super) fn get_mut(&mut self) -> &mut T {
        match self {
            Self::Real(mutex) => mutex.get_mut(),
            Self::Checked(mutex) => mutex.get_mut().unwrap(),
        }
    }
}

impl<T: Default> Default for Mutex<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        match self {
            Self::Real(guard) => guard,
            Self::Checked(_, guard) => guard.as_ref().unwrap(),
        }
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        match self {
            Self::Real(guard) => guard,
            Self::Checked(_, guard) => guard.as_mut().unwrap(),
        }
    }
}

#[derive(Default)]
pub(super) struct Condvar {
    real: parking_lot::Condvar,
    checked: shuttle::sync::Condvar,
}

impl Condvar {
    pub(super) fn new() -> Self {
        Self::default()
    }

    pub(super) fn notify_one(&self) {
        if is_checking() { self.checked.notify_one() } else { _ = self.real.notify_one() }
    }

    pub(super) fn notify_all(&self) {
        if is_checking() { self.checked.notify_all() } else { _ = self.real.notify_all() }
    }

    pub(super) fn wait_while<T>(
        &self,
        guard: &mut Guard<'_, T>,
        condition: impl FnMut(&mut T) -> bool,
    ) {
        match guard {
            Guard::Real(guard) => self.real.wait_while(guard, condition),
            Guard::Checked(_, guard) => {
                *guard = Some(self.checked.wait_while(guard.take().unwrap(), condition).unwrap());
            }
        }
    }

    /// In the check, half of these never time out, so that a timeout cannot hide a lost wake-up.
    pub(super) fn wait_while_for<T>(
        &self,
        guard: &mut Guard<'_, T>,
        mut condition: impl FnMut(&mut T) -> bool,
        timeout: Duration,
    ) {
        match guard {
            Guard::Real(guard) => _ = self.real.wait_while_for(guard, condition, timeout),
            Guard::Checked(mutex, guard) if explore::one_in(2) => {
                if condition(guard.as_mut().unwrap()) {
                    *guard = None;
                    *guard = Some(mutex.lock().unwrap());
                }
            }
            Guard::Checked(..) => self.wait_while(guard, condition),
        }
    }
}

pub(crate) struct OnceLock<T>(std::sync::OnceLock<T>);

impl<T> OnceLock<T> {
    pub(super) fn new() -> Self {
        Self(std::sync::OnceLock::new())
    }

    pub(crate) fn get(&self) -> Option<&T> {
        step();
        self.0.get()
    }

    pub(super) fn get_or_init(&self, value: impl FnOnce() -> T) -> &T {
        step();
        self.0.get_or_init(value)
    }
}

macro_rules! atomics {
    ($($name:ident($value:ty): $($method:ident($($argument:ident: $type:ty),*) -> $result:ty),*;)*) => {$(
        pub(super) struct $name(atomic::$name);

        impl $name {
            pub(super) fn new(value: $value) -> Self {
                Self(value.into())
            }

            pub(super) fn load(&self, order: Ordering) -> $value {
                step();
                self.0.load(order)
            }

            $(pub(super) fn $method(&self, $($argument: $type),*) -> $result {
                step();
                let result = self.0.$method($($argument),*);
                // What follows may be a change to an `Arc`, which takes no step.
                step();
                result
            })*
        }
    )*};
}
atomics! {
    AtomicBool(bool): store(value: bool, order: Ordering) -> ();
    AtomicU64(u64): store(value: u64, order: Ordering) -> ();
    AtomicUsize(usize): store(value: usize, order: Ordering) -> ();
    AtomicU8(u8): fetch_max(value: u8, order: Ordering) -> u8,
        compare_exchange(old: u8, new: u8, success: Ordering, failure: Ordering) -> Result<u8, u8>;
}

pub(super) mod thread {
    use std::io;

    use crate::runtime::model::explore::{self, is_checking};
    use crate::runtime::model::machine::{self, Service};

    #[derive(Clone, Copy, PartialEq)]
    pub(crate) enum ThreadId {
        Real(std::thread::ThreadId),
        Checked(shuttle::current::TaskId),
    }

    pub(crate) struct Current;

    pub(crate) fn current() -> Current {
        Current
    }

    impl Current {
        pub(crate) fn id(&self) -> ThreadId {
            match is_checking() {
                true => ThreadId::Checked(shuttle::current::me()),
                false => ThreadId::Real(std::thread::current().id()),
            }
        }
    }

    pub(crate) struct Builder(std::thread::Builder);

    impl Builder {
        pub(crate) fn new() -> Self {
            Self(std::thread::Builder::new())
        }

        pub(crate) fn name(self, name: String) -> Self {
            Self(self.0.name(name))
        }

        pub(crate) fn spawn(self, body: impl FnOnce() + Send + 'static) -> io::Result<()> {
            if !is_checking() {
                return self.0.spawn(body).map(drop);
            }
            machine::ask(Service::Thread).map_err(io::Error::other)?;
            explore::spawn_detached(body);
            Ok(())
        }
    }
}

pub(super) struct ProcessWide<T: 'static>(pub(super) fn() -> &'static T);

impl<T> Deref for ProcessWide<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0()
    }
}

macro_rules! process_wide {
    ($($(#[$doc:meta])* static $name:ident: $type:ty = $value:expr;)*) => {$(
        $(#[$doc])*
        static $name: $crate::runtime::sync::ProcessWide<$type> = $crate::runtime::sync::ProcessWide(|| {
            static REAL: std::sync::LazyLock<$type> = std::sync::LazyLock::new(|| $value);
            static CHECKED: shuttle::lazy_static::Lazy<$type> = shuttle::lazy_static::Lazy::new(|| $value);
            if $crate::runtime::model::explore::is_checking() { CHECKED.get() } else { &REAL }
        });
    )*};
}
pub(super) use process_wide;
