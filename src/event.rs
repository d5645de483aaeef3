//! The handle to a submitted command (SYCL 2020, 4.6.6).

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::runtime::command::Command;
use crate::value::error::Result;

/// One submitted command. Dropping it neither waits nor cancels. The default event is complete.
#[derive(Clone)]
pub struct Event(pub(crate) Arc<Command>);

impl Event {
    /// Waits for the command, and returns its result.
    ///
    /// # Errors
    ///
    /// The command's failure, or that of a command whose output it read.
    /// [`Errc::Invalid`](crate::Errc::Invalid) if the wait could end only after this thread dropped
    /// a host guard of its own.
    pub fn wait(&self) -> Result<()> {
        self.0.wait()?;
        self.0.result()
    }

    /// Whether the command has finished, with or without success. It does not block.
    pub fn is_complete(&self) -> bool {
        self.0.poll()
    }
}

impl Default for Event {
    fn default() -> Self {
        Self(Command::completed())
    }
}

impl PartialEq for Event {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Event {}

impl Hash for Event {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").field("complete", &self.is_complete()).finish()
    }
}
