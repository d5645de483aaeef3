//! The report for people. A device's line has the form that DPC++'s `sycl-ls` gives it.

use std::fmt::{self, Display, Formatter};

use serde_json::Value;
use sycl::Skipped;

use crate::report::{DeviceReport, PlatformReport, Report, Table};
use crate::self_test::Verdict;

/// What stands for a query that the driver does not answer.
const UNKNOWN: &str = "unknown";

/// The column in which values start.
const VALUE_COLUMN: usize = 30;

pub(crate) struct Text<'a> {
    pub(crate) report: &'a Report,
    pub(crate) verbose: bool,
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Report { platforms, skipped, selectors, .. } = self.report;
        if platforms.is_empty() {
            writeln!(f, "No devices.")?;
        }
        for platform in platforms {
            platform.devices.iter().try_for_each(|device| summary(f, platform, device))?;
        }
        if !skipped.is_empty() {
            writeln!(f)?;
        }
        for Skipped { mechanism, device, reason, .. } in *skipped {
            match device {
                Some(device) => writeln!(f, "Skipped {device}: {reason}")?,
                // A mechanism can have several drivers.
                None if platforms.iter().any(|platform| platform.mechanism == *mechanism) => {
                    writeln!(f, "No more devices through {mechanism}: {reason}")?;
                }
                None => writeln!(f, "No devices through {mechanism}: {reason}")?,
            }
        }
        if self.verbose {
            platforms.iter().try_for_each(|platform| details(f, platform))?;
            writeln!(f, "\nSelectors")?;
            for (name, choice) in &selectors.0 {
                row(f, 2, &format!("{name}_selector"), choice.as_deref().unwrap_or("no device"))?;
            }
        }
        Ok(())
    }
}

fn summary(f: &mut Formatter<'_>, platform: &PlatformReport, device: &DeviceReport) -> fmt::Result {
    let DeviceReport { id, name, device_type, driver_version, .. } = device;
    let driver = driver_version.as_deref().unwrap_or(UNKNOWN);
    writeln!(f, "[{}:{device_type}][{id}] {}, {name} [{driver}]", platform.backend, platform.name)?;
    match &device.self_test {
        Some(Verdict::Passed) => writeln!(f, "  self-test passed"),
        Some(Verdict::Failed { reason }) => writeln!(f, "  self-test failed: {reason}"),
        None => Ok(()),
    }
}

fn details(f: &mut Formatter<'_>, platform: &PlatformReport) -> fmt::Result {
    writeln!(f, "\nPlatform {}", platform.name)?;
    row(f, 2, "backend", platform.backend)?;
    row(f, 2, "mechanism", platform.mechanism)?;
    rows(f, 2, &platform.info)?;
    for device in &platform.devices {
        writeln!(f, "  Device {}", device.id)?;
        row(f, 4, "name", &device.name)?;
        row(f, 4, "device_type", device.device_type)?;
        row(f, 4, "driver_version", device.driver_version.as_deref().unwrap_or(UNKNOWN))?;
        rows(f, 4, &device.info)?;
    }
    Ok(())
}

fn rows(f: &mut Formatter<'_>, indent: usize, table: &Table<Value>) -> fmt::Result {
    table.0.iter().try_for_each(|(key, value)| row(f, indent, key, plain(value)))
}

fn row(f: &mut Formatter<'_>, indent: usize, key: &str, value: impl Display) -> fmt::Result {
    let width = VALUE_COLUMN - indent;
    writeln!(f, "{:indent$}{key:width$}{value}", "")
}

/// A value without JSON's quotes and brackets.
fn plain(value: &Value) -> String {
    match value {
        Value::Null => UNKNOWN.into(),
        Value::String(text) => text.clone(),
        Value::Array(items) => Vec::from_iter(items.iter().map(plain)).join(" "),
        other => other.to_string(),
    }
}
