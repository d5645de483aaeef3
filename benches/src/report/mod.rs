//! Ratios, their limits, and the table of them.

mod chart;
#[cfg(test)]
mod tests;

use sycl::Mechanism;

pub(crate) use self::chart::chart;
use crate::job::{Entry, Target};
use crate::jobs;

/// One side's time for a launch.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Time {
    Microseconds(f64),
    /// It did not run to the end, or its result was wrong.
    Failed,
    /// There is no peer on this machine.
    Absent,
}

pub(crate) struct Row {
    pub(crate) job: &'static Entry,
    pub(crate) work: String,
    /// One for each of the report's mechanisms.
    pub(crate) ours: Vec<Time>,
    pub(crate) theirs: Time,
}

impl Row {
    pub(crate) fn failed(&self) -> bool {
        self.theirs == Time::Failed || self.ours.contains(&Time::Failed)
    }
}

/// Our time over the peer's.
#[derive(Clone, Copy)]
pub(crate) struct Ratio {
    pub(crate) value: f64,
    pub(crate) limit: Option<f64>,
}

impl Ratio {
    pub(crate) fn missed(self) -> bool {
        self.limit.is_some_and(|limit| self.value > limit)
    }
}

pub(crate) struct Report {
    pub(crate) mechanisms: Vec<Mechanism>,
    pub(crate) rows: Vec<Row>,
}

impl Report {
    /// One for each mechanism, where both sides have a time.
    pub(crate) fn ratios(&self, row: &Row) -> Vec<Option<Ratio>> {
        let ratio = |(&ours, &mechanism)| match (ours, row.theirs) {
            (Time::Microseconds(ours), Time::Microseconds(theirs)) => {
                Some(Ratio { value: ours / theirs, limit: row.job.target.limit_through(mechanism) })
            }
            _ => None,
        };
        row.ours.iter().zip(&self.mechanisms).map(ratio).collect()
    }

    /// The suite's geometric mean through each mechanism. Only the whole suite's has a limit.
    pub(crate) fn means(&self) -> Vec<Option<Ratio>> {
        let whole = jobs::ALL.iter().filter(|job| job.target.in_suite).count();
        self.summarise_suite(|ratios| Ratio {
            value: (ratios.iter().map(|it| it.ln()).sum::<f64>() / ratios.len() as f64).exp(),
            limit: (ratios.len() == whole).then_some(Target::SUITE_MEAN_LIMIT),
        })
    }

    fn worst(&self) -> Vec<Option<Ratio>> {
        self.summarise_suite(|ratios| Ratio {
            value: ratios.iter().copied().fold(0.0, f64::max),
            limit: Some(Target::SUITE.limit),
        })
    }

    /// `None` where a job has no ratio: leaving that job out could flatter the rest.
    fn summarise_suite(&self, summary: impl Fn(&[f64]) -> Ratio) -> Vec<Option<Ratio>> {
        let through = |at: usize| {
            let suite = self.rows.iter().filter(|row| row.job.target.in_suite);
            let ratios: Vec<_> =
                suite.map(|row| Some(self.ratios(row)[at]?.value)).collect::<Option<_>>()?;
            (!ratios.is_empty()).then(|| summary(&ratios))
        };
        (0..self.mechanisms.len()).map(through).collect()
    }

    /// Whether every result is right, and every ratio within its limit.
    pub(crate) fn passed(&self) -> bool {
        let ratios = self.rows.iter().flat_map(|row| self.ratios(row)).chain(self.means());
        !self.rows.iter().any(Row::failed) && !ratios.flatten().any(Ratio::missed)
    }

    /// In Markdown, padded so that it also reads in a terminal.
    pub(crate) fn table(&self) -> String {
        let mut heading = ["Job", "Work", "Peer", "Peer, µs"].map(String::from).to_vec();
        for mechanism in &self.mechanisms {
            heading.extend([format!("`{mechanism}`, µs"), "Ratio".into()]);
        }
        heading.push("Limit".into());

        let mut lines = vec![heading];
        let (suite, others): (Vec<_>, _) = self.rows.iter().partition(|it| it.job.target.in_suite);
        lines.extend(suite.into_iter().map(|row| self.job_line(row)));
        lines.extend(summary_line("**Geometric mean**", &self.means()));
        lines.extend(summary_line("**Worst**", &self.worst()));
        lines.extend(others.into_iter().map(|row| self.job_line(row)));
        markdown(&lines)
    }

    fn job_line(&self, row: &Row) -> Vec<String> {
        let Target { peer, limit, only_through, .. } = row.job.target;
        let mut cells = vec![format!("`{}`", row.job.name), row.work.clone(), peer.into()];
        cells.push(time_cell(row.theirs));
        for (&time, ratio) in row.ours.iter().zip(self.ratios(row)) {
            cells.extend([time_cell(time), ratio_cell(ratio)]);
        }
        let scope = only_through.map(|only| format!(", `{only}`")).unwrap_or_default();
        cells.push(format!("{limit:.2}{scope}"));
        cells
    }
}

fn summary_line(title: &str, ratios: &[Option<Ratio>]) -> Option<Vec<String>> {
    let limit = ratios.iter().flatten().next()?.limit;
    let mut cells = [title, "", "", ""].map(String::from).to_vec();
    cells.extend(ratios.iter().flat_map(|&ratio| [String::new(), ratio_cell(ratio)]));
    cells.push(limit.map(|limit| format!("{limit:.2}")).unwrap_or_default());
    Some(cells)
}

fn time_cell(time: Time) -> String {
    match time {
        Time::Microseconds(time) if time < 100.0 => format!("{time:.2}"),
        Time::Microseconds(time) => format!("{time:.0}"),
        Time::Failed => "**failed**".into(),
        Time::Absent => String::new(),
    }
}

fn ratio_cell(ratio: Option<Ratio>) -> String {
    match ratio {
        // With a third place, so that a narrow miss does not print as the limit itself.
        Some(ratio) if ratio.missed() => format!("**{:.3}, missed**", ratio.value),
        Some(ratio) => format!("{:.2}", ratio.value),
        None => String::new(),
    }
}

fn markdown(lines: &[Vec<String>]) -> String {
    const TEXT_COLUMNS: usize = 3;
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max();
    let widths: Vec<_> = (0..lines[0].len()).filter_map(width).collect();
    let mut table = String::new();
    for (number, line) in lines.iter().enumerate() {
        let mut rule = String::new();
        for (column, (cell, &width)) in line.iter().zip(&widths).enumerate() {
            let is_text = column < TEXT_COLUMNS;
            table +=
                &if is_text { format!("| {cell:width$} ") } else { format!("| {cell:>width$} ") };
            rule += &format!("|-{}{}", "-".repeat(width), if is_text { '-' } else { ':' });
        }
        table += "|\n";
        if number == 0 {
            table += &(rule + "|\n");
        }
    }
    table
}
