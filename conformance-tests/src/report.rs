//! What became of each test, as JSON and as a table.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde::{Serialize, Serializer};

use crate::khronos;

#[derive(Serialize)]
pub(crate) struct Report {
    /// Each device's label and name, in the order of discovery.
    #[serde(serialize_with = "as_map")]
    pub(crate) devices: Vec<(String, String)>,
    pub(crate) results: Vec<Record>,
}

/// One test on one device.
#[derive(Serialize)]
pub(crate) struct Record {
    pub(crate) device: String,
    pub(crate) area: &'static str,
    pub(crate) test: &'static str,
    #[serde(flatten)]
    pub(crate) status: Status,
}

#[derive(Clone, Serialize)]
#[serde(tag = "status", content = "reason", rename_all = "lowercase")]
pub(crate) enum Status {
    Passed,
    Failed(String),
    Skipped(&'static str),
}

fn as_map<S: Serializer>(pairs: &[(String, String)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}

impl Report {
    pub(crate) fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        out.write_all((serde_json::to_string_pretty(self)? + "\n").as_bytes())
    }

    /// An area or a device of which no test ran is left out.
    pub(crate) fn write_markdown(&self, mut out: impl Write) -> io::Result<()> {
        let has_run = |label: &String| self.results.iter().any(|record| record.device == *label);
        let devices: Vec<_> = self.devices.iter().filter(|(label, _)| has_run(label)).collect();
        let areas: BTreeSet<_> = self.results.iter().map(|record| record.area).collect();
        let (named, own): (Vec<_>, Vec<_>) =
            areas.into_iter().partition(|area| khronos::AREAS.contains(area));

        write!(out, "| Area |")?;
        for (label, name) in &devices {
            let has_twin = devices.iter().any(|other| other.1 == *name && other.0 != *label);
            let suffix = if has_twin { format!(" (`{label}`)") } else { String::new() };
            write!(out, " {}{suffix} |", name.replace('|', "\\|"))?;
        }
        writeln!(out, "\n|---|{}", "---|".repeat(devices.len()))?;
        for area in named.into_iter().chain(own) {
            write!(out, "| `{area}` |")?;
            for (label, _) in &devices {
                write!(out, " {} |", self.counts(label, area))?;
            }
            writeln!(out)?;
        }
        Ok(())
    }

    fn counts(&self, device: &str, area: &str) -> String {
        let (mut passed, mut failed, mut skipped) = (0, 0, 0);
        for record in self.results.iter().filter(|it| it.device == device && it.area == area) {
            match record.status {
                Status::Passed => passed += 1,
                Status::Failed(_) => failed += 1,
                Status::Skipped(_) => skipped += 1,
            }
        }
        format!("{passed} passed, {failed} failed, {skipped} skipped")
    }
}
