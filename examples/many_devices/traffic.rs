//! Counts the bytes that the runtime moves to and from devices, from its `transfer` spans.

use std::fmt::Debug;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tracing::field::{Field, Visit};
use tracing::subscriber::{Interest, SetGlobalDefaultError};
use tracing::{Metadata, Subscriber, span};
use tracing_subscriber::layer::{Context, Layer};
use tracing_subscriber::prelude::*;

#[derive(Clone, Default)]
pub(crate) struct Traffic(Arc<AtomicU64>);

impl Traffic {
    /// It must be the global subscriber, as the runtime's threads move data too.
    pub(crate) fn count() -> Result<Self, SetGlobalDefaultError> {
        let traffic = Self::default();
        let subscriber = tracing_subscriber::registry().with(traffic.clone());
        tracing::subscriber::set_global_default(subscriber).map(|()| traffic)
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

impl<S: Subscriber> Layer<S> for Traffic {
    fn register_callsite(&self, site: &'static Metadata) -> Interest {
        if site.name() == "transfer" { Interest::always() } else { Interest::never() }
    }

    fn on_new_span(&self, attributes: &span::Attributes, _: &span::Id, _: Context<S>) {
        attributes.record(&mut self.clone());
    }
}

impl Visit for Traffic {
    fn record_u64(&mut self, field: &Field, value: u64) {
        if field.name() == "bytes" {
            self.0.fetch_add(value, Ordering::Relaxed);
        }
    }

    fn record_debug(&mut self, _: &Field, _: &dyn Debug) {}
}
