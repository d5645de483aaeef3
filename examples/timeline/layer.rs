//! A `tracing` layer that turns the runtime's spans into Chrome's trace format, which Perfetto opens.

use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use serde_json::{Map, Value, json};
use tracing::field::{Field, Visit};
use tracing::{Subscriber, span};
use tracing_subscriber::layer::{Context, Layer};
use tracing_subscriber::prelude::*;
use tracing_subscriber::registry::LookupSpan;

/// The commands and transfers that have ended. Clones share them.
#[derive(Clone, Default)]
pub(crate) struct Timeline(Arc<Mutex<Trace>>);

#[derive(Default)]
struct Trace {
    tracks: Vec<String>,
    events: Vec<Value>,
}

#[derive(Default)]
struct Fields(Map<String, Value>);

impl Timeline {
    /// Starts recording. It must be the global subscriber, as the runtime's threads make spans too.
    pub(crate) fn install() -> Self {
        let timeline = Self::default();
        let subscriber = tracing_subscriber::registry().with(timeline.clone());
        tracing::subscriber::set_global_default(subscriber).expect("there is no other subscriber");
        timeline
    }

    pub(crate) fn to_json(&self) -> Value {
        json!({ "traceEvents": self.0.lock().unwrap().events })
    }

    /// Leaves out a span that has no times, such as a command of a queue that is not profiling.
    fn add(&self, kind: &str, Fields(fields): Fields) -> Option<()> {
        let text = |name: &str| fields.get(name)?.as_str();
        let number = |name: &str| fields.get(name)?.as_u64();
        let (start, end, device) = (number("start_ns")?, number("end_ns")?, text("device")?);
        let (track, name) = match kind {
            "command" => (format!("queue {} on {device}", number("queue")?), text("name")?),
            "transfer" => (format!("transfers of {device}"), text("direction")?),
            _ => return None,
        };
        let Trace { tracks, events } = &mut *self.0.lock().unwrap();
        // The format knows only threads, so each track poses as one.
        if !tracks.contains(&track) {
            tracks.push(track.clone());
            events.push(json!({
                "ph": "M", "pid": 1, "tid": tracks.len(), "name": "thread_name",
                "args": { "name": track },
            }));
        }
        let thread = tracks.iter().position(|known| *known == track)? + 1;
        let [start, duration] = [start, end - start].map(|nanoseconds| nanoseconds as f64 / 1e3);
        events.push(json!({
            "ph": "X", "pid": 1, "tid": thread, "name": name, "ts": start, "dur": duration,
            "args": fields,
        }));
        Some(())
    }
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Timeline {
    fn on_new_span(&self, attributes: &span::Attributes, id: &span::Id, context: Context<S>) {
        if attributes.metadata().target().starts_with("sycl::") {
            let mut fields = Fields::default();
            attributes.record(&mut fields);
            context.span(id).expect("it is open").extensions_mut().insert(fields);
        }
    }

    fn on_record(&self, id: &span::Id, values: &span::Record, context: Context<S>) {
        let span = context.span(id).expect("it is open");
        if let Some(fields) = span.extensions_mut().get_mut::<Fields>() {
            values.record(fields);
        }
    }

    fn on_close(&self, id: span::Id, context: Context<S>) {
        let span = context.span(&id).expect("it is open until this returns");
        if let Some(fields) = span.extensions_mut().remove() {
            self.add(span.name(), fields);
        }
    }
}

impl Visit for Fields {
    fn record_u64(&mut self, field: &Field, value: u64) {
        self.0.insert(field.name().into(), value.into());
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.0.insert(field.name().into(), value.into());
    }

    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.record_str(field, &format!("{value:?}"));
    }
}
