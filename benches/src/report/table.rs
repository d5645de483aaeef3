//! The times and ratios as a table, in Markdown.

use super::{Pair, Ratio, Report, Row, Time};

/// The numbers count among the report's mechanisms or peers.
#[derive(Clone, Copy)]
enum Column {
    Job,
    Work,
    /// What the only peer is for this job.
    PeerName,
    Ours(usize),
    Theirs(usize),
    Ratio(Pair),
    Limit(usize),
}

impl Report {
    pub(crate) fn table(&self) -> String {
        let columns = self.columns();
        let line = |cell: &dyn Fn(Column) -> String| columns.iter().map(|&it| cell(it)).collect();
        let job_line = |row| line(&|column| self.job_cell(row, column));

        let mut lines = vec![line(&|column| self.heading(column))];
        lines.extend(self.rows.iter().filter(|row| self.in_suite(row)).map(job_line));
        for (title, ratios) in [("**Geometric mean**", self.means()), ("**Worst**", self.worst())] {
            if ratios.iter().any(Option::is_some) {
                lines.push(line(&|column| self.summary_cell(title, &ratios, column)));
            }
        }
        lines.extend(self.rows.iter().filter(|row| !self.in_suite(row)).map(job_line));
        let is_text = |it: &&Column| matches!(it, Column::Job | Column::Work | Column::PeerName);
        markdown(&lines, columns.iter().filter(is_text).count())
    }

    /// The side that all the ratios share comes first.
    fn columns(&self) -> Vec<Column> {
        let mut columns = vec![Column::Job, Column::Work];
        if self.has_one_peer() {
            columns.extend([Column::PeerName, Column::Theirs(0)]);
            columns.extend(self.pairs().flat_map(|it| [Column::Ours(it.ours), Column::Ratio(it)]));
            columns.push(Column::Limit(0));
        } else {
            columns.extend((0..self.mechanisms.len()).map(Column::Ours));
            columns.extend(self.pairs().flat_map(|it| {
                [Column::Theirs(it.theirs), Column::Ratio(it), Column::Limit(it.theirs)]
            }));
        }
        columns
    }

    fn heading(&self, column: Column) -> String {
        match column {
            Column::Job => "Job".into(),
            Column::Work => "Work".into(),
            Column::PeerName => "Peer".into(),
            Column::Ours(at) if self.has_one_peer() => format!("`{}`, µs", self.mechanisms[at]),
            Column::Ours(_) => "Ours, µs".into(),
            Column::Theirs(_) if self.has_one_peer() => "Peer, µs".into(),
            Column::Theirs(at) => format!("{}, µs", self.peers[at]),
            Column::Ratio(_) => "Ratio".into(),
            Column::Limit(_) => "Limit".into(),
        }
    }

    fn job_cell(&self, row: &Row, column: Column) -> String {
        let target = |at: usize| row.job.target(self.peers[at]);
        match column {
            Column::Job => format!("`{}`", row.job.name),
            Column::Work if self.has_one_peer() => row.work.into(),
            // A column's heading names its peer, so only an exception needs to be named here.
            Column::Work => {
                let names = self.peers.iter().filter_map(|&peer| {
                    Some(row.job.target(peer)?.peer).filter(|&name| name != peer.to_string())
                });
                names.fold(row.work.into(), |work, name| format!("{work}, against {name}"))
            }
            Column::PeerName => target(0).map_or("", |target| target.peer).into(),
            Column::Ours(at) => time_cell(row.ours[at]),
            Column::Theirs(at) => time_cell(row.theirs[at]),
            Column::Ratio(pair) => ratio_cell(self.ratio(row, pair)),
            Column::Limit(at) => target(at).map_or(String::new(), |target| {
                let scope = target.only_through.map(|only| format!(", `{only}`"));
                limit_cell(target.limit) + &scope.unwrap_or_default()
            }),
        }
    }

    fn summary_cell(&self, title: &str, ratios: &[Option<Ratio>], column: Column) -> String {
        let mut ratios = self.pairs().zip(ratios).filter_map(|(pair, &ratio)| Some((pair, ratio?)));
        match column {
            Column::Job => title.into(),
            Column::Ratio(this) => ratio_cell(ratios.find(|it| it.0 == this).map(|it| it.1)),
            Column::Limit(at) => {
                limit_cell(ratios.find(|it| it.0.theirs == at).and_then(|it| it.1.limit))
            }
            _ => String::new(),
        }
    }
}

pub(crate) fn limit_cell(limit: Option<f64>) -> String {
    limit.map(|limit| format!("{limit:.2}")).unwrap_or_default()
}

fn time_cell(time: Time) -> String {
    match time {
        Time::Microseconds(time) if time < 100.0 => format!("{time:.2}"),
        Time::Microseconds(time) => format!("{time:.0}"),
        Time::Failed => "**failed**".into(),
        Time::Absent => String::new(),
    }
}

pub(crate) fn ratio_cell(ratio: Option<Ratio>) -> String {
    match ratio {
        // With a third place, so that a narrow miss does not print as the limit itself.
        Some(ratio) if ratio.missed() => format!("**{:.3}, missed**", ratio.value),
        Some(ratio) => format!("{:.2}", ratio.value),
        None => String::new(),
    }
}

/// Padded so that it also reads in a terminal. Figures follow the columns of text.
pub(crate) fn markdown(lines: &[Vec<String>], text_columns: usize) -> String {
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max();
    let widths: Vec<_> = (0..lines[0].len()).filter_map(width).collect();
    let mut table = String::new();
    for (number, line) in lines.iter().enumerate() {
        let mut rule = String::new();
        for (column, (cell, &width)) in line.iter().zip(&widths).enumerate() {
            let is_text = column < text_columns;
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
