//! A queue's failures, from when they are known until someone has been told.

use std::collections::HashSet;
use std::mem;
use std::sync::{Arc, Weak};

use super::command::{Delivery, Failure};
use super::sync::Mutex;
use crate::value::error::{Error, Result};

type Handle = dyn Fn(Vec<Error>) + Send + Sync;
pub(crate) type AsyncHandler = Arc<Handle>;

pub(crate) struct Reporter {
    /// The queue owns it, since this may be dropped under a lock that its captures' destructors take.
    handler: Option<Weak<Handle>>,
    failures: Mutex<Vec<Arc<Failure>>>,
}

impl Reporter {
    pub(super) fn new(handler: Option<&AsyncHandler>) -> Arc<Self> {
        Arc::new(Self { handler: handler.map(Arc::downgrade), failures: Mutex::default() })
    }

    pub(super) fn note(&self, failure: &Arc<Failure>) {
        let mut failures = self.failures.lock();
        // A sweep visits them all, so it waits until they have doubled.
        if failures.len() == failures.capacity() {
            let mut kept = HashSet::new();
            failures.retain(|known| !known.is_seen() && kept.insert(Arc::as_ptr(known)));
            failures.reserve(kept.len());
        }
        failures.push(failure.clone());
    }

    fn take_unseen(&self, how: Delivery) -> Vec<Error> {
        let failures = mem::take(&mut *self.failures.lock());
        failures.iter().filter_map(|failure| failure.report_if_unseen(how)).collect()
    }

    /// The failures that nobody has seen, as one error.
    pub(crate) fn collect(&self) -> Result<()> {
        Error::first_of(self.take_unseen(Delivery::Returned))
    }

    /// Gives them to the handler if there is one, and otherwise returns them.
    pub(crate) fn throw(&self) -> Result<()> {
        let Some(handler) = &self.handler else { return self.collect() };
        let Some(handler) = handler.upgrade() else { return Ok(()) };
        let unseen = self.take_unseen(Delivery::Handled);
        if !unseen.is_empty() {
            handler(unseen);
        }
        Ok(())
    }
}
